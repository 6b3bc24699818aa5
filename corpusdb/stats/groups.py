"""Whether groups of texts differ."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import ALPHA, NOISE
from corpusdb.stats.clusters import Clusters, renumbered
from corpusdb.stats.ranks import ranks
from corpusdb.stats.verdict import NO_VARIANCE, TOO_FEW, Method, Verdict, critical_value, detectable_errors


class Sample(NamedTuple):
    values: Array
    clusters: Clusters


def share_above(values: Array, chance: Array) -> Array:
    """The share of the way from chance to 1. It is 0 for a random system and 1 for a perfect one, at any length."""
    return (values - chance) / np.maximum(1 - chance, NOISE)


def p_of_field(values: Array, labels: Array) -> float | None:
    """The p of a one-way ANOVA, or None if there is nothing to test."""
    from scipy.special import fdtrc

    labels = renumbered(labels)
    groups = int(labels.max(initial=-1)) + 1
    if not 1 < groups < len(values) or np.ptp(values) <= NOISE:
        return None
    share, df1, df2 = _explained(values, labels), groups - 1, len(values) - groups
    return float(fdtrc(df1, df2, share / df1 / (1 - share) * df2)) if share < 1 - NOISE else 1 / groups**df2


def kruskal_wallis(samples: Sequence[Array]) -> float | None:
    """H, with the correction for ties (Kruskal & Wallis 1952). It needs two groups, and values that differ."""
    if len(samples) < 2 or not np.ptp(ranked := ranks(np.concatenate(samples))):
        return None
    return (len(ranked) - 1) * _explained(ranked, np.repeat(np.arange(len(samples)), list(map(len, samples))))


def differ(samples: Sequence[Sample]) -> Verdict:
    """The highest mean minus the lowest, and whether the groups differ at all. A group of one cluster has no say.

    Welch's (1951) ANOVA allows for clusters and unequal variances, but is misled by skew. The Kruskal-Wallis test is
    the other way round. So p is the larger of theirs. The interval holds for all pairs of groups at once.
    """
    from scipy.special import chdtrc

    tested = [sample for sample in samples if sample.clusters.fewest > 1]
    independent: dict[str, int] = {}
    for sample in tested or samples:
        for name, number in sample.clusters.independent.items():
            independent[name] = independent.get(name, 0) + number
    if len(tested) < 2:
        return Verdict(method=Method.GROUPS, estimate=None, independent=independent, withheld=TOO_FEW)
    centres = np.array([sample.values.mean() for sample in tested])
    verdict = Verdict(method=Method.GROUPS, estimate=round(float(np.ptp(centres)), 14), independent=independent)
    h = kruskal_wallis([sample.values for sample in tested])
    errors, dfs = np.array([sample.clusters.error(sample.values) for sample in tested]).T
    if h is None:
        return verdict.withhold(NO_VARIANCE)

    # A small group's variance may be near 0 by luck, so it is taken to have one more value of the usual variance.
    everything = np.concatenate([sample.values for sample in tested])
    usual = np.average(errors**2 * (dfs + 1), weights=dfs) if errors.max() > NOISE else everything.var()
    variances = np.maximum(errors**2, (dfs * errors**2 + usual / (dfs + 1)) / (dfs + 1))
    p = max(_welch(centres, variances, dfs), float(chdtrc(len(tested) - 1, h)))

    ends = np.lexsort((variances, centres))[[0, -1]]
    error, df = (
        math.sqrt(variances[ends].sum()),
        float(variances[ends].sum() ** 2 / np.sum(variances[ends] ** 2 / dfs[ends])),
    )
    alpha = ALPHA / math.comb(len(tested), 2)
    reach, gap = critical_value(df, alpha) * error, float(np.ptp(centres))
    return replace(
        verdict,
        low=gap - reach,
        high=gap + reach,
        p=p,
        p_holm=p,
        detectable=detectable_errors(df, alpha) * error,
        df=df,
    )


def _welch(centres: Array, variances: Array, dfs: Array) -> float:
    from scipy.special import fdtrc

    k, weights = len(centres), 1 / variances
    between = float(weights @ (centres - np.average(centres, weights=weights)) ** 2) / (k - 1)
    doubt = float(np.sum((1 - weights / weights.sum()) ** 2 / dfs)) / (k**2 - 1)
    return float(fdtrc(k - 1, 1 / (3 * doubt), between / (1 + 2 * (k - 2) * doubt)))


def _explained(values: Array, labels: Array) -> float:
    """The share of the variance that lies between the groups."""
    deviations = values - values.mean()
    return float(np.sum(np.bincount(labels, deviations) ** 2 / np.bincount(labels)) / (deviations @ deviations))
