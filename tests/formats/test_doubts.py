"""What is cut or numbered wrongly is put right or said aloud, and a clean file gets no warning."""

import re

import pytest
from reading import CASES, merged, sentences, texts

from corpusdb import InputError
from corpusdb.features.stored import rounding_warning
from corpusdb.formats import miscuts, outliers
from corpusdb.formats.sentences import by_splitter

from helpers import column, jsonl, put

STEPS = ["Boil the water.", "Add the rice.", "Stir it well."]


def case(name):
    return sorted((CASES / name).iterdir())


def warnings(merge):
    intake = merge.intake
    return "\n".join(intake.warnings() + miscuts.warnings(intake) + outliers.warnings(intake.ratings))


def cut(text):
    merge = merged(jsonl({"id": "t", "sentences": text}))
    return sentences(merge)["t"], warnings(merge)


# Ids


def test_a_blank_line_that_shifts_ids_is_named_and_can_be_counted():
    file = CASES / "blank-line-shifts-ids" / "outputs.txt"
    merge = merged(file, layout="lines")
    assert list(texts(merge)) == [f"outputs.txt:{n}" for n in (1, 2, 3)]
    assert re.search("line 2: .*--line-numbers", warnings(merge))
    merge = merged(file, layout="lines", line_numbers=True)
    assert (list(texts(merge)), warnings(merge)) == ([f"outputs.txt:{n}" for n in (1, 3, 4)], "")


@pytest.mark.parametrize(
    ("name", "content", "warns"),
    [
        ("a.jsonl", '{"sentences": "Go. Sit."}\n\n{"sentences": "Go. Sit."}\n', True),
        ("a.jsonl", '{"id": 1, "sentences": "Go. Sit."}\n\n{"id": 2, "sentences": "Go. Sit."}\n', False),
        ("a.csv", 'sentences\nGo. Sit.\n""\nGo. Sit.\n', True),
        ("a.txt", "\nGo. Sit.\nGo. Sit.\n", True),
        ("a.txt", "Go. Sit.\nGo. Sit.\n\n\n", False),
        ("a.txt", "Go. Sit.\n\n" * 4, False),
    ],
)
def test_only_a_blank_line_before_a_text_without_an_id_is_a_doubt(name, content, warns):
    assert ("--line-numbers" in warnings(merged(put(name, content), layout="lines"))) == warns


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
        "Dr. Ash met J. K. Lee in St. Louis. They spoke of the U.S. Army, Roe v. Wade and so on.",
        "Use pre-\nand post-war maps. They cost $3.50 and/or less.",
        '"Why?" Ann asked. He paid 5 < 6 and 7 > 2. [MALE] left.',
    ],
)
def test_ordinary_text_is_cut_as_the_splitter_cuts_it_without_a_warning(text):
    assert cut(text) == (by_splitter(text), "")


def test_lists_that_are_typed_loosely():
    for text in (
        "1.Boil the water.\n2.Add the rice.\n3.Stir it well.",
        "A. {}\nB. {}\nC. {}",
        "Step 1\n{}\nStep 2\n{}\nStep 3\n{}",
    ):
        assert cut(text.format(*STEPS)) == (STEPS, "")
    assert cut("Here is how. 1. {} 2. {} 3. {}".format(*STEPS)) == (["Here is how.", *STEPS], "")


@pytest.mark.parametrize("mark", ["EOS", "@highlight", "*", "NEWLINE_CHAR NEWLINE_CHAR"])
def test_any_repeated_marker_is_a_doubt(mark):
    assert f"--separator '{mark.split()[0]}'" in cut(f" {mark} ".join(STEPS))[1]


