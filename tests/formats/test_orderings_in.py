"""Orderings as models, people and survey tools write them."""

import csv
import io
from collections import Counter

import pytest
from reading import CASES, merged, orders

from corpusdb import InputError

from helpers import jsonl, put

WORDS = ["Ann rows.", "She rests, at last.", "It rains!", '"Stop," he said.']


def table(name, *rows):
    output = io.StringIO()
    csv.writer(output).writerows(rows)
    return put(name, output.getvalue())


def system(cell, shown=None, words=WORDS, **options):
    more = {} if shown is None else {"shown": shown}
    output = table("out.csv", ["id", "ordering", *more], ["t", cell, *more.values()])
    return merged(jsonl({"id": "t", "sentences": words}), output, orderer="gpt", **options)


@pytest.mark.parametrize(
    "cell",
    [
        "2 0 1 3", "[2, 0, 1, 3]", "[2 0 1 3]", "(2,0,1,3)", "['2', '0', '1', '3']", '["2","0","1","3"]', "2;0;1;3",
        "2 -> 0 -> 1 -> 3", "[2] > [0] > [1] > [3]", "2-0-1-3", "array([2, 0, 1, 3], dtype=int32)", "c(2, 0, 1, 3)",
        "tensor([2, 0, 1, 3], device='cuda:0')", "[np.int64(2), np.int64(0), np.int64(1), np.int64(3)]",
        "[2.0, 0.0, 1.0, 3.0]", "2, 0, 1, 3.", "2\n0\n1\n3", "[2. 0. 1. 3.]",
        str([WORDS[at] for at in (2, 0, 1, 3)]),
        *(glue.join(WORDS[at] for at in (2, 0, 1, 3)) for glue in (" ", "\n", " | ")),
        "\n".join(f"{place}. {WORDS[at]}" for place, at in enumerate((2, 0, 1, 3), 1)),
        "it rains ann rows she rests at last stop he said",
        "it rains | Ann  rows | She rests at last. | “Stop,” he said",
    ],
)  # fmt: skip
def test_an_ordering_however_a_cell_spells_it(cell):
    assert orders(system(cell)) == {"gpt": "2013"}


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("[2, 0, 1]", "is missing the unit '3'"),
        ("[2, 0, -1, 3]", "unknown unit '-1'"),
        ("[2, 2, 1, 3]", "repeats the unit '2'"),
        ("", "is empty"),
        ("I cannot help.", "is a refusal"),
        ("It rains! | Ann sails. | She rests, at last. | Stop, he said.", "unknown unit 'Ann sails.'"),
        ("3 1 2 4", "--index-base 1"),
    ],
)
def test_a_failure_is_stored_and_shown_with_its_cause(cell, cause):
    merge = system(cell)
    assert orders(merge) == {"gpt": None} and cause in merge.intake.warnings()[0]


def test_numbers_count_from_the_base_and_into_what_was_shown():
    shown = [WORDS[at] for at in (3, 1, 0, 2)]
    assert orders(system("3 1 2 4", index_base=1)) == {"gpt": "2013"}
    assert orders(system("2 0 1 3", index_base=1)) == {"gpt": None}
    assert orders(system("3 2 1 0", shown=str(shown))) == {"gpt": "2013"}
    assert orders(system("4 3 2 1", shown="##".join(shown), separator="##", index_base=1)) == {"gpt": "2013"}
    assert orders(system("4 3 2 1", shown="3 1 0 2", index_base=1)) == {"gpt": "2013"}
    with pytest.raises(InputError, match=r"`shown` .* is missing the unit '2'"):
        system("0 1 2", shown=str(shown[:3]))


def test_equal_sentences_are_not_matched_in_the_listed_order():
    words = ["Yes.", "No.", "Yes."]
    merge = merged(jsonl(*({"id": at, "sentences": words, "ordering": words} for at in range(200))), orderer="gpt")
    found = Counter("".join(ordering.units) for ordering in merge.changes.orderings)
    assert found.keys() == {"012", "210"} and 75 < found["012"] < 125
    assert "drawn by lot" in merge.intake.warnings()[0]
    assert orders(system("Yes. | No. | No.", words=words)) == {"gpt": None}


def test_one_row_for_each_system_may_repeat_the_text():
    rows = [["t", " ".join(WORDS), who, order] for who, order in (("x", "0 1 2 3"), ("y", "3 2 1 0"))]
    merge = merged(table("a.csv", ["id", "sentences", "orderer", "ordering"], *rows))
    assert orders(merge) == {"x": "0123", "y": "3210"}


