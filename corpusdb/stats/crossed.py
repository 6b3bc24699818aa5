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
from corpusdb.stats import ALPHA, NOISE
from corpusdb.stats.significance import t_test, with_holm


@dataclass(frozen=True)
class Difference:
    """`a`'s mean minus `b`'s, with its standard error and 95% interval. The rest is None if it never varies."""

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

    def is_above(self, a: str, b: str) -> bool:
        """Whether `a` is above the later condition `b`, at 0.05 after Holm's adjustment."""
        [pair] = [each for each in self.differences if (each.a, each.b) == (a, b)]
        return pair.p_holm is not None and pair.p_holm < ALPHA and pair.difference > 0


def analyse(names: Sequence[str], values: Array, text: Array, person: Array) -> Crossed:
    """`values` has a row per ordering of at least two texts, and a column per condition.

    The first column is the ordering's mean τ with the others of its text. `text` and `person` number these from 0.
    """
    from scipy.special import stdtrit

    per_text = np.bincount(text)
    cells = np.column_stack([np.bincount(text, column) / per_text for column in values.T])
    texts, weights = len(cells), 1 / per_text[text] / len(cells)
    by_text = np.cov(cells.T) / texts
    by_person = _between_texts(weights[:, None] * _influences(values, cells, text), person)
    # People who ordered unequal shares count as fewer.
    df = max(1.0, min(texts, 1 / float(np.sum(np.bincount(person, weights) ** 2))) - 1)

    reach = float(stdtrit(df, 1 - ALPHA / 2))

    def difference(a: int, b: int) -> Difference:
        gaps = cells[:, a] - cells[:, b]
        gap, se = float(gaps.mean()), math.sqrt(_variance(by_text, a, b) + _variance(by_person, a, b))
        if np.ptp(gaps) <= NOISE or not se:
            return Difference(names[a], names[b], gap)
        return Difference(names[a], names[b], gap, se, gap - reach * se, gap + reach * se, t_test(gap, se, df))

    tested = [difference(a, b) for a, b in itertools.combinations(range(len(names)), 2)]
    adjusted = with_holm([each.p for each in tested])
    differences = [replace(each, p_holm=p_holm) for each, (_, p_holm) in zip(tested, adjusted, strict=True)]
    return Crossed(texts, int(person.max()) + 1, df, differences)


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


def _between_texts(scores: Array, person: Array) -> Array:
    """The covariance that comes from pairs of different texts with a person in common."""
    from statsmodels.stats.sandwich_covariance import S_crosssection, S_white_simple

    people = int(person.max()) + 1
    return people / (people - 1) * S_crosssection(scores, person) - S_white_simple(scores)


def _variance(covariance: Array, a: int, b: int) -> float:
    """The variance of the difference between two conditions. An estimate below zero is noise."""
    return max(0.0, float(covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]))
