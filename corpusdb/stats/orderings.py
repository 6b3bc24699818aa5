"""How alike orderings are: τ, perfect match, position accuracy and longest common subsequence."""

from functools import lru_cache

import numpy as np

from corpusdb.arrays import Array

TAU, PERFECT, ACCURACY, LCS = range(4)


def similarities(orders: Array, references: Array) -> Array:
    """The four measures, indexed [measure, ordering, reference]. Both hold permutations of 0 to n - 1."""
    n = orders.shape[1]
    places = np.argsort(references, axis=1)[:, orders].transpose(1, 0, 2)  # each unit's place in the reference
    inversions = np.zeros(places.shape[:2])
    for at in range(1, n):
        inversions += (places[..., :at] > places[..., at, None]).sum(axis=2)
    tails = np.full((inversions.size, n), n, np.int16)  # patience sorting, of all rows at once
    for column in places.reshape(-1, n).T.astype(np.int16):
        tails[np.arange(len(tails)), (tails < column[:, None]).sum(axis=1)] = column
    longest = (tails < n).sum(axis=1).reshape(inversions.shape)
    hits = (places == np.arange(n)).sum(axis=2)
    return np.stack([1 - 4 * inversions / (n * (n - 1)), hits == n, hits / n, longest / n])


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


@lru_cache(maxsize=32)
def pairs(size: int) -> tuple[Array, ...]:
    return np.triu_indices(size, 1)
