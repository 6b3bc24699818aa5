"""`fit --model` and `--metric @FOLDER`, with a tiny encoder that has never been trained."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from extras import need

import corpusdb
from corpusdb.command.workspace import Monitor

from helpers import column

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("models")]

STAGES = ["dawn", "morning", "noon", "evening", "night"]
FILLERS = [f"w{number}" for number in range(40)]
QUICK = {"start": "free", "features": "word_overlap", "epochs": 8}


def tiny(folder, kind="Bert"):
    need("lm")
    import torch
    import transformers

    torch.set_num_threads(1)
    torch.manual_seed(0)
    words = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", *STAGES, *FILLERS]
    size = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    config = getattr(transformers, f"{kind}Config")(vocab_size=len(words), initializer_range=0.2, **size)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.BertTokenizer({word: at for at, word in enumerate(words)}).save_pretrained(folder)
    return str(folder)


def stories(number, seed, planted=True):
    """Each sentence names a time of day, and they come in that order unless they are shuffled."""
    chance, texts = random.Random(seed), []
    for at in range(number):
        stages = sorted(chance.sample(range(5), 4)) if planted else chance.sample(range(5), 4)
        sentences = [" ".join(chance.sample([STAGES[stage], *chance.sample(FILLERS, 2)], 3)) for stage in stages]
        texts.append({"id": f"{seed}-{at}", "sentences": sentences})
    return texts


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return tiny(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module")
def fitted(tmp_path_factory, model):
    place = tmp_path_factory.mktemp("fitted")
    db = corpusdb.connect(place / "train.duckdb")
    db.ingest(stories(200, 0), "train")
    return db, db.fit("train", "mine", model=model, export=place / "mine", **QUICK), place / "mine"


@pytest.mark.parametrize("kind", ["Bert", "Roberta", "DistilBert", "MPNet"])
@pytest.mark.parametrize("size", [5, 150])
def test_shuffling_the_units_permutes_the_table_and_changes_nothing_else(kind, size):
    """150 sentences need several passes."""
    folder = tiny(Path("tiny"), kind)
    import torch

    from corpusdb.models.encoder import folders

    network, chance = folders.pretrained(folder, 10**10, 0), random.Random(0)
    for weights in network.heads.parameters():
        torch.nn.init.normal_(weights)
    tokens, _ = network.tokens([" ".join(chance.sample(FILLERS, chance.randint(3, 9))) for _ in range(size)])
    table, order = network.table(tokens), chance.sample(range(size), size)
    assert np.array_equal(network.table([tokens[at] for at in order]), table[np.ix_(order, order)])
    assert np.allclose(table, -table.T, atol=1e-4) and np.count_nonzero(table) == size * (size - 1)
    with torch.no_grad():  # the network itself, to which no sorting is done
        vectors = network.vectors(tokens[:5])
        assert torch.allclose(network.vectors(tokens[4::-1]).flip(0), vectors, atol=1e-4)
        assert not torch.allclose(network.vectors(tokens[:2]), vectors[:2], atol=1e-4)


def test_it_learns_a_planted_order_and_a_coauthor_needs_only_the_database(fitted, db):
    _, found, folder = fitted
    encoder = found.encoder
    assert (encoder.training_texts, encoder.choosing_texts, encoder.reported_texts) == (180, 10, 10)
    assert encoder.is_used and found.significant_gain and "not in five folds" in " ".join(str(found).split())
    assert {path.name for path in folder.iterdir()} == {
        "metric.json",
        "model.safetensors",
        "config.json",
        "tokenizer.json",
    }

    db.ingest(stories(30, 1), "test")
    shutil.copytree(folder, "copy")
    db.order("test", "1-0", metrics="@copy")
    assert column(db, "SELECT DISTINCT text FROM pair_scores") == ["1-0"]
    study = db.compare("test", metrics="@copy", start="free")
    assert study.metrics[0].average_rate < 10 and not study.warnings
    Path("copy/model.safetensors").unlink()
    assert db.compare("test", metrics="@copy", start="free").metrics == study.metrics
    assert db.compare("test", metrics="mine", start="free").metrics == study.metrics


def test_its_training_texts_are_recognised_and_its_scores_are_not_fitted_on_unasked(fitted):
    db, found, _ = fitted
    for metric in ("mine", f"-{found.encoder.feature}"):
        assert "too good" in db.compare("train", metrics=metric).warnings[0]
    assert found.encoder.feature not in db.fit("train", "plain", where="text < '0-12'").features
    assert "too good" in db.fit("train", "leaky", features=found.encoder.feature).warnings[0]


def test_on_shuffled_references_it_finds_no_gain(db, model):
    db.ingest(stories(200, 2, planted=False), "c")
    found = db.fit("c", "mine", model=model, export="mine/", **QUICK | {"epochs": 2})
    assert not found.significant_gain and not found.encoder.is_used


def test_after_ctrl_c_it_goes_on_to_the_same_encoder(fitted, model, db, monkeypatch):
    from corpusdb.models.encoder.training import Training

    step, told = Training._step, []

    def interrupted(self, batch):
        if self.done == 30:
            raise KeyboardInterrupt
        step(self, batch)

    db.ingest(stories(200, 0)[::-1], "train")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Training, "_step", interrupted)
        db.fit("train", "mine", model=model, export="mine/", **QUICK)
    with pytest.raises(corpusdb.InputError, match="was interrupted, run it again"):
        db.compare("train", metrics="@mine")
    monkeypatch.setattr(Monitor, "tell", lambda _, message: told.append(message))
    assert db.fit("train", "mine", model=model, export="mine/", **QUICK).formula == fitted[1].formula
    assert "Going on after 30 steps" in " ".join(told) and "will take about" in " ".join(told)


def test_a_folder_runs_no_code_and_must_be_the_one_that_was_fitted(fitted, db):
    db.ingest(stories(2, 1), "test")
    folder = shutil.copytree(fitted[2], Path("copy"))
    (folder / "code.py").write_text("open('ran', 'w')")
    config = json.loads((folder / "config.json").read_text()) | {"auto_map": {"AutoConfig": "code.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(corpusdb.InputError, match="files have changed"):
        db.compare("test", metrics="@copy")
    assert not Path("ran").exists()


def test_what_cannot_work_is_refused_before_any_training(db, model, monkeypatch):
    db.ingest(stories(40, 0), "c")
    for options, message in [
        ({"export": None}, "needs `export`"),
        ({"export": model}, "holds other files"),
        ({"where": "text < '0-2'"}, "leaves 2 to fine-tune on"),
        ({"model": tiny(Path("gpt"), "GPT2")}, "is not an encoder|cannot be loaded as an encoder"),
    ]:
        with pytest.raises(corpusdb.CorpusDBError, match=message):
            db.fit("c", "mine", **{"model": model, "export": "mine/"} | options)
    monkeypatch.setenv("CORPUSDB_MEMORY", "0.3")
    with pytest.raises(corpusdb.LimitError, match="raise CORPUSDB_MEMORY"):
        db.fit("c", "mine", model=model, export="mine/")
    assert not Path("mine").exists()


def test_the_encoder_and_the_tables_of_words_must_fit_in_memory_together(db, model, monkeypatch):
    db.ingest(stories(40, 0), "c")
    # The tables then take 0.48 GB, where the model takes over 0.4.
    monkeypatch.setattr("corpusdb.models.learning.learner._BYTES_PER_WORD", 10**6)
    monkeypatch.setenv("CORPUSDB_MEMORY", "0.7")
    with pytest.raises(corpusdb.LimitError, match="raise CORPUSDB_MEMORY"):
        db.fit("c", "mine", model=model, export="mine/", epochs=1)
    assert db.fit("c", "mine", model=model, export="mine/", epochs=1, features="word_overlap").encoder


def test_bigbird_is_refused_before_any_training(db):
    db.ingest(stories(40, 0), "c")
    with pytest.raises(corpusdb.InputError, match="is not an encoder of BERT's kind"):
        db.fit("c", "m", model=tiny(Path("tiny"), "BigBird"), export="m", **QUICK)
