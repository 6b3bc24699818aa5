"""Kendall's τ-b, Spearman's ρ and Pearson's r, on all the texts and with each block of them left out in turn.

Leaving texts out is a row of weights, which are 0 or 1. So the texts are sorted only once.
"""

from collections.abc import Sequence

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats.clusters import is_nested, renumbered
from corpusdb.stats.orderings import CELLS
from corpusdb.stats.significance import rounded

KENDALL, SPEARMAN, PEARSON = range(3)


class Paired:
    """The correlation of two values that some `texts` have. With `groups`, it is the mean of those inside each.

    `each` has the three coefficients of every group, or NaN where either value is constant. `observed` is their mean
    over the other groups. `size` counts those groups, or the texts if there are no groups.
    """

    def __init__(self, x: Array, y: Array, texts: Array, groups: Array | None = None) -> None:
        x, y = rounded(x), rounded(y)
        if len(np.unique(x)) < len(np.unique(y)):
            x, y = y, x  # the work grows with the number of values of y
        group = np.zeros(len(texts), int) if groups is None else renumbered(groups)
        order = np.lexsort((y, x, group))
        self.x, self.y, self.texts, self.group = x[order], y[order], texts[order], group[order]
        self._starts = np.flatnonzero(np.diff(self.group, prepend=-1))
        self._x, self._y = _Ties(self.group, self.x), _Ties(self.group, self.y)
        self._both = _Ties(self.group, self._x.level * len(texts) + self._y.level)

        self._levels = self._y.level - self._y.first_of_group[self.group]
        self._above = _earlier_and_higher(self._levels, self.group)  # each discordant pair, at its later text

        self.each = self._coefficients(np.ones((1, len(texts))), self._above[None])[0]
        self.is_defined = ~np.isnan(self.each[:, KENDALL])
        self.observed = _mean_of_defined(self.each[None])[0]
        self.size = len(texts) if groups is None else int(self.is_defined.sum())

    def without(self, block: Array, blocks: int) -> Array:
        """The coefficients with each block left out, as [block, coefficient]. `block` is indexed by text."""
        own = block[self.texts]
        if is_nested(self.group, own):  # whole groups go, and the others do not change
            of_group, each = own[self._starts][self.is_defined], self.each[self.is_defined]
            gone = np.column_stack([np.bincount(of_group, column, blocks) for column in each.T])
            left = len(each) - np.bincount(of_group, minlength=blocks)
            return (each.sum(axis=0) - gone) / np.where(left > 0, left, np.nan)[:, None]
        values, present = np.tile(self.observed, (blocks, 1)), np.unique(own)
        step, lost = max(1, CELLS // 8 // len(own)), self._discordant_lost(own)
        for start in range(0, len(present), step):
            batch = present[start : start + step]
            is_gone = own == batch[:, None]
            values[batch] = _mean_of_defined(self._coefficients(1.0 - is_gone, self._above - is_gone * lost))
        return values

    def _coefficients(self, weights: Array, discordant: Array) -> Array:
        """As [row of weights, group, coefficient]. A row of `discordant` adds up to each group's discordant pairs."""
        x_totals, y_totals = self._x.totals(weights), self._y.totals(weights)
        everything = self._sum_by_group(weights) ** 2
        # Each of these counts a pair twice, once from either end.
        x_untied, y_untied = everything - self._x.tied(x_totals), everything - self._y.tied(y_totals)
        untied = x_untied + y_untied - everything + self._both.tied(self._both.totals(weights))
        with np.errstate(divide="ignore", invalid="ignore"):
            kendall = (untied - 4 * self._sum_by_group(discordant)) / np.sqrt(x_untied * y_untied)
            spearman = self._pearson(self._x.ranks(x_totals), self._y.ranks(y_totals), weights)
            values = np.stack([kendall, spearman, self._pearson(self.x, self.y, weights)], axis=2)
        values[(x_untied == 0) | (y_untied == 0)] = np.nan
        return values.clip(-1, 1)

    def _sum_by_group(self, values: Array) -> Array:
        return np.add.reduceat(values, self._starts, axis=1)

    def _pearson(self, x: Array, y: Array, weights: Array) -> Array:
        sizes = self._sum_by_group(weights)
        x, y = (values - (self._sum_by_group(weights * values) / sizes)[:, self.group] for values in (x, y))
        weighted = weights * x
        return self._sum_by_group(weighted * y) / np.sqrt(
            self._sum_by_group(weighted * x) * self._sum_by_group(weights * y * y)
        )

    def _discordant_lost(self, block: Array) -> Array:
        """Each text's share of the discordant pairs that go with its block. A pair inside the block goes only once."""
        # Sorting by y takes a text before the earlier ones that are higher, and behind the later ones that are lower.
        below = self._above + np.argsort(np.argsort(self._y.level, kind="stable")) - np.arange(len(block))
        return self._above + below - _earlier_and_higher(self._levels, self.group * (block.max() + 1) + block)


def _earlier_and_higher(levels: Array, group: Array) -> Array:
    """For each text, how many earlier ones of its group have a higher level.

    Each such pair is counted at the highest bit in which its two levels differ.
    """
    above = np.zeros(len(levels))
    for bit in range(int(levels.max()).bit_length()):
        prefixes = group * len(levels) + (levels >> (bit + 1))
        order = np.argsort(prefixes, kind="stable")
        prefixes, is_high = prefixes[order], (levels[order] >> bit) % 2 == 1
        highs_before = np.cumsum(is_high) - is_high
        above[order] += (highs_before - highs_before[np.searchsorted(prefixes, prefixes)]) * ~is_high
    return above


class _Ties:
    """Texts of one group with equal values share a `level`. Levels rise with the group, and then with the value."""

    def __init__(self, group: Array, values: Array) -> None:
        self.level = renumbered(group * len(values) + renumbered(values))
        self._order = np.argsort(self.level, kind="stable")
        self._starts = np.flatnonzero(np.diff(self.level[self._order], prepend=-1))
        self.first_of_group = np.flatnonzero(np.diff(group[self._order[self._starts]], prepend=-1))

    def totals(self, weights: Array) -> Array:
        """The weight of each level."""
        return np.add.reduceat(weights[:, self._order], self._starts, axis=1)

    def tied(self, totals: Array) -> Array:
        """The weight of each group's ordered pairs that tie, those of a text with itself among them."""
        return np.add.reduceat(totals**2, self.first_of_group, axis=1)

    def ranks(self, totals: Array) -> Array:
        """Each text's rank in its group, plus a constant for the group."""
        return (totals.cumsum(axis=1) - totals / 2)[:, self.level]


class BetweenMeans:
    """The correlation between the groups' means of two values. `points` has those means, with a text for each."""

    def __init__(self, x: Array, y: Array, texts: Array, groups: Array) -> None:
        self._x, self._y, self.texts, self._group = x, y, texts, renumbered(groups)
        self.points = self._of(np.ones(len(texts), bool))
        self.observed, self.size = self.points.observed, self.points.size

    def _of(self, kept: Array) -> Paired:
        _, first, group, sizes = np.unique(
            self._group[kept], return_index=True, return_inverse=True, return_counts=True
        )
        x, y = (np.bincount(group, values[kept]) / sizes for values in (self._x, self._y))
        return Paired(x, y, self.texts[kept][first])

    def without(self, block: Array, blocks: int) -> Array:
        own = block[self.texts]
        if is_nested(self._group, own):
            return self.points.without(block, blocks)
        values = np.tile(self.observed, (blocks, 1))
        for number in np.unique(own).tolist():
            values[number] = self._of(own != number).observed
        return values


class MeanOf:
    """The mean of several correlations, such as one per rater, each weighted by its size."""

    def __init__(self, parts: Sequence[Paired | BetweenMeans]) -> None:
        self._parts, self._weights = parts, np.array([part.size for part in parts])
        self.texts = np.unique(np.concatenate([part.texts for part in parts]))
        self.observed = _mean_of_defined(np.array([[part.observed for part in parts]]), self._weights)[0]

    def without(self, block: Array, blocks: int) -> Array:
        return _mean_of_defined(np.stack([part.without(block, blocks) for part in self._parts], axis=1), self._weights)


def _mean_of_defined(values: Array, weights: Array | None = None) -> Array:
    """The mean over the second of three axes, leaving out NaN."""
    counted = ~np.isnan(values) * (1.0 if weights is None else weights[:, None])
    with np.errstate(invalid="ignore"):
        return (np.nan_to_num(values) * counted).sum(axis=1) / counted.sum(axis=1)
