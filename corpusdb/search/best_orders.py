"""The best orderings under any metric. This is the one place that chooses how to search for them."""

from typing import NamedTuple

from corpusdb.model import FIXED, FREE
from corpusdb.search import best, progress, sampled, whole
from corpusdb.search.best import Best, Scored
from corpusdb.search.costs import Costs, Scoring
from corpusdb.search.merged_space import MergedSpace
from corpusdb.search.space import Space
from corpusdb.settings import EXACT_LIMITS, SOLVED_UP_TO

WORK = 3_000_000_000  # for branch and cut on one text at an effort of 1, as `proving.relaxation` counts it
_QUICKLY_SOLVED_UP_TO = 150  # units
_QUICK_SHARE = 0.1  # of the work
_MIXED_SHARE = 0.25  # with both scopes, nearly all that the bound gains comes early


class Lowest(NamedTuple):
    """The lowest orderings found. Only a search of the whole space knows the number of `best_orders`.

    No ordering scores below `bound`. It is None after such a search, and where none is known.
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
    return best.summary(MergedSpace(scoring, first))


def lowest(
    space: Space,
    scoring: Scoring,
    first: int | None,
    *,
    limit: int,
    exact_up_to: int,
    seed: int,
    effort: float = 1,
    quick: bool = False,
) -> Lowest:
    """Up to `limit` orderings, the lowest first. Chance decides between those that tie.

    `effort` scales the work that a text above `exact_up_to` may take. A `quick` search is one of several that a result
    needs, and gets a small share of that.
    """
    longest = min(exact_up_to, scoring.metric.searched_up_to, EXACT_LIMITS[FREE if first is None else FIXED])
    is_exact = space.size <= max(longest, 1)
    if isinstance(scoring, Costs) and is_exact:
        number, orderings = best.top(MergedSpace(scoring, first), limit, space.by_content(scoring.metric), seed)
        return Lowest(orderings, number, None)
    if isinstance(scoring, Costs):
        return _lowest_of_long(space, scoring, first, limit, seed, effort, quick)
    if is_exact:
        number, orderings = whole.top(space, scoring, first, limit, seed)
        return Lowest(orderings, number, None)
    return Lowest(whole.climb(space, scoring, first, limit, seed), None, None)


def _lowest_of_long(
    space: Space, costs: Costs, first: int | None, limit: int, seed: int, effort: float, quick: bool
) -> Lowest:
    """Local search, and then branch and cut from its best ordering."""
    from corpusdb.search import heuristic
    from corpusdb.search.proving import branch_and_cut

    work = WORK * effort * (_QUICK_SHARE if quick else 1)
    if costs.steps.any() and costs.ahead.any():
        work *= _MIXED_SHARE
    with progress.part(0.2):
        orderings = heuristic.search(space, costs, first, limit, seed, quick)
    bound = heuristic.lower_bound(costs, first)
    if bound < orderings[0][0] and work >= 1 and space.size <= (_QUICKLY_SOLVED_UP_TO if quick else SOLVED_UP_TO):
        # A shuffle, so that not even units that read alike come in their listed order.
        [units] = sampled.draw(space, first, 1, seed + 1, costs.metric)
        with progress.part(0.8):
            found, proven = branch_and_cut.solve(costs, units, first is not None, orderings[0], int(work))
        if found[0] < orderings[0][0]:
            orderings = [found, *orderings][:limit]
        bound = max(bound, proven)
    return Lowest(orderings, None, bound)
