"""Comparing many orderings at once, and orderings as the signs of their pairs of units."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

import numpy as np

from corpusdb.arrays import Array

CELLS = 1 << 20  # values that a batch works on at a time

Similarity = Callable[[Array], Array]  # how close each column, a permutation, comes to 0, 1, 2 and so on


def similarities(orders: Array, references: Array, functions: Collection[Similarity]) -> dict[Similarity, Array]:
    """Each function's values on texts of one length, indexed [text, ordering, reference].

    `orders` and `references` are indexed [text, ordering, place], and hold permutations of 0 to n - 1.
    """
    texts, each, n = orders.shape
    places = np.argsort(references, axis=2).astype(np.int16)
    flat, text_of = orders.reshape(-1, n), np.repeat(np.arange(texts), each)
    values = {function: np.empty((len(flat), references.shape[1])) for function in functions}
    step = max(1, CELLS // (references.shape[1] * n))
    for start in range(0, len(flat), step):
        rows = slice(start, start + step)
        relative = np.take_along_axis(places[text_of[rows]], flat[rows, None, :], axis=2)
        columns = relative.reshape(-1, n).T.copy()
        for function, table in values.items():
            table[rows] = function(columns).reshape(len(relative), -1)
    return {function: table.reshape(texts, each, references.shape[1]) for function, table in values.items()}


def pile_tops(columns: Array) -> Array:
    """Patience sorting (Aldous & Diaconis 1999) of every column, each a permutation of 0 to n - 1.

    Row i has the lowest value that ends an increasing subsequence of length i + 1, or n if there is none.
    """
    n, width = columns.shape
    tops, piles = np.full((n, width), n, np.int16), 0
    every = np.arange(width)
    for values in columns:
        pile = (tops[:piles] < values).sum(axis=0, dtype=np.int16)
        tops[pile, every] = values
        piles = max(piles, int(pile.max()) + 1)
    return tops[:piles]


def concordance(left: Array, right: Array) -> Array:
    """Concordant minus discordant pairs of units, for each ordering of `left` and of `right`.

    Both give the place of each unit, as [..., ordering, unit]. Over the number of pairs, the result is τ.
    """
    firsts, seconds = pairs(left.shape[-1])
    step = max(1, CELLS // max(left[..., 0].size, right[..., 0].size))
    total = np.zeros((*left.shape[:-1], right.shape[-2]), np.float32)  # which holds whole numbers this small exactly
    for start in range(0, len(firsts), step):
        a, b = firsts[start : start + step], seconds[start : start + step]
        ours, theirs = (np.sign(side[..., a] - side[..., b]).astype(np.float32) for side in (left, right))
        total += ours @ theirs.swapaxes(-1, -2)
    return total


def signs(orders: Array) -> Array:
    """For each ordering and each pair a < b, 1 if a comes first and -1 if b does."""
    places = np.argsort(orders, axis=1).astype(np.int16)
    a, b = pairs(orders.shape[1])
    return np.sign(places[:, b] - places[:, a]).astype(np.int8)


def sign_table(order: Sequence[int] | Array) -> Array:
    """One ordering as a table [a, b] of 1 where a comes before b, and -1 where after."""
    places = np.argsort(order)
    return np.sign(places - places[:, None])


def mean_signs(orders: Array) -> Array:
    """2 P(a before b) - 1 over some orderings."""
    return signs(orders).sum(axis=0) / len(orders)


def chance_signs(size: int, first: int | None) -> Array:
    """2 P(a before b) - 1 over a whole search space."""
    a, b = pairs(size)
    return (a == first).astype(float) - (b == first)


def pairs(size: int) -> tuple[Array, ...]:
    """The a and the b of all pairs a < b. Do not write to the result."""
    return _short_pairs(size) if size <= 100 else np.triu_indices(size, 1)


@lru_cache
def _short_pairs(size: int) -> tuple[Array, ...]:
    return np.triu_indices(size, 1)
