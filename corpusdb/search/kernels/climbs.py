"""Local search for a good ordering, by late acceptance hill climbing.

It compares whole numbers only, so it takes the same path on every machine and needs no temperature to
suit a metric's weights.
"""

from typing import Any

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels.jit import S, U, inline, kernel, random_word


@inline
def _below(limit: int, word: Any, third: int) -> int:
    """A number below `limit`, from a third of a random word."""
    return (S((word >> U(21 * third)) & U(0x1FFFFF)) * limit) >> 21


@inline
def _source(place: int, i: int, j: int, k: int) -> int:
    """Where the unit at `place` comes from, once the runs [i, j) and [j, k) have changed places."""
    if place < i or place >= k:
        return place
    return place + j - i if place < i + k - j else place - (k - j)


@inline
def _seams(cbs: Array, steps: Array, order: Array, i: int, j: int, k: int, moved: bool) -> int:
    """The cost of the steps that such a change touches, before it or after it."""
    cost, done = 0, 0
    for seam in (i, i + k - j if moved else j, k):
        for place in range(max(seam, done + 1), min(seam + 2, len(order))):
            x, a, b = max(place - 2, 0), place - 1, place
            if moved:
                x, a, b = _source(x, i, j, k), _source(a, i, j, k), _source(b, i, j, k)
            x, a, b = order[x], order[a], order[b]
            cost += steps[a, b, 1 if place > 1 and cbs[x, a] != 0 and cbs[x, a] != cbs[a, b] else 0]
            done = place
    return cost


@kernel("(u4[:, ::1], i8[:, :, ::1], i8[:, ::1], i8[::1], i8, i8, i8, u8)")
def climb(
    cbs: Array, steps: Array, ahead: Array, order: Array, fixed: int, moves: int, memory: int, state: Any
) -> Array:
    """The best ordering met in `moves` tries to exchange two neighbouring runs of `order`.

    A move is taken if it is no worse than the present score, or than the score `memory` moves ago.
    """
    n = len(order)
    best, spare, history = order.copy(), order.copy(), np.zeros(memory, np.int64)
    score = lowest = 0  # relative to the first ordering
    for move in range(moves if n - fixed > 1 else 0):
        state, word = random_word(state)
        cuts = n + 1 - fixed
        a, b, c = fixed + _below(cuts, word, 0), fixed + _below(cuts, word, 1), fixed + _below(cuts, word, 2)
        if move & 1:  # every other move carries one to three units
            c = min(a + 1 + _below(3, word, 2), n)
        i, k = min(a, min(b, c)), max(a, max(b, c))
        j = a + b + c - i - k
        if i < j < k:
            change = _seams(cbs, steps, order, i, j, k, True) - _seams(cbs, steps, order, i, j, k, False)
            for p in range(i, j if len(ahead) else i):
                for q in range(j, k):
                    change += ahead[order[q], order[p]] - ahead[order[p], order[q]]
            if change <= 0 or score + change <= history[move % memory]:
                for place in range(i, k):
                    spare[place] = order[_source(place, i, j, k)]
                for place in range(i, k):
                    order[place] = spare[place]
                score += change
                if score < lowest:
                    lowest = score
                    for place in range(n):
                        best[place] = order[place]
        history[move % memory] = min(score, history[move % memory])
    return best
