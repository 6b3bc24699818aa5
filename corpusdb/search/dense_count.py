"""Counting with a row of counters in each state. It drives `kernels.dense`, which explains the classes."""

import itertools
import math
import threading
from collections import Counter
from collections.abc import Iterator

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search import memory, progress
from corpusdb.search.kernels import dense, states
from corpusdb.search.kernels.jit import LANES
from corpusdb.search.merged_space import SLICE, Forecast, MergedSpace

MOST_CLASSES = 20_000  # a shift numbers them in 16 bits
LAYER_MEMORY = 3_000_000_000  # beyond this, the dense count takes several passes instead of more memory
FRUGAL_PASSES = 256  # but not more than these, if there is more memory to be had
MOST_PASSES = 1024
_SHORT = 6  # movable units up to which making classes costs more than it saves
_COUNTER_SECONDS = 3e-9  # to fill one counter, roughly
_MOST_KEPT_BYTES = 256 << 20
_THREAD_STATE = threading.local()
# The last layer in which a counter fits in each type. Its prefixes end alike, and 8! < 2**16, and 12! < 2**32.
_COUNTERS = {"u2": 9, "u4": 13, "u8": 21}


def _most_classes(movable: int) -> int:
    """The longest row worth having: a state of the middle layer has only so many prefixes to spread over it."""
    return 0 if movable <= _SHORT else min(MOST_CLASSES, 4 * math.factorial(movable // 2))


def plan(merged: MergedSpace, marks: list[int]) -> "DenseCount | None":
    """The classes of each layer, or None if there are too many."""
    most = _most_classes(merged.movable)
    if not most:
        return None
    _, _, steps, _, between = merged.arrays
    totals = set(steps.ravel().tolist()) if not len(between) else set()
    for kind in range(len(between)):
        costs = np.unique(steps[:, kind])
        for earlier, size in enumerate(merged.sizes):
            costs = dense.sums(costs, np.arange(size + 1) * between[earlier, kind], 1000)
        totals.update(costs.tolist() or range(1001))
    if len(totals) > 1000:
        return None
    moves = np.array(sorted(totals), np.int64)
    breaks = [np.array(marks, np.int64)]  # from the last layer backwards; empty once there are too many
    for _ in range(merged.movable - 1):
        breaks.append(dense.sums(breaks[-1], -moves, 4 * most))
    scores, sizes, shifts = np.zeros(1, np.int64), [1], []
    for cuts in reversed(breaks):
        reached = dense.sums(scores, moves, 8 * most)
        if not len(reached):
            return None
        lowest, highest = dense.classes(reached, cuts)
        if len(lowest) > most:
            return None
        shifts.append(dense.shifts(scores, moves, highest))
        sizes.append(len(lowest))
        scores = lowest
    return DenseCount(merged, moves, sizes, shifts, scores)


def _counter(layer: int) -> np.dtype:
    return np.dtype(next(name for name, last in _COUNTERS.items() if layer <= last))


def _work_space(size: int) -> Array:
    """Bytes that begin on a cache line. A thread keeps a modest space, since fresh pages cost as much as the count."""
    work = getattr(_THREAD_STATE, "work", None)
    if work is None or len(work) < size:
        _THREAD_STATE.work = work = None
        # Room to grow costs nothing until it is used, and spares a larger count from starting on fresh pages again.
        room = min(8 * size, _MOST_KEPT_BYTES, memory.available() // (8 * memory.CORES))
        work = np.empty(max(size, room) + 64, np.uint8)
        work = work[-work.ctypes.data % 64 :]
        _THREAD_STATE.work = work if size <= _MOST_KEPT_BYTES else None
    return work


class DenseCount:
    """A dense count, in as few passes as fit in memory.

    Every ordering goes through one set of the middle layer. A pass takes the orderings whose middle set
    holds given numbers of the last few kinds, and so needs only a part of each layer.
    """

    def __init__(
        self, merged: MergedSpace, moves: Array, sizes: list[int], shifts: list[tuple[Array, Array]], scores: Array
    ) -> None:
        self.merged, self.moves, self.sizes, self.shifts, self.scores = merged, moves, sizes, shifts, scores
        self.widths = [-(-size // LANES) * LANES for size in sizes]
        self.types = [_counter(layer) for layer in range(len(self.widths))]
        self.strides = np.cumprod([1, *(size + 1 for size in merged.sizes)], dtype=np.int64)
        self.by_layer, self.starts, _ = states.layers(merged.arrays[0], self.strides)
        self.rows = np.empty(merged.sets, np.int64)

    def _passes(self, split: int) -> Iterator[tuple[int, int]]:
        """Set `rows` for each pass over the last `split` kinds, and yield its even and odd layers' bytes."""
        kinds = len(self.merged.sizes) - split
        tops = np.array(list(itertools.product(*(range(n + 1) for n in self.merged.sizes[kinds:][::-1]))))
        for middle in tops:
            apart = middle - tops
            related = (apart >= 0).all(axis=1) | (apart <= 0).all(axis=1)
            reach = np.where(related, apart.sum(axis=1), self.merged.units + 1).astype(np.int64)
            heights = dense.place(
                *self.merged.arrays[:2], self.by_layer, self.starts, self.strides[kinds], reach, self.rows
            ).tolist()
            sizes = [h * w * t.itemsize for h, w, t in zip(heights, self.widths, self.types, strict=True)]
            if heights[len(heights) // 2]:
                yield max(sizes[::2]), max(sizes[1::2])

    def _split(self, room: int, most_passes: int) -> tuple[int, int] | None:
        """The fewest kinds to split on such that every pass fits in `room`, and the bytes that then suffice."""
        for split in range(len(self.merged.sizes) + 1):
            if self.strides[-1] // self.strides[-1 - split] > most_passes:
                break
            need = 0
            for sizes in self._passes(split):
                need = max(need, sum(sizes))
                if need > room:
                    break
            else:
                return split, need
        return None

    def forecast(self) -> Forecast:
        whole = sum(next(self._passes(0)))
        sets = np.diff(self.starts)
        counters = self.merged.states * float(sets @ self.widths) / self.merged.sets
        return Forecast(_COUNTER_SECONDS * counters, min(whole, LAYER_MEMORY))

    def count(self) -> Counter[int] | None:
        """Orderings by score, or None if even the most passes do not fit in memory."""
        merged = self.merged
        whole = sum(next(self._passes(0)))
        chosen = (0, whole) if whole <= memory.SMALL else None
        if not chosen:
            total = memory.POOL.total()
            chosen = self._split(min(total, LAYER_MEMORY), FRUGAL_PASSES) or self._split(total, MOST_PASSES)
            if not chosen:
                return None
        split, need = chosen
        counts = np.zeros(len(self.scores), np.uint64)
        groups = dense.group(*merged.arrays[1:4])
        with memory.POOL.reserve(merged.units, need, need, 1):
            work = _work_space(need)
            middle = len(self.widths) // 2
            middle_sets = self.by_layer[self.starts[middle] : self.starts[middle + 1]]
            for even, odd in self._passes(split):
                with progress.part(np.count_nonzero(self.rows[middle_sets] >= 0) / len(middle_sets)):
                    counts += self._pass(groups, (work[:even], work[even : even + odd]))
        return Counter(dict(zip(self.scores.tolist(), counts.tolist(), strict=True)))

    def _pass(self, groups: tuple[Array, ...], halves: tuple[Array, Array]) -> Array:
        """The orderings of the present pass in each class. Layers take turns in the two halves of the work space."""
        merged = self.merged
        old = halves[0].view(self.types[0])
        old[:LANES] = 1
        for layer, shifts in enumerate(self.shifts, 1):
            new = halves[layer % 2].view(self.types[layer])
            for start in range(self.starts[layer - 1], self.starts[layer], SLICE):
                sets = self.by_layer[start : min(start + SLICE, self.starts[layer])]
                dense.advance(
                    *merged.arrays, self.strides, *groups, sets, self.rows, self.moves, *shifts,
                    self.sizes[layer - 1], self.widths[layer], old, new,
                )  # fmt: skip
                progress.advance(len(sets) / merged.sets)
            old = new
        last = old[: merged.slots[-1] * self.widths[-1]].reshape(-1, self.widths[-1])
        ended = self.rows[merged.sets - 1 - self.strides[:-1]] >= 0  # kinds that can be last
        cumulative = last[np.repeat(ended, np.diff(merged.slots)), : len(self.scores)].sum(0, np.uint64)
        return np.diff(cumulative, prepend=np.uint64(0))
