"""Whether groups of texts differ in how a text's units are shared out among some categories."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import groups
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.verdict import Verdict, adjusted


class Counts(NamedTuple):
    """A group's `counts` have a row for each text, and a column for each category."""

    counts: Array
    clusters: Clusters

    @property
    def shares(self) -> Array:
        return self.counts / self.counts.sum(axis=1, keepdims=True)


def differ(samples: Sequence[Counts], categories: int) -> list[Verdict]:
    """For each category, whether its mean share of a text differs between the groups, with Holm's adjustment."""
    return adjusted([_differ_in(samples, category) for category in range(categories)])


def _differ_in(samples: Sequence[Counts], category: int) -> Verdict:
    """A group of short texts may lack a rare category by luck, and then seems to have no variance.

    So the groups must also differ by Cochran's (1954) Q, in which each has at least the binomial variance of the
    share that they would have in common.
    """
    from scipy.special import chdtrc

    verdict = groups.differ([groups.Sample(sample.shares[:, category], sample.clusters) for sample in samples])
    if verdict.p is None:
        return verdict
    tested = [sample for sample in samples if sample.clusters.fewest > 1]
    shares = [sample.shares[:, category] for sample in tested]
    common = sum(sample.counts[:, category].sum() for sample in tested) / sum(sample.counts.sum() for sample in tested)
    variances = []
    for sample, own in zip(tested, shares, strict=True):
        binomial = common * (1 - common) * np.mean(1 / sample.counts.sum(axis=1)) / len(own)
        variances.append(max(sample.clusters.error(own).size ** 2, binomial))
    means, weights = np.array([own.mean() for own in shares]), 1 / np.array(variances)
    p = max(verdict.p, float(chdtrc(len(tested) - 1, weights @ (means - np.average(means, weights=weights)) ** 2)))
    return replace(verdict, p=p, p_holm=p)
