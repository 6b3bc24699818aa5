"""Which facts people put before which, as `fit` learns it. This feature is ours.

    precedence   for a anywhere before b: the cost of their pair of predicates, if it was seen;
                 else max(0, lateness of a - lateness of b)

A fact's lateness is its predicate's, plus the weights of its place in the graph and of the predicate's words.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features.cues import read_weights, weigh
from corpusdb.coherence.features.fact_cues import FOLLOWS_UP, fact_cues, follows_up
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.layers import ARGUMENTS, CF, FACTS
from corpusdb.model import BEFORE, Evidence

_LARGEST_COST = 1000


def _cost(value: Any) -> int:
    if type(value) is not int or abs(value) > _LARGEST_COST:
        raise TypeError
    return value


@dataclass(frozen=True)
class Precedence:
    """What it costs to put one fact before another, anywhere in a text. Costs are rounded to whole numbers.

    `pairs[a, b]`, with a < b, is the cost of predicate a before b, or minus the cost of b before a. `lateness` is
    by predicate, and 0 for one that was not seen. `back_off` has weights for `fact_cues`, which any fact has.
    """

    lateness: Mapping[str, int]
    pairs: Mapping[tuple[str, str], int]
    back_off: Mapping[str, float] = field(default_factory=dict)

    real = False

    @property
    def needs(self) -> tuple[str, ...]:
        return (CF, FACTS, ARGUMENTS) if self.back_off else (CF, FACTS)

    def table(self, text: Evidence) -> Array:
        predicates = [predicate or "" for predicate in text.predicates or ()]
        table = self._differences(predicates, text)
        for a, one in enumerate(predicates):
            for b, other in enumerate(predicates):
                if (one, other) in self.pairs:
                    table[a, b], table[b, a] = self.pairs[one, other], -self.pairs[one, other]
        return np.maximum(np.rint(table), 0)

    def _differences(self, predicates: list[str], text: Evidence) -> Array:
        """How much later each fact is than each other."""
        lateness = np.array([self.lateness.get(predicate, 0) for predicate in predicates], float)
        if not self.back_off:
            return lateness[:, None] - lateness
        arguments = text.arguments or ()
        lateness += [weigh(cues, self.back_off) for cues in fact_cues(predicates, arguments)]
        return lateness[:, None] - lateness + self.back_off.get(FOLLOWS_UP, 0) * follows_up(arguments)

    def to_record(self) -> dict[str, Any]:
        pairs = [[a, b, cost] for (a, b), cost in sorted(self.pairs.items())]
        record: dict[str, Any] = {"lateness": dict(sorted(self.lateness.items())), "pairs": pairs}
        if self.back_off:
            record["back_off"] = dict(sorted(self.back_off.items()))
        return record

    @classmethod
    def from_record(cls, record: Any) -> Self:
        lateness = {predicate: _cost(cost) for predicate, cost in record["lateness"].items()}
        pairs = {}
        for a, b, cost in record["pairs"]:
            if not isinstance(a, str) or not isinstance(b, str):
                raise TypeError
            if a < b:
                pairs[a, b] = _cost(cost)
            else:
                pairs[b, a] = 0 if a == b else -_cost(cost)
        return cls(lateness, pairs, read_weights(record.get("back_off", {})))


PRECEDENCE = Feature("precedence", BEFORE, (CF, FACTS), load=Precedence.from_record)
FEATURES = [PRECEDENCE]
