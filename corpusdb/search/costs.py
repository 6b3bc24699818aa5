"""One metric on one text, in whole numbers.

A score is one non-negative number below `span`, whose digits are the parts of the formula. So comparing two
scores compares their parts from left to right.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features.feature import real_value
from corpusdb.coherence.metrics.formulas import Weight
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.search.kernels import tables
from corpusdb.search.limits import too_large
from corpusdb.search.scales import FloatingCode

FEWEST_DIGITS = 4  # of a user's scores; a metric that leaves room for fewer is refused
NO_TABLE = np.zeros((0, 0), np.int64)
Orders = Sequence[Sequence[int]] | Array
Score = tuple[float, ...]  # as the formula writes it, a number for each part


@dataclass(frozen=True)
class Scoring:
    """`scales` has each part's place value, and `floors` what its digit 0 stands for.

    A part's whole value is its real one times its `divisors`.
    """

    metric: Metric
    scales: Array
    floors: Array
    span: int
    divisors: Sequence[Weight]

    def score(self, orders: Orders) -> Array:
        raise NotImplementedError

    def whole_parts(self, score: int) -> tuple[int, ...]:
        """A score's parts, each still multiplied by its divisor."""
        digits = []
        for scale, floor in zip(self.scales.tolist(), self.floors.tolist(), strict=True):
            digit, score = divmod(int(score), scale)
            digits.append(digit + floor)
        return tuple(digits)

    def parts(self, score: int) -> Score:
        return tuple([self._real(at, part) for at, part in enumerate(self.whole_parts(score))])

    def _real(self, at: int, part: int) -> float:
        if self.metric.any_scale[at]:
            return real_value(float(part / self.divisors[at]), 1)
        return real_value(part, int(self.divisors[at]))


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
    """A metric with a feature of whole orderings. `measure` gives each part's values for some orderings.

    A part with a user's scores has floats, which its entry in `codes` makes whole.
    """

    measure: Callable[[Array], list[Array]]
    codes: Mapping[int, FloatingCode]

    @classmethod
    def of(cls, metric: Metric, measure: Callable[[Array], list[Array]], examples: Array) -> "WholeScoring":
        """Nothing is known of such a feature's range, so the parts share the bits. `examples` are some orderings."""
        widths = [2 ** (62 // len(metric.parts))] * len(metric.parts)
        codes = {}
        if floating := [at for at, any_scale in enumerate(metric.any_scale) if any_scale]:
            units = examples.shape[1]
            for at in set(range(len(widths))).difference(floating):  # counts need few bits, and leave the rest
                weights = sum(abs(float(weight)) for _, weight in metric.parts[at]) * metric.divisors[at]
                widths[at] = min(widths[at], 2 * int(weights * units * (units + 100) + 1))
            bits = 62 - sum((width - 1).bit_length() for at, width in enumerate(widths) if at not in floating)
            values = measure(examples)
            for at in floating:
                widths[at] = 2 ** (bits // len(floating))
                codes[at] = FloatingCode.within(widths[at], values[at])
                if codes[at].digits < FEWEST_DIGITS:
                    raise too_large(metric, units)
        scales = np.array([math.prod(widths[at + 1 :]) for at in range(len(widths))], np.int64)
        return cls(metric, scales, np.array(widths) // -2, math.prod(widths), metric.divisors, measure, codes)

    def score(self, orders: Orders) -> Array:
        rows = np.ascontiguousarray(orders, np.int64)
        parts = np.column_stack(
            [self.codes[at].encode(part) if at in self.codes else part for at, part in enumerate(self.measure(rows))]
        )
        if (abs(parts) >= -self.floors).any():
            raise too_large(self.metric, rows.shape[1])
        return (parts - self.floors) @ self.scales

    def _real(self, at: int, part: int) -> float:
        if at in self.codes:
            return real_value(self.codes[at].decode(part), int(self.divisors[at]))
        return super()._real(at, part)
