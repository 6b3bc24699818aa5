"""The best orderings: a backward pass counts them, and a forward pass finds which units they put first."""

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels.jit import U, kernel
from corpusdb.search.kernels.states import HUGE, MERGED, slot_count, survey


@kernel(f"({MERGED}, i8[::1], i8[::1], i8[:, ::1], i8, i8)")
def optimise(
    sizes: Array, slots: Array, costs: Array, landing: Array, between: Array,
    strides: Array, blocks: Array, optima: Array, start: int, stop: int,
) -> None:  # fmt: skip
    """Fill `optima` with the best completion of each state, and the number of ways to it.

    One call takes the sets from `start` to `stop`, counted from the last.
    """
    view = np.zeros((6, len(sizes) + 1), np.int64)
    for number in range(len(blocks) - 2 - start, len(blocks) - 2 - stop, -1):
        nexts, lasts = survey(number, sizes, slots, between, strides, blocks, view)
        for j in range(lasts):
            last = view[3, j]
            for slot in range(slot_count(slots, last)):
                best, ways = (HUGE, 0) if nexts else (0, 1)
                for i in range(nexts):
                    state = U(view[1, i] + landing[U(last), U(view[0, i])])
                    score = costs[U(slots[last] + slot), U(view[0, i])] + view[2, i] + optima[state, 0]
                    ways = ways * (score >= best) + optima[state, 1] * (score <= best)
                    best = min(best, score)
                optima[U(view[4, j] + slot), 0], optima[U(view[4, j] + slot), 1] = best, ways


@kernel(f"({MERGED}, i8[::1], i8[::1], i8[:, ::1], i8[::1], i8[:, ::1], i8, i8)")
def count_before(
    sizes: Array, slots: Array, costs: Array, landing: Array, between: Array,
    strides: Array, blocks: Array, optima: Array, arrivals: Array, before: Array, start: int, stop: int,
) -> None:  # fmt: skip
    """Add to `before` how often each kind precedes each other in the best orderings. `arrivals` begins as zeros.

    One call takes the sets from `start` to `stop`.
    """
    kinds = len(sizes)
    view = np.zeros((6, kinds + 1), np.int64)
    arrivals[blocks[len(blocks) - 1]] = 1
    for number in range(start, stop):
        nexts, lasts = survey(number, sizes, slots, between, strides, blocks, view)
        for j in range(lasts):
            last = view[3, j]
            for slot in range(slot_count(slots, last)):
                here = view[4, j] + slot
                for i in range(nexts if arrivals[here] else 0):
                    state = view[1, i] + landing[last, view[0, i]]
                    if costs[slots[last] + slot, view[0, i]] + view[2, i] + optima[state, 0] == optima[here, 0]:
                        arrivals[state] += arrivals[here]
        for i in range(nexts):
            kind, through = view[0, i], 0
            for state in range(view[1, i], view[1, i] + slot_count(slots, kind)):
                through += arrivals[state] * optima[state, 1]
            for earlier in range(kinds if through else 0):
                before[earlier, kind] += through * view[5, earlier]


@kernel("(i8[:, ::1], i8[::1])")
def mean_signs_of_best(before: Array, kind_of: Array) -> Array:
    """2 P(a before b) - 1 over the best orderings, for the pairs of units a < b."""
    n = len(kind_of)
    mean_signs, pair = np.zeros(n * (n - 1) // 2), 0
    for a in range(n):
        for b in range(a + 1, n):
            x, y = kind_of[a], kind_of[b]
            if x < 0 or y < 0:
                mean_signs[pair] = 1.0 if x < 0 else -1.0
            elif x != y:
                mean_signs[pair] = (before[x, y] - before[y, x]) / (before[x, y] + before[y, x])
            pair += 1
    return mean_signs
