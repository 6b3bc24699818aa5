"""The best orderings under any metric. This is the one place that chooses how to search for them."""

from typing import NamedTuple

from corpusdb.model import FIXED, FREE
from corpusdb.search import best, short, whole
from corpusdb.search.best import Best, Scored
from corpusdb.search.costs import Costs, Scoring
from corpusdb.search.merged_space import MergedSpace
from corpusdb.search.space import Space
from corpusdb.settings import EXACT_LIMITS


class Lowest(NamedTuple):
    """The lowest orderings found. Only an exact search knows the number of `best_orders`.

    No ordering scores below `bound`. It is None after an exact search, and where none is known.
    """

    orderings: list[Scored]
    best_orders: int | None
    bound: int | None

    @property
    def proven(self) -> bool:
        return self.best_orders is not None or self.bound == self.orderings[0][0]


def summary(space: Space, scoring: Scoring, first: int | None) -> Best:
    """An exact summary of the best orderings. The text must have at most the metric's `searched_up_to` units."""
    if not isinstance(scoring, Costs):
        return whole.summary(space, scoring, first)
    if short.suits(space.size, first):
        return short.summary(scoring, first)
    return best.summary(MergedSpace(scoring, first))


def lowest(space: Space, scoring: Scoring, first: int | None, *, limit: int, exact_up_to: int, seed: int) -> Lowest:
    """Up to `limit` orderings, the lowest first. Chance decides between those that tie."""
    longest = min(exact_up_to, scoring.metric.searched_up_to, EXACT_LIMITS[FREE if first is None else FIXED])
    is_exact = space.size <= max(longest, 1)
    if isinstance(scoring, Costs) and is_exact:
        number, orderings = best.top(MergedSpace(scoring, first), limit, space.by_content(scoring.metric), seed)
        return Lowest(orderings, number, None)
    if isinstance(scoring, Costs):
        from corpusdb.search import heuristic

        orderings = heuristic.search(space, scoring, first, limit, seed)
        return Lowest(orderings, None, heuristic.lower_bound(scoring, first))
    if is_exact:
        number, orderings = whole.top(space, scoring, first, limit, seed)
        return Lowest(orderings, number, None)
    return Lowest(whole.climb(space, scoring, first, limit, seed), None, None)
