"""Telling a field of whole-number scores, such as a judge's from 1 to 10, from numbered systems or articles.

Ratings vary strongly by a score, so it would take the place of a true cluster. But systems too may be numbered from
the worst to the best. What sets them apart is that each has a character of its own, which no steady trend explains.
"""

import re
from collections.abc import Sequence

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import NOISE
from corpusdb.stats.clusters import (
    MOST_FOUND,
    P_OF_CLUSTERS,
    CandidateField,
    Clusters,
    is_nested,
    is_uneven,
    renumbered,
)

_FEWEST_POINTS = 5  # of a score
_P_OF_TREND = 0.05
_P_OF_DISPLACING = 0.01  # at which a field must stray from its trend to take the place of another cluster


def without_scores(clusters: Clusters, ratings: Array, judged_by: Sequence[Array]) -> Clusters:
    """These clusters, without the candidates that are scores. `judged_by` is what is set against the ratings."""
    numbers = {name: _numbers(field) for name, field in clusters.candidates.items()}
    suspects = {name: own for name, own in numbers.items() if _is_followed(own, ratings)}
    if not suspects:
        return clusters
    others = clusters.without_candidates(suspects).found_in(ratings).labels.values()
    scores, level = [], P_OF_CLUSTERS if len(others) < MOST_FOUND else _P_OF_DISPLACING
    for name, own in suspects.items():
        known = ~np.isnan(own)
        levels, quantities = renumbered(own[known]), [values[known] for values in (ratings, *judged_by)]
        # A score's values are spread unevenly over the true clusters, and must not take on their character.
        for labels in (renumbered(way[known]) for way in others):
            if not is_nested(labels, levels):
                quantities = [values - _means(values, labels)[labels] for values in quantities]
        of_ratings, *of_others = (_p_off_trend(values, levels) for values in quantities)
        if of_ratings > _P_OF_DISPLACING and all(p > level / len(of_others) for p in of_others):
            scores.append(name)
    return clusters.without_candidates(scores)


def _numbers(field: CandidateField) -> Array:
    """Each observation's whole number, or NaN for a mark such as NA. A field of other labels has only NaN."""
    wholes = [re.fullmatch(r"(-?\d{1,9})([.,]0+)?", value.strip()) for value in field.values]
    if any(not whole and re.search(r"\d", value) for whole, value in zip(wholes, field.values, strict=True)):
        return np.full(len(field.labels), np.nan)
    return np.array([*(float(whole[1]) if whole else np.nan for whole in wholes), np.nan])[field.labels]


def _means(values: Array, labels: Array) -> Array:
    return np.bincount(labels, values) / np.bincount(labels)


def _is_followed(numbers: Array, ratings: Array) -> bool:
    """Whether some of the numbers are much rarer than others, and their mean ratings rise or fall with them."""
    from scipy.special import betainc

    known = ~np.isnan(numbers)
    levels = renumbered(numbers[known])
    sizes = np.bincount(levels)
    if len(sizes) < _FEWEST_POINTS or not is_uneven(sizes.tolist()):
        return False
    means = _means(ratings[known], levels)[levels]
    if np.ptp(means) <= NOISE:
        return False
    unexplained = 1 - np.corrcoef(levels, means)[0, 1] ** 2
    return bool(betainc((len(sizes) - 2) / 2, 0.5, unexplained) < _P_OF_TREND)  # Pearson's test, a point for each


def _p_off_trend(values: Array, levels: Array) -> float:
    """The F-test that the levels' means stray from the nearest rising or falling curve by more than their noise."""
    from scipy.optimize import isotonic_regression
    from scipy.special import fdtrc

    sizes, means = np.bincount(levels), _means(values, levels)
    curves = (isotonic_regression(means, weights=sizes, increasing=way) for way in (True, False))
    strays, steps = min((float(sizes @ (means - curve.x) ** 2), len(curve.weights)) for curve in curves)
    noise, df1, df2 = float(np.sum((values - means[levels]) ** 2)), len(sizes) - steps, len(values) - len(sizes)
    if strays <= NOISE or not df2:
        return 1.0
    return float(fdtrc(df1, df2, strays / df1 / max(noise, NOISE) * df2))
