"""Counting with a list of scores in each state. It suits any formula, and drives `kernels.sparse`."""

import math
from collections import Counter

import numpy as np

from corpusdb.search import memory, progress
from corpusdb.search.kernels import sparse, states
from corpusdb.search.merged_space import SLICE, WORD, Forecast, MergedSpace

_SLOW_SLICE = 256  # sets between two reports of progress, where each has long lists
_ROW_SECONDS = 5e-8  # to make one row of a layer, roughly


def count(merged: MergedSpace, marks: list[int]) -> Counter[int]:
    # The tables have a known size. The layers' has only a bound, so they first get a fair share of the
    # memory, and all of it if that proves too little.
    widest = min(merged.sets, math.comb(merged.movable, merged.movable // 2))
    tables = WORD * (2 * merged.states + 3 * merged.sets + 2 * widest * len(merged.sizes))
    entries = min(math.factorial(merged.movable), merged.states * merged.span)
    least, most = tables + 4 * WORD * min(entries, widest), tables + 4 * WORD * entries
    for share in (memory.CORES, 1):
        with memory.POOL.reserve(merged.units, least, most, share) as grant, progress.part(0.95):
            counts = _tally(merged, marks, widest, (grant - tables) // (4 * WORD))
        if counts is not None:
            return counts
    raise memory.shortage(merged.units, grant, grant)


def _tally(merged: MergedSpace, marks: list[int], widest: int, rows: int) -> Counter[int] | None:
    """The sparse count, or None if a layer needs more than `rows`. The fullest layer has `widest` sets."""
    layout = states.lay_out(*merged.arrays[:2])
    layers = states.layers(merged.arrays[0], layout[0])
    bounds = np.empty((merged.states if marks else 0, 2), np.int64)
    with progress.part(0.02):
        for start, stop in progress.slices(merged.sets if marks else 0, SLICE):
            sparse.bound(*merged.arrays, *layout, bounds, start, stop)
    gaps = np.zeros(len(marks) + 1, np.int64)
    work, ends = np.empty((2, rows, 2), np.int64), np.zeros((2, widest * len(merged.sizes) + 1), np.int64)
    arrays = (*merged.arrays, *layout, *layers, bounds, np.array(marks, np.int64), gaps, work, ends)
    top = 0
    for start, stop in progress.slices(merged.sets, _SLOW_SLICE):
        top = sparse.tally(*arrays, top, start, stop)
        if top < 0:
            return None
    counts: Counter[int] = Counter()
    for key, ways in work[merged.movable % 2, :top].tolist():
        counts[key >> sparse.SLOT_BITS] += ways
    in_gaps = [mark - 1 for mark in marks] + [mark + 1 for mark in marks[-1:]]
    for score, ways in zip(in_gaps, gaps.tolist(), strict=False):
        counts[score] += ways
    return counts


def forecast(merged: MergedSpace) -> Forecast:
    """The most that a count can take: as if no two prefixes had one score, and none retired."""
    n = merged.movable
    share = merged.states / 2**n  # of the states for each set of units
    rows = [math.comb(n, layer) * min(math.factorial(layer) / merged.twins, share * merged.span) for layer in range(n)]
    return Forecast(_ROW_SECONDS * sum(rows), int(4 * WORD * max(rows)))
