"""The permutation test of Kendall's τ-b between two values of independent points.

Shuffling one value leaves only the numbers of ties as they were. So the test depends on those numbers and on τ, and
not on the order of the points.
"""

import itertools
import math
from functools import lru_cache

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats.orderings import CELLS

SHUFFLES = 9999
_MOST_ENUMERATED = 8  # points
_ENOUGH = 20  # points that are expected to be off the commonest value in both, from which τ is near enough normal


class Shuffled:
    """What τ-b would be if `x` and `y` had nothing to do with each other. Both must vary."""

    def __init__(self, x: Array, y: Array) -> None:
        self._size = len(x)
        self._ties = [np.unique(values, return_counts=True)[1] for values in (x, y)]
        self._scale = math.sqrt(math.prod((self._size**2 - float(ties @ ties)) / 2 for ties in self._ties))
        self.off_mode = [self._size - int(ties.max()) for ties in self._ties]  # points without the commonest value

    @property
    def sd(self) -> float:
        """The standard deviation, with Kendall's (1970) correction for ties."""
        n, (a, b) = self._size, (ties.astype(float) for ties in self._ties)
        variance = (n * (n - 1) * (2 * n + 5) - sum(np.sum(t * (t - 1) * (2 * t + 5)) for t in (a, b))) / 18
        variance += math.prod(np.sum(t * (t - 1)) for t in (a, b)) / (2 * n * (n - 1))
        if n > 2:
            variance += math.prod(np.sum(t * (t - 1) * (t - 2)) for t in (a, b)) / (9 * n * (n - 1) * (n - 2))
        return math.sqrt(variance) / self._scale

    def test(self, tau: float, seed: int) -> tuple[float, float]:
        """The two-sided p of `tau`, and the lowest p that any τ could have."""
        if math.prod(self.off_mode) >= _ENOUGH * self._size:
            return math.erfc(abs(tau) / self.sd / math.sqrt(2)), 0.0
        rows, columns = (tuple(ties.tolist()) for ties in self._ties)
        sums = _shuffled_sums(rows, columns, seed)
        own = self._size > _MOST_ENUMERATED  # a sample of the shuffles need not hold the observed one, which counts too
        as_far = len(sums) - np.searchsorted(sums, [abs(tau) * self._scale - 1e-6, sums[-1]])
        p, least = ((as_far + own) / (len(sums) + own)).tolist()
        return p, least


@lru_cache(maxsize=256)
def _shuffled_sums(rows: tuple[int, ...], columns: tuple[int, ...], seed: int) -> Array:
    """|concordant - discordant pairs| of shuffled points with these numbers of ties, sorted."""
    size = sum(rows)
    x, y = np.repeat(np.arange(len(rows)), rows), np.repeat(np.arange(len(columns), dtype=np.int16), columns)
    if size <= _MOST_ENUMERATED:
        return np.sort(abs(_sums(x, y[np.array(list(itertools.permutations(range(size))))].T)))
    if max(columns) > max(rows):
        return _shuffled_sums(columns, rows, seed)
    # Only the points that lack the commonest x need be dealt a y. Their pairs with the rest follow from their ranks.
    mode = int(np.argmax(rows))
    rare = x[x != mode]
    lead = 2 * np.cumsum(columns) - np.array(columns) - size  # of each y: the points below it less those above
    bits, sums = np.random.PCG64(seed), []
    for start in range(0, SHUFFLES, step := max(1, CELLS // size)):
        keys = bits.random_raw((min(step, SHUFFLES - start), size))
        chosen = np.argpartition(keys, len(rare), axis=1)[:, : len(rare)]
        dealt = y[np.take_along_axis(chosen, np.take_along_axis(keys, chosen, axis=1).argsort(axis=1), axis=1)].T.copy()
        side = np.sign(rare - mode)
        sums.append(side @ lead[dealt] + _sums(rare, dealt) - 2 * _sums(side, dealt))
    return np.sort(abs(np.concatenate(sums)))


def _sums(x: Array, ys: Array) -> Array:
    """Concordant minus discordant pairs, for a sorted `x` and each column of `ys`."""
    total = np.zeros(ys.shape[1], int)
    for point, lower in enumerate(np.searchsorted(x, x).tolist()):
        total += np.sign(ys[point] - ys[:lower]).sum(axis=0)
    return total
