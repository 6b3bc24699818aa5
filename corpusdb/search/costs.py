"""One metric on one text, in whole numbers.

A score is one non-negative number below `span`, whose digits are the parts of the formula. So comparing two
scores compares their parts from left to right.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from corpusdb.arrays import Array
from corpusdb.errors import LimitError
from corpusdb.metrics.metric import Metric
from corpusdb.search.kernels import tables

NO_TABLE = np.zeros((0, 0), np.int64)
Orders = Sequence[Sequence[int]] | Array
Score = tuple[float, ...]  # as the formula writes it, a number for each part


def too_large(metric: Metric, units: int) -> LimitError:
    return LimitError(
        f"The scores of {metric.name} on a text of {units} units do not fit in {tables.SCORE_BITS} bits. Use "
        "smaller weights, fewer decimals or fewer parts, or shorter texts."
    )


@dataclass(frozen=True)
class Scoring:
    """`scales` has each part's place value, and `floors` what its digit 0 stands for."""

    metric: Metric
    scales: Array
    floors: Array
    span: int

    def score(self, orders: Orders) -> Array:
        raise NotImplementedError

    def whole_parts(self, score: int) -> tuple[int, ...]:
        """A score's parts, each still multiplied by the metric's divisor for it."""
        digits = []
        for scale, floor in zip(self.scales.tolist(), self.floors.tolist(), strict=True):
            digit, score = divmod(int(score), scale)
            digits.append(digit + floor)
        return tuple(digits)

    def parts(self, score: int) -> Score:
        pairs = zip(self.whole_parts(score), self.metric.divisors, strict=True)
        return tuple([part if divisor == 1 else part / divisor for part, divisor in pairs])


@dataclass(frozen=True)
class Costs(Scoring):
    """A metric as tables, which the kernels can search. `kernels/tables.py` explains `cbs` and `steps`.

    `ahead[a, b]` is the cost of a anywhere before b. It is empty for a metric without such a feature.
    """

    cbs: Array
    steps: Array
    ahead: Array

    def score(self, orders: Orders) -> Array:
        return tables.score_orders(self.cbs, self.steps, self.ahead, np.ascontiguousarray(orders, np.int64))


@dataclass(frozen=True)
class WholeScoring(Scoring):
    """A metric with a feature of whole orderings. `measure` gives a row of parts for each ordering."""

    measure: Callable[[Array], Array]

    @classmethod
    def of(cls, metric: Metric, measure: Callable[[Array], Array]) -> "WholeScoring":
        """Nothing is known of such a feature's range, so the parts share the bits equally."""
        parts = len(metric.parts)
        width = 2 ** (62 // parts)
        scales = np.array([width ** (parts - 1 - part) for part in range(parts)], np.int64)
        return cls(metric, scales, np.full(parts, -width // 2), width**parts, measure)

    def score(self, orders: Orders) -> Array:
        rows = np.ascontiguousarray(orders, np.int64)
        parts = self.measure(rows)
        if (abs(parts) >= -self.floors).any():
            raise too_large(self.metric, rows.shape[1])
        return (parts - self.floors) @ self.scales
