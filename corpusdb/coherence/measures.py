"""Measures of a text as a whole, as it was written. Unlike features, they cannot score another ordering."""

import math
from collections.abc import Sequence
from typing import Any

from corpusdb.coherence.features.word_overlap import words_of

FLUENCY = "fluency"  # the layer of a language model's measures

PLAIN = ("sentences", "log_words", "words_per_sentence", "distinct_words", "distinct_trigrams")
OF_MODEL = (
    "surprisal_mean", "surprisal_sd", "surprisal_median", "surprisal_first_sentence", "surprisal_first_tokens",
    "surprisal_sentence_starts", "easy_tokens", "hard_tokens",
)  # fmt: skip

_FIRST_TOKENS, _SENTENCE_START = 4, 3  # tokens
_EASY, _HARD = 0.3, 10  # nats


def plain(sentences: Sequence[str]) -> tuple[float, ...]:
    """The values of `PLAIN`. A text that is too short to have a word or a trigram repeats none."""
    words = words_of(" ".join(sentences))
    size, trigrams = len(words), len(set(zip(words, words[1:], words[2:], strict=False)))
    distinct = len(set(words)) / size if size else 1.0
    return (
        len(sentences),
        math.log(size or 1),
        size / len(sentences),
        distinct,
        trigrams / (size - 2) if trigrams else 1.0,
    )


def of_surprisals(sentences: Sequence[Any]) -> dict[str, float]:
    """The measures `OF_MODEL`, from the surprisal in nats of each token of each sentence."""
    import numpy as np

    tokens = np.concatenate(sentences)
    starts = np.concatenate([own[:_SENTENCE_START] for own in sentences])
    means = map(np.mean, (sentences[0], tokens[:_FIRST_TOKENS], starts, tokens < _EASY, tokens > _HARD))
    return dict(zip(OF_MODEL, map(float, (tokens.mean(), tokens.std(), np.median(tokens), *means)), strict=True))
