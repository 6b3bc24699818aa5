"""Orderings that stand for a search space while weights are chosen, with their features' values."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features import FUSED
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.models.learning.examples import Example
from corpusdb.search import memory, sampled
from corpusdb.search.enumeration import all_orders
from corpusdb.search.space import Space
from corpusdb.settings import Settings
from corpusdb.stats import orderings

RATE, TAU = "rate", "tau"
_SAMPLES = 2000
_FEWEST_SAMPLES = 200
_LONG = 50  # units, beyond which a feature that looks at every pair is too slow for all the samples
_MOST_KEPT = 500_000_000  # bytes


class Candidates(NamedTuple):
    """The references that share one search space, and then all its orderings or a sample of them.

    `values` has a row for each of `orders`, and a column per feature. `taus` has the sum of each ordering's τ with
    the references, if that is the objective.
    """

    references: int
    orders: Array
    values: Array
    taus: Array

    def split(self, rows: Array) -> tuple[Array, Array]:
        """The references' rows, and those of the search space."""
        return rows[: self.references], rows[self.references :]


def values_of(space: Space, features: Sequence[Feature], orders: Array) -> Array:
    """A row per ordering, and a column per feature."""
    values = np.empty((len(orders), len(features)), float if any(f.any_scale for f in features) else np.float32)
    fused = None
    for column, feature in enumerate(features):
        if feature.name not in FUSED:
            values[:, column] = space.totals(feature, orders) / feature.resolution
            if feature.any_scale:  # only differences count, and an offset would drown them in a weighted sum
                values[:, column] -= values[0, column]
            continue
        if fused is None:
            fused = space.count_fused(orders)
        values[:, column] = fused[:, FUSED.index(feature.name)]
    return values


class Sampler:
    """Gives each text's candidates. It keeps as many as fit in its share of memory, and makes the others anew.

    `given` has the features that need no learning. `by_pairs` says that some feature looks at every pair of units.
    """

    def __init__(self, given: Metric, by_pairs: bool, objective: str, settings: Settings) -> None:
        self._given, self._by_pairs, self._objective, self._settings = given, by_pairs, objective, settings
        self._kept: dict[Example, list[Candidates]] = {}
        self._room = min(memory.available() // 4, _MOST_KEPT)

    def candidates(self, example: Example) -> list[Candidates]:
        """The candidates of each of the text's search spaces."""
        if example in self._kept:
            return self._kept[example]
        space = Space(example.evidence)
        spaces = example.search_spaces(self._settings.start)
        candidates = [self._of_space(space, first, references) for first, references in spaces.items()]
        size = sum(each.orders.nbytes + each.values.nbytes + each.taus.nbytes for each in candidates)
        if size <= self._room:
            self._room -= size
            self._kept[example] = candidates
        return candidates

    def _of_space(self, space: Space, first: int | None, references: Array) -> Candidates:
        others = self._orders(space, first)
        orders = np.vstack([references, others]).astype(np.int16)
        taus = np.empty(0)
        if self._objective == TAU:
            signs = orderings.signs(references).sum(axis=0)
            taus = orderings.signs(others) @ signs / len(signs)
        values = values_of(space, list(self._given.features.values()), orders)
        return Candidates(len(references), orders, values, taus)

    def _orders(self, space: Space, first: int | None) -> Array:
        movable = space.size if first is None else space.size - 1
        if movable < 10 and math.factorial(movable) <= _SAMPLES:
            return all_orders(space.size, first)
        samples = _SAMPLES
        if self._by_pairs and space.size > _LONG:
            samples = max(_FEWEST_SAMPLES, _SAMPLES * _LONG**2 // space.size**2)
        return sampled.draw(space, first, samples, self._settings.seed, self._given)
