"""The annotators, with real small models. Each is loaded once, so these tests share one process."""

import copy
import functools
import itertools
import math
import os
import random
import re
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from extras import need

from corpusdb.errors import InputError, LimitError, NotFoundError
from corpusdb.model import Text, Unit
from corpusdb.models.annotators import ANNOTATORS, language_model
from corpusdb.models.annotators.coreference import Resolver
from corpusdb.models.annotators.mentions import phrases

pytestmark = pytest.mark.xdist_group("models")

MODELS = {
    "entities": "en_core_web_sm",
    "embeddings": "sentence-transformers/all-MiniLM-L6-v2",
    "lm": "distilbert/distilgpt2",
}
MEMORY = 10**10
STORY = [
    "Mary Jackson sold the bakery to a neighbour.",
    "Jackson gave the children some bread.",
    "The children thanked her.",
    "We miss the bakery.",
]


@functools.cache
def loaded(kind):
    need(kind)
    if kind != "entities":
        import torch

        torch.set_num_threads(1)  # other tests are running on the other cores
    return ANNOTATORS[kind](MODELS[kind], MODELS[kind], MEMORY)


def text_of(sentences, ids="abcdefgh"):
    return Text("t", tuple(Unit(unit, sentence=sentence) for unit, sentence in zip(ids, sentences, strict=False)))


def table_of(kind, sentences):
    return np.reshape(loaded(kind).annotate(text_of(sentences), {}).layer.values, (len(sentences), -1))


def cf_lists(*sentences, **centering):
    return [list(unit.cf) for unit in loaded("entities").annotate(text_of(sentences), centering).layer.units]


