"""`evaluate`: verdicts on systems that were run several times, and on orderings that omit units."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from calibration import data
from calibration.data import EVEN, POPULATION, Shape, texts
from calibration.simulation import Simulation, Trial, estimate_of
from calibration.systems import MEASURES
from corpusdb.stats import crossed, means
from corpusdb.stats.partial import OMITTED, tau_b, tau_given_first


def with_runs(
    shape: Shape, measure: str, counts: tuple[int, int], luck: float, random: Generator, effect: float
) -> Trial:
    """Each run is better or worse on all texts alike, with the standard deviation `luck`."""
    function, bounds, _ = MEASURES[measure]
    tables = []
    for number, more in zip(counts, (effect, 0), strict=True):
        skills = 0.6 + more + 0.3 * shape.noise(random)[:, None] + luck * random.normal(size=number)
        tables.append(function(data.orderings(random, skills.ravel(), 5)).reshape(skills.shape))
    a, b = tables
    return Trial(
        [crossed.difference_over_runs(a, b, shape.clusters(), bounds)], data.t_test(a.mean(axis=1) - b.mean(axis=1))
    )


def true_gap(measure: str, luck: float, random: Generator, effect: float) -> float:
    """Between the two systems, over many texts that each have a run of their own."""
    function, spread = MEASURES[measure][0], math.hypot(0.3, luck)
    a, b = (function(data.orderings(random, 0.6 + more + spread * POPULATION.noise(random), 5)) for more in (effect, 0))
    return float(a.mean() - b.mean())


def omitting(size: int, random: Generator, effect: float) -> Trial:
    """A system that is given the first of 8 units, and keeps 3 to 6. The textbook sets it against chance on all 8."""
    reference = np.arange(8)
    places = data.orderings(random, np.full(size, effect), 8, fixed=True)
    kept = random.integers(3, 7, size)
    for row, number in zip(places, kept, strict=True):
        row[random.permutation(reference[1:])[number - 1 :]] = OMITTED
    by_number = {n: tau_given_first(np.where(reference < n, reference, OMITTED), reference[None]) for n in range(3, 7)}
    taus, chance = tau_b(places, reference), np.array([by_number[number] for number in kept])
    return Trial([means.difference(taus - chance, texts(size).clusters(), means.TAU)], data.t_test(taus - 2 / 8))


def simulations() -> Iterator[Simulation]:
    for shape, measure, counts, luck in (
        (texts(100), "τ", (3, 3), 0),
        (texts(100), "τ", (3, 3), 0.05),
        (texts(100), "τ", (3, 3), 0.15),
        (texts(100), "τ", (2, 5), 0.1),
        (texts(100), "perfect match", (3, 3), 0.15),
        (EVEN, "τ", (5, 5), 0.1),
        (EVEN.weak(), "τ", (3, 3), 0.05),
    ):
        name = f"{measure}, {shape.name}, {counts[0]} and {counts[1]} runs, luck {luck}"
        draw, truth = partial(with_runs, shape, measure, counts, luck), partial(true_gap, measure, luck)
        yield Simulation("Two systems with runs", name, draw, 0.17 + 2 * luck, independent=not luck, truth=truth)
    true_gain = estimate_of(partial(omitting, POPULATION.size))
    yield Simulation(
        "A system against chance", "τ, 3 to 6 of 8 units, 30 texts", partial(omitting, 30), 0.2, truth=true_gain
    )
