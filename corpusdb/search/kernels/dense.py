"""Counts by score, with a row of counters in each state. It is fast where few scores matter.

Two prefixes of one length are in the same *class* if no run of further costs can put them on different
sides of a reference's score. A row has a counter per class, so it stays short even for a score of four parts.
"""

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels.jit import LANES, S, U, add_lanes, clear_lanes, inline, kernel
from corpusdb.search.kernels.states import MERGED


@kernel("(i8[::1], i8[::1], i8)")
def sums(values: Array, terms: Array, most: int) -> Array:
    """Each sum of one of the sorted `values` and one of `terms`, once and sorted; none if there are over `most`."""
    room = min(len(values) * len(terms), most + len(values))
    found, merged, size = np.zeros(room, np.int64), np.zeros(room, np.int64), 0
    for term in terms:
        i = j = k = 0
        while i < size or j < len(values):
            old = found[i] if i < size else values[j] + term + 1
            new = values[j] + term if j < len(values) else old + 1
            merged[k] = min(old, new)
            i, j, k = i + (old <= new), j + (new <= old), k + 1
        found, merged, size = merged, found, k
        if size > most:
            return found[:0]
    return found[:size]


@kernel("(i8[::1], i8[::1], i8[::1], i8[::1])")
def classes(scores: Array, costs: Array, reached: Array, breaks: Array) -> tuple[Array, Array]:
    """The next layer's classes, as one score each, and the class that each cost takes each of `scores` to.

    `reached` is all such sums. A class is one of `breaks` or the gap between two; without breaks, one score.
    """
    class_of, chosen = np.zeros(len(reached), np.uint32), np.zeros(len(reached), np.int64)
    size, at, last = 0, 0, -1
    for i in range(len(reached)):
        while at < len(breaks) and breaks[at] < reached[i]:
            at += 1
        place = 2 * at + (at < len(breaks) and breaks[at] == reached[i]) if len(breaks) else i
        if place != last:
            chosen[size], size, last = reached[i], size + 1, place
        class_of[i] = size - 1
    leads = np.zeros((len(costs), len(scores)), np.uint32)
    for c in range(len(costs)):
        at = 0
        for i in range(len(scores)):
            while reached[at] < scores[i] + costs[c]:
                at += 1
            leads[c, i] = class_of[at]
    return chosen[:size], leads


