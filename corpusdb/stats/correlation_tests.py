"""Verdicts on correlations, and on the differences between them.

The points are texts, groups of texts, or the means of groups. Independent points get SciPy's test of Kendall's τ-b.
Clustered ones, and all differences, get a t-test on the cluster jackknife.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import NOISE, means
from corpusdb.stats.clusters import Clusters, Error, crossed_error, degrees_of_freedom, is_nested, renumbered
from corpusdb.stats.correlation import KENDALL, BetweenMeans, MeanOf, Paired
from corpusdb.stats.score_fields import without_scores
from corpusdb.stats.significance import rounded, t_test
from corpusdb.stats.verdict import NO_VARIANCE, TOO_FEW, Method, Verdict, critical_value, detectable_errors

Interval = tuple[float | None, float | None]

MOST_BLOCKS = 1000  # that are left out in turn; more clusters are dealt into so many
_FEWEST_OFF_MODE = 5  # points without the commonest value, below which neither the jackknife nor a z-test holds
_FEWEST_COMPARED = 9  # likewise for a difference between two correlations
_LARGE_GROUP = 8  # texts on average, from which the groups' τ are near enough normal for a t-test


class CorrelationDesign:
    """What is correlated: the texts, the texts `within` each group, or the groups' means.

    `groups` is a field's name, and each text's label under it.

    Predictions that are cross-validated were learnt from each other's ratings, so every pair of texts in different
    folds counts twice. Where there is nothing to learn, that doubles the variance of their correlation. It also
    skews it below 0, so only agreement is tested.
    """

    def __init__(
        self,
        clusters: Clusters,
        groups: tuple[str, Array] | None = None,
        within: bool = False,
        seed: int = 0,
        is_cross_validated: bool = False,
    ) -> None:
        self.within, self.between, self.seed = within, groups is not None and not within, seed
        self.is_cross_validated = is_cross_validated
        self.group, self.clusters, self._groups = np.arange(clusters.size), clusters, groups
        if groups is not None:
            name, self.group = groups[0], renumbered(groups[1])
            others = {field: own for field, own in clusters.candidates.items() if field.lower() != name.lower()}
            self.clusters = Clusters(clusters.size, {name: self.group} | clusters.labels, name, others)
            self.clusters.holds_for = clusters.holds_for
        self.points_are_independent = all(is_nested(way, self.group) for way in self.clusters.ways)

    def found_in(self, ratings: Array, *judged_by: Array) -> "CorrelationDesign":
        """This design, with the clusters by which both sides vary. Only then can they make a correlation."""
        clusters = without_scores(self.clusters, ratings, judged_by).found_in(ratings, *judged_by)
        return CorrelationDesign(clusters, self._groups, self.within, self.seed)

    def keep(self, chosen: Array) -> "CorrelationDesign":
        """This design for the texts of a mask."""
        groups = self._groups and (self._groups[0], self._groups[1][chosen])
        return CorrelationDesign(self.clusters.keep(chosen), groups, self.within, self.seed)

    def scores(self, values: Array) -> Array:
        """What a rank correlation sees of some values: their ranks, which within groups are less the group's mean."""
        from scipy.stats import rankdata

        scores = rankdata(rounded(values))
        if self.within:
            scores = scores - (np.bincount(self.group, scores) / np.bincount(self.group))[self.group]
        return scores

    @cached_property
    def blocks(self) -> list[Array]:
        """The block of each text under each field, and then under their combinations if there are several."""
        ways = self.clusters.ways
        ways = [*ways, self.clusters.cells] if len(ways) > 1 else ways
        dealt = (np.argsort(np.random.PCG64(self.seed).random_raw(way.max() + 1))[way] for way in ways)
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
        """Each text's value, or each group's mean. A text with NaN has no say."""
        if not self.between:
            return values
        sizes = np.bincount(self.group, ~np.isnan(values))
        return np.bincount(self.group, np.nan_to_num(values)) / np.where(sizes, sizes, np.nan)


