"""`correlate`: a metric against the ratings, and two metrics against each other."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy import stats

from calibration import data
from calibration.data import CLUSTERED, INERT, Shape, grid, texts
from calibration.simulation import Simulation, Trial
from corpusdb.arrays import Array
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.correlation_tests import Design
from corpusdb.stats.verdict import UNDECLARED


def _related(shape: Shape, random: Generator, effect: float, ratings: Array) -> Array:
    return effect * ratings + np.sqrt(1 - effect**2) * shape.noise(random)


def _design(shape: Shape, how: str) -> Design:
    """`how` is empty, or 'within' or 'means by' and then a field."""
    if not how:
        return Design(shape.clusters())
    field = how.split()[-1]
    return Design(shape.clusters(), (field, shape.fields[field]), how.startswith("within"))


def _kendall(x: Array, y: Array) -> float:
    return float(np.nan_to_num(stats.kendalltau(x, y).pvalue, nan=1))


def one_metric(shape: Shape, how: str, random: Generator, effect: float) -> Trial:
    """With over 30 texts, ratings have about seven levels."""
    ratings = shape.noise(random)
    metric, ratings = _related(shape, random, effect, ratings), ratings.round() if shape.size > 30 else ratings
    return Trial([_design(shape, how).correlate(metric, ratings).verdict()], _kendall(metric, ratings))


def rare(shape: Shape, share: float, random: Generator, effect: float) -> Trial:
    """Two yes-or-no values, each true of about this share of the texts."""
    ratings, cut = shape.noise(random), stats.norm.isf(share)
    metric, ratings = (_related(shape, random, effect, ratings) > cut) * 1.0, (ratings > cut) * 1.0
    return Trial([_design(shape, "").correlate(metric, ratings).verdict()], _kendall(metric, ratings))


def undeclared(shape: Shape, strength: float, random: Generator, effect: float) -> Trial:
    """The texts have fields, and --cluster names none of them. Weak fields are the hardest to notice."""
    ratings, own = (
        strength * shape.noise(random) + np.sqrt(1 - strength**2) * random.normal(size=shape.size) for _ in range(2)
    )
    metric, design = effect * ratings + np.sqrt(1 - effect**2) * own, Design(Clusters(shape.size))
    verdict = design.correlate(metric, ratings).verdict()
    if design.differing_by(ratings, shape.fields) & design.differing_by(metric, shape.fields):
        verdict = verdict.withhold(UNDECLARED)
    return Trial([verdict], _kendall(metric, ratings))


def two_metrics(shape: Shape, how: str, random: Generator, effect: float) -> Trial:
    ratings, design = shape.noise(random), _design(shape, how)
    a, b = (_related(shape, random, 0.3 + more, ratings) for more in (effect, 0))
    return Trial([design.correlate(a, ratings).minus(design.correlate(b, ratings))], _williams(a, b, ratings))


def _williams(a: Array, b: Array, ratings: Array) -> float:
    """Williams's test of two dependent correlations, on ranks."""
    table, n = np.corrcoef(stats.rankdata([a, b, ratings], axis=1)), len(a)
    ab, ar, br = table[0, 1], table[0, 2], table[1, 2]
    variance = 2 * np.linalg.det(table) * (n - 1) / (n - 3) + (ar + br) ** 2 / 4 * (1 - ab) ** 3
    return 2 * float(stats.t.sf(abs(ar - br) * np.sqrt((n - 1) * (1 + ab) / variance), n - 3))


def raters(shape: Shape, random: Generator, effect: float) -> Trial:
    """Three raters, each against the mean of the other two."""
    quality = shape.noise(random)
    ratings = np.array([_related(shape, random, 0.4 + effect, quality) for _ in range(3)]).round()
    parts = [(np.arange(shape.size), own, ratings.sum(axis=0) - own) for own in ratings]
    return Trial([_design(shape, "").correlate_each(parts).estimate()])


def simulations() -> Iterator[Simulation]:
    claim = "A correlation"
    designs = [
        *((shape, "", 0.5) for shape in (texts(16), *CLUSTERED)),
        (texts(80), "", 0.3),
        (INERT, "", 0.3),
        (data.documents("3 groups of 2", [2] * 3), "within document", 0.8),
        (data.documents("13 groups of 2", [2] * 13), "within document", 0.8),
        (data.documents("3 groups of 30", [30] * 3), "within document", 0.6),
        (data.documents("5 groups of 8", [8] * 5), "within document", 0.6),
        (data.UNEVEN, "within document", 0.4),
        (grid(10, 12), "within article", 0.5),
        (grid(10, 4), "means by system", 0.8),
    ]
    for shape, how, effect in designs:
        name, is_plain = f"{shape.name}, {how}".rstrip(", "), shape.size in (16, 80) or shape.inert
        yield Simulation(claim, name, partial(one_metric, shape, how), effect, 600, is_plain)
        if shape.size > 8:
            yield Simulation("Two correlations", name, partial(two_metrics, shape, how), 0.35, 600, is_plain)
    for shape, share in ((texts(30), 0.1), (data.documents("12 clusters of 4", [4] * 12), 0.2)):
        yield Simulation(claim, f"{shape.name}, yes in {share:.0%}", partial(rare, shape, share), 0.7, 600)
    for shape, strength in ((data.EVEN, 1), (grid(10, 12), 1), (grid(10, 12), 0.5), (data.FEW, 0.5), (INERT, 1)):
        name = f"{shape.name}, {'' if strength == 1 else 'weak and '}not declared"
        yield Simulation(claim, name, partial(undeclared, shape, strength), 0.3, 600, shape.inert)
    for shape in (texts(20), data.EVEN):
        yield Simulation("A mean's interval", f"raters' bound, {shape.name}", partial(raters, shape), 0.4, 600)
