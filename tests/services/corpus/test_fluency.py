"""The layer of `annotate fluency` in the store. The model here is a toy; test_models.py runs real ones."""

import json
from pathlib import Path

import duckdb
import pytest

from corpusdb import InputError
from corpusdb.coherence.measures import of_surprisals
from corpusdb.model import TextMeasures
from corpusdb.models.annotators import ANNOTATORS
from corpusdb.models.annotators.contract import Annotation, Annotator

from helpers import jsonl

pytestmark = pytest.mark.slow

STORIES = [{"id": f"t{at}", "sentences": [f"Cats nap {'z' * at}", "Dogs bark"], "ratings": [at]} for at in range(1, 13)]
MEANS = [(15 + at) / 5 for at in range(1, 13)]


class WordLengths(Annotator):
    gives, extra, default_model, version = "fluency", "models", "toy", "1"

    def annotate(self, text, centering, advance):
        values = of_surprisals([[len(word) for word in unit.sentence.split()] for unit in text.units])
        return Annotation(TextMeasures(text.id, values, text.wording, self.producer, self.version), 0)


@pytest.fixture(autouse=True)
def annotated(db, monkeypatch):
    monkeypatch.setitem(ANNOTATORS, "fluency", WordLengths)
    db.ingest(STORIES, "c")
    assert db.annotate("c", "fluency").texts == 12


def means(db, corpus="c"):
    return [row.get("surprisal_mean") for row in db.measure(corpus).rows]


def test_it_survives_export_and_rename_and_goes_with_undo_and_purge(db):
    assert means(db) == MEANS and db.annotate("c", "fluency").already == 12
    db.export("c", output="c.jsonl")
    db.ingest("c.jsonl", "d")
    db.ingest("c.jsonl", "d")
    db.rename("d", "e")
    assert db.measure("e").signature == db.measure("c").signature and means(db, "e") == MEANS
    assert "measures of fluency" in db.export("c", to="csv").notes[-1]
    db.undo("c")
    assert means(db) == [None] * 12 and not db.check().problems
    db.remove("e", purge=True, yes=True)
    with duckdb.connect(db.path) as connection:
        assert connection.sql("FROM base_text_measures").fetchall() == []


def test_it_is_dropped_with_the_wording_or_the_order_and_kept_with_new_metadata(db):
    db.export("c", output="c.jsonl")
    reworded, reordered, described = map(json.loads, Path("c.jsonl").read_text().splitlines()[:3])
    reworded["units"][1]["sentence"] = "Dogs barked"
    reordered["units"].reverse()
    del described["text_measures"]
    found = db.ingest(jsonl(reworded, reordered, described | {"meta": {"a": 1}}), "c", update=True, yes=True)
    assert means(db) == [None, None, *MEANS[2:]] and "until `annotate fluency` runs: 2" in str(found.notes)
    assert not db.check().problems
    db.undo("c")
    assert means(db) == MEANS


@pytest.mark.parametrize("edit", ["UPDATE base_text_measures SET value = 7", "DELETE FROM base_text_measures"])
def test_check_finds_a_change_from_outside(db, run, edit):
    with duckdb.connect(db.path) as connection:
        connection.sql(f"{edit} WHERE measure = 'surprisal_sd'")
    assert "changed outside corpusdb" in run("check", code=1).stdout


def test_a_learnt_rating_needs_the_same_language_model(db):
    assert db.fit("c", "m", objective="rating").cross_validated[0].value > 0.7
    db.annotate("c", "fluency", model="other")
    with pytest.raises(InputError, match=r"needs the fluency that toy measures, and 'c' has that of other"):
        db.measure("c", metrics="m")
