"""Cohen's (1960) κ between two annotators, with an interval that allows for units of one text being alike."""

from dataclasses import replace

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import NOISE
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.means import bounded_interval
from corpusdb.stats.significance import t_test
from corpusdb.stats.verdict import NO_VARIANCE, TOO_FEW, Method, Verdict, detectable_errors


def confusion(a: Array, b: Array, categories: int) -> Array:
    """How often the first annotator gave the row's category and the second the column's."""
    return np.bincount(a * categories + b, minlength=categories**2).reshape(categories, categories)


def kappa(a: Array, b: Array, clusters: Clusters) -> Verdict:
    """κ of two annotators' categories, numbered from 0, and its test against 0. `clusters` has each unit's text.

    κ is undefined if both always give the same one category. If only one of them does, it is 0 whatever the other says.
    """
    from statsmodels.stats.inter_rater import cohens_kappa

    verdict = Verdict(method=Method.KAPPA, estimate=None, independent=clusters.independent)
    if len(np.union1d(a, b)) < 2:
        return verdict.withhold(NO_VARIANCE if len(a) else TOO_FEW)
    table = confusion(a, b, int(max(a.max(), b.max())) + 1)
    with np.errstate(invalid="ignore", divide="ignore"):  # its own test fails where there is no variance
        textbook = cohens_kappa(table)
    estimate = round(float(textbook.kappa), 14)
    verdict = replace(verdict, estimate=estimate)
    if clusters.fewest < 2:
        return verdict.withhold(TOO_FEW)
    if not textbook.var_kappa0 > NOISE:
        return verdict.withhold(NO_VARIANCE)

    # κ varies as the mean of these values does (Fleiss, Cohen & Everitt 1969), so their error by clusters is its own.
    rows, columns = table.sum(axis=1) / len(a), table.sum(axis=0) / len(a)
    chance = float(rows @ columns)
    influences = ((a == b) - (1 - estimate) * (columns[a] + rows[b])) / (1 - chance)
    clusters = clusters.found_in(influences)
    error = clusters.error(influences)
    fields = {name: number for name, number in clusters.counts.items() if name != clusters.unit}
    verdict = replace(verdict, independent=clusters.independent, clusters=fields, holds_for=clusters.holds_for)
    # A few texts may be alike by luck, so the error is never taken to be below that of independent units.
    error = error._replace(size=max(error.size, max(float(textbook.var_kappa), 0) ** 0.5))
    under_null = max(error.size, float(textbook.std_kappa0))
    if estimate < 0.5:  # where agreement is rare, a sample without any has far too small an error of its own
        error = error._replace(size=under_null)

    # The interval is that of the share of agreement, which is lopsided near 1, and has a width even at 1.
    lowest = -chance / (1 - chance)
    low, high = bounded_interval(estimate, error, clusters, (lowest, 1.0))
    p, detectable = t_test(estimate, under_null, error.df), detectable_errors(error.df) * under_null
    return replace(verdict, low=max(low, -1.0), high=high, p=p, p_holm=p, detectable=detectable, df=error.df)
