"""How alike orderings are: τ, perfect match, position accuracy and longest common subsequence."""

from functools import lru_cache

import numpy as np

from corpusdb.arrays import Array

TAU, PERFECT, ACCURACY, LCS = range(4)
CELLS = 1 << 20  # values that a batch works on at a time


def similarities(orders: Array, references: Array) -> Array:
    """The four measures of texts of one length, indexed [measure, text, ordering, reference].

    Both arguments are indexed [text, ordering, place], and hold permutations of 0 to n - 1.
    """
    texts, each, n = orders.shape
    places = np.argsort(references, axis=2).astype(np.int16)
    flat, text_of = orders.reshape(-1, n), np.repeat(np.arange(texts), each)
    found = np.empty((4, len(flat), references.shape[1]))
    step = max(1, CELLS // (references.shape[1] * n))
    for start in range(0, len(flat), step):
        rows = slice(start, start + step)
        relative = np.take_along_axis(places[text_of[rows]], flat[rows, None, :], axis=2)
        found[:, rows] = _against_identity(relative.reshape(-1, n).T.copy()).reshape(4, len(relative), -1)
    return found.reshape(4, texts, each, references.shape[1])


def _against_identity(columns: Array) -> Array:
    """The four measures of each column against 0, 1, 2 and so on."""
    n = len(columns)
    inversions = np.zeros(columns.shape[1])
    for place in range(1, n):
        inversions += (columns[:place] > columns[place]).sum(axis=0, dtype=np.int16)
    hits = (columns == np.arange(n, dtype=np.int16)[:, None]).sum(axis=0)
    longest = (pile_tops(columns) < n).sum(axis=0)
    return np.stack([1 - 4 * inversions / (n * (n - 1)), hits == n, hits / n, longest / n])


def pile_tops(columns: Array) -> Array:
    """Patience sorting of every column, each a permutation of 0 to n - 1.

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


def agreements(left: Array, right: Array) -> Array:
    """Pairs of units in the same order minus pairs in opposite order, for each ordering of `left` and of `right`.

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


def mean_signs(orders: Array) -> Array:
    """2 P(a before b) - 1 over some orderings."""
    return signs(orders).sum(axis=0) / len(orders)


def chance_signs(size: int, first: int | None) -> Array:
    """The same over a whole search space."""
    a, b = pairs(size)
    return (a == first).astype(float) - (b == first)


def pairs(size: int) -> tuple[Array, ...]:
    """The a and the b of all pairs a < b. Do not write to the result."""
    return _short_pairs(size) if size <= 100 else np.triu_indices(size, 1)


@lru_cache
def _short_pairs(size: int) -> tuple[Array, ...]:
    return np.triu_indices(size, 1)
