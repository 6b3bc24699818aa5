"""What a random ordering scores against the references of a text.

References are indexed [text, reference, place]. With a fixed start, the random ordering begins like a reference
that is drawn at random. Nothing here depends on how the units are numbered.

A measure's function gives its expectation on each text. One that takes the best of the references gives two rows:
against all of them, and the mean with each left out in turn.
"""

import itertools
import math
from functools import lru_cache

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats.orderings import CELLS, Similarity, concordance, pile_tops

DRAWS = 1000  # orderings for the best τ; a tenth as many for texts of over 100 units
SAMPLED_UNITS = 1_000_000  # in all the orderings that are sampled for one measure and one length


def first_places(references: Array) -> Array:
    """Where each reference's first unit stands in each reference, as [text, reference, whose first unit]."""
    return np.take_along_axis(np.argsort(references, axis=2), references[:, None, :, 0], axis=2)


def expected(function: Similarity, references: Array, fixed: bool, seed: int) -> Array:
    """The mean of any measure. It is exact for up to 8 units, and sampled for more."""
    n = references.shape[2]
    if not fixed:
        return np.full(len(references), np.mean([_given_first(function, n, place, seed) for place in range(n)]))
    places, which = np.unique(first_places(references), return_inverse=True)
    means = np.array([_given_first(function, n, place, seed) for place in places.tolist()])
    return means[which].reshape(len(references), -1).mean(axis=1)


@lru_cache(maxsize=4096)
def _given_first(function: Similarity, n: int, place: int, seed: int) -> float:
    """A measure's mean over the orderings that begin with the unit which the reference has at `place`."""
    rest = _orderings(n - 1, max(SAMPLED_UNITS // n**2, 1), seed)
    return float(function(np.insert(rest + (rest >= place), 0, place, axis=1).T.copy()).mean())


def tau(references: Array, fixed: bool, seed: int = 0) -> Array:
    """Only the pairs with the first unit have a mean other than 0."""
    n = references.shape[2]
    if not fixed:
        return np.zeros(len(references))
    return 2 * (n - 1 - 2 * first_places(references).mean(axis=(1, 2))) / (n * (n - 1))


def best_tau(references: Array, fixed: bool, seed: int) -> Array:
    mean, (lead, second_lead) = tau(references, fixed), _lead_of_best(references, fixed, seed)
    return np.array([mean + lead, mean + lead - (lead - second_lead) / references.shape[1]])


def position_accuracy(references: Array, fixed: bool, seed: int) -> Array:
    n = references.shape[2]
    if not fixed:
        return np.full(len(references), 1 / n)
    return np.where(first_places(references) == 0, 2, (n - 2) / (n - 1)).mean(axis=(1, 2)) / n


def by_position(references: Array, fixed: bool) -> Array:
    """The chance that a reference's unit at each place stands there, as [text, place]."""
    texts, _, n = references.shape
    if not fixed:
        return np.full((texts, n), 1 / n)
    # The unit that is put first is in no other place, and each of the rest is in any other equally often.
    places = first_places(references).reshape(texts, -1)
    cells = places + n * np.arange(texts)[:, None]
    is_put_first = np.bincount(cells.ravel(), minlength=texts * n).reshape(texts, n) / places.shape[1]
    return np.column_stack([is_put_first[:, 0], (1 - is_put_first[:, 1:]) / (n - 1)])


def first_accuracy(references: Array, fixed: bool, seed: int) -> Array:
    return by_position(references, fixed)[:, 0]


def last_accuracy(references: Array, fixed: bool, seed: int) -> Array:
    return by_position(references, fixed)[:, -1]


def all_units(references: Array, fixed: bool, seed: int) -> Array:
    """Precision, recall and F1."""
    return np.ones(len(references))


def perfect_match(references: Array, fixed: bool, seed: int) -> Array:
    _, each, n = references.shape
    if fixed:
        drawn = (first_places(references) == 0).mean(axis=2) * (1 / math.factorial(n - 1))
    else:
        drawn = np.full(references.shape[:2], 1 / math.factorial(n))
    copies = (references[:, :, None] == references[:, None]).all(axis=3).sum(axis=2)
    matched = (drawn / copies).sum(axis=1)
    return np.array([matched, matched - np.where(copies == 1, drawn, 0).sum(axis=1) / each])


def lcs(references: Array, fixed: bool, seed: int) -> Array:
    n = references.shape[2]
    by_place = _lcs_by_first_place(n, max(SAMPLED_UNITS // n, 1), seed)
    if not fixed:
        return np.full(len(references), by_place.mean())
    return by_place[first_places(references)].mean(axis=(1, 2))


@lru_cache(maxsize=256)
def _lcs_by_first_place(n: int, draws: int, seed: int) -> Array:
    """The mean LCS over n of the orderings whose first unit is the reference's first, its second, and so on.

    That unit lengthens the LCS of the rest if a longest subsequence of the rest lies wholly after it in the
    reference. Mirrored, that is to ask how low a longest increasing subsequence can end.
    """
    tops = pile_tops(_orderings(n - 1, draws, seed).T.copy())
    longest = (tops < n - 1).sum(axis=0)
    lowest_end = tops[longest - 1, np.arange(len(longest))]
    ends_below = np.cumsum(np.bincount(lowest_end + 1, minlength=n)) / len(longest)
    return (longest.mean() + ends_below[::-1]) / n


def _orderings(n: int, draws: int, seed: int) -> Array:
    """All orderings of n units, or `draws` random ones if those are fewer."""
    if math.factorial(min(n, 20)) <= draws:
        return np.array(list(itertools.permutations(range(n))), np.int16)
    # The raw stream, unlike a Generator's methods, is promised never to change.
    return np.argsort(np.random.PCG64([seed, n]).random_raw((draws, n)), axis=1).astype(np.int16)


def _lead_of_best(references: Array, fixed: bool, seed: int) -> Array:
    """How far the highest and the second highest τ over the references lie above their mean, as [2, text]."""
    texts, each, n = references.shape
    leads = np.zeros((2, texts))
    if each == 1:
        return leads
    # Units are named after their place in one of the references, so that their own numbers decide nothing.
    renamed = np.take_along_axis(np.argsort(references[:, :1], axis=2), references, axis=2)
    places = np.argsort(renamed, axis=2).astype(np.int16)
    draws = DRAWS if n <= 100 else DRAWS // 10
    if not fixed:
        return _leads(_orderings(n, draws, seed), places)
    others = _orderings(n - 1, draws, seed)
    for first in np.unique(renamed[:, :, 0]):
        share = (renamed[:, :, 0] == first).mean(axis=1)
        drawn = np.insert(others, first, -1, axis=1)
        leads[:, share > 0] += share[share > 0] * _leads(drawn, places[share > 0])
    return leads


def _leads(drawn: Array, places: Array) -> Array:
    """`_lead_of_best` over some orderings. Both arguments give each unit's place."""
    texts, each, n = places.shape
    leads = np.empty((2, texts))
    step = max(1, CELLS // (each * len(drawn)))
    for start in range(0, texts, step):
        taus = concordance(places[start : start + step].reshape(-1, n), drawn).reshape(-1, each, len(drawn))
        best, second = taus[:, 0], np.full_like(taus[:, 0], -np.inf)
        for reference in range(1, each):
            second = np.maximum(second, np.minimum(best, taus[:, reference]))
            best = np.maximum(best, taus[:, reference])
        mean = taus.mean(axis=(1, 2), dtype=float)
        leads[:, start : start + step] = best.mean(axis=1, dtype=float) - mean, second.mean(axis=1, dtype=float) - mean
    return leads / (n * (n - 1) / 2)
