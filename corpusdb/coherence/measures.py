"""Measures of a text as a whole, as it was written. Unlike features, they cannot score another ordering."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from corpusdb.arrays import Array, distinct
from corpusdb.coherence.tokens import tokens_of

FLUENCY = "fluency"  # the layer of a language model's measures

PLAIN = ("sentences", "log_words", "words_per_sentence", "distinct_words", "distinct_trigrams")
OF_MODEL = (
    "surprisal_mean", "surprisal_sd", "surprisal_median", "surprisal_first_sentence", "surprisal_first_tokens",
    "surprisal_sentence_starts", "easy_tokens", "hard_tokens",
)  # fmt: skip

_FIRST_TOKENS, _SENTENCE_START = 4, 3  # tokens
_EASY, _HARD = 0.3, 10  # nats


def plain(texts: Sequence[Sequence[str]]) -> dict[str, list[float]]:
    """The measures `PLAIN`, from each text's sentences. A text too short to have a word or a trigram repeats none."""
    sentence, word, vocabulary = tokens_of([sentence for sentences in texts for sentence in sentences])
    sentences = np.array(list(map(len, texts)))
    text = np.repeat(np.arange(len(texts)), sentences)[sentence]
    words = np.bincount(text, minlength=len(texts))

    def share_distinct(keys: Array, kinds: int, size: Array) -> Array:
        return np.where(size > 0, np.bincount(distinct(keys) // kinds, minlength=len(texts)) / np.maximum(size, 1), 1.0)

    # A trigram is numbered in two steps, so that its number fits in 64 bits however large the vocabulary is.
    starts = np.flatnonzero(text[2:] == text[:-2])
    trigram = word[starts]
    for offset in (1, 2):
        trigram = np.unique(trigram * len(vocabulary) + word[starts + offset], return_inverse=True)[1]
    columns = (
        sentences.tolist(),
        [math.log(size or 1) for size in words.tolist()],
        (words / sentences).tolist(),
        share_distinct(text * len(word) + word, len(word), words).tolist(),
        share_distinct(text[starts] * len(word) + trigram, len(word), words - 2).tolist(),
    )
    return dict(zip(PLAIN, columns, strict=True))


def of_surprisals(sentences: Sequence[Any]) -> dict[str, float]:
    """The measures `OF_MODEL`, from the surprisal in nats of each token of each sentence."""
    tokens = np.concatenate(sentences)
    starts = np.concatenate([own[:_SENTENCE_START] for own in sentences])
    means = map(np.mean, (sentences[0], tokens[:_FIRST_TOKENS], starts, tokens < _EASY, tokens > _HARD))
    return dict(zip(OF_MODEL, map(float, (tokens.mean(), tokens.std(), np.median(tokens), *means)), strict=True))