class Correlated:
    """One correlation under a design. `size` counts the texts, or the groups, that have a say."""

    def __init__(self, design: CorrelationDesign, coefficients: Paired | BetweenMeans | MeanOf) -> None:
        self._design, self._coefficients = design, coefficients
        self._paired = coefficients.points if isinstance(coefficients, BetweenMeans) else coefficients
        self._texts = coefficients.texts
        if design.within and isinstance(coefficients, Paired):
            self._texts = coefficients.texts[coefficients.is_defined[coefficients.group]]
        self.size = len(np.unique(design.group[self._texts]))
        clusters = design.clusters
        self._counts = {name: len(np.unique(labels[self._texts])) for name, labels in clusters.labels.items()}
        self.independent = self._counts or {clusters.unit: self.size}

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
        return replace(self._untested(Method.MEAN, self.value()), low=low, high=high)

    def verdict(self) -> Verdict:
        """On Kendall's τ-b against 0."""
        tau = self.value()
        verdict = replace(self.estimate(), method=Method.CORRELATION)
        if tau is None:
            return verdict.withhold(NO_VARIANCE)
        if min(self.independent.values()) < 2:
            return verdict.withhold(TOO_FEW)
        if self._is_mean_of_groups and self._design.points_are_independent:
            test = self._over_groups(self._of_groups(KENDALL), self._error_by_shuffling())
            return replace(verdict, p=test.p, detectable=test.detectable, df=test.df, least_p=test.least_p)
        z, error = self._on_z_scale(KENDALL)
        verdict = replace(verdict, detectable=math.tanh(detectable_errors(error.df) * error.size), df=error.df)
        if self._design.points_are_independent and not self._design.is_cross_validated:
            return self._by_kendalls_test(verdict)
        if error.size <= NOISE:
            return verdict.withhold(NO_VARIANCE)
        if self._design.is_cross_validated and tau < 0:
            return replace(verdict, p=1.0, p_holm=1.0)
        return verdict.withhold(TOO_FEW) if verdict.low is None else replace(verdict, p=t_test(z, *error))

    def _by_kendalls_test(self, verdict: Verdict) -> Verdict:
        """SciPy's test is exact on few points without ties. With ties it is a z-test, which needs more."""
        from scipy.stats import kendalltau

        assert isinstance(self._paired, Paired)
        x, y = self._paired.x, self._paired.y
        has_ties = min(len(np.unique(x)), len(np.unique(y))) < self.size
        if has_ties and self._off_mode < _FEWEST_OFF_MODE:
            return verdict.withhold(TOO_FEW)
        return replace(verdict, p=float(kendalltau(x, y).pvalue), least_p=2 * math.exp(-math.lgamma(self.size + 1)))

    def minus(self, other: "Correlated") -> Verdict:
        """On this τ-b minus another's with the same ratings and clusters. Both must be defined."""
        gap = round((self.value() or 0) - (other.value() or 0), 14)
        fewer = min(self, other, key=lambda each: each.size)
        verdict = fewer._untested(Method.CORRELATION_DIFFERENCE, gap)
        if min(fewer.independent.values()) < 2:
            return verdict.withhold(TOO_FEW)
        if self._is_mean_of_groups and self._design.points_are_independent:
            test = fewer._over_groups(self._gaps_of_groups(other))
            verdict = replace(verdict, low=test.low, high=test.high, detectable=test.detectable)
            return replace(verdict, p=test.p, df=test.df, least_p=test.least_p)
        if not self._is_mean_of_groups and min(self._off_mode, other._off_mode) < _FEWEST_COMPARED:
            return verdict.withhold(TOO_FEW)
        shifts = [own[:, KENDALL] - others[:, KENDALL] for own, others in zip(self._shifts, other._shifts, strict=True)]
        error = (self if self._design.is_cross_validated else fewer)._error(shifts)
        if error.size <= NOISE:
            return replace(verdict, p=1.0) if abs(gap) <= NOISE else verdict.withhold(NO_VARIANCE)
        p, detectable = t_test(gap, *error), detectable_errors(error.df) * error.size
        return means.with_interval(replace(verdict, p=p, detectable=detectable, df=error.df), gap, error, limit=2)

    def _untested(self, method: Method, estimate: float | None) -> Verdict:
        holds_for = self._design.clusters.holds_for
        return Verdict(
            method=method, estimate=estimate, independent=self.independent, clusters=self._counts, holds_for=holds_for
        )

    @property
    def _widening(self) -> float:
        return math.sqrt(2) if self._design.is_cross_validated else 1.0

    @property
    def _is_mean_of_groups(self) -> bool:
        return self._design.within and isinstance(self._paired, Paired)

    def _of_groups(self, coefficient: int) -> Array:
        assert isinstance(self._paired, Paired)
        return self._paired.each[self._paired.is_defined, coefficient]

    def _over_groups(self, values: Array, least_error: float = 0) -> Verdict:
        """On the mean of a value for each group.

        Flipping the signs of five groups can find nothing, however large they are. So large groups get the t-test, with
        no less than the `least_error` that their texts allow.
        """
        verdict, error = means.difference(values, bounds=means.TAU), Clusters(len(values)).error(values)
        size = max(error.size, least_error)
        if self.group_sizes().mean() < _LARGE_GROUP or size <= NOISE:
            return verdict
        p = t_test(float(values.mean()), size, error.df)
        return replace(verdict, p=p, p_holm=p, detectable=detectable_errors(error.df) * size, least_p=0)

    def _error_by_shuffling(self) -> float:
        """The standard deviation of the mean τ if the texts of each group were shuffled."""
        return math.hypot(*map(_sd_by_shuffling, self.group_sizes().tolist())) / self.size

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
    def _off_mode(self) -> int:
        """The points without the commonest value, in whichever of the two values has fewer."""
        if not isinstance(self._paired, Paired):
            return self.size - 1
        return min(len(own) - int(np.bincount(renumbered(own)).max()) for own in (self._paired.x, self._paired.y))

    @cached_property
    def _shifts(self) -> list[Array]:
        """For each field, how far leaving out each block moves the coefficients. An undefined one is taken as 0."""
        left_out = (self._coefficients.without(block, int(block.max()) + 1) for block in self._design.blocks)
        return [np.nan_to_num(values) - self._coefficients.observed for values in left_out]

    def _error(self, shifts: list[Array]) -> Error:
        """The standard error from the shifts under each of the design's `blocks`."""
        variances, dfs = [], []
        for block, own in zip(self._design.blocks, shifts, strict=True):
            labels, group = block[self._texts], self._design.group[self._texts]
            if is_nested(group, labels):  # groups count alike, whatever their sizes
                labels = labels[np.unique(group, return_index=True)[1]]
            blocks = len(np.unique(labels))
            variances.append(float(own @ own) * (blocks - 1) / blocks)
            dfs.append(degrees_of_freedom(labels))
        fields = len(self._design.clusters.ways)
        return Error(crossed_error(variances[:fields], variances[-1]) * self._widening, min(dfs[:fields]))

    def _on_z_scale(self, coefficient: int) -> tuple[float, Error]:
        """Fisher's z, and its error. That is never taken to be less than it is for independent, unrelated points."""
        limit = 1 - 1 / (self.size + 1) ** 2
        value = min(max(self.value(coefficient) or 0.0, -limit), limit)
        error, floor = self._error([own[:, coefficient] for own in self._shifts]), 0.0
        if isinstance(self._paired, Paired) and not self._design.within:
            floor = _sd_by_shuffling(self.size) if coefficient == KENDALL else 1 / math.sqrt(max(self.size - 3, 1))
        return math.atanh(value), Error(max(error.size / (1 - value**2), floor * self._widening), error.df)


def _sd_by_shuffling(points: int) -> float:
    """The standard deviation of τ between unrelated values without ties."""
    return math.sqrt(2 * (2 * points + 5) / (9 * points * (points - 1)))
