"""Paired t-tests over texts, with Holm's adjustment."""

from collections.abc import Sequence

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats.signs import holm

NOISE = 1e-12  # differences this small are rounding


def paired_tests(cells: Array, pairs: Sequence[tuple[int, int]]) -> list[tuple[float | None, float | None]]:
    """For each pair of columns, p and its adjustment over all the pairs.

    Equal columns have p = 1. A difference that is the same on every text, or a single text, allows no test.
    """
    from statsmodels.stats.weightstats import DescrStatsW

    ps: list[float | None] = []
    step = max(1, 2_000_000 // max(len(cells), 1))
    for start in range(0, len(pairs), step):
        left, right = np.array(pairs[start : start + step]).T
        differences = cells[:, left] - cells[:, right]
        if len(cells) < 2:
            ps += [None] * len(left)
            continue
        varies, is_zero = np.ptp(differences, axis=0) > NOISE, abs(differences).max(axis=0) <= NOISE
        found = iter(DescrStatsW(differences[:, varies]).ttest_mean(0)[1].tolist() if varies.any() else ())
        ps += [next(found) if v else 1.0 if zero else None for v, zero in zip(varies, is_zero, strict=True)]
    adjusted = holm([1.0 if p is None else p for p in ps])
    return [(p, None if p is None else p_holm) for p, p_holm in zip(ps, adjusted, strict=True)]
