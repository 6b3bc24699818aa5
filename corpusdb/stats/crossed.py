"""Differences between conditions when each person ordered only some texts.

A difference on a text is taken as the mean difference, plus an effect of the text, plus effects of the people who
ordered it. Texts that share a person are then not independent. The variance of the mean is clustered both ways
(Cameron, Gelbach & Miller 2011), which needs no iteration and takes time and memory in proportion to the orderings.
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
from corpusdb.stats.verdict import Method, Verdict, adjusted, detectable_errors


@dataclass(frozen=True)
class Difference:
    """`a`'s mean minus `b`'s, with its standard error and 95% interval. The rest is None if it has no test."""

    a: str
    b: str
    difference: float
    se: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_holm: float | None = None


@dataclass(frozen=True)
class Crossed:
    texts: int
    people: int
    df: float
    differences: list[Difference]


class Crowd:
    """`values` has a row per ordering of at least two texts, and a column per condition.

    The first column is the ordering's mean τ with the others of its text. `text` and `person` number these from 0.
    `clusters` are those of the texts.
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
        self._independent = self._clusters.independent | {"person": self.people}

    def mean(self, condition: int) -> Verdict:
        """A condition's mean τ, with its interval."""
        values = self._cells[:, condition]
        verdict = replace(means.mean(values, self._clusters), method=Method.CROWD_MEAN, independent=self._independent)
        if verdict.withheld:
            return verdict
        error = self._error(values, self._pulls[:, condition])
        low, high = means.bounded_interval(float(values.mean()), error, self._clusters, means.TAU)
        return replace(verdict, low=low, high=high)

    def difference(self, a: int, b: int) -> Verdict:
        """One condition's mean τ minus another's. Its p is never below that over the texts alone."""
        gaps = self._cells[:, a] - self._cells[:, b]
        verdict = means.difference(gaps, self._clusters, means.TAU)
        verdict = replace(verdict, method=Method.CROWD_DIFFERENCE, independent=self._independent)
        if verdict.p is None or (error := self.error(a, b)).size <= NOISE:
            return verdict
        p = max(verdict.p, t_test(float(gaps.mean()), *error))
        verdict = replace(verdict, p=p, p_holm=p, detectable=detectable_errors(error.df) * error.size, df=error.df)
        return means.with_interval(verdict, float(gaps.mean()), error, limit=2)

    def error(self, a: int, b: int) -> Error:
        """That of a difference."""
        return self._error(self._cells[:, a] - self._cells[:, b], self._pulls[:, a] - self._pulls[:, b])

    def _error(self, of_texts: Array, pulls: Array) -> Error:
        over_texts, of_people = self._clusters.error(of_texts), np.bincount(self._person, pulls)
        # The covariance of different texts that have a person in common. An estimate below zero is noise.
        between_texts = max(0.0, float(of_people @ of_people * self.people / (self.people - 1) - pulls @ pulls))
        return Error(math.sqrt(over_texts.size**2 + between_texts), min(self.df, over_texts.df))

    def every_pair(self, names: Sequence[str]) -> Crossed:
        pairs = list(itertools.combinations(range(len(names)), 2))
        differences = []
        for (a, b), verdict in zip(pairs, adjusted([self.difference(a, b) for a, b in pairs]), strict=True):
            se = None if verdict.withheld else self.error(a, b).size or None
            tested = verdict.low, verdict.high, verdict.p, verdict.p_holm
            differences.append(Difference(names[a], names[b], verdict.estimate or 0.0, se, *tested))
        return Crossed(self.texts, self.people, self.df, differences)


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
