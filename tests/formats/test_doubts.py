"""What is cut or numbered wrongly is put right or said aloud, and a clean file gets no warning."""

import re

import pytest
import sentencex
from reading import CASES, merged, sentences, texts

from corpusdb import InputError
from corpusdb.formats.prose import doubtful

from helpers import column, jsonl, put

STEPS = ["Boil the water.", "Add the rice.", "Stir it well."]


def case(name):
    return sorted((CASES / name).iterdir())


def warnings(merge):
    intake = merge.intake
    return "\n".join(intake.warnings() + ([] if doubtful.are_usual(intake) else doubtful.summary(intake)))


def cut(text):
    merge = merged(jsonl({"id": "t", "sentences": text}))
    return sentences(merge)["t"], warnings(merge)


# Ids


def test_a_rating_reaches_the_text_on_its_line(db):
    with pytest.raises(InputError, match=r"there is no text 'outputs\.txt:2'"):
        db.ingest(case("blank-line-shifts-ids"), "c", layout="lines")
    db.ingest(case("blank-line-shifts-ids"), "c", layout="lines", skip_bad=True)
    assert column(db, "SELECT DISTINCT text FROM texts ORDER BY 1") == [f"outputs.txt:{n}" for n in (1, 3, 4)]
    rated = "SELECT sentence FROM ratings JOIN cf_lists USING (corpus, text) WHERE rating = 5 AND unit = '0'"
    assert column(db, rated) == ["The mill shut."]


@pytest.mark.parametrize(
    ("name", "content", "numbers", "by_line"),
    [
        ("a.jsonl", '{"sentences": "Go. Sit."}\n\n{"sentences": "Go. Sit."}\n', [1, 3], [1, 3]),
        ("a.csv", 'sentences\nGo. Sit.\n""\nGo. Sit.\n', [1, 3], [2, 4]),
        ("a.csv", "sentences\r\r\nGo. Sit.\r\r\nGo. Sit.\r\r\n", [1, 2], [2, 3]),
        ("a.csv", "sentences,year\n\nGo. Sit.,1\n,\nGo. Sit.,2\n", [1, 3], [3, 5]),
        ("a.txt", "\nGo. Sit.\nGo. Sit.\n\n", [2, 3], [2, 3]),
    ],
)
def test_a_blank_record_keeps_its_number(name, content, numbers, by_line):
    for line_numbers, expected in ((False, numbers), (True, by_line)):
        merge = merged(put(name, content), layout="lines", line_numbers=line_numbers)
        assert (list(texts(merge)), warnings(merge)) == ([f"{name}:{n}" for n in expected], "")


def test_a_skipped_line_keeps_its_number():
    merge = merged(put("a.jsonl", '{"sentences": ["A."]}\n{"sent\n{"sentences": ["C."]}\n'), skip_bad=True)
    assert sentences(merge) == {"a.jsonl:1": ["A."], "a.jsonl:3": ["C."]}


# Units


@pytest.mark.parametrize(
    "marker",
    ["{n}.", "{n})", "({n})", "Step {n}:", "{letter})", "[{n}]", "{n}:", "{n} -", "**{n}.**", "Step {n}", "-", "•"],
)
def test_items_lose_their_markers(marker):
    marks = [marker.format(n=n, letter=letter) for n, letter in enumerate("abc", 1)]
    for steps in (STEPS, [step[:-1] for step in STEPS]):
        for between in ("\n", "\r\n  ", "\n\n", " ")[: 3 if marker == "-" else 4]:
            assert cut(between.join(f"{mark} {step}" for mark, step in zip(marks, steps, strict=True))) == (steps, "")


@pytest.mark.parametrize(
    "text",
    [
        "We do two things: (1) we cut, and (2) we paste. It works.",
        "The total came to\n12. Then it fell.",
        "- Hello, he said. She left.",
        "(1) says that it holds.",
        "(1) says that\nit holds.",
        "It is by\nJ. Lee and\nK. Ash, who met.",
        "It holds. [1] It fails. [2] We differ.",
        "The match ended\n1 - 0, and then\n2 - 1.",
        "It fell in Oct.|again. @ann saw it.",
        "It is \\nu that grows. <unk> Ann left.",
        "Dr. Ash met J. K. Lee in St. Louis. They spoke of the U.S. Army, Roe v. Wade and so on.",
        "Use pre-\nand post-war maps. They cost $3.50 and/or less.",
        '"Why?" Ann asked. He paid 5 < 6 and 7 > 2. [MALE] left.',
    ],
)
def test_ordinary_text_is_cut_as_the_splitter_cuts_it_without_a_warning(text):
    assert cut(text) == ([one.strip() for one in sentencex.segment("en", " ".join(text.split()))], "")


