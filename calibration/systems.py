"""`evaluate`, `compare`, `--by` and `fit`: verdicts on means over texts."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy import special, stats

from calibration import data
from calibration.data import CLUSTERED, INERT, POPULATION, WEAK, Shape, texts
from calibration.simulation import Simulation, Trial, estimate_of
from corpusdb.arrays import Array
from corpusdb.stats import groups, means
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.significance import sign_test

# Each measure, its bounds, and its value by chance for a number of units and a free start.
MEASURES: dict[str, tuple[Callable[[Array], Array], means.Bounds, Callable[[int], float]]] = {
    "τ": (data.tau, means.TAU, lambda units: 0),
    "position": (lambda places: _in_place(places).mean(axis=1), means.SHARE, lambda units: 1 / units),
    "perfect match": (
        lambda places: _in_place(places).prod(axis=1, dtype=float),
        means.SHARE,
        lambda n: 1 / math.factorial(n),
    ),
}


def _in_place(places: Array) -> Array:
    return places == np.arange(places.shape[1])


def one_system(shape: Shape, measure: str, units: int, random: Generator, effect: float) -> Trial:
    function, bounds, _ = MEASURES[measure]
    values = function(data.orderings(random, 0.3 + effect + 0.3 * shape.noise(random), units))
    return Trial([means.mean(values, shape.clusters(), bounds)])


def two_systems(shape: Shape, measure: str, units: int, random: Generator, effect: float) -> Trial:
    function, bounds, _ = MEASURES[measure]
    a, b = (function(data.orderings(random, 0.7 + more + 0.4 * shape.noise(random), units)) for more in (effect, 0))
    textbook = _sign_test(a - b) if measure == "perfect match" else data.t_test(a - b)  # McNemar's, for yes or no
    return Trial([means.difference(a - b, shape.clusters(), bounds)], textbook)


def against_chance(shape: Shape, measure: str, units: int, random: Generator, effect: float) -> Trial:
    """In a cluster, half of the texts are copies of its first, and are ordered as that is."""
    function, bounds, by_chance = MEASURES[measure]
    values = function(data.orderings(random, np.full(shape.size, effect), units))
    for labels in shape.fields.values():
        values = np.where(random.random(shape.size) < 0.5, values[np.searchsorted(labels, labels)], values)
    chance = np.full(shape.size, by_chance(units))
    if bounds == means.SHARE:
        verdict = means.share_against_chance(values, chance, shape.clusters())
    else:
        verdict = means.difference(values - chance, shape.clusters(), bounds)
    return Trial([verdict], data.t_test(values - chance))


def two_metrics(shape: Shape, tied: float, random: Generator, effect: float) -> Trial:
    signs = np.sign(shape.noise(random) + effect) * (random.random(shape.size) >= tied)
    return Trial([means.difference(signs, shape.clusters(), means.SHARE)], _sign_test(signs))


def skewed_rates(size: int, random: Generator, effect: float) -> Trial:
    """Two fifths of a text's orderings tie as the best under one metric, and under its opposite as the worst.

    Both have a mean rate of 50, yet the opposite is the lower on three texts in five. The effect helps the opposite.
    """
    rates = np.where(random.random(size) < 0.4 - effect, 20.0, 70.0)
    signs, clusters = np.sign(rates - 50), Clusters(size)
    lead = means.difference(signs, clusters, means.SHARE)
    verdict = means.unless_like_chance(lead, rates - 50, 50 - rates, clusters)
    return Trial([replace(verdict, low=None, high=None)], _sign_test(signs))  # the interval is of the skewed lead


def _sign_test(signs: Array) -> float:
    return sign_test("a", "b", int((signs < 0).sum()), int((signs > 0).sum()), 0).p


def by_length(sizes: dict[int, int], random: Generator, effect: float) -> Trial:
    """A system with a fixed start, on so many texts of each length. It is random, but for the effect on the first."""
    skills = [effect, *[0] * (len(sizes) - 1)]
    taus = [
        data.tau(data.orderings(random, np.full(size, skill), units, fixed=True))
        for (units, size), skill in zip(sizes.items(), skills, strict=True)
    ]
    gains = [groups.share_above(own, np.array(2 / units)) for own, units in zip(taus, sizes, strict=True)]
    return Trial([groups.differ(groups.samples_of(gains, Clusters(sum(sizes.values()))), False)], _kruskal(taus))


def by_genre(shapes: list[Shape], skew: float, random: Generator, effect: float) -> Trial:
    """Rates, which pile up near 0 as `skew` grows."""
    rates = [special.ndtr(shape.noise(random) + effect * (at == 0)) ** skew for at, shape in enumerate(shapes)]
    return Trial([groups.differ(groups.samples_of(rates, data.side_by_side(shapes).clusters()))], _kruskal(rates))


def _kruskal(samples: list[Array]) -> float:
    return float(stats.kruskal(*samples).pvalue)


def learner(shape: Shape, features: int, random: Generator, effect: float) -> Trial:
    """A linear learner in five folds, which keep clusters whole, as --fold-by does.

    Only the first feature can have a true effect.
    """
    values = np.column_stack([shape.noise(random) + effect * (at == 0) for at in range(features)])
    clusters = Clusters(shape.size, shape.fields)
    fold = clusters.ways[0] % 5
    learnt = np.array([values[fold != held_out].sum(axis=0) for held_out in range(5)])
    signs = np.sign((values * learnt[fold]).sum(axis=1))
    return Trial([means.held_out_gain(signs, clusters)], _sign_test(signs))


def _of_means(
    claim: str,
    name: str,
    draw: Callable[..., Trial],
    shape: Shape,
    *given: object,
    effect: float,
    is_plain: bool = False,
) -> Simulation:
    """`draw` takes the shape, then what is `given`, and then a generator and the effect."""
    truth = estimate_of(partial(draw, POPULATION, *given))
    runs = 1000 if shape.weight == 1 else 4000  # weak clusters come near the limits, and luck must not decide
    return Simulation(claim, name, partial(draw, shape, *given), effect, runs, is_plain, truth)


def simulations() -> Iterator[Simulation]:
    for measure, units in (("τ", 5), ("position", 8), ("perfect match", 4), ("perfect match", 12)):
        others = (*CLUSTERED[2:], *WEAK, INERT) if measure == "τ" else ()
        for shape in (texts(8), texts(50), *CLUSTERED[:2], *others):
            name, given = f"{measure}, {units} units, {shape.name}", (shape, measure, units)
            is_plain, effect = shape.size == 50 or shape.inert, {"τ": 0.25, "position": 0.4}.get(measure, 0.6)
            yield _of_means("A mean's interval", name, one_system, *given, effect=1.0)
            yield _of_means("Two systems", name, two_systems, *given, effect=effect, is_plain=is_plain)
            if not any(shape is other for other in others):
                effect, is_plain = (1.5, False) if units == 12 else (effect / 2, is_plain)
                yield _of_means(
                    "A system against chance", name, against_chance, *given, effect=effect, is_plain=is_plain
                )

    shapes = [(texts(100), 0.1), (texts(100), 0.85), (texts(13), 0), (data.grid(16, 100).weak(), 0.6)]
    for shape, tied in (*shapes, *((each, 0.3) for each in (*CLUSTERED, *WEAK, INERT))):
        is_plain = shape.inert or (shape.size == 100 and not shape.fields)
        name = f"{shape.name}, {tied:.0%} tied"
        yield _of_means("Two metrics' rates", name, two_metrics, shape, tied, effect=0.4, is_plain=is_plain)

    for size in (300, 3000):
        yield Simulation("Two metrics' rates", f"{size} texts, skewed by ties", partial(skewed_rates, size), 0.1)

    claim = "Groups of `--by`"
    for name, sizes, skew, effect in (
        ("3 groups of 30", [texts(30)] * 3, 1, 0.7),
        ("6 skewed groups of 3 to 60", list(map(texts, (20, 60, 3, 4, 5, 8))), 5, 1),
        ("3 groups of 8 clusters", [data.documents("", [5] * 8)] * 3, 2, 1),
        ("3 groups of 8 weak clusters", [data.documents("", [5] * 8).weak()] * 3, 2, 1),
    ):
        truth = estimate_of(partial(by_genre, [POPULATION] * 2, skew))
        yield Simulation(claim, name, partial(by_genre, sizes, skew), effect, independent=skew == 1, truth=truth)
    draw, many = partial(by_length, {5: 40, 3: 8, 4: 15, 7: 60, 9: 100}), partial(by_length, {5: 10**5, 9: 10**5})
    yield Simulation(claim, "random system, 3 to 9 units", draw, 0.3, truth=estimate_of(many))

    claim = "A gain in `fit`"
    yield Simulation(claim, "100 texts, 1 feature", partial(learner, texts(100), 1), 0.45, independent=True)
    yield Simulation(claim, "100 texts, 10 features", partial(learner, texts(100), 10), 0.6)
    for domains in (5, 10):
        shape = data.documents(f"{domains} domains", [20] * domains)
        yield Simulation(claim, f"{shape.name} held out, 5 features", partial(learner, shape, 5), 2)