def test_a_tag_that_the_separator_leaves_and_a_broken_list_are_doubts():
    assert "holds markup" in warnings(merged(put("a.txt", "<t> we left . </t> <t> it rained . </t>"), separator="</t>"))
    for cell in ("['We left.', nan]", "['We left.', 'It rai"):
        assert "begins like a list" in cut(cell)[1]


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
        ("splitter-citations", "lines", "2 of .* line 1: .*cut in two"),
        ("unknown-sentence-marker", "lines", r"--separator '<n>'.*--separator '<newline>'.*--separator '\\\\n'"),
        ("markdown-as-prose", "prose", "line 1: .*# Cooking rice.* markup"),
        ("gutenberg-boilerplate", "prose", "line 3: .*START OF THE PROJECT"),
        ("rating-missing-code", None, "-99 on line 4 and -999 on line 6"),
    ],
)
def test_a_doubt_is_counted_and_shown_with_its_line(name, layout, warning):
    assert re.search(warning, warnings(merged(*case(name), layout=layout)), re.S)


def test_a_doubt_in_prose_has_its_own_line_and_rare_ones_are_only_noted():
    merge = merged(put("a.txt", "It rains.\n" * 600 + "Ben said\nno. Ann left.\n"), layout="prose")
    assert warnings(merge) == "" and re.match("1 of .* 601 units .* line 601:", miscuts.notes(merge.intake)[0])


def test_sentences_that_the_user_cut_keep_their_numbers_with_a_warning():
    read, warning = cut(["1. Boil it.", "2. Eat it."])
    assert read == ["1. Boil it.", "2. Eat it."] and "gives their order away" in warning


@pytest.mark.slow
@pytest.mark.parametrize("split", [None, 2])
def test_a_list_that_was_stored_with_its_numbers_can_be_ingested_again(db, split):
    text = "1. Boil the water.\n2. Add the rice.\n3. Stir it well."
    db.ingest(put("a.txt", "\n".join(by_splitter(text))), "c", layout="sentences", split=split)
    again = db.ingest(put("a.txt", text), "c", layout="prose")
    assert again.texts["unchanged"] == sum(again.texts.values()) and "--update" in again.warnings[0]
    with pytest.raises(InputError, match="differs"):
        db.ingest(put("a.txt", text.replace("water", "milk")), "c", layout="prose")
    db.ingest(put("a.txt", text), "c", layout="prose", update=True, yes=True)
    assert column(db, "SELECT sentence FROM cf_lists ORDER BY text, unit") == STEPS


@pytest.mark.slow
def test_a_spelt_out_line_break_can_be_the_separator(db):
    db.ingest(put("a.txt", "\\n".join(STEPS)), "c", separator="\\\\n")
    assert column(db, "SELECT sentence FROM cf_lists ORDER BY unit") == STEPS


# Numbers


@pytest.mark.parametrize(
    ("ratings", "usual"),
    [
        ([1, 2, 3, 4, 5, 99], (1, 5)),
        ([1, 2, 3, 4, 5, -9], (1, 5)),
        ([10, 55, 80, 100, -99, 999], (10, 100)),
        ([1, 2, 3, 99, 99, 99, 99], (1, 3)),
        ([40, 70, 99, 99], (40, 99)),
        ([1, 1, 1, 1, 10], (1, 10)),
        ([90, 95, 92, 3], (3, 95)),
        ([-3, 0, 3, -2], (-3, 3)),
        ([1, 2, 4, 8, 16, 32, 64, 128, 256], (1, 256)),
        ([-99], (-99, -99)),
    ],
)
def test_the_usual_range_of_ratings(ratings, usual):
    assert outliers.usual_range(ratings) == usual


@pytest.mark.slow
def test_scores_that_round_to_zero_are_counted_at_ingest_and_in_a_study(db):
    assert rounding_warning("f", [(1, 20), (0, 0)]) == [] and rounding_warning("f", [(0, 500), (2, 2)])
    found = db.ingest(CASES / "tiny-pair-scores", "c"), db.compare("c", metrics="-prob", start="free")
    for result in found:
        assert any(re.search("6 of the 6 scores of prob round to 0.*logarithms", one) for one in result.warnings)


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
        assert (warnings(merge), merge.scores.rounding_warnings()) == ("", [])
