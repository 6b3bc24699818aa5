"""Correcting and extending a corpus without losing anyone's work, or any score that is still right."""

import copy
import json

import pytest

import corpusdb
from corpusdb.command.workspace import Monitor

from helpers import AMPHORA, SAMPLES, TORC, column, content_hash, dump, jsonl, put, text

A = text("a", AMPHORA, {"E0": range(6), "E1": [0, 2, 1, 3, 4, 5]})
T = text("t", TORC, {"E0": range(4), "E1": [0, 2, 1, 3]})


@pytest.fixture
def scored(db):
    db.ingest(jsonl(A, T), "c")
    db.score("c")
    return db


def stored(db):
    return {tuple(row.values()) for row in db.sql("SELECT text, orderer, metric FROM classification").rows}


def edited(record, unit, **changes):
    record = copy.deepcopy(record)
    record["units"][unit] |= changes
    return record


@pytest.mark.slow
def test_what_is_there_is_passed_over_and_a_change_is_refused(scored):
    before = dump(scored)
    assert scored.ingest(jsonl(A, T), "c").orderings == {"added": 0, "updated": 0, "unchanged": 4, "removed": 0}
    for change, named in [
        (edited(T, 3, cf=["x"]), "unit '3'.*update=True.*`prefix"),
        ({"id": "t", "orderings": {"E0": list("0132")}}, "by 'E0'.*update=True.*yes=True"),
    ]:
        with pytest.raises(corpusdb.InputError, match=f"line 2: .*{named}"):
            scored.ingest(jsonl(text("new", TORC), change), "c")
    assert dump(scored) == before
    scored.ingest(jsonl(edited(T, 3, cf=["x"])), "c", prefix="v2/")
    assert column(scored, "SELECT text FROM orderings WHERE orderer = 'E1' ORDER BY 1") == ["a", "t", "v2/t"]


@pytest.mark.slow
def test_a_corrected_cf_list_changes_that_texts_results_and_keeps_every_ordering(scored):
    before, had = dump(scored), stored(scored)
    scored.ingest(jsonl({**edited(T, 3, cf=["de379"]), "orderings": {}}), "c", update=True)
    assert stored(scored) == {row for row in had if row[0] == "a"}
    assert scored.score("c").computed == {"counts": 14, "best_orders": 7, "baselines": 0, "permutation_scores": 7}
    after = dump(scored)
    assert after["orderings"] == before["orderings"]
    changed = {
        old["text"] for old, new in zip(before["classification"], after["classification"], strict=True) if old != new
    }
    assert changed == {"t"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "is_dropped"),
    [
        (edited(T, 0, sentence="New words.") | {"meta": {"k": 1}}, lambda *_: False),
        (T | {"units": T["units"][::-1]}, lambda *_: False),
        (T | {"page_focus": "de380"}, lambda text, _, metric: text == "t" and metric.startswith("PF.")),
        ({"id": "t", "orderings": {"E1": list("0321")}}, lambda text, who, _: (text, who) == ("t", "E1")),
    ],
)
def test_a_change_drops_the_scores_that_depend_on_it_and_no_others(scored, change, is_dropped):
    had = stored(scored)
    scored.ingest(jsonl(change), "c", update=True, yes=True)
    assert stored(scored) == {row for row in had if not is_dropped(*row)}
    assert scored.check().ok


LOSSES = {
    "another ordering": (["ingest", "other.jsonl", "--corpus", "c", "--update"], 4),
    "other units": (["ingest", "shorter.jsonl", "--corpus", "c", "--update"], 2),
    "replace": (["ingest", "one.jsonl", "--corpus", "c", "--replace"], 2),
    "a text": (["remove", "c", "--text", "t"], 2),
    "an orderer": (["remove", "c", "--orderer", "E1"], 2),
    "one ordering": (["remove", "c", "--orderer", "E1", "--text", "t"], 3),
    "the corpus": (["remove", "c"], 0),
}


@pytest.mark.slow
@pytest.mark.parametrize("loss", LOSSES)
def test_losing_a_human_ordering_needs_consent(scored, run, loss):
    jsonl({"id": "t", "orderings": {"E1": list("0321")}}, name="other.jsonl")
    jsonl(text("t", TORC[:3]), name="shorter.jsonl")
    jsonl(A, name="one.jsonl")
    (arguments, left), before = LOSSES[loss], dump(scored)
    assert "--yes" in run(*arguments, code=1, stdin="y\n").stderr  # a pipe is not a person
    assert dump(scored) == before
    run(*arguments, "--yes")
    assert column(scored, "SELECT count(*) FROM orderings WHERE kind = 'human'") == [left]
    assert scored.check().ok


@pytest.mark.slow
def test_the_question_is_asked_with_the_database_closed(scored):
    class Asked(Monitor):
        def confirm(self, question):
            assert "2 human orderings" in question
            return scored.list().corpora[0].texts == 2

    assert corpusdb.Database(scored.path, Asked()).remove("c", texts="t").orderings == 2


