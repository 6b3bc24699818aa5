"""The conditions of an experiment: their mean ratings, their Bradley-Terry strengths, and verdicts on both.

Either is a regression with a coefficient for each condition. Its errors come from the jackknife over people and over
texts, or over a coarser field by which a difference turns out to vary.
"""

from dataclasses import replace

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import NOISE, means
from corpusdb.stats.clusters import Clusters, Error, crossed_error, degrees_of_freedom, renumbered
from corpusdb.stats.significance import t_test
from corpusdb.stats.verdict import (
    INFINITE,
    NO_VARIANCE,
    NOT_COMPARED,
    TOO_FEW,
    Method,
    Verdict,
    detectable_errors,
    estimated,
)


class _Regression:
    """`design` has a row for each judgement and a column for each condition. `weights` are the judgements' variances
    under the model, up to a factor.
    """

    def __init__(self, design: Array, coefficients: Array, residuals: Array, weights: Array, clusters: Clusters):
        self.design, self.coefficients, self.clusters = design, coefficients, clusters
        self._scores, self._weights = design * residuals[:, None], weights
        self._information = design.T @ (design * weights[:, None])
        self._pulls = self._scores @ _inverse(self._information)  # of each judgement on each coefficient
        self._covariances: dict[tuple[str, ...], list[Array]] = {}

    def _covariances_over(self, clusters: Clusters) -> list[Array]:
        """The coefficients' covariance under each field, and then under their combinations."""
        fields = tuple(clusters.labels)
        if fields not in self._covariances:
            shifts = _sums(clusters.cells, self._pulls)
            own = [
                _jackknife(self.design, self._scores, self._weights, self._information, way) for way in clusters.ways
            ]
            self._covariances[fields] = [*own, shifts.T @ shifts]
        return self._covariances[fields]

    def verdict(self, method: Method, contrast: Array, conditions: list[int]) -> Verdict:
        """A weighted sum of the coefficients, against 0. Each of `conditions` needs two people and two texts."""
        estimate = round(float(contrast @ self.coefficients), 12)
        clusters = self.clusters.found_in(self._pulls @ contrast)
        verdict = estimated(method, estimate, clusters.keep(np.flatnonzero(self.design[:, conditions].any(axis=1))))
        ways = [renumbered(labels[self.design[:, at] != 0]) for at in conditions for labels in clusters.ways]
        if any(labels.max() == 0 for labels in ways):
            return verdict.withhold(TOO_FEW)
        *variances, of_cells = (float(contrast @ each @ contrast) for each in self._covariances_over(clusters))
        error = Error(crossed_error(variances, of_cells), min(map(degrees_of_freedom, ways)))
        if error.size <= NOISE**0.5:
            return verdict.withhold(NO_VARIANCE)
        detectable = detectable_errors(error.df) * error.size
        verdict = replace(verdict, p=t_test(estimate, *error), p_holm=None, detectable=detectable, df=error.df)
        return means.with_interval(verdict, estimate, error)


def _sums(labels: Array, values: Array) -> Array:
    return np.column_stack([np.bincount(labels, column) for column in values.T])


def _inverse(information: Array) -> Array:
    """Strengths are known only up to a constant, so their information is singular."""
    return np.linalg.pinv(information, rcond=1e-10, hermitian=True)


def _jackknife(design: Array, scores: Array, weights: Array, information: Array, labels: Array) -> Array:
    """The covariance of the coefficients, from one Newton step for each cluster that is left out."""
    own = np.stack([_sums(labels, design * (weights * column)[:, None]) for column in design.T], axis=1)
    shifts = np.einsum("gij,gj->gi", _inverse(information - own), _sums(labels, scores))
    return shifts.T @ shifts * (len(shifts) - 1) / len(shifts)


