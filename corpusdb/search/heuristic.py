"""Good orderings of a text too long for the dynamic programme, and a quick bound on how good one can be."""

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search import padded, progress, sampled
from corpusdb.search.kernels import climbs, insertions
from corpusdb.search.space import Costs, Space

RESTARTS = 8
_MOST_MOVES = 4_000_000  # in one restart
_QUICK_MOVES = 1_000_000  # in the one restart of a quick search
_QUICK_UNITS = 40  # up to which the full search is quick enough
_FLOAT_BITS = 40
_POLISH_MOVES = 12  # for each pair of units
_PLACES_PER_MOVE = 12  # that insertions try for each move that a climb would


def search(
    space: Space, costs: Costs, first: int | None, limit: int, seed: int, quick: bool = False
) -> list[tuple[int, tuple[int, ...]]]:
    """Up to `limit` different orderings as (score, units), the lowest first.

    A `quick` search is for an example of a good ordering. On a long text it takes about as long as the samples.
    """
    moves = min(400 * space.size**2, _MOST_MOVES)
    restarts = max(RESTARTS, min(limit, 100))
    if quick and space.size > _QUICK_UNITS:
        moves, restarts = _QUICK_MOVES, 1
    tables, starts = padded.tables(costs), padded.orders(sampled.draw(space, first, restarts, seed, costs.metric))
    scores = {}
    for restart, _ in progress.slices(restarts, 1):
        stream = np.uint64((seed * 1_000_003 + restart) % 2**64)
        order = padded.units(_improve(tables, starts[restart], first is not None, moves, stream))
        scores[tuple(order.tolist())] = int(costs.score(order[None])[0])
    return sorted(((score, order) for order, score in scores.items()), key=lambda item: item[0])[:limit]


def polish(costs: Costs, order: Array, fixed: bool, seed: int) -> Array:
    """An ordering at least as good as `order`, by a brief search from it."""
    moves = _POLISH_MOVES * len(order) ** 2
    return padded.units(_improve(padded.tables(costs), padded.orders(order[None])[0], fixed, moves, np.uint64(seed)))


def _improve(tables: padded.PaddedCosts, order: Array, fixed: int, moves: int, stream: np.uint64) -> Array:
    """A climb under the steps, then insertions under the pairs too, if the metric has any."""
    units = len(tables.cbs) - 1
    has_pairs = len(tables.flips) > 0
    if not has_pairs or tables.least.any() or len(tables.extras):
        tries = moves // 2 if has_pairs else moves
        memory = max(1, tries // (12 * units**2))
        order = climbs.climb(tables.cbs, tables.least, tables.extras, fixed, order, tries, memory, stream)
    if has_pairs:
        order = insertions.improve(*tables, fixed, order, _PLACES_PER_MOVE * moves // units, stream)
    return order


def lower_bound(costs: Costs, first: int | None) -> int:
    """A score that no ordering is below, by the assignment relaxation: each unit gets a successor, loops allowed."""
    from scipy.optimize import linear_sum_assignment

    n = len(costs.cbs)
    table = np.zeros((n + 1, n + 1))  # unit n stands both before the first and after the last
    shift = max(0, int(costs.steps.max()).bit_length() - _FLOAT_BITS)  # costs are rounded down to what floats can sum
    table[:n, :n] = costs.steps.min(axis=2) >> shift
    np.fill_diagonal(table, np.inf)
    if first is not None:
        table[n, np.arange(n + 1) != first] = np.inf
    rows, columns = linear_sum_assignment(table)
    opening = int(costs.ahead[first].sum()) if first is not None and len(costs.ahead) else 0
    return (int(table[rows, columns].sum()) << shift) + opening
