"""Which sentences follow each other, as `fit` learns it. This feature is ours.

neighbours   the sum of the weights of the cues of b right after a, each times its value: see `cues.Joins`
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from corpusdb.coherence.features.cues import Joins, read_weights, weigh
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.layers import SENTENCES
from corpusdb.model import NEXT, Evidence


@dataclass(frozen=True)
class Neighbours:
    """`weights` are by cue, and negative for those of a good join."""

    weights: Mapping[str, float]

    needs = (SENTENCES,)
    real = True

    def table(self, text: Evidence) -> list[list[float]]:
        joins, units = Joins(text.sentences or ()), range(text.size)
        return [[0 if a == b else weigh(joins.cues(a, b), self.weights) for b in units] for a in units]

    def to_record(self) -> dict[str, Any]:
        return {"weights": dict(sorted(self.weights.items()))}

    @classmethod
    def from_record(cls, record: Any) -> Self:
        return cls(read_weights(record["weights"]))


NEIGHBOURS = Feature("neighbours", NEXT, (SENTENCES,), real=True, load=Neighbours.from_record)
FEATURES = [NEIGHBOURS]