@inline
def _digit(rest: int, size: int) -> tuple[int, int]:
    return (rest & 1, rest >> 1) if size == 1 else (rest % (size + 1), rest // (size + 1))


@kernel("(i8[::1], i8[::1], i4[::1], i8[::1], i8, i8[::1], i8[::1])")
def place(sizes: Array, slots: Array, by_layer: Array, starts: Array, stride: int, reach: Array, rows: Array) -> Array:
    """Fill `rows` with each set's first row in its layer, and return the number of rows in each layer.

    A set takes part only if it lies at least `reach[number // stride]` layers before the middle one (after
    it, if that is negative). Others get -1.
    """
    middle = (len(starts) - 1) // 2
    heights = np.zeros(len(starts) - 1, np.int64)
    for layer in range(len(heights)):
        for number in by_layer[starts[layer] : starts[layer + 1]]:
            needed = reach[number // stride]
            rows[number] = -1
            if needed == 0 or 0 < needed <= middle - layer or middle - layer <= needed < 0:
                rows[number], rest = heights[layer], S(number)
                for kind in range(len(sizes)):
                    placed, rest = _digit(rest, sizes[kind])
                    heights[layer] += (slots[kind + 1] - slots[kind]) * (placed > 0)
    heights[0] = 1
    return heights


@kernel("(i8[::1], i8[:, ::1], i8[:, ::1])")
def group(slots: Array, costs: Array, landing: Array) -> tuple[Array, Array]:
    """For each next kind, the slots that lead to one slot at one cost: a group per slot, and (slot, cost)s."""
    kinds = len(slots) - 1
    group_of, groups = np.zeros((kinds, len(costs)), np.int64), np.zeros((kinds, len(costs), 2), np.int64)
    for kind in range(kinds):
        size = 0
        for last in range(kinds + 1):
            for slot in range(slots[last], slots[last + 1] if last < kinds else len(costs)):
                groups[kind, size, 0], groups[kind, size, 1] = landing[last, kind], costs[slot, kind]
                at = 0
                while groups[kind, at, 0] != landing[last, kind] or groups[kind, at, 1] != costs[slot, kind]:
                    at += 1
                group_of[kind, slot], size = at, max(size, at + 1)
    return group_of, groups


@inline
def _find(values: Array, value: int) -> int:
    low, high = 0, len(values) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if values[middle] < value else (low, middle)
    return low


_ADVANCE = (
    f"({MERGED}, i8[::1], i8[:, ::1], i8[:, :, ::1], i4[::1], i8[::1], i8[::1], u4[:, ::1], i8, {{}}[::1], {{}}[::1])"
)
_WIDENINGS = [("u2", "u2"), ("u2", "u4"), ("u4", "u4"), ("u4", "u8"), ("u8", "u8")]


@kernel(*(_ADVANCE.format(old, new) for old, new in _WIDENINGS))
def advance(
    sizes: Array, slots: Array, costs: Array, landing: Array, between: Array, strides: Array,
    group_of: Array, groups: Array, sets: Array, rows: Array, totals: Array, leads: Array, width: int,
    old: Array, new: Array,
) -> None:  # fmt: skip
    """Fill the rows of the next layer, `width` counters each, from the rows of `sets`.

    `totals` are the sorted costs that a move can have, and `leads` is their table from `classes`.
    """
    kinds, used = len(sizes), leads.shape[1]
    old_width = (used + LANES - 1) // LANES * LANES
    placed, heads = np.zeros(kinds, np.int64), np.zeros(kinds, np.int64)
    sources = np.zeros((len(costs), 3), np.int64)  # a set's slots: the slot, its row, and its group's row
    seen, sum_rows = np.zeros(len(costs), np.int64), np.zeros(len(costs) * old_width, new.dtype)
    plain = np.zeros((kinds, len(costs)), np.int64)  # where each group's cost stands in `totals`
    for kind in range(0 if len(between) else kinds):
        for g in range(len(costs)):
            plain[kind, g] = _find(totals, groups[kind, g, 1])
    group_counts = np.zeros(kinds, np.int64)
    for kind in range(kinds):
        for slot in range(len(costs)):
            group_counts[kind] = max(group_counts[kind], group_of[kind, slot] + 1)
    flat_leads = leads.reshape(-1)
    for number in sets:
        if rows[U(number)] < 0:
            continue
        count, height, rest = 0, 0, S(number)
        for kind in range(kinds):
            placed[kind], rest = _digit(rest, sizes[kind])
            heads[kind] = height
            if placed[kind]:
                if rows[U(number - strides[kind])] >= 0:
                    for slot in range(slots[kind], slots[kind + 1]):
                        row = rows[U(number)] + height + slot - slots[kind]
                        sources[U(count), 0], sources[U(count), 1], count = slot, row * old_width, count + 1
                height += slots[kind + 1] - slots[kind]
        if number == 0:
            sources[0, 0], sources[0, 1], count = len(costs) - 1, 0, 1
        for kind in range(kinds):
            if placed[kind] == sizes[kind] or rows[U(number + strides[kind])] < 0:
                continue
            for i in range(U(count)):
                g = group_of[U(kind), U(sources[i, 0])]
                seen[U(g)], sources[i, 2] = 1, g * old_width
            for lane in range(0, old_width, LANES):
                for i in range(U(count)):
                    add_lanes(sum_rows, sources[i, 2] + lane, old, sources[i, 1] + lane)
            target = (rows[U(number + strides[kind])] + heads[kind]) * width
            for at in range(target, target + (slots[kind + 1] - slots[kind]) * width, LANES):
                clear_lanes(new, at)
            extra = 0
            for earlier in range(len(between)):
                extra += placed[earlier] * between[earlier, kind]
            for g in range(U(group_counts[kind])):
                if not seen[g]:
                    continue
                seen[g] = 0
                cost = _find(totals, groups[kind, g, 1] + extra) if len(between) else plain[kind, g]
                into, lead, row = U(target + groups[kind, g, 0] * width), U(cost * used), g * U(old_width)
                for c in range(U(used)):
                    new[into + U(flat_leads[lead + c])] += sum_rows[row + c]
            for at in range(0, group_counts[kind] * old_width, LANES):
                clear_lanes(sum_rows, at)
