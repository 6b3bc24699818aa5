"""Which predicates people put before which, as `fit` learns it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from corpusdb.features.feature import Feature
from corpusdb.layers import CF, FACTS
from corpusdb.model import BEFORE, Evidence

_LARGEST_COST = 1000


def _cost(value: Any) -> int:
    if type(value) is not int or abs(value) > _LARGEST_COST:
        raise TypeError
    return value


@dataclass(frozen=True)
class Precedence:
    """What it costs to put one predicate before another, anywhere in a text.

    `pairs[a, b]`, with a < b, is the cost of a before b, or minus the cost of b before a. Any other pair
    backs off to the difference of its `lateness`, which is 0 (the middle) for an unseen predicate.
    """

    lateness: Mapping[str, int]
    pairs: Mapping[tuple[str, str], int]

    needs = (CF, FACTS)
    real = False

    def cost(self, before: str | None, after: str | None) -> int:
        a, b = before or "", after or ""
        sign, pair = (1, (a, b)) if a < b else (-1, (b, a))
        if pair in self.pairs:
            return max(0, sign * self.pairs[pair])
        return max(0, self.lateness.get(a, 0) - self.lateness.get(b, 0))

    def table(self, text: Evidence) -> list[list[int]]:
        predicates = text.predicates or ()
        return [[self.cost(a, b) for b in predicates] for a in predicates]

    def to_record(self) -> dict[str, Any]:
        pairs = [[a, b, cost] for (a, b), cost in sorted(self.pairs.items())]
        return {"lateness": dict(sorted(self.lateness.items())), "pairs": pairs}

    @classmethod
    def from_record(cls, record: Any) -> Self:
        lateness = {predicate: _cost(cost) for predicate, cost in record["lateness"].items()}
        pairs = {}
        for a, b, cost in record["pairs"]:
            if not isinstance(a, str) or not isinstance(b, str):
                raise TypeError
            pairs[min(a, b), max(a, b)] = _cost(cost) * (1 if a < b else -1 if b < a else 0)
        return cls(lateness, pairs)


PRECEDENCE = Feature("precedence", BEFORE, (CF, FACTS), load=Precedence.from_record)
FEATURES = [PRECEDENCE]
