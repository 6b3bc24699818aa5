"""Random walks that stay uniform on the orderings whose score is at most a level.

A move exchanges two neighbouring runs of units, or reverses one. Each is proposed as often as the move that undoes
it, and is taken whenever it keeps the level (Metropolis et al. 1953). Only whole numbers are compared, so a walk is
the same on every machine.
"""

from typing import Any

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels import moves
from corpusdb.search.kernels.jit import LANES, S, U, inline, kernel, random_word
from corpusdb.search.kernels.moves import MARGIN, PADDED, SPARE


@inline
def _reverse(cbs: Array, least: Array, extras: Array, flips: Array, trial: Array, order: Array, i: int, k: int) -> int:
    """Write the ordering with the run from i to k reversed into `trial`, and return what that adds to the score."""
    moves.copy(trial, i - MARGIN, order, i - MARGIN, k + LANES)
    for p in range(i, k):
        trial[U(p)] = order[U(i + k - 1 - p)]
    change = moves.joins(least, trial, i, k + 1) - moves.joins(least, order, i, k + 1)
    if len(extras):
        for p in range(i, k + MARGIN):
            change += moves.extra(cbs, extras, trial, p) - moves.extra(cbs, extras, order, p)
    if len(flips):
        for p in range(i, k):
            change += moves.crossed(flips, order, p, p + 1, p + 1, k)
    return change


@kernel(f"({PADDED}, i8, u2[:, ::1], i8[::1], i8, i8, i8, i8, u8)")
def resample(
    cbs: Array, least: Array, extras: Array, flips: Array, fixed: int, orders: Array, scores: Array,
    level: int, walks: int, looks: int, stride: int, state: Any,
) -> tuple[Array, Array]:  # fmt: skip
    """A new population and its scores, by `walks` walks from those of `orders` that are within `level`.

    At least one must be. Each walk is looked at `looks` times, `stride` moves apart.
    """
    size = orders.shape[1]
    low, high = MARGIN + fixed, size - MARGIN
    octaves = moves.count_octaves(high - low)
    survivors = np.flatnonzero(scores <= level)
    new_orders, new_scores = np.empty(walks * looks * size + SPARE, np.uint16), np.empty(walks * looks, np.int64)
    order, trial = np.zeros(size + SPARE, np.uint16), np.zeros(size + SPARE, np.uint16)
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
                i, j, k = moves.near_cuts(word, low, high, octaves) if len(flips) else moves.any_cuts(word, low, high)
                if k > high or i == j or j == k:
                    continue
                state, word = random_word(state)
                # A long reversal is slow to score by pairs, and hardly ever keeps the level.
                if word & U(15) == 0 and (k - i <= LANES or not len(flips)):
                    change = _reverse(cbs, least, extras, flips, trial, order, i, k)
                else:
                    change = moves.rejoined(least, order, i, j, k)
                    if len(flips):
                        change += moves.crossed(flips, order, i, j, j, k)
                    if len(extras):
                        change -= moves.cut_extras(cbs, extras, order, i, j, k)
                    if score + change > level:
                        continue
                    moves.exchange(trial, order, i, j, k)
                    if len(extras):
                        change += moves.cut_extras(cbs, extras, trial, i, i + k - j, k)
                if score + change <= level:
                    score += change
                    moves.copy(order, i, trial, i, k)
            new_scores[look] = score
            moves.copy(new_orders, look * size, order, 0, size)
    return new_orders[: walks * looks * size].reshape((walks * looks, size)), new_scores


@kernel("(i8[:, ::1], i8, u8)")
def propose(orders: Array, fixed: int, state: Any) -> Array:
    """Each ordering after one random exchange, for a metric that only Python can score. These have no margins."""
    size = orders.shape[1]
    octaves = moves.count_octaves(size - fixed)
    moved = orders.copy()
    for row in range(len(orders)):
        state, kind = random_word(state)
        state, word = random_word(state)
        i, j, k = moves.near_cuts(word, fixed, size, octaves) if kind & U(1) else moves.any_cuts(word, fixed, size)
        if k <= size:
            for place in range(i, k):
                moved[row, place] = orders[row, i + (place - i + j - i) % (k - i)]
    return moved
