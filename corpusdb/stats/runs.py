"""Verdicts between systems that were run several times.

Two systems that are the same but for their seeds still differ, and on enough texts a test over texts alone finds that
they do. So the variance between runs is added to that between texts, as in Clark's (1973) quasi-F test.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from corpusdb.arrays import Array
from corpusdb.stats import NOISE, means
from corpusdb.stats.clusters import Clusters, Error
from corpusdb.stats.significance import t_test
from corpusdb.stats.verdict import Method, Verdict, detectable_errors


def difference(a: Array, b: Array, clusters: Clusters, bounds: means.Bounds) -> Verdict:
    """The mean of `a` minus that of `b`, which are each indexed [text, run].

    If neither's runs differ by more than the texts' noise makes them, this is the paired test of the texts' means.
    """
    verdict = means.difference(a.mean(axis=1) - b.mean(axis=1), clusters, bounds)
    several = [table for table in (a, b) if table.shape[1] > 1]
    if not several or verdict.p is None or verdict.estimate is None:
        return verdict
    runs = min(table.shape[1] for table in several)
    verdict = replace(verdict, method=Method.DIFFERENCE_OVER_RUNS, independent=verdict.independent | {"run": runs})
    of_runs = [error for error in map(_between_runs, several) if error.size > NOISE]
    if not of_runs or verdict.detectable is None:
        return verdict
    centre, p = verdict.estimate or 0.0, verdict.p or 0.0
    of_texts = verdict.detectable / detectable_errors(verdict.df)
    error = _sum([Error(of_texts, verdict.df), *of_runs])
    p = max(p, t_test(centre, *error))
    verdict = replace(verdict, p=p, p_holm=p, df=error.df, detectable=detectable_errors(error.df) * error.size)
    return means.with_interval(verdict, centre, error, bounds[1] - bounds[0])


def _between_runs(table: Array) -> Error:
    """The part of a mean's standard error that comes from runs being better or worse on all texts alike."""
    texts, runs = table.shape
    residuals = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
    noise = float((residuals**2).sum()) / ((texts - 1) * (runs - 1)) / texts
    spread = float(table.mean(axis=0).var(ddof=1))
    if spread - noise <= NOISE**2:
        return Error(0.0, runs - 1)
    # What is left of the spread is as uncertain as all of it was, so it has fewer degrees of freedom.
    return Error(math.sqrt((spread - noise) / runs), (runs - 1) * (1 - noise / spread))


def _sum(errors: Sequence[Error]) -> Error:
    """The error of a sum of independent terms, with Satterthwaite's (1946) degrees of freedom."""
    variance = sum(error.size**2 for error in errors)
    return Error(math.sqrt(variance), variance**2 / sum(error.size**4 / error.df for error in errors))
