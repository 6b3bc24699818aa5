"""Counts by score, with a list of the scores that occur in each state. It suits any formula."""

from typing import Any

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels.jit import GOLDEN, S, U, inline, kernel
from corpusdb.search.kernels.states import HUGE, MERGED, slot_count, survey

SLOT_BITS = 9  # 20 kinds have at most 20 × 21 slots
SLOT_MASK = (1 << SLOT_BITS) - 1


@kernel(f"({MERGED}, i8[::1], i8[::1], i8[:, ::1], i8, i8)")
def bound(
    sizes: Array, slots: Array, costs: Array, landing: Array, between: Array,
    strides: Array, blocks: Array, bounds: Array, start: int, stop: int,
) -> None:  # fmt: skip
    """Fill `bounds` with the best and the worst completion of each state.

    One call takes the sets from `start` to `stop`, counted from the last.
    """
    view, onward = np.zeros((6, len(sizes) + 1), np.int64), np.zeros((len(sizes), 2), np.int64)
    for number in range(len(blocks) - 2 - start, len(blocks) - 2 - stop, -1):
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


@inline
def _key_changes(slots: Array, costs: Array, landing: Array) -> Array:
    """What placing a kind adds to a key, by the key's slot. A key is a score and a slot in one word."""
    kinds = len(slots) - 1
    changes = np.zeros((kinds, len(costs)), np.int64)
    for last in range(kinds + 1):
        for slot in range(slots[last], slots[last] + slot_count(slots, last)):
            for kind in range(kinds):
                changes[kind, slot] = (costs[slot, kind] << SLOT_BITS) + slots[kind] + landing[last, kind] - slot
    return changes


@inline
def _merge(prefixes: Array, live: int, changes: Array, kind: int, table: Array, filled: Array) -> Any:
    """Extend the prefixes by a kind, and merge equal keys in an open hash table. Returns how many cells it `filled`."""
    bits = 6
    while (1 << bits) < 4 * live:
        bits += 1
    drop, wrap = U(64 - bits), U((1 << bits) - 1)
    distinct = U(0)
    for e in range(U(live)):
        key = prefixes[e, 0] + changes[U(kind), U(prefixes[e, 0] & SLOT_MASK)]
        cell = (U(key) * GOLDEN) >> drop
        while min(U(table[cell, 0] ^ key), U(table[cell, 1])) != 0:
            cell = (cell + U(1)) & wrap
        filled[distinct] = cell
        distinct += U(table[cell, 1] == 0)
        table[cell, 0] = key
        table[cell, 1] += prefixes[e, 1]
    return distinct


@kernel(
    f"({MERGED}, i8[::1], i8[::1], i4[::1], i8[::1], i4[::1], i8[:, ::1], i8[::1], i8[::1], "
    "i8[:, :, ::1], i8[:, ::1], i8, i8, i8)"
)
def tally(
    sizes: Array, slots: Array, costs: Array, landing: Array, between: Array,
    strides: Array, blocks: Array, by_layer: Array, starts: Array, rank: Array, bounds: Array,
    marks: Array, gaps: Array, work: Array, ends: Array, top: int, start: int, stop: int,
) -> int:  # fmt: skip
    """Count orderings by score, for the sets `by_layer[start:stop]`. Layers take turns in the two halves of `work`.

    `work` has rows of (key, count), and `ends` says where each state's rows begin. `top` is how many rows the layer
    has so far; it is returned for the next call, or -1 if `work` is too small.

    A prefix that can no longer end on one of the sorted scores `marks` retires at once, with all its
    completions, to one of the `gaps` between marks. Without marks nothing retires.
    """
    kinds, units = len(sizes), len(starts) - 2
    factorial = np.ones(units + 1, np.int64)
    for i in range(1, units + 1):
        factorial[i] = factorial[i - 1] * i
    changes, view = _key_changes(slots, costs, landing), np.zeros((6, kinds + 1), np.int64)
    room = 64
    prefixes, table, filled = (np.zeros((room, 2), np.int64), np.zeros((8 * room, 2), np.int64), np.zeros(room + 1, U))
    prefixes[0, 0], prefixes[0, 1] = len(costs) - 1, 1  # the start
    for layer in range(units):
        old, new, old_ends, new_ends = work[layer & 1], work[~layer & 1], ends[layer & 1], ends[~layer & 1]
        for at in range(max(start, starts[layer]) - starts[layer], min(stop, starts[layer + 1]) - starts[layer]):
            top = top if at else 0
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
            arrangements = 1
            for i in range(nexts):
                arrangements *= factorial[U(sizes[U(view[0, i])] - view[5, U(view[0, i])])]
            done = 0
            for i in range(nexts if live else 0):
                kind = view[0, i]
                distinct = _merge(prefixes, live, changes, kind, table, filled)
                if top + S(distinct) > len(new):
                    return -1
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
    return top
