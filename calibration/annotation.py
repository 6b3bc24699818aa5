"""`diff` and `show --by`: verdicts on the transitions of texts."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy import special

from calibration import data
from calibration.data import Shape, texts
from calibration.simulation import Simulation, Trial, estimate_of
from corpusdb.arrays import Array
from corpusdb.stats.kappa import confusion, kappa
from corpusdb.stats.shares import differ

SHARES = np.array([0.27, 0.19, 0.05, 0.07, 0.42])  # of the five transitions, much as in GUM
RARE = np.array([0.9, 0.1])


def two_annotators(shape: Shape, lengths: tuple[int, int], shares: Array, random: Generator, effect: float) -> Trial:
    """The second copies the first at a mean rate of `effect`, which differs from text to text.

    Unless the shape is inert, each also has a habit of their own in each text, so its units are not independent.
    """
    text = np.repeat(np.arange(shape.size), random.integers(*lengths, shape.size, endpoint=True))
    a, b = random.choice(len(shares), (2, len(text)), p=shares)
    lean = np.zeros(len(text))
    if not shape.inert:
        habits = random.choice(len(shares), (2, shape.size), p=shares)[:, text]
        a, b = np.where(random.random((2, len(text))) < 0.5, habits, [a, b])
        lean = 2 * special.ndtr(shape.noise(random))[text] - 1
    b = np.where(random.random(len(text)) < effect + lean * min(effect, 1 - effect), a, b)
    clusters = shape.clusters().keep(text).joined({"text": text})
    return Trial([kappa(a, b, clusters)], _textbook_kappa(confusion(a, b, len(shares))))


def _textbook_kappa(table: Array) -> float | None:
    from statsmodels.stats.inter_rater import cohens_kappa

    with np.errstate(invalid="ignore", divide="ignore"):
        p = float(cohens_kappa(table).pvalue_two_sided)
    return None if np.isnan(p) else p


def genres(designs: list[tuple[Shape, int]], spread: float, random: Generator, effect: float) -> Trial:
    """Each design is a group's texts and their mean number of transitions. The first group has more continues.

    Each text has shares of its own. The textbook test is χ² on the pooled counts.
    """
    groups = []
    for number, (shape, length) in enumerate(designs):
        logits = np.log(SHARES) + spread * np.column_stack([shape.noise(random) for _ in SHARES])
        logits[:, 0] += effect * (number == 0)
        counts = random.multinomial(1 + random.poisson(length - 1, shape.size), special.softmax(logits, axis=1))
        groups.append(counts)
    pooled = np.array([counts.sum(axis=0) for counts in groups])
    pooled = pooled[:, pooled.any(axis=0)]
    expected = np.outer(pooled.sum(axis=1), pooled.sum(axis=0)) / pooled.sum()
    df = (len(pooled) - 1) * (pooled.shape[1] - 1)
    verdicts = differ(groups, data.side_by_side([shape for shape, _ in designs]).clusters(), len(SHARES))
    return Trial(verdicts, float(special.chdtrc(df, ((pooled - expected) ** 2 / expected).sum())))


def simulations() -> Iterator[Simulation]:
    claim = "κ of `diff`"
    alike = Shape("30 texts that are all alike", 30, {}, inert=True)
    for shape, lengths, shares, effect, about in (
        (alike, (5, 15), SHARES, 0.1, "of 5 to 15 units"),
        (texts(60), (15, 60), SHARES, 0.6, "of 15 to 60 units"),
        (texts(8), (5, 100), SHARES, 0.6, "of 5 to 100 units"),
        (texts(3), (20, 40), SHARES, 0.6, "of 20 to 40 units"),
        (texts(20), (2, 8), SHARES, 0.95, "with rare disagreement"),
        (texts(20), (5, 15), RARE, 0.7, "with rare NOCBs"),
        (data.UNEVEN, (3, 8), SHARES, 0.6, "texts"),
    ):
        draw, many = (
            partial(two_annotators, each, lengths, shares) for each in (shape, shape._replace(size=20_000, fields={}))
        )
        runs = 4000 if shape.inert else 1000  # its power is near the limit, and luck must not decide
        yield Simulation(claim, f"{shape.name} {about}", draw, effect, runs, shape.inert, estimate_of(many))

    claim = "Transitions in `show --by`"
    for name, designs, spread, effect in (
        ("3 groups of 20 texts of 35 units", [(texts(20), 35)] * 3, 0.5, 0.7),
        ("texts of 3, 10 and 60 units", [(texts(40), 3), (texts(15), 10), (texts(100), 60)], 0.5, 1),
        ("5 groups of 2 to 30 texts", [(texts(size), 12) for size in (30, 2, 3, 5, 20)], 0.5, 1.5),
        ("2 groups of 10 documents in pieces", [(data.documents("", [5] * 10), 7)] * 2, 0.8, 1.5),
    ):
        truth = estimate_of(partial(genres, [(data.POPULATION, 30)] * 2, spread))
        yield Simulation(claim, name, partial(genres, designs, spread), effect, 1000, truth=truth)
