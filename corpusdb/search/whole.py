"""The search under a metric with a feature of whole orderings, which can only be asked about one at a time."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search import sampled
from corpusdb.search.best import Best, Scored
from corpusdb.search.costs import Scoring
from corpusdb.search.enumeration import all_orders
from corpusdb.search.space import Space
from corpusdb.stats import orderings

_CLIMBS = 4  # starts of the local search
_TRIES = 2000  # changed orderings that it scores in a round
_ROUNDS = 50  # at most, from each start


def every_order(space: Space, scoring: Scoring, first: int | None) -> Array:
    """All orderings of the search space, listed by content: a scorer could tell the original from their order."""
    units = space.by_content(scoring.metric)
    return np.array(units)[all_orders(space.size, None if first is None else units.index(first))]


def scores_in_listed_order(space: Space, scoring: Scoring, first: int | None) -> Array:
    """The score of each row of `all_orders`."""
    orders = every_order(space, scoring, first)
    return scoring.score(orders)[np.lexsort(orders.T[::-1])]


def tally(scoring: Scoring, batches: Iterable[Array], scores: Sequence[int]) -> list[tuple[int, int, int]]:
    """For each score, how many of some orderings are better, equal and worse."""
    counts = np.zeros((len(scores), 3), np.int64)
    for orders in batches:
        ranked = np.sort(scoring.score(orders))
        below, up_to = np.searchsorted(ranked, scores, "left"), np.searchsorted(ranked, scores, "right")
        counts += np.column_stack([below, up_to - below, len(ranked) - up_to])
    return [(better, equal, worse) for better, equal, worse in counts.tolist()]


def summary(space: Space, scoring: Scoring, first: int | None) -> Best:
    orders = every_order(space, scoring, first)
    scores = scoring.score(orders)
    best = orders[scores == scores.min()]
    return Best(int(scores.min()), len(best), orderings.mean_signs(best))


def top(space: Space, scoring: Scoring, first: int | None, limit: int, seed: int) -> tuple[int, list[Scored]]:
    """The number of best orderings, and the `limit` lowest. Chance orders ties."""
    orders = every_order(space, scoring, first)
    scores = scoring.score(orders)
    lowest = np.lexsort((np.random.PCG64(seed).random_raw(len(orders)), scores))[:limit]
    return int((scores == scores.min()).sum()), [(int(scores[at]), tuple(orders[at].tolist())) for at in lowest]


def climb(space: Space, scoring: Scoring, first: int | None, limit: int, seed: int) -> list[Scored]:
    """Good orderings of a longer text, the lowest first. Each round makes the best of many small moves."""
    bits = np.random.PCG64(seed)
    optima = {}
    for order in sampled.draw(space, first, _CLIMBS, seed, scoring.metric):
        [score] = scoring.score([order]).tolist()
        for _ in range(_ROUNDS):
            moved = np.array(list(_moves(order, first is not None, bits)))
            scores = scoring.score(moved)
            if scores.min() >= score:
                break
            order, score = moved[scores.argmin()], int(scores.min())
        optima[tuple(order.tolist())] = score
    return sorted(((score, order) for order, score in optima.items()), key=lambda item: item[0])[:limit]


def _moves(order: Array, fixed: bool, bits: np.random.PCG64) -> Iterator[Array]:
    """The ordering with two neighbouring runs of units exchanged, at random places."""
    yield order
    tries = min(_TRIES, len(order) ** 3)
    cuts = np.sort(bits.random_raw((tries, 3)) % (len(order) + 1 - fixed), axis=1) + fixed
    for i, j, k in np.unique(cuts, axis=0).tolist():
        if i < j < k:
            yield np.concatenate([order[:i], order[j:k], order[i:j], order[k:]])
