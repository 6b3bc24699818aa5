"""Rates too small for uniform samples, by multilevel splitting.

The share of orderings that score at most s is a product of large shares: of all orderings, those within a first level;
of those, the ones within a lower level; and so on down to s. Random walks keep a population uniform within each level.
Every ordering that a walk passes counts, and a few of those within the next level begin the next walks.

A pilot chooses the levels. Each later run then gives an unbiased estimate however badly its walks mix, and runs are
independent, so their spread gives the interval. Runs that disagree widely show walks that are too short; where longer
ones cannot be afforded, the result is only a bound.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import digest
from corpusdb.search import padded, progress
from corpusdb.search.kernels import shuffles, walks
from corpusdb.search.space import Costs

RUNS = 20  # the fewest behind an estimate
MOVES_PER_UNIT = 4_000_000  # the most work for a rate at a precision of 0.1; it grows with the square of the precision
SMALLEST = 1e-250  # the lowest share that is followed, well within what a float holds
_SURVIVING = 0.15  # the share that a level aims to keep
_SCARCE = 0.01  # a smaller share than this gets longer walks
_SPREAD = 0.7  # the greatest standard deviation of trustworthy runs, relative to their mean
_SHUFFLES = 2048
_STRIDE = 8  # the fewest moves between two looks at a walk
_POPULATION = 16_384  # the most orderings at a time
_STAGE_MOVES = 1 << 22  # the most moves within one level of one run


class Estimate(NamedTuple):
    """Shares of the search space, and the rate's 95% interval and relative standard error, all as parts of 1.

    A bound has only `low` and `high`.
    """

    better: float | None
    equal: float | None
    low: float
    high: float
    error: float | None


class _Level(NamedTuple):
    score: int
    moves: int  # that the pilot needed here to find orderings within the next level


class _Population(NamedTuple):
    orders: Array
    scores: Array

    def share(self, score: int) -> float:
        """Of the orderings that score at most this."""
        return np.count_nonzero(self.scores <= score) / len(self.scores)


class _Walker:
    """One metric's tables as the kernel takes them, and a seeded stream for each call of it."""

    def __init__(self, costs: Costs, deck: Array, fixed: int, stream: int) -> None:
        self.costs, self.deck, self.fixed = costs, deck, fixed
        self.streams = (np.uint64(digest("splitting", stream, call)) for call in itertools.count())
        self.moves = 0
        self.tables = padded.tables(costs)

    def shuffle(self) -> _Population:
        drawn = shuffles.draw(self.deck, self.fixed, _SHUFFLES, next(self.streams))
        self.moves += _SHUFFLES * _STRIDE  # about what they cost
        return _Population(padded.orders(drawn), self.costs.score(drawn))

    def spread(self, population: _Population, level: int, moves: int) -> _Population:
        number = max(1, math.isqrt(moves) // 16)
        looks = min(moves // _STRIDE, _POPULATION) // number
        stride = moves // (number * looks)
        self.moves += moves
        progress.advance(0)  # a chance to stop
        found = walks.spread(*self.tables, self.fixed, *population, level, number, looks, stride, next(self.streams))
        return _Population(*found)


def estimate(costs: Costs, own: int, deck: Array, fixed: int, stream: int, precision: float) -> Estimate:
    """Where the score `own` stands among the orderings of `deck` that keep its first `fixed` units in place.

    The relative standard error is at most `precision`, unless that takes more work than is allowed.
    """
    walker = _Walker(costs, deck, fixed, stream)
    allowed = MOVES_PER_UNIT * len(deck) * max(1.0, (0.1 / precision) ** 2)
    with progress.part(0.1):
        levels, reached = _choose_levels(walker, own, allowed / RUNS)
    with progress.part(0.9):
        shares = _refine(walker, levels, own, precision if reached else 1.0, allowed if reached else 0.0)
    rates = shares[:, -2:].mean(axis=1)
    if _spread(rates) > _SPREAD:
        return _bound(shares[:, :-1], math.factorial(len(deck) - fixed))
    at_most, better = (math.fsum(column) / len(column) for column in shares[:, -2:].T)
    return Estimate(better, at_most - better, *_interval(rates), _error(rates))


def _choose_levels(walker: _Walker, own: int, allowed: float) -> tuple[list[_Level], bool]:
    """Falling levels above `own`, and whether they lead all the way to it."""
    usual = 512 * max(len(walker.deck), 32)
    levels: list[_Level] = []
    population, share = walker.shuffle(), 1.0
    level = max(own, _quantile(population.scores))
    while level > own:
        share *= population.share(level)
        moves = usual
        population = walker.spread(population, level, moves)
        while population.share(level - 1) < _SCARCE and 4 * moves <= _STAGE_MOVES:
            moves *= 4
            population = walker.spread(population, level, moves)
        lower = population.scores[population.scores < level]
        if not len(lower) or share < SMALLEST or walker.moves > allowed:
            return levels, False
        levels.append(_Level(level, moves))
        level = max(own, min(_quantile(population.scores), int(lower.max())))
    return levels, True


def _quantile(scores: Array) -> int:
    place = int(_SURVIVING * len(scores))
    return int(np.partition(scores, place)[place])


def _run(walker: _Walker, levels: list[_Level], own: int, effort: float) -> Array:
    """One run's shares of the search space: within each level, then at most `own`, then below it."""
    shares, share = np.zeros(len(levels) + 2), 1.0
    population = walker.shuffle()
    for at, level in enumerate(levels):
        shares[at] = share = share * population.share(level.score)
        if not share:
            return shares
        population = walker.spread(population, level.score, min(int(effort * level.moves), _STAGE_MOVES))
    shares[-2:] = share * population.share(own), share * population.share(own - 1)
    return shares


def _runs(walker: _Walker, levels: list[_Level], own: int, effort: float, number: int) -> Array:
    return np.array([_run(walker, levels, own, effort) for _ in progress.slices(number, 1)])


def _refine(walker: _Walker, levels: list[_Level], own: int, precision: float, allowed: float) -> Array:
    """A row of shares for each run. Runs that disagree make way for longer ones; runs that agree get company."""
    effort, left = 0.5, 1.0
    shares = np.zeros((0, len(levels) + 2))
    more = RUNS
    while True:
        before = walker.moves
        left /= 2
        with progress.part(left):
            shares = np.vstack([shares, _runs(walker, levels, own, effort, more)])
        affordable = int((allowed - walker.moves) * more / (walker.moves - before))
        rates = shares[:, -2:].mean(axis=1)
        # How many runs to add is settled at once, and generously. Stopping at the first run that makes the error
        # look small enough would favour spreads that are small by chance.
        wanted = 1.2 * (_spread(rates) / precision) ** 2 - len(rates)
        is_wide = _spread(rates) > _SPREAD or (levels and wanted > 8 * RUNS and effort < 32)
        if is_wide and affordable >= 4 * RUNS:
            effort, more, shares = 4 * effort, RUNS, shares[:0]
        elif _spread(rates) > _SPREAD or _error(rates) <= precision or affordable < 1:
            return shares
        else:
            more = min(math.ceil(wanted), affordable)


def _spread(values: Array) -> float:
    """The standard deviation relative to the mean. The sums are exact, so that no digit depends on the machine."""
    mean = math.fsum(values) / len(values)
    if not mean:
        return math.inf
    return math.sqrt(math.fsum((values / mean - 1) ** 2) / (len(values) - 1))


def _error(values: Array) -> float:
    return _spread(values) / math.sqrt(len(values))


def _interval(values: Array) -> tuple[float, float]:
    """Student's 95% interval of the mean, on a log scale, since the runs' estimates are skewed."""
    from scipy.special import stdtrit

    mean = math.fsum(values) / len(values)
    factor = math.exp(float(stdtrit(len(values) - 1, 0.975)) * _error(values))
    return mean / factor, min(1.0, mean * factor)


def _bound(shares: Array, orderings: int) -> Estimate:
    """The rate is at least that of a sole best ordering, and at most the share of any level that the runs agree on."""
    highs = [_interval(level)[1] for level in shares.T if _spread(level) <= _SPREAD]
    return Estimate(None, None, 1 / (2 * orderings), min(highs, default=1.0), None)
