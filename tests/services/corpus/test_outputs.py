"""Partial orderings, raw answers and runs, as the database keeps them."""

import pytest

import corpusdb

from helpers import TORC, column, dump, jsonl, text

OUTPUTS = [
    {"text": "t", "run": 1, "ordering": "Sure: 0, 1, 2, 3"},
    {"text": "t", "run": 2, "ordering": [0, 3, 2, 1]},
    {"text": "t", "run": 3, "ordering": "I can't help Miriam with 0, 1, 2, 3."},
    {"text": "u", "run": 1, "ordering": [[2, 1]]},
    {"text": "u", "run": 2, "ordering": [[0, 1, 2, 3], 3]},
]


@pytest.fixture
def outputs(db):
    texts = [text("t", TORC, {"A": [0, 1, 2, 3]}, meta={"genre": "x"}), text("u", TORC)]
    people = [{"text": name, "orderer": "Miriam", "ordering": [3, [1, 0]]} for name in "tu"]
    db.ingest(
        jsonl(*texts, *people, *(row | {"orderer": "gpt", "kind": "system"} for row in OUTPUTS)), "c", partial=True
    )
    return db


def stored(db, corpus):
    return db.sql(f"SELECT * EXCLUDE corpus FROM orderings WHERE corpus = '{corpus}' ORDER BY ALL").rows


@pytest.mark.parametrize("output", ["all.jsonl", "all.csv", "all.xlsx"])
def test_they_come_back_from_an_export_without_any_option(outputs, output):
    outputs.export("c", output)
    assert not outputs.ingest(output, "d").left_out
    assert stored(outputs, "d") == stored(outputs, "c")


@pytest.mark.slow
def test_what_needs_complete_orderings_leaves_the_others_out(outputs):
    assert column(outputs, "SELECT DISTINCT orderer FROM transitions WHERE text = 'u'") == ["original"]
    assert column(outputs, "SELECT count(*) FROM transitions WHERE orderer = 'gpt' GROUP BY run") == [4, 4]
    taus = outputs.sql("SELECT b, tau FROM tau WHERE a = 'A' AND start = 'free' ORDER BY b").rows
    assert taus == [{"b": "gpt", "tau": pytest.approx((1 + 0) / 2)}, {"b": "original", "tau": 1}]
    for found in (outputs.compare("c", metrics="M.NOCB"), outputs.compare("c", metrics="M.NOCB", task="insertion")):
        assert (found.texts, found.references, found.left_out) == (1, ["A"], {"no_complete_reference": 1})
        assert any("omit or tie units, left out" in note and note.endswith(": 2.") for note in found.notes)
    assert outputs.order("c", "t").first == "0" and outputs.check().ok


@pytest.mark.slow
def test_a_changed_tie_is_a_changed_ordering_and_can_be_undone(outputs):
    before, untied = dump(outputs), [{"text": "t", "orderer": "Miriam", "ordering": [3, 0, 1]}]
    with pytest.raises(corpusdb.InputError, match="differs from the stored one"):
        outputs.ingest(untied, "c", partial=True)
    with pytest.raises(corpusdb.CorpusDBError, match="1 human ordering"):
        outputs.ingest(untied, "c", partial=True, update=True)
    outputs.ingest(untied, "c", partial=True, update=True, yes=True)
    outputs.undo("c", yes=True)
    assert dump(outputs) == before


@pytest.mark.slow
def test_a_failure_gives_way_without_update_and_the_other_runs_stay(outputs):
    before = stored(outputs, "c")
    with pytest.raises(corpusdb.InputError, match="in the run '2' differs"):
        outputs.ingest([{"text": "t", "ordering": "1 0 2 3"}], "c", name="gpt", run=2)
    assert outputs.ingest([{"text": "t", "ordering": "1 0 2 3"}], "c", name="gpt", run=3).orderings["updated"] == 1
    after = stored(outputs, "c")
    assert [(row["run"], row["valid"]) for row in after if row not in before] == [("3", True)]
    outputs.undo("c")
    assert stored(outputs, "c") == before
    outputs.redo("c")
    outputs.rename("c", to="llm", orderer="gpt")
    assert len(stored(outputs, "c")) == len(after) and outputs.check().ok


@pytest.mark.slow
def test_a_purge_takes_partial_orderings_and_tells_of_a_name_in_a_raw_answer(outputs):
    found = outputs.remove("c", orderers="Miriam", purge=True, yes=True)
    assert "raw answer" in " ".join(str(found).split())
    assert column(outputs, "SELECT count(*) FROM orderings WHERE kind = 'human' AND partial") == [0]
