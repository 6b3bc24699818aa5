"""How the dynamic programme numbers its states.

A *state* is a set and a slot of a machine. A table of states has a block for each set S, at `blocks[S]`,
which holds the states one move on from S: the slots of each kind that S has not used up. A *layer* is all
sets of one size. Kernels count sequences of kinds; callers multiply by the ways to arrange each kind.
"""

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels.jit import S, U, inline, kernel

MERGED = "i8[::1], i8[::1], i8[:, ::1], i8[:, ::1], i8[:, ::1]"
HUGE = 1 << 62


@kernel("(i8[::1], i8[::1])")
def lay_out(sizes: Array, slots: Array) -> tuple[Array, Array]:
    """What one unit of each kind adds to a set's number, and where each set's block begins."""
    kinds = len(sizes)
    strides = np.ones(kinds + 1, np.int64)
    for kind in range(kinds):
        strides[kind + 1] = strides[kind] * (sizes[kind] + 1)
    blocks, placed = np.zeros(strides[kinds] + 1, np.int64), np.zeros(kinds, np.int64)
    width = slots[kinds]
    for number in range(strides[kinds]):
        blocks[number + 1] = blocks[number] + width
        for kind in range(kinds):
            placed[kind] += 1
            if placed[kind] <= sizes[kind]:
                width -= slots[kind + 1] - slots[kind] if placed[kind] == sizes[kind] else 0
                break
            placed[kind] = 0
            width += slots[kind + 1] - slots[kind]
    return strides, blocks


@inline
def survey(
    number: int, sizes: Array, slots: Array, between: Array, strides: Array, blocks: Array, view: Array
) -> tuple[int, int]:
    """Fill the rows of `view` for one set, and return how many kinds can come next and can be last.

    Rows 0 to 2: each kind that can come next, where its slots lie, and its cost for coming after the set.
    Rows 3 and 4: each kind that can be last, and where its slots lie. Row 5: the placed units of each kind.
    """
    kinds = len(sizes)
    nexts, lasts, offset, rest = 0, 0, 0, U(number)
    for kind in range(kinds):
        if sizes[kind] == 1:
            placed, rest = S(rest & U(1)), rest >> U(1)
        else:
            placed, rest = S(rest % U(sizes[kind] + 1)), rest // U(sizes[kind] + 1)
        is_open, is_used = S(placed < sizes[kind]), S(placed > 0)
        view[0, U(nexts)], view[1, U(nexts)], view[2, U(nexts)] = kind, blocks[U(number)] + offset, 0
        view[3, U(lasts)], view[4, U(lasts)] = kind, blocks[U(number - is_used * strides[kind])] + offset
        view[5, kind] = placed
        offset += is_open * (slots[kind + 1] - slots[kind])
        nexts, lasts = nexts + is_open, lasts + is_used
    for kind in range(len(between)):
        for i in range(nexts):
            view[2, i] += view[5, kind] * between[kind, view[0, i]]
    if number == 0:  # the start has one slot, which lies after all blocks
        view[3, 0], view[4, 0], lasts = kinds, blocks[len(blocks) - 1], 1
    return nexts, lasts


@inline
def slot_count(slots: Array, kind: int) -> int:
    return slots[kind + 1] - slots[kind] if kind + 1 < len(slots) else 1


@kernel("(i8[::1], i8[::1])")
def layers(sizes: Array, strides: Array) -> tuple[Array, Array, Array]:
    """The sets sorted by how many units they hold, where each layer begins, and each set's rank in it."""
    sets = strides[len(sizes)]
    depth, rank = np.zeros(sets, np.uint8), np.zeros(sets, np.int32)
    for kind in range(len(sizes)):
        for number in range(strides[kind], strides[kind + 1]):
            depth[number] = depth[number - strides[kind]] + 1
    starts = np.zeros(depth[sets - 1] + 2, np.int64)
    for number in range(sets):
        rank[number] = starts[depth[number] + 1]
        starts[depth[number] + 1] += 1
    for layer in range(1, len(starts)):
        starts[layer] += starts[layer - 1]
    by_layer = np.zeros(sets, np.int32)
    for number in range(sets):
        by_layer[starts[depth[number]] + rank[number]] = number
    return by_layer, starts, rank
