"""Kendall's τ-b, Spearman's ρ and Pearson's r, on the data and on bootstrap resamples of it (Efron 1979).

A resample is a row of weights, which say how often each item was drawn. So the items are sorted only once.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import NOISE
from corpusdb.stats.orderings import CELLS
from corpusdb.stats.significance import t_test

RESAMPLES = 1000
_FEWEST_TESTED = 10  # points; a correlation of fewer is too coarse for its resamples to tell its error
KENDALL, SPEARMAN, PEARSON = range(3)
_DIGITS = 12  # to which values are rounded, so that the last bits of a mean break no tie


class Paired:
    """Two values for each of some `items`, which are numbers of columns in the weights."""

    def __init__(self, x: Array, y: Array, items: Array) -> None:
        x, y = _rounded(x), _rounded(y)
        if len(np.unique(x)) < len(np.unique(y)):
            x, y = y, x  # the work grows with the number of values of y
        order = np.lexsort((y, x))
        self.x, self.y, self.items = x[order], y[order], items[order]
        self.x_levels = np.unique(self.x, return_inverse=True)[1]
        self.y_levels = np.unique(self.y, return_inverse=True)[1]
        self.size = len(items)
        self.is_defined = self.size > 1 and bool(self.y_levels.any())

    def coefficients(self, weights: Array) -> Array:
        """The three coefficients for each row of `weights`; NaN where either value is constant."""
        if not self.is_defined:
            return np.full((len(weights), 3), np.nan)
        own = weights[:, self.items]
        x_totals, y_totals = _totals(own, self.x_levels), _totals(own, self.y_levels)
        everything = own.sum(axis=1) ** 2
        # Each of these counts a pair twice, once from either end.
        x_untied, y_untied = everything - (x_totals**2).sum(axis=1), everything - (y_totals**2).sum(axis=1)
        both_levels = self.x_levels * (self.y_levels.max() + 1) + self.y_levels
        untied = x_untied + y_untied - everything + (_totals(own, both_levels) ** 2).sum(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            kendall = (untied - 4 * _discordant(own, self.y_levels)) / np.sqrt(x_untied * y_untied)
            spearman = _pearson(_ranks(x_totals)[:, self.x_levels], _ranks(y_totals)[:, self.y_levels], own)
            values = np.column_stack([kendall, spearman, _pearson(self.x, self.y, own)])
        values[(x_untied == 0) | (y_untied == 0)] = np.nan
        return values.clip(-1, 1)


def _rounded(values: Array) -> Array:
    """Round to significant digits and not to decimals, since rates can be tiny."""
    fractions, exponents = np.frexp(np.asarray(values, float))
    return np.ldexp(fractions.round(_DIGITS), exponents)


def _totals(weights: Array, levels: Array) -> Array:
    """The weight of each level, the lowest first."""
    order = np.argsort(levels, kind="stable")
    return np.add.reduceat(weights[:, order], np.flatnonzero(np.diff(levels[order], prepend=-1)), axis=1)


def _ranks(totals: Array) -> Array:
    return totals.cumsum(axis=1) - totals / 2


def _pearson(x: Array, y: Array, weights: Array) -> Array:
    shares = weights / weights.sum(axis=1, keepdims=True)
    x, y = (values - (shares * values).sum(axis=1, keepdims=True) for values in (x, y))
    return (shares * x * y).sum(axis=1) / np.sqrt((shares * x * x).sum(axis=1) * (shares * y * y).sum(axis=1))


def _discordant(weights: Array, levels: Array) -> Array:
    """The weight of the pairs whose earlier item has the higher level.

    Each such pair is counted at the highest bit in which its two levels differ.
    """
    total = np.zeros(len(weights))
    for bit in range(int(levels.max()).bit_length()):
        order = np.argsort(levels >> (bit + 1), kind="stable")
        prefixes, is_high = levels[order] >> (bit + 1), (levels[order] >> bit) % 2 == 1
        highs_before = np.zeros((len(weights), is_high.sum() + 1))
        np.cumsum(weights[:, order[is_high]], axis=1, out=highs_before[:, 1:])
        passed = np.cumsum(is_high) - is_high
        since, until = passed[np.searchsorted(prefixes, prefixes[~is_high])], passed[~is_high]
        total += (weights[:, order[~is_high]] * (highs_before[:, until] - highs_before[:, since])).sum(axis=1)
    return total


class WithinGroups:
    """The mean of the coefficients inside each group. Groups are the items, and those without one are skipped."""

    def __init__(self, x: Array, y: Array, groups: Array) -> None:
        order = np.argsort(groups, kind="stable")
        names, starts = np.unique(groups[order], return_index=True)
        each = np.full((len(names), 3), np.nan)
        for at, rows in enumerate(np.split(order, starts[1:])):
            if len(rows) > 1:
                each[at] = Paired(x[rows], y[rows], np.arange(len(rows))).coefficients(np.ones((1, len(rows))))
        defined = ~np.isnan(each[:, KENDALL])
        self.each, self.items, self.size = each[defined], names[defined], int(defined.sum())

    def coefficients(self, weights: Array) -> Array:
        own = weights[:, self.items]
        with np.errstate(invalid="ignore"):
            return own @ self.each / own.sum(axis=1, keepdims=True)


class MeanOf:
    """The mean of several correlations, such as one per rater, each weighted by its number of items."""

    def __init__(self, parts: Sequence[Paired | WithinGroups]) -> None:
        self.parts = parts
        self.size = len({item for part in parts for item in part.items.tolist()})

    def coefficients(self, weights: Array) -> Array:
        totals, sizes = np.zeros((len(weights), 3)), np.zeros((len(weights), 3))
        for part in self.parts:
            values = part.coefficients(weights)
            totals += part.size * np.nan_to_num(values)
            sizes += part.size * ~np.isnan(values)
        with np.errstate(invalid="ignore"):
            return totals / sizes


Advance = Callable[[float], None]
Correlated = Paired | WithinGroups | MeanOf


class Resampled(NamedTuple):
    """A correlation's three coefficients, and a row of them for each resample of its `size` items."""

    observed: Array
    resamples: Array
    size: int
    is_testable: bool

    def value(self, coefficient: int) -> float | None:
        return None if np.isnan(self.observed[coefficient]) else round(float(self.observed[coefficient]), 14)

    def interval(self, coefficient: int) -> tuple[float | None, float | None]:
        """The 95% percentile interval. Fewer than three items have none."""
        if self.value(coefficient) is None or self.size < 3:
            return None, None
        low, high = np.nanpercentile(self.resamples[:, coefficient], [2.5, 97.5]).round(12).tolist()
        return low, high

    def minus(self, other: "Resampled") -> "Resampled":
        return Resampled(
            observed=self.observed - other.observed,
            resamples=self.resamples - other.resamples,
            size=min(self.size, other.size),
            is_testable=self.is_testable and other.is_testable,
        )


