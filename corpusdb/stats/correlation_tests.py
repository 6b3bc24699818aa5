"""Verdicts on correlations, and on the differences between them.

The points are texts, groups of texts, or the means of groups. Where they are independent, Kendall's τ-b gets a
permutation test. Standard errors come from the jackknife over clusters. Those of two fields are added, much as
resampling both would do (Deutsch, Dror & Roth 2021).
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import ALPHA, NOISE, means
from corpusdb.stats.clusters import Clusters, Error, degrees_of_freedom, is_nested, renumbered
from corpusdb.stats.correlation import KENDALL, BetweenMeans, MeanOf, Paired
from corpusdb.stats.groups import p_of_field
from corpusdb.stats.kendall import Shuffled
from corpusdb.stats.ranks import ranks
from corpusdb.stats.significance import holm, t_test
from corpusdb.stats.verdict import NO_VARIANCE, TOO_FEW, Method, Verdict, critical_value, detectable_errors

Interval = tuple[float | None, float | None]

MOST_BLOCKS = 1000  # that are left out in turn; more clusters are dealt into so many
_FEWEST_OFF_MODE = 5  # points without the commonest value, below which the jackknife cannot tell an error
_FEWEST_COMPARED = 9  # likewise for a difference between two correlations
_LARGE_GROUP = 8  # texts on average, from which the groups' τ are near enough normal for a t-test


class Design:
    """What is correlated: the texts, the texts `within` each group, or the groups' means.

    `grouping` is a field's name, and each text's label under it.
    """

    def __init__(
        self, clusters: Clusters, grouping: tuple[str, Array] | None = None, within: bool = False, seed: int = 0
    ) -> None:
        self.within, self.between, self.seed = within, grouping is not None and not within, seed
        self.group, self.clusters = np.arange(clusters.size), clusters
        if grouping is not None:
            name, self.group = grouping[0], renumbered(grouping[1])
            self.clusters = Clusters(clusters.size, {name: self.group} | clusters.labels, unit=name)
        self.points_are_independent = all(is_nested(way, self.group) for way in self.clusters.ways)

    @cached_property
    def blocks(self) -> list[Array]:
        """For each field, the block of each text."""
        dealt = (np.argsort(np.random.PCG64(self.seed).random_raw(way.max() + 1))[way] for way in self.clusters.ways)
        return [labels % MOST_BLOCKS for labels in dealt]

    def correlate(self, x: Array, y: Array) -> "Correlated":
        """The correlation of two values that every text has."""
        return Correlated(self, self._paired(x, y, np.arange(len(x))))

    def correlate_each(self, parts: Sequence[tuple[Array, Array, Array]]) -> "Correlated":
        """The mean of several correlations, each given as some texts and their two values."""
        return Correlated(self, MeanOf([self._paired(x, y, texts) for texts, x, y in parts]))

    def _paired(self, x: Array, y: Array, texts: Array) -> Paired | BetweenMeans:
        if self.between:
            return BetweenMeans(x, y, texts, self.group[texts])
        return Paired(x, y, texts, self.group[texts] if self.within else None)

    def points(self, values: Array) -> Array:
        """Each text's value, or each group's mean."""
        return np.bincount(self.group, values) / np.bincount(self.group) if self.between else values

    def differing_by(self, values: Array, fields: Mapping[str, Array]) -> set[str]:
        """The fields by which the values differ significantly, among those that the design does not allow for.

        Labels count from 0, and -1 stands for none.
        """
        scores = ranks(values)
        if self.within:
            scores = scores - (np.bincount(self.group, scores) / np.bincount(self.group))[self.group]
        ps = {name: p for name, labels in fields.items() if (p := self._p_of_field(scores, labels)) is not None}
        return {name for name, p in zip(ps, holm(list(ps.values())), strict=True) if p < ALPHA}

    def _p_of_field(self, scores: Array, labels: Array) -> float | None:
        known = labels >= 0
        scores, labels, ways = scores[known], labels[known], [way[known] for way in self.clusters.ways]
        if any(is_nested(labels, way) for way in ways):
            return None
        # A field that is coarser than the clusters has only as many points as there are clusters.
        finer = [way for way in ways if is_nested(way, labels)]
        if not finer:
            return None if self.between else p_of_field(scores, labels)
        _, first, cluster, sizes = np.unique(finer[0], return_index=True, return_inverse=True, return_counts=True)
        return p_of_field(np.bincount(cluster, scores) / sizes, labels[first])


class Correlated:
    """One correlation under a design. `size` counts the texts, or the groups, that have a say."""

    def __init__(self, design: Design, coefficients: Paired | BetweenMeans | MeanOf) -> None:
        self._design, self._coefficients = design, coefficients
        self._paired = coefficients.points if isinstance(coefficients, BetweenMeans) else coefficients
        self._texts = coefficients.texts
        if design.within and isinstance(coefficients, Paired):
            self._texts = coefficients.texts[coefficients.is_defined[coefficients.group]]
        self.size = len(np.unique(design.group[self._texts]))
        clusters = design.clusters
        counts = {name: len(np.unique(labels[self._texts])) for name, labels in clusters.labels.items()}
        self.independent = counts or {clusters.unit: self.size}

    def value(self, coefficient: int = KENDALL) -> float | None:
        """None where either value is constant."""
        value = float(self._coefficients.observed[coefficient])
        return None if math.isnan(value) else round(value, 14)

    def weighted_by_size(self) -> float | None:
        """Within groups: the mean τ if each group counts as often as it has texts."""
        if not self._is_mean_of_groups or not self.size:
            return None
        return round(float(np.average(self._of_groups(KENDALL), weights=self.group_sizes())), 14)

    def group_sizes(self) -> Array:
        """The texts of each group that has a say."""
        return np.unique(self._design.group[self._texts], return_counts=True)[1]

    def interval(self, coefficient: int = KENDALL) -> Interval:
        """The 95% interval, on the scale of Fisher's z unless it is of a mean over independent groups."""
        value = self.value(coefficient)
        if value is None or min(self.independent.values()) < 2:
            return None, None
        if self._is_mean_of_groups and self._design.points_are_independent:
            verdict = means.mean(self._of_groups(coefficient), bounds=means.TAU)
            return verdict.low, verdict.high
        if self._off_mode < _FEWEST_OFF_MODE and not self._is_mean_of_groups:
            return None, None
        z, error = self._on_z_scale(coefficient)
        if error.size <= NOISE:
            return None, None
        reach = critical_value(error.df) * error.size
        return round(min(math.tanh(z - reach), value), 12), round(max(math.tanh(z + reach), value), 12)

    def estimate(self) -> Verdict:
        """Kendall's τ-b and its interval, without a test."""
        low, high = self.interval()
        return Verdict(method=Method.MEAN, estimate=self.value(), low=low, high=high, independent=self.independent)

    def verdict(self) -> Verdict:
        """On Kendall's τ-b against 0."""
        tau = self.value()
        verdict = Verdict(method=Method.CORRELATION, estimate=tau, independent=self.independent)
        if tau is None:
            return verdict.withhold(NO_VARIANCE)
        if min(self.independent.values()) < 2:
            return verdict.withhold(TOO_FEW)
        low, high = self.interval()
        if self._is_mean_of_groups:
            of_groups = self._over_groups(self._of_groups(KENDALL), self._error_by_shuffling())
            verdict = replace(of_groups, method=verdict.method, independent=self.independent, low=low, high=high)
            if self._design.points_are_independent or verdict.p is None:
                return verdict
            p, least_p = verdict.p, verdict.least_p
        else:
            p, least_p = self._shuffled.test(tau, self._design.seed)
        z, error = self._on_z_scale(KENDALL)
        if not self._design.points_are_independent:
            if error.size <= NOISE:
                return verdict.withhold(NO_VARIANCE)
            p = max(p, t_test(z, *error))
        detectable = math.tanh(detectable_errors(error.df) * error.size)
        return replace(verdict, low=low, high=high, p=p, p_holm=p, detectable=detectable, df=error.df, least_p=least_p)

    def minus(self, other: "Correlated") -> Verdict:
        """On this τ-b minus another's with the same ratings. Both must be defined."""
        gap = round((self.value() or 0) - (other.value() or 0), 14)
        fewer = min(self, other, key=lambda each: each.size)
        verdict = Verdict(method=Method.CORRELATION_DIFFERENCE, estimate=gap, independent=fewer.independent)
        if min(fewer.independent.values()) < 2:
            return verdict.withhold(TOO_FEW)
        p = 0.0
        if self._is_mean_of_groups:
            of_groups = fewer._over_groups(self._gaps_of_groups(other))
            verdict = replace(of_groups, method=verdict.method, estimate=gap, independent=fewer.independent)
            if self._design.points_are_independent or verdict.p is None:
                return verdict
            p = verdict.p
        elif min(self._off_mode, other._off_mode) < _FEWEST_COMPARED:
            return verdict.withhold(TOO_FEW)
        shifts = [own[:, KENDALL] - others[:, KENDALL] for own, others in zip(self._shifts, other._shifts, strict=True)]
        error = fewer._error(shifts)
        if error.size <= NOISE:
            return replace(verdict, p=1.0, p_holm=1.0) if abs(gap) <= NOISE else verdict.withhold(NO_VARIANCE)
        p = max(p, t_test(gap, *error))
        verdict = replace(verdict, p=p, p_holm=p, detectable=detectable_errors(error.df) * error.size, df=error.df)
        return means.with_interval(verdict, gap, error, limit=2)

    @property
    def _is_mean_of_groups(self) -> bool:
        return self._design.within and isinstance(self._paired, Paired)

    def _of_groups(self, coefficient: int) -> Array:
        assert isinstance(self._paired, Paired)
        return self._paired.each[self._paired.is_defined, coefficient]

    def _over_groups(self, values: Array, least_error: float = 0) -> Verdict:
        """On the mean of a value for each group.

        Flipping the signs of five groups can find nothing, however large they are. So large groups get the t-test, and
        must also pass a z-test with the `least_error` that their texts allow.
        """
        verdict, centre = means.difference(values, bounds=means.TAU), float(values.mean())
        error = Clusters(len(values)).error(values)
        if self.group_sizes().mean() < _LARGE_GROUP or max(error.size, least_error) <= NOISE:
            return verdict
        errors = [each for each in (error, Error(least_error, math.inf)) if each.size > NOISE]
        p, detectable = max(t_test(centre, *e) for e in errors), max(detectable_errors(e.df) * e.size for e in errors)
        return replace(verdict, p=p, p_holm=p, detectable=detectable, least_p=0, withheld=None)

    def _error_by_shuffling(self) -> float:
        """The standard deviation of the mean τ if the texts of each group were shuffled."""
        assert isinstance(self._paired, Paired)
        groups = zip(self._paired.by_group(), self._paired.is_defined, strict=True)
        return math.hypot(*(Shuffled(x, y).sd for (x, y), is_defined in groups if is_defined)) / self.size

    def _gaps_of_groups(self, other: "Correlated") -> Array:
        """The differences in τ. Where only one is defined, they are scaled to keep the difference of the means."""
        assert isinstance(self._paired, Paired) and isinstance(other._paired, Paired)
        either = self._paired.is_defined | other._paired.is_defined
        own, others = (
            np.nan_to_num(each.each[either, KENDALL] - each.observed[KENDALL]) * either.sum() / each.size
            + each.observed[KENDALL]
            for each in (self._paired, other._paired)
        )
        return own - others

    @cached_property
    def _shuffled(self) -> Shuffled:
        assert isinstance(self._paired, Paired)
        return Shuffled(self._paired.x, self._paired.y)

    @property
    def _off_mode(self) -> int:
        return min(self._shuffled.off_mode) if isinstance(self._paired, Paired) else self.size - 1

    @cached_property
    def _shifts(self) -> list[Array]:
        """For each field, how far leaving out each block moves the coefficients. An undefined one is taken as 0."""
        left_out = (self._coefficients.without(block, int(block.max()) + 1) for block in self._design.blocks)
        return [np.nan_to_num(values) - self._coefficients.observed for values in left_out]

    def _error(self, shifts: list[Array]) -> Error:
        """The fields' variances are added, with the degrees of freedom of Satterthwaite (1946)."""
        variances, dfs = [], []
        for block, own in zip(self._design.blocks, shifts, strict=True):
            labels, group = block[self._texts], self._design.group[self._texts]
            if is_nested(group, labels):  # groups count alike, whatever their sizes
                labels = labels[np.unique(group, return_index=True)[1]]
            blocks = len(np.unique(labels))
            variances.append(float(own @ own) * (blocks - 1) / blocks)
            dfs.append(degrees_of_freedom(labels))
        total = sum(variances)
        if total <= NOISE**2:
            return Error(0.0, min(dfs))
        return Error(math.sqrt(total), total**2 / sum(v**2 / df for v, df in zip(variances, dfs, strict=True)))

    def _on_z_scale(self, coefficient: int) -> tuple[float, Error]:
        """Fisher's z, and its error. That is never taken to be less than it is for independent, unrelated points."""
        limit = 1 - 1 / (self.size + 1) ** 2
        value = min(max(self.value(coefficient) or 0.0, -limit), limit)
        error, floor = self._error([own[:, coefficient] for own in self._shifts]), 0.0
        if isinstance(self._paired, Paired) and not self._design.within:
            floor = self._shuffled.sd if coefficient == KENDALL else 1 / math.sqrt(max(self.size - 3, 1))
        return math.atanh(value), Error(max(error.size / (1 - value**2), floor), error.df)
