"""Counts by score, with a list of the scores that occur in each state. It suits any formula."""

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels.jit import GOLDEN, S, U, kernel
from corpusdb.search.kernels.states import HUGE, MERGED, layers, slot_count, survey

SLOT_BITS = 9  # 20 kinds have at most 20 × 21 slots
SLOT_MASK = (1 << SLOT_BITS) - 1


@kernel(f"({MERGED}, i8[::1], i8[::1], i8[:, ::1])")
def bound(
    sizes: Array, slots: Array, costs: Array, landing: Array, between: Array,
    strides: Array, blocks: Array, bounds: Array,
) -> None:  # fmt: skip
    """Fill `bounds` with the best and the worst completion of each state."""
    view, onward = np.zeros((6, len(sizes) + 1), np.int64), np.zeros((len(sizes), 2), np.int64)
    for number in range(len(blocks) - 2, -1, -1):
        nexts, lasts = survey(number, sizes, slots, between, strides, blocks, view)
        for j in range(lasts):
            last = view[3, j]
            for i in range(nexts):
                state = U(view[1, i] + landing[U(last), U(view[0, i])])
                onward[i, 0], onward[i, 1] = bounds[state, 0] + view[2, i], bounds[state, 1] + view[2, i]
            for slot in range(slot_count(slots, last)):
                best, worst, row = HUGE if nexts else 0, 0, U(slots[last] + slot)
                for i in range(nexts):
                    cost = costs[row, U(view[0, i])]
                    best, worst = min(best, cost + onward[i, 0]), max(worst, cost + onward[i, 1])
                bounds[U(view[4, j] + slot), 0], bounds[U(view[4, j] + slot), 1] = best, worst


@kernel(f"({MERGED}, i8[::1], i8[::1], i8[:, ::1], i8[::1], i8[:, ::1], i8[:, ::1])")
def tally(
    sizes: Array, slots: Array, costs: Array, landing: Array, between: Array,
    strides: Array, blocks: Array, bounds: Array, marks: Array, old: Array, new: Array,
) -> tuple[bool, Array, Array]:  # fmt: skip
    """Count orderings by score, a layer at a time, in the work spaces `old` and `new`.

    A prefix that can no longer end on one of the sorted scores `marks` retires at once, with all its
    completions, to the gap between two marks. Without marks nothing retires. Returns whether the work
    spaces sufficed, the count in each gap, and rows of (score and slot, count) for all the rest.
    """
    kinds, start = len(sizes), len(costs) - 1
    by_layer, starts, rank = layers(sizes, strides)
    units = len(starts) - 2
    factorial = np.ones(units + 1, np.int64)
    for i in range(1, units + 1):
        factorial[i] = factorial[i - 1] * i
    moves = np.zeros((kinds, start + 1), np.int64)  # what placing a kind adds to a key, by the key's slot
    for last in range(kinds + 1):
        for slot in range(slots[last], slots[last] + slot_count(slots, last)):
            for kind in range(kinds):
                moves[kind, slot] = (costs[slot, kind] << SLOT_BITS) + slots[kind] + landing[last, kind] - slot

    widest = 0
    for layer in range(units + 1):
        widest = max(widest, starts[layer + 1] - starts[layer])
    old_ends, new_ends = np.zeros(widest * kinds + 1, np.int64), np.zeros(widest * kinds + 1, np.int64)
    gaps, view = np.zeros(len(marks) + 1, np.int64), np.zeros((6, kinds + 1), np.int64)
    room = 64
    prefixes, table, filled = (np.zeros((room, 2), np.int64), np.zeros((8 * room, 2), np.int64), np.zeros(room + 1, U))
    prefixes[0, 0], prefixes[0, 1] = start, 1
    top = 0
    for layer in range(units):
        top = 0
        for at in range(starts[layer + 1] - starts[layer]):
            number = by_layer[starts[layer] + at]
            nexts, lasts = survey(number, sizes, slots, between, strides, blocks, view)
            live = 1 if layer == 0 else 0
            for j in range(lasts if layer else 0):
                run = U(rank[U(number - strides[U(view[3, j])])] * kinds + view[3, j])
                view[4, j] = run
                live += old_ends[run + U(1)] - old_ends[run]
            if live > room:
                while live > room:
                    room *= 2
                prefixes, table = np.zeros((room, 2), np.int64), np.zeros((8 * room, 2), np.int64)
                filled = np.zeros(room + 1, U)
            got = U(0)
            for j in range(lasts if layer else 0):
                for e in range(U(old_ends[U(view[4, j])]), U(old_ends[U(view[4, j] + 1)])):
                    prefixes[got, 0], prefixes[got, 1] = old[e, 0], old[e, 1]
                    got += U(1)
            bits = 6
            while (1 << bits) < 4 * live:
                bits += 1
            drop, wrap = U(64 - bits), U((1 << bits) - 1)
            arrangements = 1
            for i in range(nexts):
                arrangements *= factorial[U(sizes[U(view[0, i])] - view[5, U(view[0, i])])]
            done = 0
            for i in range(nexts if live else 0):
                kind = view[0, i]
                distinct = U(0)
                for e in range(U(live)):  # merge equal keys in an open hash table
                    key = prefixes[e, 0] + moves[U(kind), U(prefixes[e, 0] & SLOT_MASK)]
                    cell = (U(key) * GOLDEN) >> drop
                    while min(U(table[cell, 0] ^ key), U(table[cell, 1])) != 0:
                        cell = (cell + U(1)) & wrap
                    filled[distinct] = cell
                    distinct += U(table[cell, 1] == 0)
                    table[cell, 0] = key
                    table[cell, 1] += prefixes[e, 1]
                if top + S(distinct) > len(new):
                    return False, gaps, new[:0]
                while done <= kind:
                    new_ends[U(at * kinds + done)] = top
                    done += 1
                completions = factorial[units - layer - 1] * (sizes[kind] - view[5, kind]) // arrangements
                for e in range(distinct):
                    cell = filled[e]
                    key, ways = table[cell, 0] + (view[2, i] << SLOT_BITS), table[cell, 1]
                    table[cell, 1] = 0
                    undecided = 1
                    if len(marks):
                        state = U(view[1, i] + (key & SLOT_MASK) - slots[U(kind)])
                        best, worst = ((key >> SLOT_BITS) + bounds[state, 0], (key >> SLOT_BITS) + bounds[state, 1])
                        below, reached = S(marks[0] < best), S(marks[0] <= worst)
                        for m in range(1, len(marks)):
                            below += marks[m] < best
                            reached += marks[m] <= worst
                        undecided = S(below != reached)
                        gaps[U(below)] += (1 - undecided) * ways * completions
                    new[U(top), 0], new[U(top), 1] = key, ways
                    top += undecided
            while done <= kinds:
                new_ends[U(at * kinds + done)] = top
                done += 1
        old, new, old_ends, new_ends = new, old, new_ends, old_ends
    return True, gaps, old[:top]
