"""Which observations are not independent of each other, and the standard error of a mean that allows for it."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import NOISE

FEWEST_CLUSTERS = 6  # with which flipping their signs can give p < .05

# A missed cluster costs false alarms, and a needless one only a little power. So weak evidence of one is enough.
P_OF_CLUSTERS = 0.2
_P_OF_SMALL_FIELD = 0.01
MOST_FOUND = 2


class CandidateField(NamedTuple):
    """A field that may turn out to cluster the observations. `labels` index its `values`, and -1 stands for none."""

    labels: Array
    values: Sequence[str]


class Error(NamedTuple):
    """A standard error, and its degrees of freedom."""

    size: float
    df: float


class Clusters:
    """Observations that share a label under any field are not independent.

    `Clusters(100)` are 100 independent texts, and `Clusters(100, {"article": articles, "system": systems})` are
    clustered both ways. `unit` is what an observation is called. A field is dropped if it joins nothing that another
    does not. `labels` numbers the values of the rest from 0.

    `candidates` are fields that count only if the quantity under test varies by them. See `found_in`.
    """

    def __init__(
        self,
        size: int,
        fields: Mapping[str, Array | Sequence[object]] | None = None,
        unit: str = "text",
        candidates: Mapping[str, CandidateField] | None = None,
    ) -> None:
        self.size, self.unit, self.candidates = size, unit, dict(candidates or {})
        self.holds_for: dict[str, list[str]] = {}
        numbered = {name: renumbered(np.asarray(labels)) for name, labels in (fields or {}).items()}
        self.labels = {name: labels for name, labels in numbered.items() if labels.max(initial=-1) + 1 < size}
        for name in reversed(list(self.labels)):
            if any(other != name and is_nested(self.labels[name], self.labels[other]) for other in self.labels):
                del self.labels[name]

    @cached_property
    def ways(self) -> list[Array]:
        """The labels of each field. Without any field, each observation is a cluster of its own."""
        return list(self.labels.values()) or [np.arange(self.size)]

    @cached_property
    def counts(self) -> dict[str, int]:
        """The number of clusters under each field."""
        return {name: int(labels.max()) + 1 for name, labels in self.labels.items()}

    @property
    def independent(self) -> dict[str, int]:
        """The units of independence and their numbers, as a verdict gives them."""
        return dict(self.counts) or {self.unit: self.size}

    @property
    def fewest(self) -> int:
        return min(self.independent.values())

    @cached_property
    def cells(self) -> Array:
        """A label for each combination of the fields' values."""
        return reduce(lambda cells, labels: renumbered(cells * self.size + labels), self.ways)

    def keep(self, chosen: Array) -> "Clusters":
        """The clusters of some of the observations, given as a mask or as indices."""
        size = int(chosen.sum()) if chosen.dtype == bool else len(chosen)
        candidates = {name: field._replace(labels=field.labels[chosen]) for name, field in self.candidates.items()}
        kept = Clusters(size, {name: labels[chosen] for name, labels in self.labels.items()}, self.unit, candidates)
        kept.holds_for = self.holds_for
        return kept

    def joined(self, fields: Mapping[str, Array | Sequence[object]], unit: str | None = None) -> "Clusters":
        """These clusters and candidates, with more fields that are known to be clusters."""
        candidates = {name: field for name, field in self.candidates.items() if name not in fields}
        return Clusters(self.size, {**self.labels, **fields}, unit or self.unit, candidates)

    def without_candidates(self, names: Collection[str]) -> "Clusters":
        kept = {name: field for name, field in self.candidates.items() if name not in names}
        return Clusters(self.size, self.labels, self.unit, kept)

    def found_in(self, *quantities: Array, presume: bool = False) -> "Clusters":
        """These clusters, and those of the two candidates by which all the quantities vary most clearly.

        A candidate with fewer than six values is too small to generalise over. If the quantities clearly vary by one,
        the result's `holds_for` has its values. The result has no candidates, so looking again changes nothing.
        With `presume`, the quantities are too sparse to show their clusters, so the two candidates need no evidence.
        """
        if not self.candidates:
            return self
        evidence = {
            name: max(self._evidence(values, field.labels) for values in quantities)
            for name, field in self.candidates.items()
        }
        found, holds_for = Clusters(self.size, self.labels, self.unit), dict[str, list[str]]()
        for name in sorted(evidence, key=evidence.__getitem__):
            (p, _), (labels, values) = evidence[name], self.candidates[name]
            present = np.unique(labels[labels >= 0])
            if len(present) < FEWEST_CLUSTERS:
                if p < _P_OF_SMALL_FIELD and not any(self._is_same(name, other) for other in holds_for):
                    holds_for[name] = [values[at] for at in present]
            elif (presume or p < P_OF_CLUSTERS) and len(found.labels.keys() - self.labels.keys()) < MOST_FOUND:
                found = Clusters(self.size, found.labels | {name: alone_if_missing(labels)}, self.unit)
        # Tests that find the same fields can then share their work, whichever field was the stronger.
        found.labels = {name: found.labels[name] for name in (*self.labels, *self.candidates) if name in found.labels}
        found.holds_for = holds_for
        return found

    def _is_same(self, a: str, b: str) -> bool:
        """Whether two candidates group the observations alike, as a file for each genre does."""
        first, second = (renumbered(self.candidates[name].labels) for name in (a, b))
        return is_nested(first, second) and is_nested(second, first)

    def _evidence(self, values: Array, labels: Array) -> tuple[float, float]:
        """The p that the values vary by a field, and the share of variance left, which ranks those whose p is 0.

        It is that of a one-way ANOVA, or of the score test where the clusters differ in size and that finds more.
        """
        from scipy.special import fdtrc

        known = labels >= 0
        values, labels = values[known], renumbered(labels[known])
        for way in (renumbered(way[known]) for way in self.labels.values()):
            if is_nested(way, labels):  # a field that is coarser than the clusters has only one point for each
                first = np.unique(way, return_index=True)[1]
                values, labels = np.bincount(way, values) / np.bincount(way), labels[first]
                break
        groups = int(labels.max(initial=-1)) + 1
        if not 1 < groups < len(values) or np.ptp(values) <= NOISE:
            return 1.0, 1.0
        residuals = values - (np.bincount(labels, values) / np.bincount(labels))[labels]
        left, df1, df2 = max(round(float(residuals.var() / values.var()), 12), NOISE), groups - 1, len(values) - groups
        p = float(fdtrc(df1, df2, max(1 - left, 0) / df1 / left * df2))
        return min(p, _p_of_totals(values, labels)) if np.ptp(np.bincount(labels)) else p, left

    def error(self, values: Array) -> Error:
        """The standard error of the mean, by the jackknife over clusters. It needs two clusters under each field.

        With independent values it is the usual one, and with clusters of one size it is that of their means.
        """
        residuals = values - values.mean()
        if not self.labels:
            return Error(math.sqrt(float(residuals @ residuals) / self.size / (self.size - 1)), self.size - 1)
        variances = [_jackknife(residuals, labels) for labels in self.ways]
        of_cells = _jackknife(residuals, self.cells) if len(variances) > 1 else 0.0
        return Error(crossed_error(variances, of_cells), min(map(degrees_of_freedom, self.ways)))


