"""Whether groups of texts differ in how a text's units are shared out among some categories."""

from collections.abc import Sequence

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import groups
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.verdict import Verdict, adjusted


def of_texts(counts: Array) -> Array:
    """Counts with a row for each text and a column for each category, as shares of their rows."""
    return counts / counts.sum(axis=1, keepdims=True)


def differ(counts: Sequence[Array], clusters: Clusters, categories: int) -> list[Verdict]:
    """For each category, whether its mean share of a text differs between the groups, with Holm's adjustment.

    `counts` has a table for each group, and `clusters` are those of all their rows.
    """
    return adjusted([_differ_in(counts, clusters, category) for category in range(categories)])


def _differ_in(counts: Sequence[Array], clusters: Clusters, category: int) -> Verdict:
    """A group of short texts may lack a rare category by luck, and then seems to have no variance.

    So each has at least the binomial variance of the share that the groups would have in common.
    """
    common = sum(table[:, category].sum() for table in counts) / max(1, sum(table.sum() for table in counts))
    samples = groups.samples_of([of_texts(table)[:, category] for table in counts], clusters)
    floored = [
        sample._replace(least_variance=common * (1 - common) * np.mean(1 / table.sum(axis=1)) / len(table))
        for sample, table in zip(samples, counts, strict=True)
    ]
    return groups.differ(floored, is_alike=False)
