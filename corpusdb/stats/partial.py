"""Measures of orderings that may omit or tie units.

Such an ordering gives each unit its *place*: the number of units that come strictly before it, or `OMITTED`. Each
measure takes many `orders`, as [ordering, unit], and one `reference`. On complete orderings it is the usual measure.
"""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats.orderings import CELLS, pairs

OMITTED = -1
ENUMERATED_UP_TO = 7  # units whose orderings are all tried
_SAMPLES = 1000
_ROTATED_UP_TO = 100  # units


def places_of(groups: Sequence[Sequence[str]], units: Sequence[str]) -> Array:
    """The place of each of `units`, from the groups of tied units in their order."""
    starts = itertools.accumulate(map(len, groups), initial=0)
    place = {unit: start for group, start in zip(groups, starts, strict=False) for unit in group}
    return np.array([place.get(unit, OMITTED) for unit in units])


def sign_table(places: Array) -> Array:
    """A table [a, b] of 1 where a comes before b, -1 where after, and 0 where they are tied or one is omitted."""
    return np.sign(places - places[:, None]) * np.outer(places != OMITTED, places != OMITTED)


def tau_b(orders: Array, reference: Array) -> Array:
    """Kendall's (1945) τ-b over the units that both have. It is NaN if either puts no two of those in order."""
    orders, reference = orders[:, reference != OMITTED], reference[reference != OMITTED]
    a, b = pairs(len(reference))
    theirs, taus = np.sign(reference[b] - reference[a]), np.full(len(orders), np.nan)
    step = max(1, CELLS // max(len(a), 1))
    for start in range(0, len(orders), step):
        left, right = orders[start : start + step, a], orders[start : start + step, b]
        is_shared = (left != OMITTED) & (right != OMITTED)
        ours = np.sign(right - left) * is_shared
        scale = np.sqrt(np.count_nonzero(ours, axis=1) * np.count_nonzero(theirs * is_shared, axis=1))
        np.divide((ours * theirs).sum(axis=1), scale, out=taus[start : start + step], where=scale > 0)
    return taus


def tau_given_first(order: Array, references: Array) -> float:
    """The mean τ-b of the orderings of the same units as `order` that begin like one of the references.

    Only the pairs with the first unit have a mean other than 0. A reference whose first unit is tied or not among the
    units gives a free start.
    """
    is_kept = order != OMITTED
    firsts = [np.flatnonzero(reference == 0) for reference in references]
    given = [int(units[0]) for units in firsts if len(units) == 1 and is_kept[units[0]]]
    taus = []
    for reference in references:
        signs = sign_table(np.where(is_kept, reference, OMITTED))
        shared = int((is_kept & (reference != OMITTED)).sum())
        if signs.any():
            scale = math.sqrt(np.count_nonzero(signs) * shared * (shared - 1)) / 2
            taus.append(signs[given].sum() / len(references) / scale)
    return float(np.mean(taus)) if taus else 0.0


def perfect_match(orders: Array, reference: Array) -> Array:
    """The same units in the same order, with the same ties."""
    return (orders == reference).all(axis=1).astype(float)


def by_position(orders: Array, reference: Array) -> Array:
    """How far the unit at each place of the reference stands there, as [ordering, place].

    A tied unit spans all the places of its tie, and scores their overlap over the longer of its two spans. The units
    of a tie in the reference share their scores, since none of them is the first.
    """
    units = np.flatnonzero(reference != OMITTED)
    units = units[np.argsort(reference[units])]
    ours, theirs = orders[:, units], reference[units]
    our_span, their_span = _spans(orders)[:, units], _spans(reference[None])[0, units]
    overlap = np.minimum(ours + our_span, theirs + their_span) - np.maximum(ours, theirs)
    scores = np.where(ours == OMITTED, 0, overlap.clip(min=0) / np.maximum(our_span, their_span))
    if their_span.max() == 1:
        return scores
    return scores @ ((theirs == theirs[:, None]) / their_span)


def position_accuracy(orders: Array, reference: Array) -> Array:
    return by_position(orders, reference).mean(axis=1)


def first_accuracy(orders: Array, reference: Array) -> Array:
    return _overlap(orders == 0, reference == 0)


def last_accuracy(orders: Array, reference: Array) -> Array:
    return _overlap(orders == orders.max(axis=1, keepdims=True), reference == reference.max())


def lcs(orders: Array, reference: Array) -> Array:
    """The most units that both put in the same order or tie alike, as a share of the reference's."""
    units = np.flatnonzero(reference != OMITTED)
    units = units[np.argsort(reference[units])]
    ours, theirs = orders[:, units].T, reference[units]
    longest = np.zeros(ours.shape, np.int16)  # of the chains that end in each unit
    for at, (own, start) in enumerate(zip(ours, theirs.tolist(), strict=True)):
        before = (longest[:start] * (ours[:start] < own)).max(axis=0, initial=0)
        longest[at] = (before + (ours[theirs == start] == own).sum(axis=0)) * (own != OMITTED)
    return longest.max(axis=0) / len(units)


def precision(orders: Array, reference: Array) -> Array:
    return _shared(orders, reference) / (orders != OMITTED).sum(axis=1)


def recall(orders: Array, reference: Array) -> Array:
    return _shared(orders, reference) / (reference != OMITTED).sum()


def f1(orders: Array, reference: Array) -> Array:
    return 2 * _shared(orders, reference) / ((orders != OMITTED).sum(axis=1) + (reference != OMITTED).sum())


def completions(begun: Array, rest: Array, seed: Sequence[int]) -> Array:
    """The orderings that go on from `begun` with the units `rest`: all of them, or a seeded sample of many units.

    A sample has each of its orderings in every rotation, and backwards. So every unit is at every place equally often,
    and before every other, which leaves the means of τ and of the accuracies exact.
    """
    size = len(rest)
    if size <= ENUMERATED_UP_TO:
        tails = _all_orderings(size)
    else:
        turns = size if size <= _ROTATED_UP_TO else 1
        draws = math.ceil(_SAMPLES / 2 / size)
        # The raw stream, unlike a Generator's methods, is promised never to change.
        drawn = np.argsort(np.random.PCG64(list(seed)).random_raw((draws, size)), axis=1)
        tails = (drawn + np.arange(turns)[:, None, None]).reshape(-1, size) % size
        tails = np.concatenate([tails, size - 1 - tails])
    orders = np.tile(begun.astype(np.int16), (len(tails), 1))
    orders[:, rest] = tails + (begun != OMITTED).sum()
    return orders


@lru_cache
def _all_orderings(size: int) -> Array:
    return np.array(list(itertools.permutations(range(size))), np.int16)


def _spans(orders: Array) -> Array:
    """For each unit, how many have its place."""
    cells = orders + 1 + (orders.shape[1] + 1) * np.arange(len(orders))[:, None]
    return np.bincount(cells.ravel())[cells]


def _overlap(ours: Array, theirs: Array) -> Array:
    """The share that two sets of units have in common, of the larger."""
    return (ours & theirs).sum(axis=1) / np.maximum(ours.sum(axis=1), theirs.sum())


def _shared(orders: Array, reference: Array) -> Array:
    return ((orders != OMITTED) & (reference != OMITTED)).sum(axis=1)
