"""Counts by score, with a row of counters in each state. It is fast where few scores matter.

Two prefixes of one length are in the same *class* if no run of further costs can put them on different
sides of a reference's score. A row has a counter per class, so it stays short even for a score of four parts.

A counter is cumulative: it holds the prefixes of its class and of all lower ones. So where a move merges classes, it
reads one counter, and need not add up several.
"""

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels.jit import LANES, S, U, add_chosen_lanes, add_lanes, copy_lanes, inline, kernel, prefetch
from corpusdb.search.kernels.states import MERGED

_ABSENT = -(1 << 40)  # added to the row of a slot that a set does not have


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


@kernel("(i8[::1], i8[::1])")
def classes(reached: Array, breaks: Array) -> tuple[Array, Array]:
    """The lowest and the highest of the sorted scores `reached` in each class.

    A class is one of `breaks` or the gap between two; without breaks, one score.
    """
    lowest, highest = np.zeros(len(reached), np.int64), np.zeros(len(reached), np.int64)
    size, at, last = 0, 0, -1
    for i in range(len(reached)):
        while at < len(breaks) and breaks[at] < reached[i]:
            at += 1
        place = 2 * at + (at < len(breaks) and breaks[at] == reached[i]) if len(breaks) else i
        if place != last:
            lowest[size], size, last = reached[i], size + 1, place
        highest[size - 1] = reached[i]
    return lowest[:size], highest[:size]


@kernel("(i8[::1], i8[::1], i8[::1])")
def shifts(scores: Array, costs: Array, highest: Array) -> tuple[Array, Array]:
    """How each cost turns a row for `scores` into one for the classes that end at `highest`.

    A new counter is the last old one whose score the cost takes no higher. Neighbouring counters mostly move by the
    same distance, so they can move together. A *shift* is (the first of LANES new counters, LANES more than the first
    of the old ones, a bit for each lane that takes part). Returns all shifts, and where each cost's begin.
    """
    found, begins = np.zeros((len(costs) * len(highest), 3), np.uint16), np.zeros(len(costs) + 1, np.int64)
    size = 0
    for c in range(len(costs)):
        old = -1
        for new in range(len(highest)):
            while old + 1 < len(scores) and scores[old + 1] + costs[c] <= highest[new]:
                old += 1
            if old < 0:
                continue
            lane = new % LANES
            first, origin, at = new - lane, old - lane + LANES, size - 1
            while at >= begins[c] and found[at, 0] == first and found[at, 1] != origin:
                at -= 1
            if at < begins[c] or found[at, 0] != first:
                at, size = size, size + 1
            found[at, 0], found[at, 1], found[at, 2] = first, origin, found[at, 2] | 1 << lane
        begins[c + 1] = size
    return found[:size].copy(), begins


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
def group(slots: Array, costs: Array, landing: Array) -> tuple[Array, Array, Array]:
    """A *group* is the slots from which one next kind leads to one slot at one cost.

    Returns the group of each [slot, next kind]; each group's slot and cost; and where each kind's groups begin.
    """
    kinds = len(slots) - 1
    group_of, groups = np.zeros(costs.shape, np.uint32), np.zeros((costs.size, 2), np.int64)
    begins, size = np.zeros(kinds + 1, np.int64), 0
    for kind in range(kinds):
        for last in range(kinds + 1):
            for slot in range(slots[last], slots[last + 1] if last < kinds else len(costs)):
                groups[size, 0], groups[size, 1] = landing[last, kind], costs[slot, kind]
                at = begins[kind]
                while groups[at, 0] != landing[last, kind] or groups[at, 1] != costs[slot, kind]:
                    at += 1
                group_of[slot, kind], size = at, max(size, at + 1)
        begins[kind + 1] = size
    return group_of, groups[:size], begins


@inline
def _find(values: Array, value: int) -> int:
    low, high = 0, len(values) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if values[middle] < value else (low, middle)
    return low


