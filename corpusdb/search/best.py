"""The best orderings of a search space, exactly: how many, what they agree on, and which they are.

It is dynamic programming over the sets of units placed so far, as Held & Karp (1962) solve the travelling salesman's
problem.
"""

import heapq
import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search import memory, progress
from corpusdb.search.kernels import optima, states
from corpusdb.search.merged_space import SLICE, WORD, MergedSpace

Scored = tuple[int, tuple[int, ...]]


class Best(NamedTuple):
    """The best score, how many orderings have it, and 2 P(a before b) - 1 over them for the pairs a < b."""

    score: int
    orders: int
    mean_signs: Array


class _Prefix(NamedTuple):
    score: int
    units: tuple[int, ...]
    placed: int  # the set's number
    state: int
    slot: int


@contextmanager
def _solved(merged: MergedSpace) -> Iterator[tuple[Array, Array, Array]]:
    need = WORD * (3 * merged.states + merged.sets)
    with memory.POOL.reserve(merged.units, need, need, 1):
        strides, blocks = states.lay_out(*merged.arrays[:2])
        table = np.empty((merged.states, 2), np.int64)
        with progress.part(0.7):
            for start, stop in progress.slices(merged.sets, SLICE):
                optima.optimise(*merged.arrays, strides, blocks, table, start, stop)
        yield strides, blocks, table


def summary(merged: MergedSpace) -> Best:
    with _solved(merged) as (strides, blocks, table):
        arrivals = np.zeros(merged.states, np.int64)
        before = np.zeros((len(merged.sizes), len(merged.sizes)), np.int64)
        with progress.part(0.3):
            for start, stop in progress.slices(merged.sets, SLICE):
                optima.count_before(*merged.arrays, strides, blocks, table, arrivals, before, start, stop)
        mean_signs = optima.mean_signs_of_best(before, merged.kind_of)
        score, ways = table[-1].tolist()
        return Best(score, ways * merged.twins, mean_signs)


def top(merged: MergedSpace, limit: int, units: Sequence[int], seed: int) -> tuple[int, list[Scored]]:
    """The number of best orderings, and the `limit` lowest as (score, units).

    The first is drawn uniformly from the best. Chance also orders ties, and is applied to the units in the
    order of `units`.
    """
    chance = random.Random(seed)
    lowest: list[Scored] = []
    with _solved(merged) as (strides, blocks, table):
        head = () if merged.first is None else (merged.first,)
        queue = [(int(table[-1, 0]), 0, 0.0, _Prefix(0, head, 0, merged.states - 1, merged.slots[-1]))]
        while queue and len(lowest) < limit:
            score, _, _, prefix = heapq.heappop(queue)
            if len(prefix.units) == merged.units:
                lowest.append((score, prefix.units))
            for share, longer in _extend(merged, prefix, units, strides, blocks):
                rest, ways = table[longer.state].tolist()
                # An exponential race, which each move wins in proportion to the orderings behind it.
                race = -math.log(1 - chance.random()) / (ways * share)
                heapq.heappush(queue, (longer.score + rest, -len(longer.units), race, longer))
        return int(table[-1, 1]) * merged.twins, lowest


def _extend(
    merged: MergedSpace, prefix: _Prefix, units: Sequence[int], strides: Array, blocks: Array
) -> Iterator[tuple[float, _Prefix]]:
    """Each prefix one unit longer, with the unit's share among those left of its kind."""
    _, _, steps, landing, between = merged.arrays
    kind_of, slots = merged.kind_of.tolist(), merged.slots
    used = [kind_of[unit] for unit in prefix.units if unit != merged.first]
    left = [size - used.count(kind) for kind, size in enumerate(merged.sizes)]
    for unit in units:
        if unit in prefix.units:
            continue
        kind = kind_of[unit]
        slot = int(landing[used[-1] if used else -1, kind])
        state = int(blocks[prefix.placed]) + sum(slots[k + 1] - slots[k] for k in range(kind) if left[k]) + slot
        cost = int(steps[prefix.slot, kind] + (between[used, kind].sum() if len(between) else 0))
        placed = prefix.placed + int(strides[kind])
        yield (1 / left[kind], _Prefix(prefix.score + cost, (*prefix.units, unit), placed, state, slots[kind] + slot))