def by_wording(kind, text):
    layer = loaded(kind).annotate(text, {}).layer
    if kind == "entities":
        return {unit.sentence: (unit.cf, unit.mentions) for unit in layer.units}
    sentences = [unit.sentence for unit in sorted(text.units)]
    return dict(zip(itertools.product(sentences, repeat=2), layer.values, strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("kind", MODELS)
def test_shuffling_a_text_changes_no_annotation(kind):
    """Not even in the last bit. Two names tie for "she" here, and two things for "it"."""
    sentences = ["Anna Smith bought a car.", "Beth Jones sold a boat.", "She liked it.", "It sank."]
    chance, expected = random.Random(0), by_wording(kind, text_of(sentences))
    assert by_wording(kind, text_of(sentences[::-1])) == expected
    assert by_wording(kind, text_of(chance.sample(sentences, 4), ids=chance.sample("wxyz", 4))) == expected


@pytest.mark.slow
def test_entities_are_ranked_by_function_with_names_and_pronouns_joined():
    units = loaded("entities").annotate(text_of(STORY), {}).layer.units
    assert [list(unit.cf) for unit in units] == [
        ["jackson", "bakery", "neighbour"],
        ["jackson", "bread", "children"],
        ["children", "jackson"],
        ["we", "bakery"],
    ]

    def letters_before(words):
        return len(STORY[0].partition(words)[0].replace(" ", ""))

    assert units[0].mentions == (
        ("jackson", "S", "Mary Jackson", 0),
        ("bakery", "O", "the bakery", letters_before("the bakery")),
        ("neighbour", "X", "a neighbour", letters_before("a neighbour")),
    )
    assert cf_lists(STORY[1], rank="linear") == [["jackson", "children", "bread"]]


@pytest.mark.slow
def test_what_the_rules_of_coreference_join_and_keep_apart():
    assert cf_lists("We visited Paris.", "The city has museums.", "Ah!") == [["we", "paris"], ["paris", "museums"], []]
    assert cf_lists("I left York.", "I love New York.") == [["I", "york"], ["I", "new york"]]
    assert cf_lists("The dogs ate their food for two hours.") == [["dogs", "food"]]


@pytest.mark.slow
def test_cosines_equal_those_of_mean_pooling_by_hand():
    table = table_of("embeddings", STORY)
    import torch

    network = loaded("embeddings")._network
    with torch.no_grad():
        states = [network[0].auto_model(**network.tokenizer(one, return_tensors="pt"))[0] for one in STORY]
    vectors = [state[0].mean(0) for state in states]
    for a, b in itertools.permutations(range(4), 2):
        assert table[a, b] == pytest.approx(float(torch.cosine_similarity(vectors[a], vectors[b], 0)), abs=1e-4)


@pytest.mark.slow
def test_surprisals_equal_those_of_whole_passes_however_they_are_batched(monkeypatch):
    sentences = ["The children thanked her.", "Yes", "We miss it."]  # the second is one token
    table = table_of("lm", sentences)
    import torch

    network, tokenizer = loaded("lm")._network, loaded("lm")._tokenizer

    @functools.cache
    def bits(words):
        ids = torch.tensor([tokenizer.encode(tokenizer.bos_token + words)])
        with torch.no_grad():
            return float(network(ids, labels=ids).loss) * (ids.shape[1] - 1) / math.log(2)

    for (a, first), (b, second) in itertools.permutations(enumerate(sentences), 2):
        assert table[a, b] == pytest.approx(bits(f"{first} {second}") - bits(first) - bits(second), abs=1e-3)
    monkeypatch.setattr(language_model, "BATCH", 1)
    assert table_of("lm", sentences) == pytest.approx(table, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["embeddings", "lm"])
def test_equal_sentences_get_equal_values(kind):
    table = table_of(kind, ["It sank.", "We swam.", "It sank."])
    assert table[0, 2] == table[2, 0] != 0
    assert (table[0, 1], table[1, 0]) == (table[2, 1], table[1, 2])


@pytest.mark.slow
def test_sentences_too_long_for_a_model_are_cut_and_counted(monkeypatch):
    monkeypatch.setattr(loaded("lm"), "_longest", 4)
    for kind, words in [("lm", "so " * 5), ("embeddings", "so " * 300), ("entities", "s" * 5001)]:
        assert loaded(kind).annotate(text_of(["It sank.", words]), {}).too_long == 1


@pytest.mark.slow
@pytest.mark.parametrize("kind", MODELS)
def test_a_missing_model_or_no_network_gets_one_message(kind, monkeypatch, capfd):
    def no_network(*_, **__):
        raise socket.gaierror("no network")

    need(kind)
    monkeypatch.setattr(socket, "getaddrinfo", no_network)
    with pytest.raises(NotFoundError, match=r"'no_such_model' is not .* or give --model a folder that holds it"):
        ANNOTATORS[kind]("no_such_model", "", MEMORY)
    Path("empty").mkdir()
    with pytest.raises(InputError, match="'empty' cannot be loaded as"):
        ANNOTATORS[kind]("empty", "", MEMORY)
    assert capfd.readouterr().err == ""


@pytest.mark.slow
def test_a_folder_must_hold_a_whole_left_to_right_model_that_fits():
    tokenizer = loaded("lm")._tokenizer
    import transformers

    size = {"vocab_size": len(tokenizer), "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    transformers.GPT2LMHeadModel(transformers.GPT2Config(**size)).save_pretrained("gpt")
    transformers.BertForMaskedLM(transformers.BertConfig(**size)).save_pretrained("bert")
    with pytest.raises(InputError, match="tokenizer's files may be missing"):
        ANNOTATORS["lm"]("gpt", "", MEMORY)
    tokenizer.save_pretrained("gpt")
    tokenizer.save_pretrained("bert")
    assert ANNOTATORS["lm"]("gpt", "mine", MEMORY).annotate(text_of(STORY), {}).layer.producer == "mine"
    with pytest.raises(InputError, match="not a left-to-right"):
        ANNOTATORS["lm"]("bert", "", MEMORY)
    with pytest.raises(LimitError, match="raise CORPUSDB_MEMORY"):
        ANNOTATORS["lm"]("gpt", "", 10**6)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "metric"), [("entities", "M.NOCB"), ("embeddings", "-cosine"), ("lm", "surprisal")])
def test_a_layer_is_scored_and_survives_export_with_its_models_name(db, run, monkeypatch, kind, metric):
    model = loaded(kind)
    monkeypatch.setattr(ANNOTATORS[kind], "__init__", lambda self, *_: vars(self).update(vars(model)))
    db.ingest([{"id": "t", "sentences": STORY[:3]}], "c")
    assert "too long for the model, and cut short: 0" in run("annotate", "c", kind, "--model", MODELS[kind]).stdout
    study = db.compare("c", metrics=metric)
    assert MODELS[kind] in study.signature and "model-labelled" in str(study)
    run("export", "c", "--output", "c.jsonl")
    db.ingest("c.jsonl", "copy")
    assert db.compare("copy", metrics=metric).signature.replace("copy", "c") == study.signature


def saved_again(folder, change):
    """A copy of the model of embeddings, whose weights have gone through `change`."""
    from safetensors.torch import load_file, save_file

    loaded("embeddings")._network.save(folder, create_model_card=False)
    save_file(change(load_file(f"{folder}/model.safetensors")), f"{folder}/model.safetensors")
    return folder


@pytest.mark.slow
def test_embeddings_refuse_weights_that_would_be_made_up_and_a_cross_encoder():
    renamed = saved_again("renamed", lambda weights: {f"module.{name}": own for name, own in weights.items()})
    with pytest.raises(InputError, match="lacks 101 of its weights"):
        ANNOTATORS["embeddings"](renamed, "", MEMORY)
    with pytest.raises(InputError, match="is a cross-encoder"):
        ANNOTATORS["embeddings"]("cross-encoder/ms-marco-MiniLM-L6-v2", "", MEMORY)
    whole = saved_again("whole", lambda weights: {k: own for k, own in weights.items() if "pooler" not in k})
    assert ANNOTATORS["embeddings"](whole, "", MEMORY).version == "float32"


@pytest.mark.slow
def test_e5_gets_its_prefix_also_from_a_folder_of_another_name():
    folder = saved_again("mine", dict)
    Path(folder, "README.md").write_text("---\nlanguage: en\n---\n# E5-small-v2\n")
    values = ANNOTATORS["embeddings"](folder, "", MEMORY).annotate(text_of(STORY), {}).layer.values
    assert values == pytest.approx(table_of("embeddings", [f"query: {one}" for one in STORY]).ravel(), abs=1e-4)


@pytest.mark.slow
def test_a_gpu_gets_32_bits_where_they_fit_and_memory_is_checked_before_loading(monkeypatch):
    model = copy.copy(loaded("lm"))
    import torch
    import transformers

    assert re.fullmatch("[0-9a-f]{12} float32", model.version)
    model._device = torch.device("cuda")
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (1000, 2000))
    assert [model._precision("m", weights, 100, MEMORY) for weights in (225, 226)] == [torch.float32, torch.bfloat16]
    with pytest.raises(LimitError):
        model._precision("m", 451, 100, MEMORY)
    monkeypatch.setattr(transformers.PreTrainedModel, "from_pretrained", lambda *_, **__: pytest.fail("it was loaded"))
    for kind in ("lm", "embeddings"):
        with pytest.raises(LimitError, match="raise CORPUSDB_MEMORY"):
            ANNOTATORS[kind](MODELS[kind], "", 10**6)


