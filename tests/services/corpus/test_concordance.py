"""`query concordance`, against brute force."""

import pytest

from annotated import POET, PRONOUNS, random_annotated, steps
from helpers import SAMPLES, TORC, jsonl, text


def by_brute_force(records, transition=None, entity=None, of="any", role=None, words=None, kind=None):
    found = []
    for record in records:
        units = record["units"]
        for at, (unit, (cb, name)) in enumerate(zip(units, steps([unit["cf"] for unit in units]), strict=True)):
            matches = []
            for mention in unit["mentions"]:
                form, own = mention["form"], mention["entity"]
                its_kind = "pronoun" if form in PRONOUNS else "name" if form[0].isupper() else "other"
                if (
                    entity in (None, own)
                    and own == {"any": own, "cb": cb, "cp": unit["cf"][0]}[of]
                    and mention["role"] in (role or "SOX")
                    and (not words or any(f" {each} " in f" {form.lower()} " for each in words.split(",")))
                    and kind in (None, its_kind)
                ):
                    matches.append(form)
            asks_for_a_mention = entity or role or words or kind or of != "any"
            if (not transition or name in transition.split(",")) and (matches or not asks_for_a_mention):
                before = units[at - 1]["sentence"] if at else None
                found.append((record["id"], unit["id"], name, cb, before, matches if asks_for_a_mention else []))
    return found


@pytest.mark.slow
def test_every_filter_equals_brute_force(db):
    records = random_annotated(40)
    db.ingest(jsonl(*records), "c")
    for filters in (
        {},
        {"transition": "nocb,retain"},
        {"transition": "rough_shift", "of": "cb", "kind": "pronoun"},
        {"entity": "2", "role": "O"},
        {"of": "cp", "kind": "name"},
        {"words": "he,old mill,town", "role": "S"},
        {"kind": "other"},
    ):
        keys = ("text", "unit", "transition", "cb", "previous_sentence", "matches")
        rows = [tuple(row[key] for key in keys) for row in db.query("concordance", filters).rows]
        assert rows and rows == by_brute_force(records, **filters), filters


@pytest.mark.slow
def test_it_is_printed_for_reading(db, run):
    db.ingest(jsonl(POET), "c")
    printed = run(
        "query", "concordance", "--param", "entity=elm", "--param", "kind=pronoun", "--param", "transition=Retain"
    )
    assert printed.stdout.startswith(
        "poet d: retain, CB Elm; «he»\n"
        "  c: He sold Elm's boat to Smith. [Elm, Elm's boat, Smith #5]\n"
        "  d: It sank, and «he» was the king's tutor no more. [Elm's boat, Elm]\n\n"
        "Found 1 unit in 1 text."
    )
    for entity, units in (("Smith", ["a", "c"]), ("Smith #5", ["c"])):
        assert [row["unit"] for row in db.query("concordance", {"entity": entity}).rows] == units


def test_either_apostrophe_finds_both(db):
    forms = {"a": "Elm 's boat", "b": "Elm’s boat"}
    units = [{"id": name, "mentions": [{"entity": "1", "role": "S", "form": form}]} for name, form in forms.items()]
    db.ingest(jsonl({"id": "t", "units": units}), "c")
    for words in ("Elm's", "Elm’s"):
        assert [row["unit"] for row in db.query("concordance", {"words": words}).rows] == ["a", "b"]


@pytest.mark.slow
def test_cf_lists_alone_are_searched_in_peoples_orderings(db):
    db.ingest([SAMPLES / "units.csv", SAMPLES / "orderings.csv"], "town")
    rows = db.query("concordance", {"entity": "millstone"}).rows
    assert [(row["orderer"], row["unit"]) for row in rows] == [("E1", "c"), ("E2", "c"), ("E3", "c")]
    [row] = db.query("concordance", {"words": "Café", "orderer": "original"}).rows
    assert (row["previous_unit"], row["transition"]) == ("d", "nocb")
    assert "no roles" in db.query("concordance", {"role": "subject"}).warnings[0]


def test_it_says_what_it_did_not_search(db):
    db.ingest(jsonl(text("a", TORC), text("b", TORC, ordered=False), {"id": "c", "sentences": ["A.", "B."]}), "c")
    found = db.query("concordance")
    assert len(found.rows) == 4
    assert found.warnings == [
        "Not searched: 1 text with a unit that has no annotation.",
        "Not searched: 1 text without a complete ordering.",
    ]


@pytest.mark.parametrize(
    ("given", "code", "message"),
    [
        ("transition=rough", 2, "smooth_shift, rough_shift or nocb"),
        ("entity=Elmm", 1, "Did you mean 'Elm'"),
        ("text=poem", 1, "Did you mean 'poet'"),
        ("orderer=E1", 1, "no orderer 'E1'"),
    ],
)
def test_a_misspelt_value_is_not_an_empty_answer(db, run, given, code, message):
    db.ingest(jsonl(POET), "c")
    assert message in run("query", "concordance", "--param", given, code=code).stderr
