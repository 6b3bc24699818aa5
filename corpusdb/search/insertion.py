"""The insertion task (Elsner & Charniak 2008): take each unit out, and try it in every place."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.costs import NO_TABLE, Costs, Scoring


def accuracy(scoring: Scoring, order: Sequence[int]) -> Fraction:
    """The mean over the units of 1/k, if a unit's own place is one of the k best, and else of 0."""
    units = np.array(order)
    total = Fraction()
    for own in range(len(units)):
        scores = _scores_by_place(scoring, np.delete(units, own), units[own])
        best = scores == scores.min()
        if best[own]:
            total += Fraction(1, int(best.sum()))
    return total / len(units)


def _scores_by_place(scoring: Scoring, others: Array, unit: int) -> Array:
    """Scores, up to a constant, with `unit` in each place among the `others`."""
    places = np.arange(len(others) + 1)
    orders = np.append(others, unit)[places - (places > places[:, None])]
    np.fill_diagonal(orders, unit)
    if not isinstance(scoring, Costs) or not len(scoring.ahead):
        return scoring.score(orders)
    # Passing another unit changes the cost of that one pair, which spares summing over all pairs for each place.
    passing = scoring.ahead[others, unit] - scoring.ahead[unit, others]
    return replace(scoring, ahead=NO_TABLE).score(orders) + np.append(0, passing.cumsum())
