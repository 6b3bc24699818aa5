"""Random walks that stay uniform on the orderings whose score is at most a level.

A move exchanges two neighbouring runs of units, or reverses one. Each is proposed as often as the move that undoes
it, and is taken whenever it keeps the level. Only whole numbers are compared, so a walk is the same on every machine.

An ordering has MARGIN places on each side, which hold a unit that costs nothing. So no step needs a test for the ends.
"""

from typing import Any

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels.jit import LANES, S, U, copy_lanes, inline, kernel, random_word

MARGIN = 2


@inline
def _below(limit: int, word: Any, third: int) -> int:
    """A number below `limit`, from 20 bits of a random word. Its last four bits are left for other choices."""
    return (S((word >> U(4 + 20 * third)) & U(0xFFFFF)) * limit) >> 20


@inline
def _any_cuts(word: Any, low: int, high: int) -> tuple[int, int, int]:
    """Three cuts from `low` to `high`, in order. Half of the time, one run has at most three units."""
    cuts = high + 1 - low
    a, b, c = low + _below(cuts, word, 0), low + _below(cuts, word, 1), low + _below(cuts, word, 2)
    c = a + 1 + _below(3, word, 2) if word & U(1) else c
    i, k = min(a, min(b, c)), max(a, max(b, c))
    return i, a + b + c - i - k, k


@inline
def _length(word: Any, third: int, octaves: int) -> int:
    """A length up to 2 ** octaves, of which short ones are the most likely."""
    number = _below(octaves << octaves, word, third)
    return 1 + (number & ((2 << (number >> octaves)) - 1))


@inline
def _near_cuts(word: Any, low: int, high: int, octaves: int) -> tuple[int, int, int]:
    """Three cuts that mostly carry one unit a short way: a far move changes too many pairs to keep the level."""
    one = _length(word, 1, octaves)
    other = _length(word, 2, octaves) if word & U(14) == 0 else 1
    i = low + _below(high - low, word, 0)
    return i, i + (one if word & U(1) else other), i + one + other


@inline
def _joins(least: Array, order: Array, start: int, stop: int) -> int:
    """The least cost of the steps into these places."""
    cost = 0
    for place in range(U(start), U(stop)):
        cost += least[order[place - U(1)], order[place]]
    return cost


@inline
def _extra(cbs: Array, extras: Array, order: Array, place: int) -> int:
    """What the step into a place costs beyond its least, given the unit before it."""
    x, a, b = order[U(place - 2)], order[U(place - 1)], order[U(place)]
    return extras[a, b, U((cbs[x, a] != 0) & (cbs[x, a] != cbs[a, b]))]


@inline
def _seams(cbs: Array, extras: Array, order: Array, i: int, j: int, k: int) -> int:
    """The same for all steps that three cuts touch: two after each cut, but none twice."""
    cost = _extra(cbs, extras, order, i) + _extra(cbs, extras, order, j)
    cost += _extra(cbs, extras, order, k) + _extra(cbs, extras, order, k + 1)
    return cost + S(i + 1 < j) * _extra(cbs, extras, order, i + 1) + S(j + 1 < k) * _extra(cbs, extras, order, j + 1)


@inline
def _copy(target: Array, at: int, source: Array, start: int, stop: int) -> None:
    """target[at:] = source[start:stop], and up to LANES items more."""
    for offset in range(0, stop - start, LANES):
        copy_lanes(target, at + offset, source, start + offset)


@kernel("(u4[:, ::1], i8[:, ::1], i8[:, :, ::1], i8[:, ::1], i8, u2[:, ::1], i8[::1], i8, i8, i8, i8, u8)")
def spread(
    cbs: Array, least: Array, extras: Array, flips: Array, fixed: int, orders: Array, scores: Array,
    level: int, walks: int, looks: int, stride: int, state: Any,
) -> tuple[Array, Array]:  # fmt: skip
    """A new population and its scores, by `walks` walks from those of `orders` that keep `level`. One must.

    Each walk is looked at `looks` times, `stride` moves apart. A step costs `least[a, b]`, plus `extras[a, b]` as
    in `tables`. `flips[a, b]` is what it costs to bring b before a. A metric that needs none has those two empty.
    """
    size = orders.shape[1]
    low, high = MARGIN + fixed, size - MARGIN
    octaves = 1
    while 2 << octaves <= high - low:
        octaves += 1
    survivors = np.flatnonzero(scores <= level)
    new_orders, new_scores = np.empty(walks * looks * size + LANES, np.uint16), np.empty(walks * looks, np.int64)
    order, trial = np.zeros(size + 2 * LANES, np.uint16), np.zeros(size + 2 * LANES, np.uint16)
    state, word = random_word(state)
    offset = S(word % U(len(survivors)))
    for walk in range(walks):
        parent = survivors[(offset + walk * len(survivors)) // walks]  # evenly spaced, so each has the same chance
        score = scores[parent]
        for place in range(size):
            order[place] = orders[parent, place]
        for look in range(walk * looks, (walk + 1) * looks):
            for _ in range(stride):
                state, word = random_word(state)
                i, j, k = _near_cuts(word, low, high, octaves) if len(flips) else _any_cuts(word, low, high)
                state, word = random_word(state)
                if k > high or i == j or j == k:
                    continue
                change = 0
                if word & U(15) == 0:
                    _copy(trial, i - MARGIN, order, i - MARGIN, k + LANES)
                    for p in range(i, k):
                        trial[U(p)] = order[U(i + k - 1 - p)]
                    change = _joins(least, trial, i, k + 1) - _joins(least, order, i, k + 1)
                    for p in range(i, k + MARGIN if len(extras) else i):
                        change += _extra(cbs, extras, trial, p) - _extra(cbs, extras, order, p)
                    for p in range(i, k if len(flips) else i):
                        for q in range(p + 1, k):
                            change += flips[order[U(p)], order[U(q)]]
                else:
                    a, b, c = order[U(i - 1)], order[U(j - 1)], order[U(k - 1)]
                    x, y, z = order[U(i)], order[U(j)], order[U(k)]
                    change = least[a, y] + least[c, x] + least[b, z] - least[a, x] - least[b, y] - least[c, z]
                    for p in range(i, j if len(flips) else i):
                        for q in range(j, k):
                            change += flips[order[U(p)], order[U(q)]]
                    if len(extras):
                        change -= _seams(cbs, extras, order, i, j, k)
                    if score + change > level:
                        continue
                    _copy(trial, i - MARGIN, order, i - MARGIN, i)
                    _copy(trial, i, order, j, k)
                    _copy(trial, i + k - j, order, i, j)
                    _copy(trial, k, order, k, k + LANES)
                    if len(extras):
                        change += _seams(cbs, extras, trial, i, i + k - j, k)
                if score + change <= level:
                    score += change
                    _copy(order, i, trial, i, k)
            new_scores[look] = score
            _copy(new_orders, look * size, order, 0, size)
    return new_orders[: walks * looks * size].reshape((walks * looks, size)), new_scores
