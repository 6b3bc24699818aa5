"""The sign test, its extension to sums, t-tests and Holm's adjustment."""

import gc
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import ALPHA, NOISE

_MOST_SUMS = 2**16  # that the exact test goes through: 16 values that all differ in size, or many more that tie


@dataclass(frozen=True)
class SignTest:
    """On how many texts `a` is lower than, greater than and equal to `b`. `paper_winner` needs p < 0.05."""

    a: str
    b: str
    lower: int
    greater: int
    ties: int
    p: float
    p_one_sided: float
    paper_winner: str | None


def rounded(values: Array) -> Array:
    """Round before ranking, so that the last bits of a mean break no tie. Rates can be tiny, so 12 digits are kept."""
    fractions, exponents = np.frexp(np.asarray(values, float))
    return np.ldexp(fractions.round(12), exponents)


def sign_test(a: str, b: str, lower: int, greater: int, ties: int, lower_wins: bool = True) -> SignTest:
    """The exact binomial test without the ties (Dixon & Mood 1946). The one-sided p is the smaller tail."""
    from scipy.stats import binomtest

    untied = lower + greater
    one_sided = float(binomtest(min(lower, greater), untied, alternative="less").pvalue) if untied else 1.0
    p = min(1.0, 2 * one_sided)
    winner = (a if (lower > greater) == lower_wins else b) if p < ALPHA else None
    return SignTest(a, b, lower, greater, ties, p, one_sided, winner)


def sign_flip_test(values: Array) -> float:
    """The two-sided p of a sum, if each value was as likely to have the other sign (Fisher 1935).

    It is exact unless there are too many sums to go through. Then Student's t approximates their distribution.
    """
    from scipy.special import bdtr, gammaln

    values = values[abs(values) > NOISE]
    if not len(values):
        return 1.0
    values = (values / abs(values).max()).round(10)
    sizes, counts = np.unique(abs(values), return_counts=True)
    if len(sizes) == 1:
        return min(1.0, 2 * float(bdtr(min((values > 0).sum(), (values < 0).sum()), len(values), 0.5)))
    if np.log2(counts + 1).sum() > math.log2(_MOST_SUMS):
        return t_test(values.mean(), values.std(ddof=1) / math.sqrt(len(values)) + NOISE, len(values) - 1)
    sums, chances = np.zeros(1), np.ones(1)
    for size, n in zip(sizes, counts, strict=True):
        flips = np.arange(n + 1)
        binomial = np.exp(gammaln(n + 1) - gammaln(flips + 1) - gammaln(n - flips + 1) - n * math.log(2))
        sums, chances = np.add.outer(sums, size * (n - 2 * flips)).ravel(), np.outer(chances, binomial).ravel()
    return min(1.0, float(chances[abs(sums) >= abs(values.sum()) - 1e-9 * len(values)].sum()))


def t_test(estimate: float, standard_error: float, df: float) -> float:
    """The two-sided p of an estimate against 0."""
    from scipy.special import stdtr

    return 2 * float(stdtr(df, -abs(estimate) / standard_error))


def paired_t_test(differences: Array) -> float | None:
    """The two-sided p. No difference at all has p = 1; a single text, or the same difference on all, has no test."""
    n = len(differences)
    if n < 2:
        return None
    if differences.max() - differences.min() <= NOISE:
        return 1.0 if abs(differences).max() <= NOISE else None
    return t_test(differences.mean(), differences.std(ddof=1) / math.sqrt(n), n - 1)


def bonferroni_z(tests: int) -> float:
    """The standard errors by which the best of so many gains must lead, to be significant one-sidedly."""
    return NormalDist().inv_cdf(1 - ALPHA / tests)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p values adjusted for their number, by the step-down method of Holm (1979)."""
    if len(p_values) < 2:  # nothing to adjust, and importing statsmodels takes most of a second
        return list(map(float, p_values))
    from statsmodels.stats.multitest import multipletests

    gc.freeze()  # statsmodels collects garbage on every call, which would take a tenth of a second
    try:
        return multipletests(p_values, method="holm")[1].tolist()
    finally:
        gc.unfreeze()
