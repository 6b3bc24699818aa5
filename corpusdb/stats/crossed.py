"""Tests on texts that are crossed with a second sample: the people who ordered them, or the runs of a system.

Some people are more careful than others, and some runs are luckier, on all their texts alike. On enough texts, a test
over texts alone takes that for a finding. So these are t-tests on the cluster jackknife over both samples.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import NOISE, means
from corpusdb.stats.clusters import Clusters, Error
from corpusdb.stats.significance import t_test
from corpusdb.stats.verdict import Method, PairTest, Verdict, adjusted, detectable_errors

EXPERTS = 0  # the condition that is the people's τ with each other


@dataclass(frozen=True)
class Crossed:
    """Every pair of conditions. `df` is the fewest degrees of freedom that a test can have."""

    texts: int
    people: int
    df: float
    differences: list[PairTest]


class Crowd:
    """People who each ordered all the texts, or some of them.

    `values` has a row per ordering, and a column per condition. The first column is the ordering's mean τ with the
    others of its text. `text` and `person` number these from 0. `clusters` are those of the texts.
    """

    def __init__(self, values: Array, text: Array, person: Array, clusters: Clusters | None = None) -> None:
        per_text = np.bincount(text)
        self._cells = np.column_stack([np.bincount(text, column) / per_text for column in values.T])
        self._clusters, self._person = clusters or Clusters(len(per_text)), person
        weights = 1 / per_text[text] / len(per_text)
        self._pulls = weights[:, None] * _influences(values, self._cells, text)
        self.texts, self.people = len(per_text), int(person.max()) + 1
        # People who ordered unequal shares count as fewer.
        self.df = max(1.0, min(self.texts, 1 / float(np.sum(np.bincount(person, weights) ** 2))) - 1)

    def mean(self, condition: int) -> Verdict:
        """A condition's mean τ, with its interval."""
        values = self._cells[:, condition]
        clusters = self._clusters.found_in(values)
        verdict = self._over_people(means.mean(values, clusters), Method.CROWD_MEAN)
        if verdict.withheld:
            return verdict
        error = self._error(clusters.error(values), self._pulls[:, condition], condition == EXPERTS)
        low, high = means.bounded_interval(float(values.mean()), error, clusters, means.TAU)
        return replace(verdict, low=low, high=high)

    def difference(self, a: int, b: int, runs: Array | None = None) -> Verdict:
        """One condition's mean minus another's. If one is a system's, `runs` has its values as [text, run]."""
        gaps = self._cells[:, a] - self._cells[:, b]
        clusters = self._clusters.found_in(gaps)
        verdict = self._over_people(means.difference(gaps, clusters, means.TAU), Method.CROWD_DIFFERENCE)
        if verdict.withheld:
            return verdict
        error = self._error(clusters.error(gaps), self._pulls[:, a] - self._pulls[:, b], EXPERTS in (a, b))
        if runs is not None and runs.shape[1] > 1:
            verdict = replace(verdict, independent=verdict.independent | {"run": runs.shape[1]})
            if (luck := _between_runs(runs)).size > NOISE:
                variance = error.size**2 + luck.size**2
                error = Error(math.sqrt(variance), _satterthwaite(variance, [error, luck]))
        return _with_t_test(verdict, error, means.TAU)

    def every_pair(self, names: Sequence[str]) -> Crossed:
        pairs = list(itertools.combinations(range(len(names)), 2))
        verdicts = adjusted([self.difference(a, b) for a, b in pairs])
        tests = [PairTest(a=names[a], b=names[b], verdict=own) for (a, b), own in zip(pairs, verdicts, strict=True)]
        return Crossed(self.texts, self.people, self.df, tests)

    def _over_people(self, verdict: Verdict, method: Method) -> Verdict:
        return replace(verdict, method=method, independent=verdict.independent | {"person": self.people})

    def _error(self, over_texts: Error, pulls: Array, of_experts: bool) -> Error:
        """The largest of the two one-way errors and the two-way error (Cameron, Gelbach & Miller 2011)."""
        of_people = np.bincount(self._person, pulls)
        over_people = Error(math.sqrt(of_people @ of_people * self.people / (self.people - 1)), self.df)
        one_way = over_texts.size**2, over_people.size**2
        variance = max(sum(one_way) - float(pulls @ pulls), *one_way)  # each has the variance of single orderings
        # People's skill always moves their τ with each other, and a few people can hide that by being alike. There,
        # and wherever there are only two, Satterthwaite's degrees of freedom give 12 to 16% false alarms.
        df = self.df
        if not of_experts and self.people > 2 and variance > NOISE**2:
            df = max(df, _satterthwaite(variance, [over_texts, over_people]))
        return Error(math.sqrt(variance), min(df, over_texts.df))


