"""Adding up a metric's tables on one text, in whole numbers that are as fine as a score has bits for."""

import math
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features import FUSED
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import BEFORE
from corpusdb.search.costs import FEWEST_DIGITS
from corpusdb.search.limits import LARGEST_SCORE, SCORE_BITS, too_large
from corpusdb.search.scales import DecimalTable

if TYPE_CHECKING:
    from corpusdb.search.space import Space

NO_TABLES = np.zeros((0, 0, 0), np.int64)


class Weighing:
    """Each part of the metric is multiplied by its entry in `divisors`."""

    def __init__(self, space: "Space", metric: Metric) -> None:
        self._space, self._metric = space, metric
        self._scores = {name: DecimalTable(space.table(f)) for name, f in metric.features.items() if f.any_scale}
        factors = self._factors()
        self.divisors = [divisor * factor for divisor, factor in zip(metric.divisors, factors, strict=True)]
        self._weights = [
            {name: weight * factor for name, weight in part.items()}
            for part, factor in zip(metric.whole_weights, factors, strict=True)
        ]

    def fused_weights(self) -> Array:
        return np.array([[round(part.get(name, 0)) for name in FUSED] for part in self._weights], np.int64)

    def tables(self, scope: str) -> Array:
        """For each part, the weighted sum of the tables of one scope."""
        space = self._space
        chosen = [f for name, f in self._metric.features.items() if name not in FUSED and space.scope(f) == scope]
        if not chosen:
            return NO_TABLES
        sums = np.zeros((len(self._weights), space.size, space.size), np.int64)
        for total, part in zip(sums, self._weights, strict=True):
            for feature in chosen:
                weight = part.get(feature.name, Fraction(0))
                if feature.any_scale:
                    total += self._scores[feature.name].times(weight)
                elif space.table(feature).any():
                    total += space.table(feature) * round(weight)
        return sums

    def _factors(self) -> list[Fraction]:
        """For each part, a power of ten that makes a user's scores whole, or as nearly so as the bits allow."""
        metric, factors, ranges = self._metric, [], []
        for weights, any_scale in zip(metric.whole_weights, metric.any_scale, strict=True):
            extents = [np.array(self._extent(metric.features[name])) * abs(float(w)) for name, w in weights.items()]
            width, largest = map(Fraction, np.sum(extents, axis=0).tolist())
            factor = Fraction(1)
            for name in weights.keys() & self._scores.keys():
                last_digit = weights[name] / Fraction(10) ** self._scores[name].places
                while (last_digit * factor).denominator > 1:
                    factor *= 10
            while largest * factor >= LARGEST_SCORE:
                if not any_scale:
                    raise too_large(metric, self._space.size)
                factor /= 10
            factors.append(factor)
            ranges.append(width)
        while self._scores:
            widths = [width * factor + 1 for width, factor in zip(ranges, factors, strict=True)]
            widest = max((at for at, any_scale in enumerate(metric.any_scale) if any_scale), key=widths.__getitem__)
            fits = math.prod(widths) < 0.99 * 2**SCORE_BITS  # rounding can add a little
            if fits or widths[widest] < 10 ** (FEWEST_DIGITS + 1):
                break  # the kernel knows the true widths, and refuses them if they do not fit
            factors[widest] /= 10
        return factors

    def _extent(self, feature: Feature) -> tuple[float, float]:
        """Bounds on the range of a feature's totals, and on their size."""
        units = self._space.size
        if feature.name in FUSED:
            most = max(self._space.most_in_a_step(feature.name), 1) * units
            return most, most
        table = self._space.table(feature).astype(float)
        largest = abs(table).max() * units**2
        if units == 1 or self._space.scope(feature) == BEFORE:
            return abs(table - table.T).sum() / 2, largest
        return np.ptp(table[~np.eye(units, dtype=bool)]) * (units - 1), largest
