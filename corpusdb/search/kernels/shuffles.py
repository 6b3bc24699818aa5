"""Uniform random orderings, and their scores.

Fisher-Yates shuffles run side by side, a position at a time, so that no step waits for the one before. A
choice is 32 random bits times the number of options. The rare bits that would favour some choices void the
whole shuffle (Lemire's rejection test), so the orderings are exactly uniform.
"""

from typing import Any

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels.jit import GOLDEN, U, kernel, random_word

WIDE = 128  # shuffles at a time. Changing it changes every sample.
HALF = WIDE // 2


@kernel("(u4[::1], i8, u8, u4[::1], u4[::1])")
def _shuffle(deck: Array, fixed: int, state: Any, orders: Array, unfair: Array) -> Any:
    """Fill `orders[position * WIDE + shuffle]`, mark the `unfair` shuffles, and return the next state."""
    n = len(deck)
    spots = np.empty(WIDE, np.uint32)
    for i in range(n):
        unit = deck[i]
        for k in range(WIDE):
            orders[U(i * WIDE + k)] = unit
    for k in range(WIDE):
        unfair[k] = 0
    for i in range(fixed, n - 1):
        options, row = U(np.uint32(n - i)), U(i * WIDE)
        fair = np.uint32((1 << 32) % (n - i))
        for k in range(HALF):
            word = random_word(state + U(k) * GOLDEN)[1]
            low, high = (word & U(0xFFFFFFFF)) * options, (word >> U(32)) * options
            spots[k] = row + (low >> U(32)) * U(WIDE) + U(k)
            spots[HALF + k] = row + (high >> U(32)) * U(WIDE) + U(HALF + k)
            unfair[k] |= np.uint32(low) < fair
            unfair[HALF + k] |= np.uint32(high) < fair
        state += U(HALF) * GOLDEN
        for k in range(U(WIDE)):
            spot = U(spots[k])
            orders[spot], orders[row + k] = orders[row + k], orders[spot]
    return state


@kernel("(u4[::1], i8, i8, u8)")
def draw(deck: Array, fixed: int, samples: int, state: Any) -> Array:
    """Shuffles of `deck` that keep its first `fixed` units in place: the very ones that `sample` scores."""
    n = len(deck)
    drawn, orders, unfair = (np.zeros((samples, n), np.int64), np.zeros(n * WIDE, np.uint32), np.zeros(WIDE, np.uint32))
    row = 0
    while row < samples:
        state = _shuffle(deck, fixed, state, orders, unfair)
        for k in range(WIDE):
            if row < samples and not unfair[k]:
                for i in range(n):
                    drawn[row, i] = orders[i * WIDE + k]
                row += 1
    return drawn


@kernel("(u4[::1], i8[::1], i8[:, ::1], u4[::1], i8, i8, u8, i8[:, ::1])")
def sample(
    cbs: Array, steps: Array, ahead: Array, deck: Array, fixed: int, samples: int, state: Any, marks: Array
) -> Array:
    """How many shuffles score below, and exactly, each mark.

    `cbs` and `steps` are flat. A cost may hold several metrics side by side, so a row of `marks` is (the
    metric's bits, the score in those bits).
    """
    n = len(deck)
    orders, unfair = np.zeros(n * WIDE, np.uint32), np.zeros(WIDE, np.uint32)
    counts, scores, last_cbs = (
        np.zeros((len(marks), 2), np.int64),
        np.zeros(WIDE, np.int64),
        np.zeros(WIDE, np.uint32),
    )
    while samples > 0:
        state = _shuffle(deck, fixed, state, orders, unfair)
        for k in range(WIDE):
            scores[k], last_cbs[k] = 0, 0
        for i in range(1, n):
            before, now = U((i - 1) * WIDE), U(i * WIDE)
            for k in range(U(WIDE)):
                pair = U(orders[before + k]) * U(n) + U(orders[now + k])
                cb, last = cbs[pair], last_cbs[k]
                scores[k] += steps[pair + pair + U((last != 0) & (last != cb))]
                last_cbs[k] = cb
            for j in range(i if len(ahead) else 0):
                for k in range(U(WIDE)):
                    scores[k] += ahead[orders[U(j * WIDE) + k], orders[now + k]]
        kept = WIDE
        if unfair.sum():
            kept = 0
            for k in range(WIDE):
                scores[kept] = scores[k]
                kept += not unfair[k]
        kept = min(kept, samples)
        for m in range(len(marks)):
            bits, mark, below, equal = marks[m, 0], marks[m, 1], 0, 0
            for k in range(U(kept)):
                below += (scores[k] & bits) < mark
                equal += (scores[k] & bits) == mark
            counts[m, 0] += below
            counts[m, 1] += equal
        samples -= kept
    return counts
