"""Paired t-tests over texts, with Holm's adjustment."""

import math
from collections.abc import Sequence

from corpusdb.arrays import Array
from corpusdb.stats.signs import holm

NOISE = 1e-12  # differences this small are rounding


def paired_test(differences: Array) -> float | None:
    """The two-sided p. No difference at all has p = 1; a single text, or the same difference on all, has no test."""
    from scipy.special import stdtr  # scipy.stats takes longer to import than a large evaluation takes to run

    n = len(differences)
    if n < 2:
        return None
    if differences.max() - differences.min() <= NOISE:
        return 1.0 if abs(differences).max() <= NOISE else None
    t = differences.mean() / differences.std(ddof=1) * math.sqrt(n)
    return 2 * float(stdtr(n - 1, -abs(t)))


def with_holm(ps: Sequence[float | None]) -> list[tuple[float | None, float | None]]:
    """Each p beside its adjustment over all of them. A test that could not run still counts."""
    adjusted = holm([1.0 if p is None else p for p in ps])
    return [(p, None if p is None else p_holm) for p, p_holm in zip(ps, adjusted, strict=True)]


def paired_tests(cells: Array, pairs: Sequence[tuple[int, int]]) -> list[tuple[float | None, float | None]]:
    """For each pair of columns, p and its adjustment over all the pairs."""
    columns = cells.T.copy()
    return with_holm([paired_test(columns[a] - columns[b]) for a, b in pairs])
