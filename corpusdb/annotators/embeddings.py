"""`annotate embeddings`: how alike two sentences are in meaning."""

import numpy as np

from corpusdb.annotators import loading
from corpusdb.annotators.contract import Advance, PairAnnotator, ignore
from corpusdb.arrays import Array

BATCH = 32  # sentences


class Embeddings(PairAnnotator):
    """cosine[a, b] = the cosine of the two sentences' embeddings (Reimers & Gurevych 2019)."""

    gives = "cosine"
    extra = "models"
    default_model = "sentence-transformers/all-mpnet-base-v2"

    def __init__(self, model: str, producer: str, memory: int) -> None:
        super().__init__(model, producer, memory)
        torch = loading.library("torch", self.extra)
        library = loading.library("sentence_transformers", self.extra)
        with loading.from_hugging_face(model, "a model of sentence embeddings"):
            self._network = library.SentenceTransformer(
                model, device=str(loading.best_device(torch)), local_files_only=loading.is_offline(model)
            )
            loading.check_memory(model, 2 * loading.weight_bytes(self._network), memory)  # as much again for a batch
            # A folder without its tokenizer loads all the same, and reads every word as unknown.
            cosines, _ = self.table(["It rained all day.", "We stayed at home."], ignore)
            if not cosines[0, 1] < 0.99999:
                raise ValueError("it gives all sentences one embedding; its tokenizer's files may be missing")

    def table(self, sentences: list[str], advance: Advance) -> tuple[Array, int]:
        vectors = self._network.encode(sentences, batch_size=BATCH, normalize_embeddings=True, show_progress_bar=False)
        vectors = vectors.astype(np.float64)
        advance(self.work(len(sentences)))
        return vectors @ vectors.T, self._count_too_long(sentences)

    def _count_too_long(self, sentences: list[str]) -> int:
        longest = self._network.max_seq_length
        if longest is None or not np.isfinite(longest):  # static embeddings take any length
            return 0
        return sum(len(tokens) > longest for tokens in self._network.tokenizer(sentences, verbose=False)["input_ids"])
