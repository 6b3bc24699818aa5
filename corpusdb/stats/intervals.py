"""95% intervals: of a sampled rate, and of a mean over texts."""

import numpy as np

from corpusdb.arrays import Array

RESAMPLES = 10_000
MOST_RESAMPLED = 10_000  # rows; resampling more takes seconds, and is noisier than the formula for its limit
_MANY = 100  # values from which that formula holds
_CELLS = 100_000  # resampled texts in memory at a time
_Z = 1.959963984540054  # the normal distribution's 97.5th percentile

Interval = tuple[float | None, float | None]


def rate_interval(better: int, equal: int, samples: int) -> tuple[float, float]:
    """The mean of the 97.5% intervals (Clopper & Pearson 1934) of *better* and of *better or equal*, in percent."""
    from scipy.special import betaincinv

    tail = 0.0125
    hits = (better, better + equal)
    low = sum(betaincinv(k, samples - k + 1, tail) if k else 0.0 for k in hits)
    high = sum(betaincinv(k + 1, samples - k, 1 - tail) if k < samples else 1.0 for k in hits)
    return 50 * float(low), 50 * float(high)


def bootstrap(cells: Array, seed: int) -> list[Interval]:
    """The percentile interval (Efron 1979) of each column's mean, over seeded resamples of the rows. NaN is a gap.

    A column with fewer than two values has no interval. With over MOST_RESAMPLED rows, the percentiles that
    resampling tends to are worked out instead.
    """
    if len(cells) <= MOST_RESAMPLED:
        return _resample(cells, seed)
    columns = (column[~np.isnan(column)] for column in cells.T)
    return [
        _cornish_fisher(values) if len(values) >= _MANY else _resample(values[:, None], seed)[0] for values in columns
    ]


def _resample(cells: Array, seed: int) -> list[Interval]:
    n, present = len(cells), ~np.isnan(cells)
    enough = present.sum(axis=0) > 1
    if not enough.any():
        return [(None, None)] * cells.shape[1]
    table = np.hstack([np.where(present, cells, 0.0), present])
    bits = np.random.PCG64(seed)  # its raw stream, unlike a Generator's methods, is promised never to change
    sums = []
    for start in range(0, RESAMPLES, step := max(8, _CELLS // n)):
        rows = min(step, RESAMPLES - start)
        picks = bits.random_raw((rows, (n + 1) // 2)).view(np.uint32)[:, :n] * np.int64(n) >> 32
        picks += n * np.arange(rows)[:, None]  # so that one count serves all these resamples
        sums.append(np.bincount(picks.ravel(), minlength=rows * n).reshape(rows, n).astype(float) @ table)
    totals, sizes = np.hsplit(np.vstack(sums), 2)
    intervals: list[Interval] = []
    for total, size, is_enough in zip(totals.T, sizes.T, enough, strict=True):
        means = total[size > 0] / size[size > 0]
        intervals.append(tuple(np.percentile(means, [2.5, 97.5]).round(12).tolist()) if is_enough else (None, None))
    return intervals


def _cornish_fisher(values: Array) -> Interval:
    """The percentiles of a resampled mean by the Cornish-Fisher expansion: the normal ones, moved for the skew."""
    deviations = values - values.mean()
    variance = np.mean(deviations**2)
    skew = np.mean(deviations**3) / variance / len(values) * (_Z**2 - 1) / 6 if variance else 0.0
    reach = _Z * np.sqrt(variance / len(values))
    ends = np.clip(values.mean() + skew + np.array([-reach, reach]), values.min(), values.max())
    return tuple(ends.round(12).tolist())
