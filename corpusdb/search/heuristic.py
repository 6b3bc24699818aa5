"""Good orderings of a text too long for the exact search, and a bound on how good one can be."""

import numpy as np

from corpusdb.search import sampled
from corpusdb.search.kernels import climbs
from corpusdb.search.space import Costs, Space

RESTARTS = 8


def search(space: Space, costs: Costs, first: int | None, limit: int, seed: int) -> list[tuple[int, tuple[int, ...]]]:
    """Up to `limit` different orderings as (score, units), the lowest first."""
    n = space.size
    moves = min(400 * n * n, 4_000_000)
    memory = max(1, moves // (12 * n * n))
    found = {}
    for restart, start in enumerate(sampled.draw(space, first, max(RESTARTS, min(limit, 100)), seed)):
        stream = np.uint64((seed * 1_000_003 + restart) % 2**64)
        order = climbs.climb(costs.cbs, costs.steps, costs.ahead, start, first is not None, moves, memory, stream)
        found[tuple(order.tolist())] = int(costs.score([order])[0])
    return sorted(((score, order) for order, score in found.items()), key=lambda item: item[0])[:limit]


def lower_bound(costs: Costs, first: int | None) -> int:
    """A score that no ordering is below: each unit gets a successor of its own, but loops are allowed."""
    from scipy.optimize import linear_sum_assignment

    n = len(costs.cbs)
    table = np.zeros((n + 1, n + 1))  # unit n stands both before the first and after the last
    table[:n, :n] = costs.steps.min(axis=2)
    np.fill_diagonal(table, np.inf)
    if first is not None:
        table[n, np.arange(n + 1) != first] = np.inf
    rows, columns = linear_sum_assignment(table)
    opening = int(costs.ahead[first].sum()) if first is not None and len(costs.ahead) else 0
    return int(table[rows, columns].sum()) + opening
