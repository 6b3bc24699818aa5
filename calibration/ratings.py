"""`correlate`: a metric against the ratings, and two metrics against each other."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy import stats

from calibration import data
from calibration.data import CLUSTERED, INERT, POPULATION, WEAK, Shape, grid, texts
from calibration.simulation import Simulation, Trial
from corpusdb.arrays import Array
from corpusdb.models.learning import ridge
from corpusdb.stats.correlation_tests import CorrelationDesign

_MOST_UNROUNDED = 30  # texts; with more, ratings have about seven levels


def _related(shape: Shape, random: Generator, effect: float, ratings: Array) -> Array:
    return effect * ratings + np.sqrt(1 - effect**2) * shape.noise(random)


def _design(shape: Shape, how: str) -> CorrelationDesign:
    """`how` is empty, or 'within' or 'means by' and then a field."""
    if not how:
        return CorrelationDesign(shape.clusters())
    field = how.split()[-1]
    return CorrelationDesign(shape.clusters(), (field, shape.fields[field]), how.startswith("within"))


def _kendall(x: Array, y: Array) -> float:
    return float(np.nan_to_num(stats.kendalltau(x, y).pvalue, nan=1))


def _tau(correlation: float) -> float:
    """That of two normal values."""
    return 2 / np.pi * float(np.arcsin(correlation))


def _rated(shape: Shape, is_rounded: bool, random: Generator, effect: float) -> tuple[Array, Array]:
    """A metric's values, and the ratings."""
    ratings = shape.noise(random)
    return _related(shape, random, effect, ratings), ratings.round() if is_rounded else ratings


def _trial(shape: Shape, how: str, metric: Array, ratings: Array) -> Trial:
    design = _design(shape, how)
    found = design.found_in(design.scores(ratings), design.scores(metric))
    return Trial([found.correlate(metric, ratings).verdict()], _kendall(metric, ratings))


def one_metric(shape: Shape, how: str, random: Generator, effect: float) -> Trial:
    return _trial(shape, how, *_rated(shape, shape.size > _MOST_UNROUNDED, random, effect))


def true_tau(shape: Shape, how: str, random: Generator, effect: float) -> float:
    """Within groups, ties make τ-b depend on a group's size. So it is the mean over many groups of these sizes."""
    if not effect or shape.size <= _MOST_UNROUNDED or how.startswith("means"):
        return _tau(effect)
    if not how:
        return float(stats.kendalltau(*_rated(POPULATION, True, random, effect)).statistic)
    group, taus = shape.fields[how.split()[-1]], []
    for _ in range(300):
        metric, ratings = _rated(shape, True, random, effect)
        groups = (group == each for each in np.flatnonzero(np.bincount(group) > 1))
        taus += [stats.kendalltau(metric[own], ratings[own]).statistic for own in groups]
    return float(np.nanmean(taus))


def _yes_or_no(shape: Shape, share: float, random: Generator, effect: float) -> list[Array]:
    """Two values, each true of about this share of the texts."""
    return [(values > stats.norm.isf(share)) * 1.0 for values in _rated(shape, False, random, effect)]


def rare(shape: Shape, share: float, random: Generator, effect: float) -> Trial:
    return _trial(shape, "", *_yes_or_no(shape, share, random, effect))


def true_rare(share: float, random: Generator, effect: float) -> float:
    return float(stats.kendalltau(*_yes_or_no(POPULATION, share, random, effect)).statistic)


def two_metrics(shape: Shape, how: str, random: Generator, effect: float) -> Trial:
    ratings, design = shape.noise(random), _design(shape, how)
    a, b = (_related(shape, random, 0.3 + more, ratings) for more in (effect, 0))
    found = design.found_in(design.scores(ratings), design.scores(a) - design.scores(b))
    return Trial([found.correlate(a, ratings).minus(found.correlate(b, ratings))], _williams(a, b, ratings))


def true_gap(_random: Generator, effect: float) -> float:
    return _tau(0.3 + effect) - _tau(0.3)


def _williams(a: Array, b: Array, ratings: Array) -> float:
    """Williams's test of two dependent correlations, on ranks."""
    table, n = np.corrcoef(stats.rankdata([a, b, ratings], axis=1)), len(a)
    ab, ar, br = table[0, 1], table[0, 2], table[1, 2]
    variance = 2 * np.linalg.det(table) * (n - 1) / (n - 3) + (ar + br) ** 2 / 4 * (1 - ab) ** 3
    return 2 * float(stats.t.sf(abs(ar - br) * np.sqrt((n - 1) * (1 + ab) / variance), n - 3))


def _three_raters(shape: Shape, random: Generator, effect: float) -> Array:
    quality = shape.noise(random)
    return np.array([_related(shape, random, 0.4 + effect, quality) for _ in range(3)]).round()


def raters(shape: Shape, random: Generator, effect: float) -> Trial:
    """Each rater against the mean of the other two."""
    ratings, design = _three_raters(shape, random, effect), _design(shape, "")
    parts = [(np.arange(shape.size), own, ratings.sum(axis=0) - own) for own in ratings]
    return Trial([design.found_in(design.scores(ratings.mean(axis=0))).correlate_each(parts).estimate()])


def true_bound(random: Generator, effect: float) -> float:
    own, *others = _three_raters(POPULATION, random, effect)
    return float(stats.kendalltau(own, sum(others)).statistic)


def learnt(shape: Shape, random: Generator, effect: float) -> Trial:
    """`fit --objective rating` on five measures, of which one may bear on the ratings."""
    metric, ratings = _rated(shape, False, random, effect)
    table = np.column_stack([metric, *(shape.noise(random) for _ in range(4))])
    clusters = shape.clusters().found_in(stats.rankdata(ratings))
    predictions = ridge.held_out(
        table, ratings, ridge.Units(list(clusters.labels.values()), np.arange(shape.size)), random
    )
    return Trial([CorrelationDesign(clusters, is_cross_validated=True).correlate(predictions, ratings).verdict()])


def simulations() -> Iterator[Simulation]:
    claim = "A correlation"
    designs = [
        *((shape, "", 0.5) for shape in (texts(16), *CLUSTERED, *WEAK)),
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
        yield Simulation(
            claim, name, partial(one_metric, shape, how), effect, 600, is_plain, partial(true_tau, shape, how)
        )
        if shape.size > 8:
            yield Simulation("Two correlations", name, partial(two_metrics, shape, how), 0.35, 600, is_plain, true_gap)
    for shape, share in ((texts(30), 0.1), (data.documents("12 clusters of 4", [4] * 12), 0.2)):
        name = f"{shape.name}, yes in {share:.0%}"
        yield Simulation(claim, name, partial(rare, shape, share), 0.7, 600, truth=partial(true_rare, share))
    for shape in (texts(40), data.EVEN):
        yield Simulation("A learnt rating", shape.name, partial(learnt, shape), 0.6, 300)
    for shape in (texts(20), data.EVEN):
        name = f"raters' bound, {shape.name}"
        yield Simulation("A mean's interval", name, partial(raters, shape), 0.4, 600, truth=true_bound)
