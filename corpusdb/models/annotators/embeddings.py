"""`annotate embeddings`: how alike two sentences are in meaning."""

import re
from pathlib import Path

import numpy as np

from corpusdb.arrays import Array
from corpusdb.errors import InputError
from corpusdb.models.annotators import loading
from corpusdb.models.annotators.contract import Advance, PairAnnotator, ignore
from corpusdb.words import quoted

BATCH = 32  # sentences


class Embeddings(PairAnnotator):
    """cosine[a, b] = the cosine of the two sentences' embeddings (Reimers & Gurevych 2019)."""

    gives = "cosine"
    extra = "models"
    default_model = "sentence-transformers/all-mpnet-base-v2"
    full_name = staticmethod(loading.encoder_name)

    def __init__(self, model: str, producer: str, memory: int) -> None:
        super().__init__(model, producer, memory)
        torch = loading.library("torch", self.extra)
        library = loading.library("sentence_transformers", self.extra)
        self._prefix = _prefix(model)
        with loading.from_hugging_face(model, "a model of sentence embeddings"):
            is_offline = loading.is_offline(model)
            _check_encoder(model, is_offline, memory)
            self._network = library.SentenceTransformer(
                model, device=str(loading.best_device(torch)), local_files_only=is_offline
            ).float()
            loading.check_memory(model, 2 * loading.weight_bytes(self._network), memory)  # as much again for a batch
            self.version = loading.version(model, torch.float32)
            # A folder without its tokenizer loads all the same, and reads every word as unknown.
            cosines, _ = self.table(["It rained all day.", "We stayed at home."], ignore)
            if not cosines[0, 1] < 0.99999:
                raise ValueError("it gives all sentences one embedding; its tokenizer's files may be missing")

    def table(self, sentences: list[str], advance: Advance) -> tuple[Array, int]:
        sentences = [self._prefix + sentence for sentence in sentences]
        vectors = self._network.encode(sentences, batch_size=BATCH, normalize_embeddings=True, show_progress_bar=False)
        vectors = vectors.astype(np.float64)
        advance(self.work(len(sentences)))
        return vectors @ vectors.T, self._count_too_long(sentences)

    def _count_too_long(self, sentences: list[str]) -> int:
        longest = self._network.max_seq_length
        if longest is None or not np.isfinite(longest):  # static embeddings take any length
            return 0
        return sum(len(tokens) > longest for tokens in self._network.tokenizer(sentences, verbose=False)["input_ids"])


def _prefix(model: str) -> str:
    """E5 was trained with a prefix, and its settings do not say so. A folder may have the name only in its card."""
    card, name = Path(model, "README.md"), Path(model).name
    if card.is_file():
        name += " " + " ".join(
            re.findall(r"^(?:# |- name: )(.*)", card.read_text("utf-8", "replace"), re.MULTILINE)[:1]
        )
    return "query: " if re.search(r"\be5[-_](small|base|large)(?![-_]instruct)", name, re.IGNORECASE) else ""


def _check_encoder(model: str, is_offline: bool, memory: int) -> None:
    """The library of embeddings takes any checkpoint, and makes up the weights that it does not find there."""
    transformers = loading.library("transformers", "models")
    source = {"local_files_only": is_offline, "trust_remote_code": False}
    if not transformers.PreTrainedConfig.get_config_dict(model, **source)[0].get("model_type"):
        return  # static embeddings, or an adapter
    config = transformers.AutoConfig.from_pretrained(model, **source)
    if any(kind.endswith("ForSequenceClassification") for kind in config.architectures or ()):
        raise InputError(
            f"{quoted(model)} is a cross-encoder or a classifier, whose vectors do not stand for a sentence's meaning. "
            "Give a --model of sentence embeddings, or store its scores with `add_feature`."
        )
    loading.check_memory(model, 2 * 4 * loading.planned_weights(transformers.AutoModel.from_config, config), memory)
    # Of a model with a decoder, only the encoder is saved and used.
    kind = transformers.AutoModelForTextEncoding if config.is_encoder_decoder else transformers.AutoModel
    loading.check_loaded(model, kind.from_pretrained(model, output_loading_info=True, **source)[1])
