"""Scoring where the ordering or a reference omits or ties units. Orderings are as in `stats.partial`."""

from collections import Counter
from functools import cached_property

import numpy as np

from corpusdb.arrays import Array
from corpusdb.services.studies.evaluate.measures import (
    Measure,
    Measures,
    Scores,
    against_others,
    known_mean,
    over_references,
)
from corpusdb.stats import partial
from corpusdb.stats.partial import OMITTED


class PartialReferences:
    """The references of a text, as [reference, unit]. Texts whose references are the same can share one."""

    def __init__(self, places: Array, measures: Measures, fixed: bool, seed: int) -> None:
        self.places, self.measures, self.fixed, self.seed = places, measures, fixed, seed
        self.units = places.shape[1]
        self.lengths = (places != OMITTED).sum(axis=1)
        self._completed: dict[bytes, Scores] = {}

    def score(self, orders: Array) -> Scores:
        """τ is NaN for an ordering that has none with any reference."""
        values = [over_references(each, against_each(each, orders, self.places)) for each in self.measures.values()]
        hits = np.zeros((len(orders), self.units))
        for reference, length in zip(self.places, self.lengths, strict=True):
            hits[:, :length] += partial.by_position(orders, reference)
        reaching = (self.lengths[:, None] > np.arange(self.units)).sum(axis=0)
        return Scores(np.stack(values, axis=-2), hits / np.maximum(reaching, 1))

    def completed(self, begun: Array, rest: Array) -> Scores:
        """The mean over the orderings that go on from `begun` with the units of the mask `rest`."""
        key = begun.tobytes() + rest.tobytes()
        if key not in self._completed:
            scores = self.score(partial.completions(begun, np.flatnonzero(rest), [self.seed, int(rest.sum())]))
            self._completed[key] = Scores(scores.values.mean(axis=0), scores.by_position.mean(axis=0))
        return self._completed[key]

    def by_chance(self, kept: Array) -> Scores:
        """A random ordering of the units of the mask `kept`.

        With a fixed start it begins like a reference that is drawn at random, if that begins with just one unit and
        the unit is kept.
        """
        firsts = Counter(first if first is not None and kept[first] else None for first in self._firsts)
        parts = []
        for first in firsts:
            is_first = np.array([unit == first for unit in range(self.units)])
            parts.append(self.completed(np.where(is_first, 0, OMITTED), kept & ~is_first))
        weights = list(firsts.values())
        return Scores(*(np.average(arrays, axis=0, weights=weights) for arrays in zip(*parts, strict=True)))

    def of_humans(self) -> Array:
        """Each measure's mean of each reference against the others."""
        if len(self.places) == 1:
            return np.full(len(self.measures), np.nan)
        tables = [(measure, against_each(measure, self.places, self.places)) for measure in self.measures.values()]
        return np.concatenate([known_mean(against_others(measure, table[None])) for measure, table in tables])

    @cached_property
    def _firsts(self) -> list[int | None]:
        firsts = [np.flatnonzero(reference == 0) for reference in self.places]
        return [int(units[0]) if self.fixed and len(units) == 1 else None for units in firsts]


def against_each(measure: Measure, orders: Array, references: Array) -> Array:
    """A measure's values, as [ordering, reference]."""
    assert measure.of_partial is not None  # any other measure does not apply
    return np.column_stack([measure.of_partial(orders, reference) for reference in references])
