"""Local search for a good ordering under a table of scope `before`, by iterated best insertion.

One move changes many pairs, so it is slow to score alone. But carrying a run one place further changes only its pairs
with one more unit, so all its places can be tried for about the cost of one (Schiavinotto & Stützle 2004).
"""

from typing import Any

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels import moves
from corpusdb.search.kernels.jit import U, inline, kernel, random_word
from corpusdb.search.kernels.moves import MARGIN, PADDED, SPARE

_KICKS = 3  # the most exchanges that shake an ordering out of a local optimum


@inline
def _best_place(
    cbs: Array, least: Array, extras: Array, flips: Array, trial: Array, order: Array,
    low: int, high: int, start: int, stop: int, has_steps: bool,
) -> tuple[int, int, int, int]:  # fmt: skip
    """The exchange that carries the run from `start` to `stop` to its best place, and its change; 0 if it is there."""
    best = (0, 0, 0, 0)
    for direction in (1, -1):
        pairs = 0
        for passed in range(stop, high, 1) if direction > 0 else range(start - 1, low - 1, -1):
            for p in range(U(start), U(stop)):
                pairs += direction * flips[order[p], order[U(passed)]]
            i, j, k = (start, stop, passed + 1) if direction > 0 else (passed, start, stop)
            change = pairs
            if has_steps:
                change += moves.rejoined(least, order, i, j, k)
            if len(extras):
                change -= moves.cut_extras(cbs, extras, order, i, j, k)
                if change < best[3]:
                    moves.exchange(trial, order, i, j, k)
                    change += moves.cut_extras(cbs, extras, trial, i, i + k - j, k)
            if change < best[3]:
                best = (i, j, k, change)
    return best


@kernel(f"({PADDED}, i8, u2[::1], i8, u8)")
def improve(
    cbs: Array, least: Array, extras: Array, flips: Array, fixed: int, opening: Array, tries: int, state: Any
) -> Array:
    """The best ordering met, from `opening` on, in about `tries` tries to carry one unit to every other place."""
    size = len(opening)
    low, high = MARGIN + fixed, size - MARGIN
    octaves = moves.count_octaves(high - low)
    has_steps = least.any() or len(extras) > 0
    order, trial = np.zeros(size + SPARE, np.uint16), np.zeros(size + SPARE, np.uint16)
    for place in range(size):
        order[place] = opening[place]
    best = order.copy()
    score, lowest = 0, 0  # relative to `opening`
    start, in_vain = low, 0
    while tries > 0 and high - low > 1:
        state, word = random_word(state)
        length = 1
        if has_steps and word & U(1):  # units that steps tie together must move together
            length = moves.run_length(word, 0, octaves) if word & U(14) == 0 else 2 + moves.below(2, word, 0)
        stop = min(start + length, high)
        i, j, k, change = _best_place(cbs, least, extras, flips, trial, order, low, high, start, stop, has_steps)
        tries -= stop - start + (2 if has_steps else 0) + (6 if len(extras) else 0)
        start = start + 1 if start + 1 < high else low
        in_vain += 1
        if change < 0:
            moves.exchange(trial, order, i, j, k)
            moves.copy(order, i, trial, i, k)
            score, in_vain = score + change, 0
        if in_vain < high - low and tries > 0:
            continue
        # A local optimum: keep it unless it is worse than the best, and go on from a shaken copy of the best.
        if score <= lowest:
            moves.copy(best, 0, order, 0, size)
            lowest = score
        moves.copy(order, 0, best, 0, size)
        score, in_vain = lowest, 0
        for _ in range(1 + moves.below(_KICKS, word, 1)):
            state, word = random_word(state)
            i, j, k = moves.any_cuts(word, low, high)
            if i < j < k <= high:
                moves.exchange(trial, order, i, j, k)
                score += moves.rejoined(least, order, i, j, k) + moves.crossed(flips, order, i, j, j, k)
                if len(extras):
                    score += moves.cut_extras(cbs, extras, trial, i, i + k - j, k)
                    score -= moves.cut_extras(cbs, extras, order, i, j, k)
                moves.copy(order, i, trial, i, k)
    return best[:size]
