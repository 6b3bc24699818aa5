"""Whether groups of texts differ."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import ALPHA, NOISE
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.significance import rounded
from corpusdb.stats.verdict import NO_VARIANCE, TOO_FEW, Method, Verdict, critical_value, detectable_errors


class Sample(NamedTuple):
    """A group's values. Their mean is taken to have at least the variance `least_variance`."""

    values: Array
    clusters: Clusters
    least_variance: float = 0.0


def share_above(values: Array, chance: Array) -> Array:
    """The share of the way from chance to 1. It is 0 for a random system and 1 for a perfect one, at any length."""
    return (values - chance) / np.maximum(1 - chance, NOISE)


def samples_of(groups: Sequence[Array], clusters: Clusters) -> list[Sample]:
    """Each group's values with its clusters. `clusters` are those of all the groups' texts, one group after another.

    Clusters are looked for in what is left once each group has its own mean, so a true difference makes none.
    """
    found = clusters.found_in(np.concatenate([[], *(values - values.mean() for values in groups)]))
    ends = np.cumsum([len(values) for values in groups])
    return [Sample(own, found.keep(np.arange(end - len(own), end))) for own, end in zip(groups, ends, strict=True)]


def kruskal_wallis(samples: Sequence[Array]) -> tuple[float, float] | None:
    """H and its p (Kruskal & Wallis 1952). It needs two groups, and values that differ."""
    from scipy.stats import kruskal

    samples = [rounded(values) for values in samples]
    if len(samples) < 2 or not np.ptp(np.concatenate(samples)):
        return None
    h, p = kruskal(*samples)
    return float(h), float(p)


def differ(samples: Sequence[Sample], is_alike: bool = True) -> Verdict:
    """The highest mean minus the lowest, and whether the groups differ at all.

    `is_alike` says that without a difference the groups would have one distribution. Independent texts then get the
    Kruskal-Wallis test. All else gets Welch's (1951) ANOVA on the cluster jackknife, in which a group of one cluster
    has no say. The interval holds for all pairs of groups at once.
    """
    tested = [sample for sample in samples if sample.clusters.fewest > 1]
    verdict = _untested(tested or samples)
    if len(tested) < 2:
        return verdict.withhold(TOO_FEW)
    centres = np.array([sample.values.mean() for sample in tested])
    gap = float(np.ptp(centres))
    verdict = replace(verdict, estimate=round(gap, 14))
    ranked = kruskal_wallis([sample.values for sample in samples])
    if ranked is None or np.ptp(np.concatenate([sample.values for sample in tested])) <= NOISE:
        return verdict.withhold(NO_VARIANCE)

    variances, dfs = _variances(tested)
    if is_alike and not any(sample.clusters.labels for sample in samples):
        least_p = _least_p([len(sample.values) for sample in samples])
        verdict = replace(verdict, p=max(ranked[1], least_p), least_p=least_p)
    else:
        verdict = replace(verdict, p=_welch(centres, variances, dfs))

    ends = np.lexsort((variances, centres))[[0, -1]]
    error = math.sqrt(variances[ends].sum())
    df = float(error**4 / np.sum(variances[ends] ** 2 / dfs[ends]))
    alpha = ALPHA / math.comb(len(tested), 2)
    reach = critical_value(df, alpha) * error
    return replace(verdict, low=gap - reach, high=gap + reach, detectable=detectable_errors(df, alpha) * error, df=df)


def _untested(samples: Sequence[Sample]) -> Verdict:
    """A verdict that counts the independent units of all the groups together."""
    return Verdict(
        method=Method.GROUPS,
        estimate=None,
        independent=dict(sum((Counter(sample.clusters.independent) for sample in samples), Counter[str]())),
        clusters=dict(sum((Counter(sample.clusters.counts) for sample in samples), Counter[str]())),
        holds_for=samples[0].clusters.holds_for if samples else {},
    )


def _variances(samples: Sequence[Sample]) -> tuple[Array, Array]:
    """The variance of each group's mean, and its degrees of freedom."""
    errors, dfs = np.array([sample.clusters.error(sample.values) for sample in samples]).T
    everything = np.concatenate([sample.values for sample in samples])
    usual = np.average(errors**2 * (dfs + 1), weights=dfs) if errors.max() > NOISE else everything.var()
    # A small group's variance may be near 0 by luck, so it is taken to have one more value of the usual variance.
    padded = (dfs * errors**2 + usual / (dfs + 1)) / (dfs + 1)
    return np.max([errors**2, padded, [sample.least_variance for sample in samples]], axis=0), dfs


def _least_p(sizes: Sequence[int]) -> float:
    """The chance that shuffled groups of these sizes fall wholly apart. With few texts, χ² would give less."""
    return min(1.0, 2 * math.exp(sum(math.lgamma(size + 1) for size in sizes) - math.lgamma(sum(sizes) + 1)))


def _welch(centres: Array, variances: Array, dfs: Array) -> float:
    from statsmodels.stats.oneway import anova_generic

    return float(anova_generic(centres, variances * (dfs + 1), dfs + 1, use_var="unequal").pvalue)
