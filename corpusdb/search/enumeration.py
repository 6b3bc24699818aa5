"""Scoring every ordering of many short texts at once, in NumPy.

Texts of one length share one table of orderings. A step's cost depends on its two units and on the unit before them.
So with a cost for each such triple, the scores of all orderings of all the texts are products of matrices.
"""

import math
from collections.abc import Iterable
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.stats import orderings

LONGEST = 7  # units, above which the dynamic programme is quicker
_MOST_TEXTS, _MOST_SCORES = 2_000, 1_500_000


class Tables(NamedTuple):
    """One metric's `Costs` on some texts of one length. Each array has a first axis for the texts.

    The second axis of `steps` says whether the CB has shifted.
    """

    cbs: Array
    steps: Array
    ahead: Array | None

    def scores(self, texts: Array, first: int | None) -> Array:
        """For some of the texts, the score of each row of `all_orders`."""
        cbs, steps = self.cbs[texts], self.steps[texts].astype(float)  # a float holds every score exactly
        neighbours, triples, pairs = _incidence(cbs.shape[1], first)
        scores = steps[:, 0].reshape(len(texts), -1) @ neighbours
        if (for_a_shift := steps[:, 1] - steps[:, 0]).any():
            is_shifted = (cbs[..., None] != 0) & (cbs[..., None] != cbs[:, None])
            scores += (is_shifted * for_a_shift[:, None]).reshape(len(texts), -1) @ triples
        if self.ahead is not None:
            scores += self.ahead[texts].reshape(len(texts), -1) @ pairs
        return scores.astype(np.min_scalar_type(-int(scores.max()) - 1))  # the narrowest type is the quickest


@cache
def _incidence(size: int, first: int | None) -> tuple[Array, Array, Array]:
    """Which two and three units each ordering has in a row, and which two it has in that order. A column for each."""
    orders = all_orders(size, first)
    columns = np.arange(len(orders))[:, None]
    neighbours, pairs = np.zeros((2, size, size, len(orders)))
    neighbours[orders[:, :-1], orders[:, 1:], columns] = 1
    triples = np.zeros((size, size, size, len(orders)))
    triples[orders[:, :-2], orders[:, 1:-1], orders[:, 2:], columns] = 1
    earlier, later = np.triu_indices(size, 1)
    pairs[orders[:, earlier], orders[:, later], columns] = 1
    return neighbours.reshape(size**2, -1), triples.reshape(size**3, -1), pairs.reshape(size**2, -1)


def longest(metrics: Iterable[Metric], exact_up_to: int) -> int:
    """The most units of the texts that are scored together. A feature of whole orderings has no table to do it with."""
    return 0 if any(metric.is_whole for metric in metrics) else min(LONGEST, exact_up_to)


def at_once(size: int) -> int:
    """How many texts to score together, so that their arrays stay small."""
    return min(_MOST_TEXTS, _MOST_SCORES // math.factorial(size))


def all_orders(size: int, first: int | None) -> Array:
    """Every ordering of a search space, in lexicographic order. Do not write to the result."""
    return _short_orders(size, first) if size <= 8 else _orders(size, first)


def _orders(size: int, first: int | None) -> Array:
    head = () if first is None else (first,)
    rest = permutations(unit for unit in range(size) if unit != first)
    return np.fromiter((head + tail for tail in rest), np.dtype((np.int64, (size,))))


_short_orders = cache(_orders)


def rows_of(orders: Array, first: int | None) -> Array:
    """Where each of these orderings stands in `all_orders`."""
    size = orders.shape[1]
    place_values = size ** np.arange(size)[::-1]
    return np.searchsorted(all_orders(size, first) @ place_values, orders @ place_values)


def best(scores: Array, size: int, first: int | None) -> tuple[Array, Array, Array]:
    """For each text: its best score, how many orderings have it, and their mean sign for each pair of units."""
    lowest = scores.min(axis=1)
    is_best = scores == lowest[:, None]
    number = is_best.sum(axis=1)
    return lowest, number, is_best @ orderings.signs(all_orders(size, first)).astype(float) / number[:, None]


def draw_best(scores: Array, first: int | None, by_content: Array, chances: Array) -> Array:
    """For each text, the row of one of its best orderings. It is the one that `best.top` draws with these `chances`.

    At each place, the units that are left run an exponential race, which each wins in proportion to the best orderings
    that go on with it. They take the text's uniform `chances` in the order of `by_content`.
    """
    texts, size = by_content.shape
    orders, each_text = all_orders(size, first), np.arange(texts)[:, None]
    is_open = scores == scores.min(axis=1, keepdims=True)
    left = by_content[by_content != first].reshape(texts, -1)
    for place in range(first is not None, size):
        ways = (is_open @ np.eye(size)[orders[:, place]])[each_text, left]
        own, chances = np.hsplit(chances, [left.shape[1]])
        races = np.divide(-np.log(1 - own), ways, out=np.full(ways.shape, np.inf), where=ways > 0)
        winners = left[each_text, races.argmin(axis=1, keepdims=True)]
        is_open &= orders[:, place] == winners
        left = left[left != winners].reshape(texts, -1)
    return is_open.argmax(axis=1)
