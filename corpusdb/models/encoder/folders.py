"""Loading a pretrained encoder, and saving and loading a fine-tuned one. No code that comes with a model is run."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from corpusdb.arrays import Array
from corpusdb.coherence.features import stored
from corpusdb.errors import InputError
from corpusdb.model import BEFORE
from corpusdb.models.annotators import loading
from corpusdb.models.annotators.contract import Advance, PairAnnotator
from corpusdb.models.encoder.network import LONGEST_PASS, Network, torch
from corpusdb.words import quoted

transformers = loading.library("transformers", "models")
tokenizers = loading.library("tokenizers", "models")
safetensors = loading.library("safetensors.torch", "models")

WEIGHTS, CONFIG, TOKENIZER = "model.safetensors", "config.json", "tokenizer.json"
_KIND = "an encoder of BERT's kind"
# A configuration could otherwise name a kernel to be fetched and run.
_PLAIN = {"attn_implementation": "eager", "trust_remote_code": False, "dtype": torch.float32}
_LIBRARIES = 400_000_000  # bytes that PyTorch and transformers take, as measured


def pretrained(model: str, memory: int, seed: int, beside: int = 0) -> Network:
    """A network that has yet to be fine-tuned, if that and the bytes of the work `beside` it fit in `memory`."""
    with loading.from_hugging_face(model, _KIND), torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)  # for the first weights of the new layers
        source = {"local_files_only": loading.is_offline(model), "trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(model, **source)
        loading.check_memory(model, _bytes_needed(config, training=True) + beside, memory)
        base, report = transformers.AutoModel.from_pretrained(model, output_loading_info=True, **source | _PLAIN)
        loading.check_loaded(model, report)
        tokenizer = transformers.AutoTokenizer.from_pretrained(model, **source).backend_tokenizer
        if tokenizer.get_vocab_size(with_added_tokens=False) < 10:  # it loads without its files all the same
            raise ValueError("its tokenizer's files are missing")
        try:
            network = Network(base, tokenizer)
            is_known = network.reads_as_its_base()
        except (AttributeError, TypeError, RuntimeError, ValueError):
            is_known = False
    if not is_known:
        raise InputError(
            f"{quoted(model)} is not {_KIND}, as MiniLM, RoBERTa, DistilBERT and MPNet are. Give another --model."
        )
    network.modules.to(loading.best_device(torch))
    return network


def _bytes_needed(config: Any, training: bool) -> int:
    weights = 4 * loading.planned_weights(transformers.AutoModel.from_config, config)
    learning = weights - 4 * config.vocab_size * config.hidden_size
    layer = 4 * LONGEST_PASS * (30 * config.hidden_size + 4 * config.num_attention_heads * LONGEST_PASS)
    if not training:
        return _LIBRARIES + 3 * weights + layer
    # What learns also has its gradient, Adam's two moments, its best state so far, and a copy while all that is saved.
    return _LIBRARIES + 2 * weights + 8 * learning + config.num_hidden_layers * layer


def files_of(network: Network) -> dict[str, bytes]:
    return {
        WEIGHTS: safetensors.save({name: own.cpu() for name, own in network.modules.state_dict().items()}),
        CONFIG: network.base.config.to_json_string().encode(),
        TOKENIZER: network.tokenizer.to_str().encode(),
    }


def feature_of(files: Mapping[str, bytes]) -> str:
    """The name holds a digest of the files, so the scores of two encoders never share one."""
    digest = hashlib.sha256(files[WEIGHTS])
    for name in (CONFIG, TOKENIZER):
        digest.update(files[name].replace(b"\r\n", b"\n"))  # Git may change the ends of their lines
    return stored.encoder_name(digest.hexdigest())


def load(folder: Path, feature: str, memory: int) -> Network:
    """The fine-tuned network that gives `feature`."""
    again = "Copy the whole folder again, or make it anew with `fit --model`."
    try:
        files = {name: (folder / name).read_bytes() for name in (WEIGHTS, CONFIG, TOKENIZER)}
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). {again}", error.filename) from None
    if feature_of(files) != feature:
        raise InputError(f"the encoder's files have changed since its metric was fitted. {again}", str(folder))
    with loading.from_hugging_face(str(folder), _KIND), torch.random.fork_rng(devices=[]):
        config = transformers.AutoConfig.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
        loading.check_memory(str(folder), _bytes_needed(config, training=False), memory)
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))
        network = Network(transformers.AutoModel.from_config(config, **_PLAIN), tokenizer)
        network.modules.load_state_dict(safetensors.load(files.pop(WEIGHTS)))
    network.modules.to(loading.best_device(torch))
    return network


class Encoder(PairAnnotator):
    """A fine-tuned network as the source of a layer, in which [a, b] is the log odds that a comes before b."""

    scope = BEFORE

    def __init__(self, network: Network, feature: str, producer: str) -> None:
        self._network, self.gives, self.producer = network, feature, producer

    def table(self, sentences: list[str], advance: Advance) -> tuple[Array, int]:
        tokens, too_long = self._network.tokens(sentences)
        values = self._network.table(tokens)
        advance(self.work(len(sentences)))
        return values, too_long
