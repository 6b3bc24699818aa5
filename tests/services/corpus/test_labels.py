"""Entities' labels: in the views and exports, and typed in place of ids."""

import csv
import io
import json

import pytest

import corpusdb

from annotated import POET, unit
from helpers import cf_lists, column, jsonl, put

LABELS = {"1": "Elm", "2": "Smith #2", "3": "the king", "4": "Elm's boat", "5": "Smith #5", "6": "The poor man"}


@pytest.fixture
def poet(db):
    db.ingest(jsonl(POET), "c")
    return db


def labels(db):
    return {row["entity"]: row["label"] for row in db.sql("FROM entities").rows}


def patch(db, cf, **options):
    return db.ingest(put("fix.csv", f"text,unit,cf\npoet,e,{cf}\n"), "c", patch=True, **options)


def test_every_view_has_labels_beside_ids(poet):
    assert labels(poet) == LABELS
    assert poet.sql("SELECT label, units, mentions FROM entities WHERE is_page_focus").rows == [
        {"label": "Elm", "units": 4, "mentions": 7}
    ]
    assert column(poet, "SELECT page_focus_label FROM texts") == ["Elm"]
    assert column(poet, "SELECT cb_label FROM transitions ORDER BY position") == [None, "Elm", "Elm", "Elm", None]
    assert all(row["label"] == LABELS[row["entity"]] for row in poet.sql("FROM mentions").rows)
    assert all(row["cf_labels"] == [LABELS[e] for e in row["cf"]] for row in poet.sql("FROM cf_lists").rows)
    assert "Page focus: Elm." in poet.show("c", "poet", metrics="nocb").render()


def test_which_words_become_a_label(db):
    mentions = [
        ("e1", "S", "he"), ("e1", "S", "He"), ("e1", "S", "the cook"), ("e2", "S", "it"), ("e3", "S", "US"),
        ("e3", "S", "it"), ("e4", "S", 'the " Ark " ( a boat ) , of oak'), ("e5", "S", "one two three four five six"),
        ("e6", "S", "e1"), ("e7", "S", None), ("mill", "S", "the Old Mill"), ("m62", "S", "the M62"),
    ]  # fmt: skip
    db.ingest(jsonl({"id": "t", "units": [unit("a", "Words.", *mentions)]}), "c")
    assert labels(db) == {
        "e1": "the cook", "e2": "it", "e3": "US", "e4": "the Ark", "e5": "one two three four five ...", "e6": "e1 #e6",
        "e7": "e7", "mill": "mill", "m62": "m62",
    }  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "cf"),
    [("Elm", ["1"]), ("elm | 6", ["1", "6"]), ("Smith #5 | Elm ’s boat", ["5", "4"]), ("1 | Elm", ["1"])],
)
def test_a_typed_label_means_its_entity(poet, typed, cf):
    assert not patch(poet, typed).warnings
    assert cf_lists(poet)[-1] == cf and labels(poet).keys() <= LABELS.keys()


def test_a_label_of_two_entities_is_refused(poet):
    with pytest.raises(corpusdb.InputError, match=r"fix.csv.*2.*'Smith' could mean 2 .* 'Smith #2' or 'Smith #5'"):
        patch(poet, "Smith")
    assert cf_lists(poet)[-1] == ["6"]


@pytest.mark.slow
@pytest.mark.parametrize("typed", ["Lord Elm", "Elmm"])
def test_a_new_entity_that_looks_like_a_stored_one_gets_a_warning(poet, typed):
    assert "If you mean 'Elm'" in patch(poet, typed).warnings[0]
    assert cf_lists(poet)[-1] == [typed]


@pytest.mark.slow
def test_exports_have_labels_and_can_be_corrected_with_them(poet):
    record = json.loads(poet.export("c").content)
    assert record["entity_labels"] == LABELS
    table = poet.export("c", to="csv").content
    assert [row["cf_labels"] for row in csv.DictReader(io.StringIO(table))][2] == "Elm | Elm's boat | Smith #5"
    for again in (jsonl(record), put("same.csv", table)):
        found = poet.ingest(again, "c")
        assert found.texts["unchanged"] == 1 and not found.left_out
    assert "only for reading" in found.render()

    poet.ingest(put("new.csv", table.replace("poet,e,,6,", "poet,e,,Elm,")), "c", update=True)
    assert cf_lists(poet)[-1] == ["1"]
    record["units"][-1]["cf"] = ["the king"]
    poet.ingest(jsonl(record), "c", update=True)
    assert cf_lists(poet)[-1] == ["3"]


@pytest.mark.slow
def test_an_annotation_with_entities_of_its_own_keeps_their_names(poet):
    units = [unit(old["id"], old["sentence"], ("Smith", "S", "Smith"), ("Elm", "O", "Elm")) for old in POET["units"]]
    poet.ingest(jsonl({"id": "poet", "units": units}), "c", update=True, yes=True)
    assert cf_lists(poet)[0] == ["Smith", "Elm"]
    poet.undo()
    rows = [{"text": "poet", "unit": old["id"], "cf": "smith | elm | sea"} for old in POET["units"]]
    poet.ingest(rows, "c", update=True, yes=True)
    assert cf_lists(poet)[0] == ["smith", "elm", "sea"]


@pytest.mark.slow
def test_gum(db, corpora):
    db.ingest(corpora / "gum/bio", "c")
    focus = {row["text"][8:]: row["page_focus_label"] for row in db.sql("FROM texts").rows}
    assert [focus[name] for name in ("chao", "byron", "dvorak")] == ["Chao", "Byron", "Dvořák"]
    # Every label, typed in place of its id, leaves the corpus as it is.
    rows = db.sql("SELECT text, unit, array_to_string(cf_labels, ' | ') AS cf FROM cf_lists").rows
    assert db.ingest(rows, "c", patch=True).texts["unchanged"] == 20