@pytest.mark.slow
@pytest.mark.parametrize(("person", "place"), [("persName", "placeName"), ("PER", "LOC"), ("PS", "LC")])
def test_names_are_joined_under_the_labels_of_other_languages(person, place):
    need("entities")
    import spacy

    def names(words, label):
        joins = {"deps": ["ROOT", "flat"][: len(words)], "heads": [0] * len(words), "pos": ["PROPN"] * len(words)}
        ents = [f"B-{label}", f"I-{label}"][: len(words)]
        return phrases(spacy.tokens.Doc(spacy.blank("xx").vocab, words, ents=ents, **joins))

    sentences = [names(["Maria", "Curie"], person), names(["Maria"], person)]
    sentences += [names(["New", "York"], place), names(["York"], place)]
    entities = [Resolver(sentences).entity(own[0], own) for own in sentences]
    assert entities == ["maria", "maria", "new york", "york"]


def tiny_model(kind, **sizes):
    """A random language model in a folder, with distilgpt2's tokenizer."""
    tokenizer = loaded("lm")._tokenizer
    import torch
    import transformers

    torch.manual_seed(0)
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=len(tokenizer), hidden_size=16, num_hidden_layers=1, **sizes
    )
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(kind)
    tokenizer.save_pretrained(kind)
    return kind


