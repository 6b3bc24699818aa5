"""95% intervals: of a sampled rate, and of a mean over texts."""

import numpy as np

from corpusdb.arrays import Array

RESAMPLES = 10_000
_CELLS = 500_000  # resampled texts in memory at a time


def rate_interval(better: int, equal: int, samples: int) -> tuple[float, float]:
    """The mean of the 97.5% Clopper-Pearson intervals of *better* and of *better or equal*, in percent."""
    from scipy.special import betaincinv

    tail = 0.0125
    hits = (better, better + equal)
    low = sum(betaincinv(k, samples - k + 1, tail) if k else 0.0 for k in hits)
    high = sum(betaincinv(k + 1, samples - k, 1 - tail) if k < samples else 1.0 for k in hits)
    return 50 * float(low), 50 * float(high)


def bootstrap(cells: Array, seed: int) -> list[tuple[float | None, float | None]]:
    """The percentile interval of each column's mean, over seeded resamples of the rows. NaN is a gap.

    A column with fewer than two values has no interval.
    """
    n, present = len(cells), ~np.isnan(cells)
    enough = present.sum(axis=0) > 1
    if not enough.any():
        return [(None, None)] * cells.shape[1]
    table = np.hstack([np.where(present, cells, 0.0), present])
    bits = np.random.PCG64(seed)  # its raw stream, unlike a Generator's methods, is promised never to change
    sums = []
    for start in range(0, RESAMPLES, step := max(8, _CELLS // n)):
        weights = np.empty((min(step, RESAMPLES - start), n))
        for row in weights:
            picks = bits.random_raw((n + 1) // 2).view(np.uint32)[:n] * np.int64(n) >> 32
            row[:] = np.bincount(picks, minlength=n)
        sums.append(weights @ table)
    totals, sizes = np.hsplit(np.vstack(sums), 2)
    intervals: list[tuple[float | None, float | None]] = []
    for total, size, is_enough in zip(totals.T, sizes.T, enough, strict=True):
        means = total[size > 0] / size[size > 0]
        intervals.append(tuple(np.percentile(means, [2.5, 97.5]).round(12).tolist()) if is_enough else (None, None))
    return intervals