@inline
def _list_moves(
    number: int, sizes: Array, slots: Array, between: Array, strides: Array, rows: Array, bases: Array, moves: Array
) -> int:
    """Fill `moves` and `bases` for one set, and return the number of moves.

    A move is (a kind that can come next, the first row that it leads to, the cost of the kind after the set). A slot's
    row is its number plus the base of its kind.
    """
    height, rest, count = 0, S(number), U(0)
    for kind in range(U(len(sizes))):
        placed, rest = _digit(rest, sizes[kind])
        is_used, is_open = S(placed > 0), S(placed < sizes[kind])
        is_reached = is_used & S(rows[U(number - is_used * strides[kind])] >= 0)
        bases[kind] = rows[U(number)] + height - slots[kind] + (1 - is_reached) * _ABSENT
        onward = rows[U(number + is_open * strides[kind])]
        moves[0, count], moves[1, count], moves[2, count] = kind, onward + height, 0
        if len(between):
            for earlier in range(len(sizes)):
                moves[2, count] += number // strides[earlier] % (sizes[earlier] + 1) * between[earlier, kind]
        count += U(is_open & S(onward >= 0))  # or else the next kind overwrites this move
        height += is_used * (slots[kind + U(1)] - slots[kind])
    bases[len(sizes)] = -slots[len(sizes)] if number == 0 else _ABSENT  # only the empty set has the start's slot
    return count


_GROUPS = "u4[:, ::1], i8[:, ::1], i8[::1]"
_ADVANCE = (
    f"({MERGED}, i8[::1], {_GROUPS}, i4[::1], i8[::1], i8[::1], u2[:, ::1], i8[::1], i8, i8, {{}}[::1], {{}}[::1])"
)
_WIDENINGS = [("u2", "u2"), ("u2", "u4"), ("u4", "u4"), ("u4", "u8"), ("u8", "u8")]


@kernel(*(_ADVANCE.format(old, new) for old, new in _WIDENINGS))
def advance(
    sizes: Array, slots: Array, costs: Array, landing: Array, between: Array, strides: Array,
    group_of: Array, groups: Array, begins: Array, sets: Array, rows: Array, totals: Array,
    shifts: Array, shift_begins: Array, old_classes: int, width: int, old: Array, new: Array,
) -> None:  # fmt: skip
    """Fill the rows of the next layer, `width` counters each, from the rows of `sets`.

    `totals` are the sorted costs that a move can have, and `shifts` are theirs.
    """
    kinds, old_width = len(sizes), (old_classes + LANES - 1) // LANES * LANES
    kind_of = np.full(len(costs), kinds, np.uint32)
    for kind in range(kinds):
        for slot in range(slots[kind], slots[kind + 1]):
            kind_of[slot] = kind
    lead_of = np.zeros(len(groups), np.int64)
    for g in range(len(groups)):
        lead_of[g] = _find(totals, groups[g, 1])
    # A row of `pooled` adds up the rows of a group. A shift may read past either end, in lanes that it ignores.
    # Rows are cleared by copying the zeros at the start. Storing zeros would compile to a call, which is slower.
    pooled = np.zeros(len(groups) * old_width + 2 * LANES, new.dtype)
    bases, moves, present = np.zeros(kinds + 1, np.int64), np.zeros((3, kinds), np.int64), np.zeros(len(costs), U)
    for number in sets:
        if rows[U(number)] < 0:
            continue
        move_count = _list_moves(number, sizes, slots, between, strides, rows, bases, moves)
        for move in range(move_count):  # the targets lie far apart, so they are fetched while the rows are pooled
            kind, target = U(moves[0, move]), moves[1, move] * width
            for at in range(target, target + (slots[kind + U(1)] - slots[kind]) * width, LANES):
                prefetch(new, at)
        count = U(0)
        for slot in range(U(len(costs))):
            present[count] = slot
            count += U(bases[kind_of[slot]] + S(slot) >= 0)
        for at in range(count):
            slot = present[at]
            source = (bases[kind_of[slot]] + S(slot)) * old_width
            for move in range(move_count):
                pool = LANES + S(group_of[slot, U(moves[0, move])]) * old_width
                add_lanes(pooled, pool, old, source)
                lane = LANES
                while lane < old_width:
                    add_lanes(pooled, pool + lane, old, source + lane)
                    lane += LANES
        for move in range(move_count):
            kind, target = U(moves[0, move]), moves[1, move] * width
            for at in range(target, target + (slots[kind + U(1)] - slots[kind]) * width, LANES):
                copy_lanes(new, at, pooled, 0)
            for g in range(U(begins[kind]), U(begins[kind + U(1)])):
                pool = LANES + S(g) * old_width
                if not pooled[U(pool + old_classes - 1)]:
                    continue
                lead = _find(totals, groups[g, 1] + moves[2, move]) if len(between) else lead_of[g]
                into = target + groups[g, 0] * width
                for s in range(U(shift_begins[U(lead)]), U(shift_begins[U(lead + 1)])):
                    add_chosen_lanes(new, into + shifts[s, 0], pooled, pool - LANES + shifts[s, 1], shifts[s, 2])
                for lane in range(0, old_width, LANES):
                    copy_lanes(pooled, pool + lane, pooled, 0)
