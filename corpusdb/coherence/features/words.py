"""Which words come early in a text and which late, as `fit` learns it. This feature is ours.

A sentence's lateness is the sum of the weights of its cues, each times its value: see `cues.sentence_cues`.

    words   max(0, lateness of a - lateness of b), for a anywhere before b
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features.cues import read_weights, sentence_cues, weigh
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.layers import SENTENCES
from corpusdb.model import BEFORE, Evidence

_EXPLAINED = 3  # cues of a sentence


@dataclass(frozen=True)
class Words:
    """`weights` are by cue, and positive for those that come late."""

    weights: Mapping[str, float]

    needs = (SENTENCES,)
    real = True

    def table(self, text: Evidence) -> Array:
        lateness = np.array([weigh(cues, self.weights) for cues in sentence_cues(text.sentences or ())])
        return np.maximum(lateness[:, None] - lateness, 0)

    def explain(self, text: Evidence) -> list[str]:
        """Each sentence's lateness, and the words that add most to it or take most away."""
        phrases = []
        for cues in sentence_cues(text.sentences or ()):
            worded = [cue for cue in cues if cue in self.weights and not _is_measure(cue)]
            added = sorted(((cues[cue] * self.weights[cue], cue) for cue in worded), key=lambda each: -abs(each[0]))
            reasons = ", ".join(f"{cue} {amount:+z.2f}" for amount, cue in added[:_EXPLAINED])
            phrases.append(f"lateness {weigh(cues, self.weights):+z.2f}: {reasons or 'no known word'}")
        return phrases

    def extremes(self, number: int) -> tuple[list[str], list[str]]:
        """The earliest words and the latest, the most extreme first. Longer cues and marks are passed over."""
        ranked = sorted((weight, cue) for cue, weight in self.weights.items() if _is_word(cue))
        earliest = [cue for weight, cue in ranked[:number] if weight < 0]
        return earliest, [cue for weight, cue in ranked[::-1][:number] if weight > 0]

    def to_record(self) -> dict[str, Any]:
        return {"weights": dict(sorted(self.weights.items()))}

    @classmethod
    def from_record(cls, record: Any) -> Self:
        return cls(read_weights(record["weights"]))


def _is_measure(cue: str) -> bool:
    return cue.startswith("(") and cue[1:2].isalpha()


def _is_word(cue: str) -> bool:
    return cue[:1].isalpha() and " " not in cue and not cue.endswith("-")


WORDS = Feature("words", BEFORE, (SENTENCES,), real=True, load=Words.from_record)
FEATURES = [WORDS]
