"""One-way repeated-measures ANOVA with texts as subjects, and Tukey's test after it.

The sums of squares are taken directly: statsmodels' AnovaRM needs memory for texts × texts, and its
`pairwise_tukeyhsd` is for independent groups.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import NOISE
from corpusdb.stats.significance import holm, paired_t_test

LEVELS = {"0.05": "*", "0.01": "**"}


@dataclass(frozen=True)
class Anova:
    f: float
    df1: int
    df2: int
    p: float
    epsilon: float  # the departure from sphericity, by Greenhouse & Geisser (1959)
    p_greenhouse_geisser: float
    partial_eta_squared: float


@dataclass(frozen=True)
class Contrast:
    """Two conditions: `a`'s mean minus `b`'s, Tukey's stars, and the paired t-test beside them."""

    a: str
    b: str
    difference: float
    stars: str
    p: float | None
    p_holm: float | None


@dataclass(frozen=True)
class Analysis:
    """Conditions over the same texts. If they cannot be tested, `why_not` says why and the rest is None."""

    conditions: list[str]
    means: list[float]
    texts: int
    why_not: str | None = None
    anova: Anova | None = None
    critical_difference: dict[str, float] | None = None
    contrasts: list[Contrast] | None = None

    def is_above(self, a: int, b: int) -> bool:
        """Whether condition `a` is significantly above `b`, by Tukey's test at 0.05."""
        return bool(self.critical_difference and self.means[a] - self.means[b] > self.critical_difference["0.05"])


@cache
def _studentized_range(alpha: float, conditions: int, df: int) -> float:
    """The upper quantile. It is cached, since SciPy's search for it takes dozens of double integrals."""
    from scipy.stats import studentized_range

    return float(studentized_range.isf(alpha, conditions, df))


def analyse(names: Sequence[str], cells: Array) -> Analysis:
    """`cells` has a row per text and a column per condition."""
    from scipy.special import fdtrc

    n, k = cells.shape
    means = [math.fsum(column) / n for column in cells.T.tolist()] if n else []
    if k < 2 or n < 2:
        reason = "there is only one condition" if k < 2 else "it needs at least two texts"
        return Analysis(list(names), means, n, reason)
    effects = np.array(means) - np.mean(means)
    residuals = cells - cells.mean(axis=1, keepdims=True) - effects
    if abs(residuals).max() <= NOISE:
        return Analysis(list(names), means, n, "the differences have no variance from text to text")

    df1, df2 = k - 1, (k - 1) * (n - 1)
    between, error = n * float((effects**2).sum()), float((residuals**2).sum())
    f = between / df1 / (error / df2)
    epsilon = min(1.0, error**2 / (df1 * float(((residuals.T @ residuals) ** 2).sum())))
    p, corrected = (float(fdtrc(df1 * factor, df2 * factor, f)) for factor in (1, epsilon))
    anova = Anova(f, df1, df2, p, epsilon, corrected, between / (between + error))

    critical = {level: _studentized_range(float(level), k, df2) * math.sqrt(error / df2 / n) for level in LEVELS}
    pairs = list(itertools.combinations(range(k), 2))
    columns = cells.T.copy()
    t_tests = [paired_t_test(columns[a] - columns[b]) for a, b in pairs]
    p_holms = holm([1.0 if own is None else own for own in t_tests])  # a test that could not run still counts
    contrasts = []
    for (a, b), own, p_holm in zip(pairs, t_tests, p_holms, strict=True):
        gap = means[a] - means[b]
        stars = max((mark for level, mark in LEVELS.items() if abs(gap) > critical[level]), default="")
        contrasts.append(Contrast(names[a], names[b], gap, stars, own, None if own is None else p_holm))
    return Analysis(list(names), means, n, None, anova, critical, contrasts)


def stand_alone(experts: int, step: Analysis) -> list[int]:
    """The fewest experts from the bottom whose every pair with the majority is below every pair within it.

    The conditions of `step` are the pairs of experts in the order of `itertools.combinations`.
    """
    if step.anova is None:
        return []
    pairs = list(itertools.combinations(range(experts), 2))
    totals = [math.fsum(m for pair, m in zip(pairs, step.means, strict=True) if e in pair) for e in range(experts)]
    ranked = sorted(range(experts), key=totals.__getitem__)
    for size in range(1, (experts + 1) // 2):
        removed = set(ranked[:size])
        within = [at for at, pair in enumerate(pairs) if not removed.intersection(pair)]
        across = [at for at, pair in enumerate(pairs) if len(removed.intersection(pair)) == 1]
        if step.is_above(min(within, key=step.means.__getitem__), max(across, key=step.means.__getitem__)):
            return sorted(removed)
    return []