def test_lists_that_are_typed_loosely():
    for text in (
        "1.Boil the water.\n2.Add the rice.\n3.Stir it well.",
        "A. {}\nB. {}\nC. {}",
        "Step 1\n{}\nStep 2\n{}\nStep 3\n{}",
    ):
        assert cut(text.format(*STEPS)) == (STEPS, "")
    assert cut("Here is how. 1. {} 2. {} 3. {}".format(*STEPS)) == (["Here is how.", *STEPS], "")


@pytest.mark.parametrize(
    "form",
    [
        *(f"{{}}{mark}{{}}{mark}{{}}" for mark in ("<n>", " <eos> ", "\\n", " [SEP] ", "<br/>", " ||| ", "<q>", "\t")),
        "<t> {} </t> <t> {} </t> <t> {} </t>",
        "<s>{}</s><s>{}</s><s>{}</s>",
        "{} [eos] {} [eos] {}",
        "<P>{}</P><P>{}</P><P>{}</P>",
        "{} NEWLINE_CHAR NEWLINE_CHAR {} @highlight {}",
    ],
)
def test_no_usual_marker_stays_in_a_sentence(form):
    for steps in (STEPS, ["we left .", "it rained .", "we came back ."]):
        assert cut(form.format(*steps)) == (steps, "")


def test_a_marker_around_a_whole_text_or_paragraph_leaves_the_cutting_to_the_splitter():
    for form in ("<s> {} {} {}</s>", "{} {} {}<|endoftext|>", "{} {}<newline>{}"):
        assert cut(form.format(*STEPS)) == (STEPS, "")
    read = sentences(merged(*case("unknown-sentence-marker"), layout="lines"))
    assert list(read.values()) == [
        ["Ann untied the boat.", "She rowed out.", "The rain began."],
        ["The mill shut.", "Ben left.", "Nobody came."],
        ["A cat came in.", "It ate.", "It slept."],
    ]


@pytest.mark.parametrize("mark", ["EOS", "*", "|", "###", "<stop>", "END_OF_LINE", "[SENT_END]"])
def test_another_marker_is_refused_until_it_is_named(mark):
    for steps in (STEPS, [step.lower() for step in STEPS]):
        file = put("a.txt", "Go. Sit.\n" + f" {mark} ".join(steps))
        with pytest.raises(InputError, match=f"line 2: .*--separator '{re.escape(mark)}'"):
            merged(file, layout="lines")
        assert sentences(merged(file, separator=mark))["a.txt:2"] == steps


@pytest.mark.parametrize(("tag", "separator"), [("t", "</t>"), ("t", "<t>"), ("part", "</part>")])
def test_a_separator_that_is_a_tag_takes_its_partner_along(tag, separator):
    file = put("a.txt", " ".join(f"<{tag}> {step} </{tag}>" for step in STEPS))
    assert sentences(merged(file, separator=separator)) == {"a.txt": STEPS}


def test_a_sentence_on_its_own_line_loses_its_tags_and_holds_no_other():
    file = put("a.txt", "".join(f"<s> {step} </s>\n" for step in STEPS))
    assert sentences(merged(file, layout="sentences")) == {"a.txt": STEPS}
    assert cut([f"[CLS] {step} [SEP]" for step in STEPS]) == (STEPS, "")
    with pytest.raises(InputError, match=r"line 2: .*--layout lines"):
        merged(put("b.txt", "Go.\nGo. <eos> Sit."), layout="sentences")


def test_a_marker_within_a_given_sentence_is_refused_unless_it_is_a_word():
    with pytest.raises(InputError, match="'<eos>' divides"):
        cut(["Go. <eos> Sit.", "Stay."])
    assert cut(["We add a [SEP] token.", "It helps."])[0] == ["We add a [SEP] token.", "It helps."]


def test_unknown_tags_in_pairs_are_refused_even_without_full_stops():
    with pytest.raises(InputError, match="--separator '</x>'"):
        cut("<x> we left </x> <x> it rained </x>")


def test_a_broken_list_is_refused():
    for cell in ("['We left.', nan]", "['We left.', 'It rai"):
        with pytest.raises(InputError, match="begins like a list"):
            cut(cell)


def test_wrapped_prose_that_is_said_to_have_a_sentence_on_each_line_is_doubtful():
    wrapped = "Ann untied the boat and rowed\nout to the island, where her\nbrother lived. He was not there.\n"
    for text in (wrapped, wrapped.lower()):
        assert re.match(
            "Doubtful: 2 of 3 .* line 2: .*--layout prose", warnings(merged(put("a", text), layout="sentences"))
        )
    assert warnings(merged(put("a", "boil the water\nadd the rice"), layout="sentences")) == ""