def test_those_who_order_sentences_row_by_row_may_rate_the_text_too():
    rows = [
        ["t", who, WORDS[at], place, rating] for who, rating in ("P4", "Q2") for place, at in enumerate((2, 0, 1, 3))
    ]
    sheet = table("a.csv", ["text", "orderer", "sentence", "position", "rating"], *rows)
    merge = merged(jsonl({"id": "t", "sentences": WORDS}), sheet)
    assert orders(merge) == {"P": "2013", "Q": "2013"}
    assert [(rating.rater, rating.answer) for rating in merge.changes.judgements] == [("P", 4), ("Q", 2)]


def test_as_names_a_system_unless_told_otherwise():
    assert system("0 1 2 3").changes.orderers == {"gpt": ("system", False)}
    assert system("0 1 2 3", kind="human").changes.orderers == {"gpt": ("human", False)}
    with pytest.raises(InputError, match="--as NAME"):
        merged("in.jsonl", "out.csv")


@pytest.mark.parametrize(
    ("files", "options", "expected"),
    [
        ("ordering-python-list/*", {}, {"model": "0123"}),
        ("ordering-one-based/*", {}, {"model": None}),
        ("ordering-one-based/*", {"index_base": 1}, {"model": "0123"}),
        ("blank-wide-ordering/*", {}, {"A": "abcd", "B": "acbd"}),
        ("ordering-column-per-place/*", {}, {"P1": "acbd"}),
        ("rank-column-per-item/[ru]*", {}, {"R_1": "acbd"}),
        ("rank-column-per-item/[su]*", {"columns": {"orderer": "ResponseId"}}, {"R_1": "acbd", "R_2": "abdc"}),
    ],
)
def test_the_cases(files, options, expected):
    merge = merged(*CASES.glob(files), **options)
    assert orders(merge) == expected
    assert merge.intake.left_out["orderings that are not filled in"] == files.startswith("blank")
    assert ["--index-base 1" in warning for warning in merge.intake.warnings()] == [True] * (None in expected.values())


def test_ranks_and_places_are_not_confused():
    units = put("u.csv", "text,unit\n" + "".join(f"my_t,{unit}\n" for unit in ("a", "b", "c_1")))
    places = put("p.csv", "text,orderer,Place 3,Place 1,Place 2\nmy_t,P,a,b,c_1\n")
    ranks = put("r.csv", "orderer,age,my_t_a,my_t_b,my_t_c_1\nQ,30,3,1,2\nR,40,,,\n")
    merge = merged(units, places, ranks)
    assert orders(merge) == {"P": "bc_1a", "Q": "bc_1a"}
    assert merge.intake.left_out == {"orderings that are not filled in": 1, "unknown column 'age' in a table": 1}


def test_all_of_a_sheets_faults_are_listed_at_once():
    units = put("u.csv", "text,unit\n" + "".join(f"{text},{unit}\n" for text in "tuv" for unit in "abc"))
    positions = {"t": "112", "u": "1x ", "v": "321", "w": "123"}
    rows = [[text, "P", unit, at] for text, ats in positions.items() for unit, at in zip("abc", ats, strict=True)]
    sheet = table("s.csv", ["text", "orderer", "unit", "position"], *rows)
    with pytest.raises(InputError) as raised:
        merged(units, sheet)
    lines = str(raised.value).splitlines()
    expected = ["in the text 't', the units 'a' and 'b' are tied", "'x'", "is empty", "no text 'w'", "4 faults"]
    assert all(part in line for part, line in zip(expected, lines, strict=True))
    assert orders(merged(units, sheet, skip_bad=True)) == {"P": "cba"}


def test_a_persons_note_is_kept_and_ours_is_not():
    rows = [["t", "P", "0", 1, "stays first"], ["t", "P", "1", 2, "hard to place"], ["t", "Q", "0", 1, "stays first"]]
    rows += [["t", "Q", "1", 2, ""], ["t", "R", "0", 1, "stays first: why?"], ["t", "R", "1", 2, ""]]
    sheet = table("s.csv", ["text", "orderer", "unit", "position", "note"], *rows)
    merge = merged(jsonl({"id": "t", "sentences": WORDS[:2]}), sheet)
    assert [ordering.note for ordering in merge.changes.orderings] == ["hard to place", None, "why?"]


@pytest.mark.slow
def test_a_language_models_stories_give_the_published_figures(db, run, corpora):
    columns = ["--column", "id=story_id", "--column", "sentences=gold", "--column", "ordering=model_reordered"]
    printed = run("ingest", corpora / "roc-llm", "--corpus", "roc", *columns, "--separator", " | ", "--as", "gpt")
    assert "New orderer: gpt (system)" in printed.stdout
    [row] = [row for row in db.evaluate("roc", start="free").all.rows if row.name == "gpt"]
    assert (round(row.tau.mean, 4), round(row.perfect_match.mean, 4)) == (0.7253, 0.4321)