def crossed_error(variances: Sequence[float], of_cells: float) -> float:
    """The standard error from each field's variance, and that of their combinations (Cameron, Gelbach & Miller 2011).

    The combined variance is noisy, so it is never taken to be less than any field's own.
    """
    return math.sqrt(max(sum(variances) - (len(variances) - 1) * of_cells, *variances, 0.0))


def renumbered(labels: Array) -> Array:
    """Number the distinct values from 0, in their sorted order."""
    if labels.dtype.kind == "i" and len(labels) and np.ptp(labels) < 4 * len(labels):  # counting is faster than sorting
        labels = labels - labels.min()
        return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]
    return np.unique(labels, return_inverse=True)[1]


def alone_if_missing(labels: Array) -> Array:
    """The labels, with one of its own for each observation that has -1."""
    return np.where(labels >= 0, labels, -1 - np.arange(len(labels)))


def is_uneven(sizes: Sequence[int]) -> bool:
    """Whether some values of a field are much rarer than others, as a measurement's are and a design's are not.

    One of a design's clusters may be incomplete.
    """
    rarest, second, *_ = sorted(sizes)
    return max(sizes) >= 2 * (second if len(sizes) >= FEWEST_CLUSTERS else rarest)


def is_nested(inner: Array, outer: Array) -> bool:
    """Whether observations that share an `inner` label always share their `outer` one. Both count from 0."""
    outer_of = np.zeros(inner.max(initial=0) + 1, outer.dtype)
    outer_of[inner] = outer
    return bool((outer_of[inner] == outer).all())


def degrees_of_freedom(labels: Array) -> float:
    """One less than the number of clusters. Clusters of unequal sizes count as fewer (Kish 1965)."""
    return max(1.0, len(labels) ** 2 / float(np.sum(np.bincount(labels) ** 2.0)) - 1)


def _p_of_totals(values: Array, labels: Array) -> float:
    """The score test for a random effect, by a χ² with the same mean and variance.

    It weighs the large clusters most, as the error of a mean does. In an ANOVA, many small ones can hide them.
    """
    from scipy.special import chdtrc

    sizes, totals, n = np.bincount(labels).astype(float), np.bincount(labels, values - values.mean()), len(values)
    mean = n - sizes @ sizes / n
    half_variance = sizes @ sizes - 2 * np.sum(sizes**3) / n + (sizes @ sizes / n) ** 2
    return float(chdtrc(mean**2 / half_variance, totals @ totals / values.var(ddof=1) * mean / half_variance))


def _jackknife(residuals: Array, labels: Array) -> float:
    sizes = np.bincount(labels)
    shifts = np.bincount(labels, residuals) / (len(labels) - sizes)  # of the mean, when a cluster is left out
    return float(shifts @ shifts) * (len(sizes) - 1) / len(sizes)
