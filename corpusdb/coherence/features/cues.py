"""The cues in a text's wording that `fit` gives weights to: those of one sentence, and those of a join.

A cue's name is meant to be read. Metric files hold weights by these names, so a name must keep its meaning.
There is no word list and no model here, and no cue depends on the order in which the sentences are listed.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

Cues = dict[str, float]

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han: each character counts as a word
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # vowel signs, which \w leaves out
_LETTERS = rf"(?:[^\W{_UNSPACED}]+|[{_MARKS}])+"
_TOKEN = re.compile(rf"{_LETTERS}(?:['’-]{_LETTERS})*|\S")
_DIGIT = re.compile(r"\d")
_SHORT = 3  # letters up to which a word is taken for a function word
_STEM = 5  # letters that stand for all forms of a word
_FRONT = 4  # words that count as a sentence's front
_START = "^"
_LARGEST_WEIGHT = 1000


def weigh(cues: Cues, weights: Mapping[str, float]) -> float:
    return sum([value * weights.get(cue, 0.0) for cue, value in cues.items()])


def read_weights(record: Any) -> dict[str, float]:
    """Weights by cue, from a metric's file. Anything else raises what `metrics.files` reports as a bad field."""
    for weight in record.values():
        if type(weight) not in (int, float) or not abs(weight) <= _LARGEST_WEIGHT:
            raise TypeError
    return dict(record)


def tokens(sentence: str) -> list[str]:
    """Lower-cased words and punctuation marks, with every digit as 0."""
    return _TOKEN.findall(_DIGIT.sub("0", sentence.lower()))


def _stems(words: Sequence[str]) -> set[str]:
    return {word[:_STEM] for word in words if len(word) > _SHORT}


def sentence_cues(sentences: Sequence[str]) -> list[Cues]:
    """Each sentence's cues, scaled to length 1 so that a long sentence is not the more extreme for it."""
    texts = [tokens(sentence) for sentence in sentences]
    holders = Counter(stem for words in texts for stem in _stems(words))
    scaled = []
    for words in texts:
        cues = _own_cues(words) | _set_cues(words, holders, len(texts))
        length = math.hypot(*cues.values()) or 1.0
        scaled.append({cue: value / length for cue, value in cues.items()})
    return scaled


def _own_cues(words: Sequence[str]) -> Cues:
    names = [*words, *(f"{one} {other}" for one, other in pairwise(words))]
    names += [f"{_START} {' '.join(words[:size])}" for size in (1, 2, 3)]
    for word in words:
        if len(word) > _STEM:
            names += [f"{word[:_STEM]}-", f"-{word[-3:]}"]
    cues = dict.fromkeys(names, 1.0)
    for word in words[:_FRONT]:
        cues[f"{word} (in front)"] = 1.5
    cues["(length)"] = math.log(1 + len(words))
    return cues


def _set_cues(words: Sequence[str], holders: Counter[str], sentences: int) -> Cues:
    """What the sentence has in common with the others. 'this (repeated)' points back, and 'a (repeated)' ahead."""
    cues = {}
    for before, word in pairwise([_START, *words]):
        if len(word) > _SHORT:
            cues[f"{before} (repeated)" if holders[word[:_STEM]] > 1 else f"{before} (unique)"] = 1.0
    others = [holders[stem] - 1 for stem in _stems(words)]
    if any(others):
        cues["(share of repeated words)"] = 2 * (len(others) - others.count(0)) / len(others)
        cues["(centrality)"] = 4 * sum(others) / len(others) / (sentences - 1)
    return cues


class _Use(NamedTuple):
    """A sentence's first use of a stem: the cues that it gives as the first and as the second of a join."""

    as_first: tuple[str, ...]
    as_second: tuple[str, ...]


class Joins:
    """The cues of sentence b coming right after sentence a, which are called 1 and 2 in the names."""

    def __init__(self, sentences: Sequence[str]) -> None:
        texts = [tokens(sentence) or [""] for sentence in sentences]
        self._uses = [_uses(words) for words in texts]
        self._holders = Counter(stem for uses in self._uses for stem in uses)
        self._fronts_as_first = [[f"1 {word}, 2 " for word in words[:5]] for words in texts]
        self._fronts_as_second = [words[:3] for words in texts]
        self._openers = [words[0] for words in texts]
        self._openings = [" ".join(words[:2]) for words in texts]

    def cues(self, a: int, b: int) -> Cues:
        one, other = self._openers[a], self._openers[b]
        cues = {first + second: 0.5 for first in self._fronts_as_first[a] for second in self._fronts_as_second[b]}
        cues[f"1 ^ {one}"] = cues[f"2 ^ {other}"] = cues[f"2 ^ {self._openings[b]}"] = 1.0
        cues[f"1 ^ {one}, 2 ^ {other}"] = 1.0

        overlap = 0.0
        for stem in sorted(self._uses[a].keys() & self._uses[b].keys()):
            rarity = 1 / (self._holders[stem] - 1)  # a word that only these two have ties them most
            overlap += rarity
            value = math.sqrt(rarity)
            for cue in self._uses[a][stem].as_first + self._uses[b][stem].as_second:
                cues[cue] = cues.get(cue, 0.0) + value
        if overlap:
            cues["(overlap)"] = cues[f"1 ^ {one} (overlap)"] = cues[f"2 ^ {other} (overlap)"] = math.log1p(overlap)
        return cues


def _uses(words: Sequence[str]) -> dict[str, _Use]:
    uses = {}
    padded = [_START, _START, *words]
    for at, word in enumerate(words):
        stem = word[:_STEM]
        if len(word) <= _SHORT or stem in uses:
            continue
        third = ("start", "middle", "end")[3 * at // len(words)]
        as_first = (f"1 {padded[at + 1]} (shared)", f"1 (shared, {third})", f"both {stem}-")
        as_second: tuple[str, ...] = (
            f"2 {padded[at + 1]} (shared)",
            f"2 (shared, {third})",
            f"2 {padded[at]} _ (shared)",
        )
        if at < _FRONT:
            as_second += ("2 (shared, in front)",)
        uses[stem] = _Use(as_first, as_second)
    return uses