def test_markdown_gives_only_its_running_text():
    merge = merged(*case("markdown-as-prose"))
    expected = ["Rice is easy.", "You need a pot.", "Boil the water", "Add the rice", "Serve it hot."]
    assert (sentences(merge), warnings(merge)) == ({"rice.md": expected}, "")
    page = (
        "Title\n=====\n\nIt is **very** _hot_, see [the map](http://example.org).[^1] Run `ls`\nnow &amp; then."
        " ![A boat](boat.png)\n\n```\nx = 1. Y = 2.\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n<!-- Hidden. -->\n\n"
        "> 1. Go <b>home</b>.\n> 2. Sit.\n\n[^1]: A note is here.\n"
    )
    assert sentences(merged(put("a.md", page), layout="prose", split="paragraph")) == {
        "a.md#1": ["It is very hot, see the map.", "Run ls now & then."],
        "a.md#2": ["Go home.", "Sit."],
    }
    assert sentences(merged(put("b.md", "# One\n*Go.*\nSit.\n"), layout="sentences")) == {"b.md": ["Go.", "Sit."]}


@pytest.mark.parametrize(("name", "content"), [("a.docx", b"PK\x03\x04"), ("a.tex", b"\\section{Rice} It is easy.")])
def test_a_document_is_refused_with_the_way_to_convert_it(name, content):
    with pytest.raises(InputError, match=f"pandoc {name} -t gfm -o a.md"):
        merged(put(name, content), layout="prose")


def test_a_line_break_in_a_word_is_no_space():
    read = sentences(merged(*case("wrapped-word-joins"), layout="prose"))
    assert read["en.txt"][0] == "The old light-house stood on the point."
    assert read["ja.txt"] == ["船は昼に港を出て島へ向かった。", "雨が降った。"]


@pytest.mark.parametrize(
    ("name", "layout", "warning"),
    [
        ("splitter-stray-quote", "lines", "3 of .* line 1: .*farmer. Ann"),
        ("splitter-quoted-text", "lines", "2 of .* line 1: .*late. The"),
        ("splitter-word-as-abbreviation", "lines", "4 of .* line 1: .*me. I"),
        ("splitter-citations", "lines", "2 of .* line 1: .*goes on"),
        ("gutenberg-boilerplate", "prose", "line 3: .*START OF THE PROJECT"),
    ],
)
def test_a_doubt_is_counted_and_shown_with_its_line(name, layout, warning):
    assert re.search(warning, warnings(merged(*case(name), layout=layout)), re.S)


def test_rare_doubts_are_only_noted(db):
    found = db.ingest(put("a.txt", "It rains.\n\n" * 600 + "Ben said\nno. Ann left.\n"), "c", layout="prose")
    assert not found.warnings and re.match("Doubtful: 1 of 601 sentences.* line 1201:", found.notes[0])


def test_sentences_that_the_user_cut_lose_numbers_that_give_their_order_away():
    assert cut(["1. Boil it.", "2. Eat it."]) == (["Boil it.", "Eat it."], "")
    assert cut(["J. Lee came.", "K. Ash left."]) == (["J. Lee came.", "K. Ash left."], "")
    assert sentences(merged(put("a.txt", "(1) Go.\n(2) Sit."), layout="sentences")) == {"a.txt": ["Go.", "Sit."]}


@pytest.mark.slow
def test_a_spelt_out_line_break_can_be_the_separator(db):
    db.ingest(put("a.txt", "\\n".join(STEPS)), "c", separator="\\\\n")
    assert column(db, "SELECT sentence FROM cf_lists ORDER BY unit") == STEPS


# Numbers


@pytest.mark.slow
def test_versions_that_are_equal_as_numbers_stay_apart(db):
    db.ingest(CASES / "dotted-versions", "c")
    assert [db.show("c", where=f"version = {version}").texts for version in ("3.1", "3.10", "3.2")] == [2, 2, 2]


@pytest.mark.slow
def test_public_corpora_get_no_warning(corpora):
    for pattern, options in {
        "summeval/*.csv": {"columns": {"sentences": "summary", "rating": "coherence"}},
        "earthquakes-text/*/*": {"layout": "sentences"},
        "nips/val.txt": {"separator": "<eos>"},
        "btsort/*": {},
        "roc-llm/*": {"columns": {"sentences": "gold"}, "separator": " | "},
    }.items():
        merge = merged(*corpora.glob(pattern), **options)
        assert doubtful.are_usual(merge.intake) and not merge.intake.warnings()