@pytest.mark.slow
def test_what_loses_no_work_of_people_needs_no_consent(scored):
    scored.ingest(jsonl({"id": "t", "orderings": {"gpt": list("0123")}}), "c", kind="system")
    scored.ingest([{"id": "new", "sentences": ["It rains."]}, text("labelled", TORC, annotator="a model")], "c")
    scored.remove("c", texts="labelled")
    before = stored(scored)
    assert scored.remove("c", orderers="gpt").orderings == scored.remove("c", texts="new").texts == 1
    assert scored.ingest(jsonl(T, A), "c", replace=True).outdated_scores == 0
    assert stored(scored) == before


def test_skip_bad_leaves_out_the_smallest_bad_record(db):
    lines = [json.dumps(A | {"orderings": {"E0": list("012345"), "E1": ["0"]}}), "{broken", json.dumps(T)]
    result = db.ingest([put("a.jsonl", "\n".join(lines)), put("b", b"\0\0")], "c", skip_bad=True)
    assert sorted((bad.record, bad.file, bad.line) for bad in result.skipped) == [
        ("file", "b", 1),
        ("ordering", "a.jsonl", 1),
        ("text", "a.jsonl", 2),
    ]
    assert (result.texts["added"], result.orderings["added"]) == (2, 3)


@pytest.mark.slow
def test_a_skipped_text_takes_its_orderings_along(scored):
    other = edited(T, 0, cf=["x"]) | {"orderings": {"E2": list("0123")}}
    scored.ingest(jsonl(other, A), "c", skip_bad=True)
    assert column(scored, "SELECT count(*) FROM orderings WHERE orderer = 'E2'") == [0]


@pytest.mark.slow
def test_a_systems_failure_is_stored_and_its_kind_is_remembered(scored):
    assert (
        scored.ingest(jsonl({"id": "t", "orderings": {"gpt": ["0", "0", 9, None]}}), "c", kind="system").failures == 1
    )
    scored.ingest(jsonl({"id": "a", "orderings": {"gpt": list("543210")}}), "c")
    assert column(scored, "SELECT valid FROM orderings WHERE kind = 'system' ORDER BY text") == [True, False]
    with pytest.raises(corpusdb.InputError, match="stored as of the kind human"):
        scored.ingest(jsonl(T), "c", kind="system")
    assert scored.check().ok


def test_unordered_texts_have_no_original(db):
    db.ingest(jsonl(text("t", TORC)), "c", unordered=True)
    assert db.compare("c").left_out == {"no_reference": 1}


@pytest.mark.slow
def test_a_corpus_has_one_set_of_centering_parameters(db):
    db.ingest(SAMPLES / "storm.grid", "c", ties="row")
    assert db.ingest(SAMPLES / "transposed.grid", "c").centering == {"ties": "row"}
    for options in ({"ties": "earlier"}, {"split": 2}):
        with pytest.raises(corpusdb.InputError, match="replace=True"):
            db.ingest(SAMPLES / "storm-padded.grid", "c", **options)
    result = db.ingest(SAMPLES / "storm.grid", "c", ties="earlier", rank="linear", replace=True, yes=True)
    assert result.centering == {"ties": "earlier"} and "--rank" in result.notes[0]


@pytest.mark.slow
def test_the_content_hash_sees_content_and_nothing_else(db):
    db.ingest(jsonl(A, T), "c")
    db.ingest(jsonl(T, name="x.jsonl"), "twin"), db.ingest(jsonl(A, name="y.jsonl"), "twin")
    db.ingest(jsonl(A, T | {"orderings": {"E1": T["orderings"]["E0"], "E0": T["orderings"]["E1"]}}), "swapped")
    assert content_hash(db) == content_hash(db, "twin") != content_hash(db, "swapped")


def test_show_profiles_a_corpus(db):
    db.ingest(jsonl(text("a", AMPHORA), text("t", TORC)), "c")
    found = db.show("c")
    assert (found.texts, found.units, found.lengths) == (2, 10, {4: 1, 6: 1})
    assert found.orderers[0].transitions == {"continue": 3, "retain": 1, "smooth_shift": 2, "nocb": 2}


@pytest.mark.slow
def test_a_document_that_has_shrunk_leaves_no_piece_behind(db):
    db.ingest(put("g", "A S S S S S S\n"), "c", split=2)
    with pytest.raises(corpusdb.InputError, match="no longer has its stored piece 'g#3'"):
        db.ingest(put("g", "A S S S S\n"), "c")
    assert db.ingest("g", "c", update=True, yes=True).texts == {"added": 0, "updated": 0, "unchanged": 2, "removed": 1}
    assert column(db, "SELECT text FROM texts ORDER BY 1") == ["g#1", "g#2"]


@pytest.mark.slow
def test_a_system_that_leaves_a_unit_without_a_position_has_failed(scored):
    rows = [
        f"t,{who},{unit},{at}" for who, ats in {"gap": "12 4", "tie": "1223"}.items() for unit, at in enumerate(ats)
    ]
    table = put("long.csv", "\n".join(["text,orderer,unit,position", *rows]))
    with pytest.raises(corpusdb.InputError, match="line 4: the `position` cell is empty"):
        scored.ingest(table, "c")
    assert scored.ingest(table, "c", kind="system").failures == 2


def test_the_demo_never_mixes_with_a_corpus_of_its_name(db):
    db.ingest(jsonl(T), "demo")
    with pytest.raises(corpusdb.InputError, match="of your own"):
        db.demo()
