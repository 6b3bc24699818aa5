"""Rates too small for uniform samples, by multilevel splitting (Kahn & Harris 1951; Au & Beck 2001).

The share of orderings that score at most s is a product of large shares: of all orderings, those within a first level;
of those, the ones within a lower level; and so on down to s. Random walks keep a population uniform within each level.
Every ordering that a walk passes counts, and a few of those within the next level begin the next walks.

A pilot chooses the levels. Each later run then gives an unbiased estimate however badly its walks mix, and runs are
independent, so their spread gives the interval. Runs that disagree widely show walks that are too short; where longer
ones cannot be afforded, the result is only a bound: above by the lowest level on which the runs agree, and below by the
rate of a sole best ordering.

A run starts from 2,048 shuffles, and a walk exchanges neighbouring runs of units or reverses one. At a precision of
0.1, a rate gets about 4 million moves for each unit, or 200,000 under the much slower scope `whole`.
"""

import math
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search import progress
from corpusdb.search.costs import Costs, Scoring
from corpusdb.search.sampled import Deck
from corpusdb.search.walkers import TableWalker, Walker, WholeWalker

RUNS = 20  # the fewest behind an estimate
SMALLEST = 1e-250  # the lowest share that is followed, well within what a float holds
_SURVIVING = 0.15  # the share that a level aims to keep
_SCARCE = 0.01  # a smaller share than this gets longer walks
_MOST_RELATIVE_SD = 0.7  # the greatest standard deviation of trustworthy runs, relative to their mean


class Shares(NamedTuple):
    """The rate, the share that ties with the reference, and the rate's 95% interval, all in percent.

    `error` is the rate's relative standard error. A bound has only `low` and `high`.
    """

    rate: float | None
    tied: float | None
    low: float
    high: float
    error: float | None


class _Level(NamedTuple):
    score: int
    moves: int  # that the pilot needed here to find orderings within the next level


def estimate(scoring: Scoring, own: int, deck: Deck, precision: float) -> Shares:
    """Where the score `own` stands among the shuffles of a deck.

    The relative standard error is at most `precision`, unless that takes more work than is allowed. The allowance is
    for a precision of 0.1, and grows as a finer one needs.
    """
    walker = TableWalker(scoring, deck) if isinstance(scoring, Costs) else WholeWalker(scoring, deck)
    allowed = walker.moves_per_unit * len(deck.units) * max(1.0, (0.1 / precision) ** 2)
    with progress.part(0.1):
        levels, reached = _choose_levels(walker, own, allowed / RUNS)
    with progress.part(0.9):
        shares = _refine(walker, levels, own, precision if reached else 1.0, allowed if reached else 0.0)
    rates = shares[:, -2:].mean(axis=1)
    if _relative_sd(rates) > _MOST_RELATIVE_SD:
        return _bound(shares[:, :-1], math.factorial(len(deck.units) - deck.fixed))
    at_most, better = (math.fsum(column) / len(column) for column in shares[:, -2:].T)
    return Shares(50 * (at_most + better), 100 * (at_most - better), *_interval(rates), _error(rates))


def _choose_levels(walker: Walker, own: int, allowed: float) -> tuple[list[_Level], bool]:
    """Falling levels above `own`, and whether they lead all the way to it."""
    usual = walker.usual_moves
    levels: list[_Level] = []
    population, share = walker.shuffle(), 1.0
    level = max(own, _quantile(population.scores))
    while level > own:
        share *= population.share(level)
        moves = usual
        population = walker.resample(population, level, moves)
        while population.share(level - 1) < _SCARCE and 4 * moves <= walker.most_moves:
            moves *= 4
            population = walker.resample(population, level, moves)
        lower = population.scores[population.scores < level]
        if not len(lower) or share < SMALLEST or walker.moves > allowed:
            return levels, False
        levels.append(_Level(level, moves))
        progress.advance(1 / (len(levels) + 10) / 4)  # nobody knows yet how many levels there are
        level = max(own, min(_quantile(population.scores), int(lower.max())))
    return levels, True


def _quantile(scores: Array) -> int:
    place = int(_SURVIVING * len(scores))
    return int(np.partition(scores, place)[place])


def _run(walker: Walker, levels: list[_Level], own: int, effort: float) -> Array:
    """One run's shares of the search space: within each level, then at most `own`, then below it."""
    shares, share = np.zeros(len(levels) + 2), 1.0
    population = walker.shuffle()
    for at, level in enumerate(levels):
        shares[at] = share = share * population.share(level.score)
        if not share:
            return shares
        population = walker.resample(population, level.score, min(int(effort * level.moves), walker.most_moves))
        progress.advance(1 / len(levels))
    shares[-2:] = share * population.share(own), share * population.share(own - 1)
    return shares


def _runs(walker: Walker, levels: list[_Level], own: int, effort: float, number: int) -> Array:
    rows = []
    for _ in range(number):
        with progress.part(1 / number):
            rows.append(_run(walker, levels, own, effort))
    return np.array(rows)


def _refine(walker: Walker, levels: list[_Level], own: int, precision: float, allowed: float) -> Array:
    """A row of shares for each run.

    If the runs disagree widely, they are dropped and made again with longer walks. Otherwise runs are added until the
    error is within `precision`, or the allowed moves are used up.
    """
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
        wanted = 1.2 * (_relative_sd(rates) / precision) ** 2 - len(rates)
        is_wide = _relative_sd(rates) > _MOST_RELATIVE_SD or (levels and wanted > 8 * RUNS and effort < 32)
        if is_wide and affordable >= 4 * RUNS:
            effort, more, shares = 4 * effort, RUNS, shares[:0]
        elif _relative_sd(rates) > _MOST_RELATIVE_SD or _error(rates) <= precision or affordable < 1:
            return shares
        else:
            more = min(math.ceil(wanted), affordable)


def _relative_sd(values: Array) -> float:
    """The standard deviation relative to the mean. The sums are exact, so that no digit depends on the machine."""
    mean = math.fsum(values) / len(values)
    if not mean:
        return math.inf
    return math.sqrt(math.fsum((values / mean - 1) ** 2) / (len(values) - 1))


def _error(values: Array) -> float:
    return _relative_sd(values) / math.sqrt(len(values))


def _interval(values: Array) -> tuple[float, float]:
    """Student's 95% interval of the mean in percent, on a log scale, since the runs' estimates are skewed."""
    from scipy.special import stdtrit

    mean = math.fsum(values) / len(values)
    factor = math.exp(float(stdtrit(len(values) - 1, 0.975)) * _error(values))
    return 100 * mean / factor, 100 * min(1.0, mean * factor)


def _bound(shares: Array, orderings: int) -> Shares:
    """The rate is at least that of a sole best ordering, and at most the share of any level that the runs agree on."""
    highs = [_interval(level)[1] for level in shares.T if _relative_sd(level) <= _MOST_RELATIVE_SD]
    return Shares(None, None, 50 / orderings, min(highs, default=100.0), None)