def difference_over_runs(a: Array, b: Array, clusters: Clusters, bounds: means.Bounds) -> Verdict:
    """The mean of one system's values minus another's, which are each indexed [text, run]."""
    gaps = a.mean(axis=1) - b.mean(axis=1)
    clusters = clusters.found_in(gaps)
    verdict = means.difference(gaps, clusters, bounds)
    several = [table for table in (a, b) if table.shape[1] > 1]
    if not several or verdict.withheld:
        return verdict
    runs = min(table.shape[1] for table in several)
    verdict = replace(verdict, method=Method.DIFFERENCE_OVER_RUNS, independent=verdict.independent | {"run": runs})
    parts = [clusters.error(gaps), *map(_between_runs, several)]
    parts = [part for part in parts if part.size > NOISE]
    if not parts:
        return verdict
    variance = sum(part.size**2 for part in parts)
    return _with_t_test(verdict, Error(math.sqrt(variance), _satterthwaite(variance, parts)), bounds)


def _between_runs(table: Array) -> Error:
    """What the two-way error adds to that over texts: the jackknife over runs, less the noise of single cells."""
    texts, runs = table.shape
    residuals = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
    noise = float((residuals**2).sum()) / ((texts - 1) * (runs - 1)) / texts
    spread = float(table.mean(axis=0).var(ddof=1))
    if spread - noise <= NOISE**2:
        return Error(0.0, runs - 1)
    # What is left of the spread is as uncertain as all of it was, so it has fewer degrees of freedom.
    return Error(math.sqrt((spread - noise) / runs), (runs - 1) * (1 - noise / spread))


def _satterthwaite(variance: float, parts: Sequence[Error]) -> float:
    """The degrees of freedom of a variance that is made from these parts (Satterthwaite 1946)."""
    return float(variance**2 / sum(part.size**4 / part.df for part in parts))


def _with_t_test(verdict: Verdict, error: Error, bounds: means.Bounds) -> Verdict:
    """Values that do not vary have no t-test, so the verdict then keeps its test of their signs."""
    if error.size <= NOISE:
        return verdict
    centre, detectable = verdict.estimate or 0.0, detectable_errors(error.df) * error.size
    verdict = replace(verdict, p=t_test(centre, *error), p_holm=None, detectable=detectable, df=error.df, least_p=0.0)
    return means.with_interval(verdict, centre, error, bounds[1] - bounds[0])


def _influences(values: Array, cells: Array, text: Array) -> Array:
    """How far each ordering pulls each condition from its mean.

    A τ between people has two of them, so each one's pull on the first condition is larger than their own τ shows.
    It is the jackknife's pseudo-value; for a lone pair, where that does not exist, twice their distance from the mean.
    """
    pulls = values - cells.mean(axis=0)
    per_text, of_text = np.bincount(text)[text], cells[text, 0] - cells[:, 0].mean()
    pseudo_values = of_text + 2 * (per_text - 1) / np.maximum(per_text - 2, 1) * (pulls[:, 0] - of_text)
    pulls[:, 0] = np.where(per_text > 2, pseudo_values, 2 * of_text)
    return pulls