class Ratings:
    """`condition` has the number of each rating's condition. All from 0 to the highest must occur."""

    def __init__(self, condition: Array, values: Array, clusters: Clusters) -> None:
        self._condition, self._values, self._clusters = condition, values, clusters
        self._unit = np.eye(condition.max() + 1)
        averages = np.bincount(condition, values) / np.bincount(condition)
        residuals = values - averages[condition]
        self._fit = _Regression(self._unit[condition], averages, residuals, np.ones(len(values)), clusters)

    def mean(self, at: int) -> Verdict:
        own = self._condition == at
        return means.mean(self._values[own], self._clusters.keep(own))

    def difference(self, a: int, b: int) -> Verdict:
        return self._fit.verdict(Method.RATINGS, self._unit[a] - self._unit[b], [a, b])


class Strengths:
    """Bradley & Terry's (1952) model of preferences. `won` is 1 where the `left` was preferred, .5 for a tie, or 0.

    Strengths are finite only within a group in which each condition has beaten or tied each other, if only by way of
    others (Ford 1957). `finite` is the largest such group, and its strengths are centred on 0.
    """

    def __init__(self, left: Array, right: Array, won: Array, clusters: Clusters) -> None:
        from scipy.special import expit

        self._left, self._right, self._won, self._clusters = left, right, won, clusters
        wins = np.zeros((max(left.max(), right.max()) + 1,) * 2)
        np.add.at(wins, (left, right), won)
        np.add.at(wins, (right, left), 1 - won)
        self.finite = _largest_group(wins)
        if not self.finite:
            return
        strengths = _most_likely(wins[np.ix_(self.finite, self.finite)])
        kept = np.isin(left, self.finite) & np.isin(right, self.finite)
        self._unit = np.eye(len(wins))[:, self.finite]
        design = self._unit[left[kept]] - self._unit[right[kept]]
        chance = expit(design @ strengths)
        self._fit = _Regression(design, strengths, won[kept] - chance, chance * (1 - chance), clusters.keep(kept))

    def strength(self, at: int) -> Verdict:
        if at not in self.finite:
            return Verdict(method=Method.STRENGTHS, estimate=None, independent={}, withheld=INFINITE)
        return self._fit.verdict(Method.STRENGTHS, self._unit[at], [self.finite.index(at)])

    def difference(self, a: int, b: int) -> Verdict:
        """Of the two strengths. If one is not finite, it is `a`'s share of wins over `b` minus its share of losses."""
        if a in self.finite and b in self.finite:
            places = [self.finite.index(a), self.finite.index(b)]
            return self._fit.verdict(Method.STRENGTHS, self._unit[a] - self._unit[b], places)
        met = np.isin(self._left, (a, b)) & np.isin(self._right, (a, b))
        if not met.any():
            return Verdict(method=Method.DIFFERENCE, estimate=None, independent={}, withheld=NOT_COMPARED)
        margins = np.where(self._left == a, 1, -1) * (2 * self._won - 1)
        return means.difference(margins[met], self._clusters.keep(met), means.SHARE)


def _largest_group(wins: Array) -> list[int]:
    """Nothing if two groups are equally large, since neither has the better claim to the centre."""
    from scipy.sparse.csgraph import connected_components

    _, group = connected_components(wins > 0, connection="strong")
    sizes = np.bincount(group)
    return np.flatnonzero(group == sizes.argmax()).tolist() if np.sum(sizes == sizes.max()) == 1 else []


def _most_likely(wins: Array) -> Array:
    """The log strengths at which each condition is expected to win as often as it did."""
    from scipy.optimize import root
    from scipy.special import expit

    met = wins + wins.T

    def surplus(strengths: Array) -> tuple[Array, Array]:
        chance = expit(strengths[:, None] - strengths)
        slopes = met * chance * (1 - chance)
        # The surpluses always add up to 0, so adding the strengths' sum to each puts that at 0 too.
        return (met * chance - wins).sum(axis=1) + strengths.sum(), np.diag(slopes.sum(axis=1)) - slopes + 1

    return root(surplus, np.zeros(len(wins)), jac=True, method="lm", tol=1e-14).x
