"""What `annotate` does around a model. The models here are toys; test_models.py runs real ones."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

from corpusdb.errors import InputError, NotFoundError
from corpusdb.models.annotators import ANNOTATORS
from corpusdb.models.annotators.contract import Annotation, Annotator, PairAnnotator
from corpusdb.services.corpus import annotate as service

from helpers import TORC, cf_lists, column, jsonl, text

STORIES = [{"id": f"t{at}", "sentences": [f"Cats nap {'z' * at}", "Dogs bark", "Ants dig deep"]} for at in range(4)]


class Lengths(PairAnnotator):
    gives, extra, default_model, version = "surprisal", "models", "toy", "1"

    def table(self, sentences, advance):
        self.on_text(sentences)
        lengths = np.array([len(sentence) for sentence in sentences])
        return lengths[:, np.newaxis] + lengths / 300, int(sum(lengths > 12))


class FirstWords(Annotator):
    gives, extra, default_model = "cf", "parse", "toy"

    def annotate(self, text, centering, advance):
        self.on_text(text)
        units = tuple(unit._replace(cf=(unit.sentence.split()[0],)) for unit in text.units)
        return Annotation(text._replace(units=units, annotator=self.producer), 0)


@pytest.fixture
def toys(monkeypatch, db):
    """Gives what the models have seen. `toys.before[n]` runs when they are about to see their text number n."""

    class Seen(list):
        def __call__(self, what):
            self.before.pop(len(self), lambda: None)()
            self.append(what)

    seen = Seen()
    seen.before = {}
    monkeypatch.setitem(ANNOTATORS, "lm", Lengths)
    monkeypatch.setitem(ANNOTATORS, "entities", FirstWords)
    monkeypatch.setattr(Annotator, "on_text", seen, raising=False)
    db.ingest(STORIES, "c")
    return seen


def layers(db):
    return db.sql("FROM layers ORDER BY ALL").rows


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.slow
def test_pair_scores_are_stored_under_the_right_units_and_named_in_reports(db, toys, run):
    found = json.loads(run("annotate", "c", "lm", "--format", "json").stdout)
    assert [found[key] for key in ("model", "texts", "sentences", "too_long")] == ["toy", 4, 12, 4]
    assert all(sentences == sorted(sentences) for sentences in toys)
    pair = "SELECT next FROM pair_scores WHERE text = 't1' AND a = $a AND b = $b"
    assert (column(db, pair, a="0", b="2"), column(db, pair, a="2", b="0")) == ([10.0433], [13.0333])
    study = db.compare("c", metrics="surprisal")
    assert "toy" in study.signature and "model-labelled" in str(study)


@pytest.mark.slow
@pytest.mark.parametrize("annotator", ["lm", "entities"])
def test_after_ctrl_c_the_same_command_does_the_rest_and_undo_takes_a_run_back(db, toys, run, annotator, monkeypatch):
    before = layers(db)
    toys.before[1] = interrupt
    with pytest.raises(KeyboardInterrupt):
        db.annotate("c", annotator)
    begun = layers(db)
    monkeypatch.setattr(service, "SAVE_SECONDS", 0)  # a transaction for each text
    found = db.annotate("c", annotator)
    assert (found.already, found.texts, len(toys)) == (1, 3, 4)
    assert "Nothing to do" in run("annotate", "c", annotator).stdout and len(toys) == 4
    db.undo()
    assert layers(db) == begun != before


def test_a_dry_run_loads_no_model_and_changes_nothing(db, toys, run):
    before = layers(db)
    assert "Would store CF lists for 4 texts" in run("annotate", "c", "entities", "--dry-run").stdout
    assert (layers(db), toys) == (before, [])


@pytest.mark.slow
def test_peoples_annotation_is_replaced_only_with_consent(db, toys):
    gold = text("gold", TORC, {"E0": [0, 2, 1, 3]})
    for unit in gold["units"]:
        unit["sentence"] = f"Word{unit['id']} here"
    db.ingest(jsonl(gold), "people")
    with pytest.raises(InputError, match=r"replace people's annotation of 1 text \(gold\).* `yes=True` goes on"):
        db.annotate("people", "entities")
    assert "needs --yes" in db.annotate("people", "entities", dry_run=True).warnings[0]
    assert (cf_lists(db, "people"), toys) == (TORC, [])

    db.ingest(jsonl(gold, text("bare", TORC)), "c")
    assert db.annotate("c", "entities").left_out == {service.NO_SENTENCES: 1, service.NOT_A_MODELS: 1}
    assert cf_lists(db)[4:8] == TORC
    found = db.annotate("c", "entities", yes=True)
    assert (found.texts, found.replaced, found.already) == (1, 1, 4)
    assert cf_lists(db)[4:8] == [["Word0"], ["Word1"], ["Word2"], ["Word3"]]
    assert "E0" in column(db, "SELECT orderer FROM orderings WHERE corpus = 'c' AND text = 'gold'")


@pytest.mark.slow
@pytest.mark.parametrize("annotator", ["lm", "entities"])
def test_a_text_that_changes_while_the_model_runs_keeps_its_change(db, toys, annotator):
    toys.before[2] = lambda: db.ingest([{"id": "t0", "sentences": ["New one", "New two"]}], "c", update=True)
    found = db.annotate("c", annotator)
    assert (found.texts, found.left_out) == (3, {service.CHANGED: 1})
    assert column(db, "SELECT units FROM texts WHERE text = 't0'") == [2]
    assert column(db, "SELECT DISTINCT text FROM layers WHERE producer = 'toy' ORDER BY 1") == ["t1", "t2", "t3"]


@pytest.mark.slow
def test_a_folder_is_known_by_its_name_and_content_and_not_by_its_path(db, toys, tmp_path):
    for folder, weights in [("one", "1"), ("two", "2"), ("copy", "2")]:
        Path(folder, "final").mkdir(parents=True)
        Path(folder, "final", "config.json").write_text(weights)
    one, two, copy = (db.annotate("c", "lm", model=tmp_path / folder / "final") for folder in ("one", "two", "copy"))
    assert one.model.startswith("final@") and one.model != two.model == copy.model
    assert (two.replaced, copy.texts) == (4, 0)
    with pytest.raises(NotFoundError, match="is not a folder"):
        db.annotate("c", "lm", model=tmp_path / "three")
    with pytest.raises(InputError, match="holds no model"):
        db.annotate("c", "lm", model="one")


@pytest.mark.slow
def test_a_model_that_fails_gets_one_message_and_the_texts_before_are_kept(db, toys, monkeypatch):
    def fail():
        raise RuntimeError("CUDA out of memory. Tried to allocate 2 GiB")

    toys.before[1] = fail
    with pytest.raises(InputError, match=r"failed on the text 't1' \(CUDA out of memory\)"):
        db.annotate("c", "lm")
    monkeypatch.setattr(Lengths, "table", lambda *_: (np.full((3, 3), np.nan), 0))
    with pytest.raises(InputError, match=r"'t1' \(it gave NaN"):
        db.annotate("c", "lm")
    assert column(db, "SELECT DISTINCT text FROM pair_scores") == ["t0"]


def test_a_missing_extra_names_the_command_that_installs_it(db, run, monkeypatch):
    for library in ("spacy", "torch"):
        monkeypatch.setitem(sys.modules, library, None)
    db.ingest(STORIES[:1], "c")
    for annotator, extra in [("entities", "parse"), ("embeddings", "models"), ("lm", "models")]:
        assert run("annotate", "c", annotator, code=1).stderr.endswith(f": pip install '.[{extra}]'\n")


def test_what_cannot_be_annotated_gets_a_message(db, run):
    db.ingest(jsonl(text("bare", TORC)), "bare")
    assert "a model reads sentences" in run("annotate", "bare", "lm", code=1).stderr
    assert "Did you mean 'embeddings'?" in run("annotate", "bare", "embedding", code=2).stderr


@pytest.mark.slow
def test_it_never_resumes_across_a_change_of_revision_or_precision(db, toys, monkeypatch):
    monkeypatch.setattr(Lengths, "version", "abc bfloat16")
    toys.before[2] = interrupt
    with pytest.raises(KeyboardInterrupt):
        db.annotate("c", "lm")
    monkeypatch.setattr(Lengths, "version", "abc float32")
    found = db.annotate("c", "lm")
    assert (found.texts, found.already) == (4, 0) and "2 texts had abc bfloat16" in found.notes[-1]
    db.export("c", "c.xlsx"), db.ingest("c.xlsx", "copy")
    assert column(db, "SELECT DISTINCT producer_version FROM pair_scores") == ["abc float32"]


@pytest.mark.slow
def test_scores_that_record_no_version_are_made_anew(db, toys, monkeypatch):
    monkeypatch.setattr(Lengths, "version", None)
    db.annotate("c", "lm")
    monkeypatch.setattr(Lengths, "version", "1")
    assert [db.annotate("c", "lm").texts for _ in range(2)] == [4, 0]
