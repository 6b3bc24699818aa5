"""Search spaces so small that scoring every ordering is quicker than setting up the dynamic programme."""

from collections.abc import Sequence

import numpy as np

from corpusdb.search.best import Best
from corpusdb.search.costs import Costs
from corpusdb.search.kernels import tables
from corpusdb.search.space import all_orders

_MOVABLE = 6


def suits(units: int, first: int | None) -> bool:
    return units - (first is not None) <= _MOVABLE


def classify(costs: Costs, scores: Sequence[int], first: int | None) -> list[tuple[int, int, int]]:
    """For each score, how many orderings are better, equal and worse."""
    every_score = costs.score(all_orders(len(costs.cbs), first))
    counts = [(int(np.count_nonzero(every_score < own)), int(np.count_nonzero(every_score == own))) for own in scores]
    return [(better, equal, len(every_score) - better - equal) for better, equal in counts]


def summary(costs: Costs, first: int | None) -> Best:
    return Best(*tables.summarise(costs.cbs, costs.steps, costs.ahead, all_orders(len(costs.cbs), first)))
