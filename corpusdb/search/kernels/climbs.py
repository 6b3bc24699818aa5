"""Local search for a good ordering under costs of steps, by late acceptance hill climbing (Burke & Bykov 2017).

It compares whole numbers only, so it takes the same path on every machine and needs no temperature to
suit a metric's weights.
"""

from typing import Any

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels import moves
from corpusdb.search.kernels.jit import S, U, inline, kernel, random_word
from corpusdb.search.kernels.moves import MARGIN, SPARE


@inline
def _below(limit: int, word: Any, third: int) -> int:
    """A number below `limit`, from a third of a random word. Released orderings depend on just these bits."""
    return (S((word >> U(21 * third)) & U(0x1FFFFF)) * limit) >> 21


@kernel("(u4[:, ::1], i8[:, ::1], i8[:, :, ::1], i8, u2[::1], i8, i8, u8)")
def climb(
    cbs: Array, least: Array, extras: Array, fixed: int, opening: Array, tries: int, memory: int, state: Any
) -> Array:
    """The best ordering met, from `opening` on, in `tries` tries to exchange two neighbouring runs.

    A move is taken if it is no worse than the present score, or than the score `memory` tries ago.
    """
    size = len(opening)
    low, high = MARGIN + fixed, size - MARGIN
    order, trial = np.zeros(size + SPARE, np.uint16), np.zeros(size + SPARE, np.uint16)
    for place in range(size):
        order[place] = opening[place]
    best, history = order.copy(), np.zeros(memory, np.int64)
    score, lowest, past = 0, 0, 0  # scores are relative to `opening`
    for move in range(tries if high - low > 1 else 0):
        state, word = random_word(state)
        cuts = high + 1 - low
        a, b, c = low + _below(cuts, word, 0), low + _below(cuts, word, 1), low + _below(cuts, word, 2)
        if move & 1:  # every other move carries one to three units
            c = min(a + 1 + _below(3, word, 2), high)
        i, k = min(a, min(b, c)), max(a, max(b, c))
        j = a + b + c - i - k
        if i < j < k:
            allowed = max(0, history[past] - score)
            change = moves.rejoined(least, order, i, j, k)
            if len(extras):
                change -= moves.cut_extras(cbs, extras, order, i, j, k)
            if change <= allowed:
                moves.exchange(trial, order, i, j, k)
                if len(extras):
                    change += moves.cut_extras(cbs, extras, trial, i, i + k - j, k)
            if change <= allowed:
                moves.copy(order, i, trial, i, k)
                score += change
                if score < lowest:
                    lowest = score
                    moves.copy(best, 0, order, 0, size)
        history[past] = min(score, history[past])
        past = past + 1 if past + 1 < memory else 0
    return best[:size]