def resample(
    correlations: Sequence[Correlated], items: int, seed: int, advance: Advance = lambda done: None
) -> list[Resampled]:
    """All the correlations on the same resamples of the items, so that they can be compared."""
    bits = np.random.PCG64(seed)
    batches: list[list[Array]] = [[] for _ in correlations]
    step = max(1, CELLS // 8 // items)
    for start in range(0, RESAMPLES, step):
        picks = bits.random_raw((min(step, RESAMPLES - start), items)) % np.uint64(items)
        weights = np.array([np.bincount(row, minlength=items) for row in picks.astype(np.int64)], float)
        for rows, correlation in zip(batches, correlations, strict=True):
            rows.append(correlation.coefficients(weights))
        advance(len(weights))
    return [
        Resampled(
            observed=correlation.coefficients(np.ones((1, items)))[0],
            resamples=np.vstack(rows),
            size=correlation.size,
            is_testable=correlation.size >= (3 if isinstance(correlation, WithinGroups) else _FEWEST_TESTED),
        )
        for correlation, rows in zip(correlations, batches, strict=True)
    ]


def p_value(resampled: Resampled) -> float | None:
    """The p of Kendall's τ against 0, from a t distribution with the bootstrap's standard error."""
    tau, size = resampled.value(KENDALL), resampled.size
    if tau is None or not resampled.is_testable:
        return None
    error = np.nanstd(resampled.resamples[:, KENDALL]) * np.sqrt(size / (size - 1))
    if error <= NOISE:  # the same on every resample: a perfect correlation, or no difference at all
        return 1.0 if abs(tau) <= NOISE else 1 / RESAMPLES
    return t_test(tau, error, size - 1)