def direct_surprisals(annotator, tokens):
    import torch

    with torch.no_grad():
        logits = annotator._network(torch.tensor([[annotator._tokenizer.bos_token_id, *tokens]])).logits[0]
    return -logits.log_softmax(-1)[range(len(tokens)), tokens].numpy()


@pytest.mark.slow
def test_fluency_equals_one_direct_pass():
    need("lm")
    annotator = ANNOTATORS["fluency"](MODELS["lm"], "", MEMORY)
    sentences = ["The United States of America sold a zyqqux.", "Yes", "We miss it."]
    each = direct_surprisals(annotator, annotator._tokenizer.encode(" ".join(sentences)))
    second = len(annotator._tokenizer.encode(sentences[0]))
    expected = {
        "surprisal_mean": each.mean(),
        "surprisal_sd": each.std(),
        "surprisal_median": np.median(each),
        "surprisal_first_sentence": each[:second].mean(),
        "surprisal_first_tokens": each[:4].mean(),
        "surprisal_sentence_starts": each[[0, 1, 2, *range(second, second + 4)]].mean(),
        "easy_tokens": np.mean(each < 0.3),
        "hard_tokens": np.mean(each > 10),
    }
    assert annotator.annotate(text_of(sentences), {}).layer.values == pytest.approx(expected, abs=1e-4)
    assert expected["easy_tokens"] and expected["hard_tokens"]


@pytest.mark.slow
def test_a_text_past_the_window_is_read_in_windows_that_overlap():
    folder = tiny_model("GPT2", num_attention_heads=1, max_position_embeddings=9, initializer_range=0.5)
    annotator, tokens = ANNOTATORS["fluency"](folder, "", MEMORY), list(range(300, 323))
    starts = [max(0, at // 4 * 4 - 4) for at in range(len(tokens))]
    expected = [direct_surprisals(annotator, tokens[start : at + 1])[-1] for at, start in enumerate(starts)]
    assert annotator.surprisals(tokens) == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
def test_mamba_is_refused_for_pairs_and_is_right_for_whole_texts():
    """So small a model has too weak a state for the loss to show in its values. Mamba-2 keeps its state."""
    ANNOTATORS["lm"](tiny_model("Mamba2", num_heads=4, head_dim=8, n_groups=1), "", MEMORY)
    folder = tiny_model("Mamba", initializer_range=0.02)
    with pytest.raises(InputError, match="not a left-to-right transformer"):
        ANNOTATORS["lm"](folder, "", MEMORY)
    annotator, tokens = ANNOTATORS["fluency"](folder, "", MEMORY), list(range(300, 320))
    assert annotator.surprisals(tokens) == pytest.approx(direct_surprisals(annotator, tokens), abs=1e-4)


LOAD_ALL = """
import sys
from corpusdb.models.annotators import ANNOTATORS
from corpusdb.models.encoder import folders

_, causal, encoder = sys.argv
for kind, model in ("lm", causal), ("fluency", causal), ("embeddings", encoder):
    ANNOTATORS[kind](model, "", 10**10)
folders.pretrained(encoder, 10**10, 0)
"""


@pytest.mark.slow
def test_a_cached_model_loads_after_one_request_to_a_busy_hub():
    """The hub's library reads its address once, so this takes a new process."""
    loaded("lm"), loaded("embeddings")
    asked = []

    class Busy(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(404 if len(asked) > 4 else (429, 503)[len(asked) % 2])  # so that a failure is quick

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Busy) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        try:
            command = [sys.executable, "-c", LOAD_ALL, MODELS["lm"], MODELS["embeddings"]]
            subprocess.run(command, env=environment, check=True)
        finally:
            server.shutdown()
    assert len(asked) == 4


@pytest.mark.slow
def test_an_encoder_takes_the_short_name_that_sentence_transformers_takes(db):
    need("embeddings")
    db.ingest([{"id": "t", "sentences": STORY}], "c")
    assert db.annotate("c", "embeddings", model="all-MiniLM-L6-v2").model == MODELS["embeddings"]
    assert db.annotate("c", "embeddings", model="bert-base-uncased", dry_run=True).model == "bert-base-uncased"
