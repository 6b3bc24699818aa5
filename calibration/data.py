"""Made-up orderings and designs, and the textbook t-test."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from corpusdb.arrays import Array
from corpusdb.stats.clusters import CandidateField, Clusters
from corpusdb.stats.significance import paired_t_test


class Shape(NamedTuple):
    """Texts, with the fields that make them alike. If `inert`, the fields have no effect.

    `weight` is the standard deviation of a field's effect, where that of a text's own is 1.
    """

    name: str
    size: int
    fields: dict[str, Array]
    inert: bool = False
    weight: float = 1.0

    def clusters(self) -> Clusters:
        """What a study gets with no options: fields that may or may not be clusters."""
        fields = {name: CandidateField(own, list(map(str, range(own.max() + 1)))) for name, own in self.fields.items()}
        return Clusters(self.size, candidates=fields)

    def noise(self, random: Generator) -> Array:
        """A standard normal value for each text, to which the text and each field add."""
        fields = [] if self.inert else list(self.fields.values())
        own = random.normal(size=self.size)
        shared = sum(random.normal(size=labels.max() + 1)[labels] for labels in fields)
        return (own + self.weight * shared) / math.sqrt(1 + len(fields) * self.weight**2)

    def weak(self) -> "Shape":
        """Weak fields are the hardest to notice."""
        return self._replace(name=f"{self.name}, weak", weight=0.35)


def texts(size: int) -> Shape:
    return Shape(f"{size} texts", size, {})


def documents(name: str, sizes: list[int], inert: bool = False) -> Shape:
    return Shape(name, sum(sizes), {"document": np.repeat(np.arange(len(sizes)), sizes)}, inert)


def grid(systems: int, articles: int) -> Shape:
    system, article = np.indices((systems, articles)).reshape(2, -1)
    return Shape(f"{systems} systems × {articles} articles", len(system), {"system": system, "article": article})


def side_by_side(shapes: Sequence[Shape]) -> Shape:
    """The texts of several groups, which share no document."""
    if not shapes[0].fields:
        return texts(sum(shape.size for shape in shapes))
    return documents("", [size for shape in shapes for size in np.bincount(shape.fields["document"]).tolist()])


EVEN = documents("20 clusters of 5", [5] * 20)
UNEVEN = documents("16 clusters of 1 to 40", [40, 20, 10, 8, 6, 5, 4, 3, 3, 2, 2, 2, 1, 1, 1, 1])
FEW = documents("6 clusters of 15", [15] * 6)
INERT = documents("30 clusters that do not matter", [4] * 30, inert=True)
CLUSTERED = (EVEN, UNEVEN, FEW, grid(10, 12))
WEAK = (EVEN.weak(), FEW.weak(), grid(10, 12).weak())
POPULATION = texts(100_000)


def orderings(random: Generator, skill: Array, units: int, fixed: bool = False) -> Array:
    """The place given to each unit, along a last axis. Skill 0 is random, and 2 is nearly always right."""
    keys = np.asarray(skill)[..., None] * np.arange(units) + random.normal(size=(*np.shape(skill), units))
    if fixed:
        keys[..., 0] = -np.inf
    return keys.argsort(axis=-1).argsort(axis=-1)


def signs(places: Array) -> Array:
    a, b = np.triu_indices(places.shape[-1], 1)
    return np.sign(places[..., b] - places[..., a])


def tau(places: Array) -> Array:
    """With the true order."""
    return signs(places).mean(axis=-1)


def t_test(differences: Array) -> float:
    p = paired_t_test(differences)
    return 1.0 if p is None else p
