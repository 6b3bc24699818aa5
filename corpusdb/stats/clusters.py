"""Which observations are not independent of each other, and the standard error of a mean that allows for it."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array


class Error(NamedTuple):
    """A standard error, and its degrees of freedom."""

    size: float
    df: float


class Clusters:
    """Observations that share a label under any field are not independent.

    `Clusters(100)` are 100 independent texts, and `Clusters(100, {"article": articles, "system": systems})` are
    clustered both ways. `unit` is what an observation is called. A field is dropped if it joins nothing that another
    does not. `labels` numbers the values of the rest from 0.
    """

    def __init__(self, size: int, fields: Mapping[str, Array | Sequence[object]] | None = None, unit: str = "text"):
        self.size, self.unit = size, unit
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
    def _cells(self) -> Array:
        """A label for each combination of the fields' values."""
        return np.unique(np.column_stack(self.ways), axis=0, return_inverse=True)[1].ravel()

    def keep(self, chosen: Array) -> "Clusters":
        """The clusters of some of the observations, given as a mask or as indices."""
        size = int(chosen.sum()) if chosen.dtype == bool else len(chosen)
        return Clusters(size, {name: labels[chosen] for name, labels in self.labels.items()}, self.unit)

    def error(self, values: Array) -> Error:
        """The standard error of the mean, by the jackknife over clusters. It needs two clusters under each field.

        With independent values it is the usual one, and with clusters of one size it is that of their means. Two
        fields add their variances, less that of their combinations (Cameron, Gelbach & Miller 2011).
        """
        residuals = values - values.mean()
        if not self.labels:
            return Error(math.sqrt(float(residuals @ residuals) / self.size / (self.size - 1)), self.size - 1)
        variances = [_jackknife(residuals, labels) for labels in self.ways]
        total = sum(variances)
        if len(variances) > 1:
            total = max(total - (len(variances) - 1) * _jackknife(residuals, self._cells), *variances)
        return Error(math.sqrt(total), min(map(degrees_of_freedom, self.ways)))


def renumbered(labels: Array) -> Array:
    """Number the distinct values from 0, in their sorted order."""
    return np.unique(labels, return_inverse=True)[1]


def is_nested(inner: Array, outer: Array) -> bool:
    """Whether observations that share an `inner` label always share their `outer` one. Both count from 0."""
    outer_of = np.zeros(inner.max(initial=0) + 1, outer.dtype)
    outer_of[inner] = outer
    return bool((outer_of[inner] == outer).all())


def degrees_of_freedom(labels: Array) -> float:
    """One less than the number of clusters. Clusters of unequal sizes count as fewer (Kish 1965)."""
    return max(1.0, len(labels) ** 2 / float(np.sum(np.bincount(labels) ** 2.0)) - 1)


def _jackknife(residuals: Array, labels: Array) -> float:
    sizes = np.bincount(labels)
    shifts = np.bincount(labels, residuals) / (len(labels) - sizes)  # of the mean, when a cluster is left out
    return float(shifts @ shifts) * (len(sizes) - 1) / len(sizes)
