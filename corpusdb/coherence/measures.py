"""Measures of a text as a whole, as it was written. Unlike features, they cannot score another ordering."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.tokens import tokens_of

FLUENCY = "fluency"  # the layer of a language model's measures

PLAIN = ("sentences", "log_words", "words_per_sentence", "distinct_words", "distinct_trigrams")
OF_MODEL = (
    "surprisal_mean", "surprisal_sd", "surprisal_median", "surprisal_first_sentence", "surprisal_first_tokens",
    "surprisal_sentence_starts", "easy_tokens", "hard_tokens",
)  # fmt: skip

_FIRST_TOKENS, _SENTENCE_START = 4, 3  # tokens
_EASY, _HARD = 0.3, 10  # nats
_MOST_KEYS = 2**63


def plain(texts: Sequence[Sequence[str]]) -> dict[str, list[float]]:
    """The measures `PLAIN`, from each text's sentences. A text too short to have a word or a trigram repeats none."""
    sentence, word, _ = tokens_of(tuple(chain.from_iterable(texts)))
    sentences = np.array(list(map(len, texts)))
    text = np.repeat(np.arange(len(texts)), sentences)[sentence]
    words = np.bincount(text, minlength=len(texts))
    return {
        "sentences": sentences.tolist(),
        "log_words": [math.log(size or 1) for size in words.tolist()],
        "words_per_sentence": (words / sentences).tolist(),
        "distinct_words": _distinct_shares(text, word, len(texts), 1),
        "distinct_trigrams": _distinct_shares(text, word, len(texts), 3),
    }


def _distinct_shares(text: Array, word: Array, texts: int, n: int) -> list[float]:
    """For each text, the share of its n-grams that are different. `text` and `word` number each token's."""
    starts = np.arange(len(text) - n + 1)
    starts = starts[text[starts] == text[starts + n - 1]]
    keys, base = text[starts], int(word.max(initial=0)) + 1
    for offset in range(n):
        if (int(keys.max(initial=0)) + 1) * base > _MOST_KEYS:
            keys = np.unique(keys, return_inverse=True)[1]  # their ranks are smaller, and in the same order
        keys = keys * base + word[starts + offset]
    # The text is a key's first digit, so sorting leaves each key among those of its text.
    is_new = np.diff(np.sort(keys), prepend=-1) > 0
    different, total = (np.bincount(text[chosen], minlength=texts) for chosen in (starts[is_new], starts))
    return np.divide(different, total, out=np.ones(texts), where=total > 0).tolist()


def of_surprisals(sentences: Sequence[Any]) -> dict[str, float]:
    """The measures `OF_MODEL`, from the surprisal in nats of each token of each sentence."""
    tokens = np.concatenate(sentences)
    starts = np.concatenate([own[:_SENTENCE_START] for own in sentences])
    means = map(np.mean, (sentences[0], tokens[:_FIRST_TOKENS], starts, tokens < _EASY, tokens > _HARD))
    return dict(zip(OF_MODEL, map(float, (tokens.mean(), tokens.std(), np.median(tokens), *means)), strict=True))
