"""Moves that change an ordering a little, and what they do to its score.

Three cuts i < j < k mark two neighbouring runs of units, which change places. An ordering has MARGIN places on each
side, holding a unit that costs nothing, so that no step needs a test for the ends. Its array has SPARE places more,
so that copies can be whole vectors. The tables are those of `search.padded`.
"""

from typing import Any

from corpusdb.arrays import Array
from corpusdb.search.kernels.jit import LANES, S, U, copy_lanes, inline

MARGIN = 2
SPARE = 2 * LANES
PADDED = "u4[:, ::1], i8[:, ::1], i8[:, :, ::1], i8[:, ::1]"


@inline
def below(limit: int, word: Any, third: int) -> int:
    """A number below `limit`, from 20 bits of a random word. Its last four bits are left for other choices."""
    return (S((word >> U(4 + 20 * third)) & U(0xFFFFF)) * limit) >> 20


@inline
def any_cuts(word: Any, low: int, high: int) -> tuple[int, int, int]:
    """Three cuts from `low` to `high`, in order. Half of the time, one run has at most three units."""
    cuts = high + 1 - low
    a, b, c = low + below(cuts, word, 0), low + below(cuts, word, 1), low + below(cuts, word, 2)
    c = a + 1 + below(3, word, 2) if word & U(1) else c
    i, k = min(a, min(b, c)), max(a, max(b, c))
    return i, a + b + c - i - k, k


@inline
def run_length(word: Any, third: int, octaves: int) -> int:
    """A length up to 2 ** octaves, of which short ones are the most likely."""
    number = below(octaves << octaves, word, third)
    return 1 + (number & ((2 << (number >> octaves)) - 1))


@inline
def near_cuts(word: Any, low: int, high: int, octaves: int) -> tuple[int, int, int]:
    """Three cuts that mostly carry one unit a short way: a far move changes too many pairs to keep the level."""
    one = run_length(word, 1, octaves)
    other = run_length(word, 2, octaves) if word & U(14) == 0 else 1
    i = low + below(high - low, word, 0)
    return i, i + (one if word & U(1) else other), i + one + other


@inline
def joins(least: Array, order: Array, start: int, stop: int) -> int:
    """The least cost of the steps into these places."""
    cost = 0
    for place in range(U(start), U(stop)):
        cost += least[order[place - U(1)], order[place]]
    return cost


@inline
def extra(cbs: Array, extras: Array, order: Array, place: int) -> int:
    """What the step into a place costs beyond its least, given the unit before it."""
    x, a, b = order[U(place - 2)], order[U(place - 1)], order[U(place)]
    return extras[a, b, U((cbs[x, a] != 0) & (cbs[x, a] != cbs[a, b]))]


@inline
def cut_extras(cbs: Array, extras: Array, order: Array, i: int, j: int, k: int) -> int:
    """The sum of `extra` over the steps that three cuts touch: two after each cut, but none twice."""
    cost = extra(cbs, extras, order, i) + extra(cbs, extras, order, j)
    cost += extra(cbs, extras, order, k) + extra(cbs, extras, order, k + 1)
    return cost + S(i + 1 < j) * extra(cbs, extras, order, i + 1) + S(j + 1 < k) * extra(cbs, extras, order, j + 1)


@inline
def copy(target: Array, at: int, source: Array, start: int, stop: int) -> None:
    """target[at:] = source[start:stop], and up to LANES items more."""
    for offset in range(0, stop - start, LANES):
        copy_lanes(target, at + offset, source, start + offset)


@inline
def count_octaves(units: int) -> int:
    """How often 1 can be doubled within `units`, and at least once."""
    octaves = 1
    while 2 << octaves <= units:
        octaves += 1
    return octaves


@inline
def rejoined(least: Array, order: Array, i: int, j: int, k: int) -> int:
    """What an exchange adds to the least costs of the three steps across its cuts."""
    a, b, c = order[U(i - 1)], order[U(j - 1)], order[U(k - 1)]
    x, y, z = order[U(i)], order[U(j)], order[U(k)]
    return least[a, y] + least[c, x] + least[b, z] - least[a, x] - least[b, y] - least[c, z]


@inline
def crossed(flips: Array, order: Array, i: int, j: int, k: int, stop: int) -> int:
    """What it costs to bring the units from `k` to `stop` before those from `i` to `j`."""
    cost = 0
    for p in range(U(i), U(j)):
        for q in range(U(k), U(stop)):
            cost += flips[order[p], order[q]]
    return cost


@inline
def exchange(trial: Array, order: Array, i: int, j: int, k: int) -> None:
    """Write the ordering after an exchange into `trial`, far enough around it that `copy` can bring i to k back."""
    copy(trial, i - MARGIN, order, i - MARGIN, i)
    copy(trial, i, order, j, k)
    copy(trial, i + k - j, order, i, j)
    copy(trial, k, order, k, k + LANES)
