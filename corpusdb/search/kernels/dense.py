"""Counts by score, with a row of counters in each state. It is fast where few scores matter.

Two prefixes of one length are in the same *class* if no run of further costs can put them on different
sides of a reference's score. A row has a counter per class, so it stays short even for a score of four parts.
"""

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels.jit import LANES, S, U, clear_lanes, inline, kernel, sum_lanes
from corpusdb.search.kernels.states import MERGED

_BLOCK = 32  # sets that take each move together, so that the inner loops keep their lengths and are predicted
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
    """For each next kind, the slots that lead to one slot at one cost.

    Returns all slots, group after group; and for each group that slot, that cost, and where its members end.
    """
    kinds = len(slots) - 1
    members, groups = np.zeros((kinds, len(costs)), np.uint32), np.zeros((kinds, len(costs), 3), np.int64)
    group_of = np.zeros(len(costs), np.int64)
    for kind in range(kinds):
        size = 0
        for last in range(kinds + 1):
            for slot in range(slots[last], slots[last + 1] if last < kinds else len(costs)):
                groups[kind, size, 0], groups[kind, size, 1] = landing[last, kind], costs[slot, kind]
                at = 0
                while groups[kind, at, 0] != landing[last, kind] or groups[kind, at, 1] != costs[slot, kind]:
                    at += 1
                group_of[slot], size = at, max(size, at + 1)
        end = 0
        for at in range(size):
            for slot in range(len(costs)):
                if group_of[slot] == at:
                    members[kind, end], end = slot, end + 1
            groups[kind, at, 2] = end
    return members, groups


@inline
def _find(values: Array, value: int) -> int:
    low, high = 0, len(values) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if values[middle] < value else (low, middle)
    return low


@inline
def _list_moves(
    number: int, index: int, sizes: Array, slots: Array, between: Array, strides: Array, rows: Array,
    bases: Array, moves: Array, move_counts: Array,
) -> None:  # fmt: skip
    """Add the `index`th set of a block to the `moves` of each kind that can come next, and fill `bases`.

    A move is (index, the first row that it leads to, the cost of the kind after the set). A slot's row is its number
    plus the base of its kind.
    """
    height, rest = 0, S(number)
    for kind in range(U(len(sizes))):
        placed, rest = _digit(rest, sizes[kind])
        is_used, is_open = S(placed > 0), S(placed < sizes[kind])
        is_reached = is_used & S(rows[U(number - is_used * strides[kind])] >= 0)
        bases[kind] = rows[U(number)] + height - slots[kind] + (1 - is_reached) * _ABSENT
        onward, at = rows[U(number + is_open * strides[kind])], U(move_counts[kind])
        moves[kind, at, 0], moves[kind, at, 1], moves[kind, at, 2] = index, onward + height, 0
        if len(between):
            for earlier in range(len(sizes)):
                moves[kind, at, 2] += number // strides[earlier] % (sizes[earlier] + 1) * between[earlier, kind]
        move_counts[kind] += is_open & S(onward >= 0)  # or else the next set overwrites this move
        height += is_used * (slots[kind + U(1)] - slots[kind])


_ADVANCE = (
    f"({MERGED}, i8[::1], u4[:, ::1], i8[:, :, ::1], i4[::1], i8[::1], i8[::1], u4[:, ::1], i8, {{}}[::1], {{}}[::1])"
)
_WIDENINGS = [("u2", "u2"), ("u2", "u4"), ("u4", "u4"), ("u4", "u8"), ("u8", "u8")]


@kernel(*(_ADVANCE.format(old, new) for old, new in _WIDENINGS))
def advance(
    sizes: Array, slots: Array, costs: Array, landing: Array, between: Array, strides: Array,
    members: Array, groups: Array, sets: Array, rows: Array, totals: Array, leads: Array, width: int,
    old: Array, new: Array,
) -> None:  # fmt: skip
    """Fill the rows of the next layer, `width` counters each, from the rows of `sets`.

    `totals` are the sorted costs that a move can have, and `leads` is their table from `classes`.
    """
    kinds, used, start = len(sizes), leads.shape[1], len(costs) - 1
    old_width = (used + LANES - 1) // LANES * LANES
    kind_of = np.zeros(start, np.uint32)
    for kind in range(kinds):
        for slot in range(slots[kind], slots[kind + 1]):
            kind_of[slot] = kind
    bases, sources = np.zeros(kinds, np.int64), np.zeros((_BLOCK, len(costs)), np.int64)  # each slot's place in `old`
    moves, move_counts = np.zeros((kinds, _BLOCK, 3), np.int64), np.zeros(kinds, np.int64)
    present, total, flat_leads = np.zeros(len(costs), np.int64), np.zeros(old_width, new.dtype), leads.reshape(-1)
    for block in range(0, len(sets), _BLOCK):
        for index in range(min(_BLOCK, len(sets) - block)):
            number = sets[block + index]
            if rows[U(number)] >= 0:
                _list_moves(number, index, sizes, slots, between, strides, rows, bases, moves, move_counts)
                for slot in range(U(start)):
                    sources[index, slot] = (bases[kind_of[slot]] + S(slot)) * old_width
                sources[index, start] = 0 if number == 0 else -1
        for kind in range(U(kinds)):
            for move in range(U(move_counts[kind])):
                target = moves[kind, move, 1] * width
                for at in range(target, target + (slots[kind + U(1)] - slots[kind]) * width, LANES):
                    clear_lanes(new, at)
            g, begin = 0, 0
            while begin < len(costs):
                arrival, cost, end = groups[kind, g, 0], groups[kind, g, 1], groups[kind, g, 2]
                lead = _find(totals, cost)
                for move in range(U(move_counts[kind])):
                    count = 0
                    for member in range(U(begin), U(end)):
                        present[U(count)] = source = sources[U(moves[kind, move, 0]), members[kind, member]]
                        count += source >= 0
                    if not count:
                        continue
                    for lane in range(0, old_width, LANES):
                        sum_lanes(total, lane, old, present, count)
                    if len(between):
                        lead = _find(totals, cost + moves[kind, move, 2])
                    into, first_lead = U((moves[kind, move, 1] + arrival) * width), U(lead * used)
                    for c in range(U(used)):
                        new[into + U(flat_leads[first_lead + c])] += total[c]
                g, begin = g + 1, end
            move_counts[kind] = 0
