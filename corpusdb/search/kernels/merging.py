"""The smallest description of a search space that the dynamic programme needs.

Units that can be exchanged without changing any score are one *kind*. A *set* says how many units of each
kind are placed, as one mixed-radix number. A *slot* is the kind of the last unit together with as much of
its CB as still changes a cost. The last slot, and the last row of `landing`, stand for the start.
"""

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels.jit import inline, kernel


@inline
def _exchangeable(cbs: Array, steps: Array, ahead: Array, a: int, b: int) -> bool:
    for c in range(len(cbs)):
        if c == a:
            continue
        d = a if c == b else c  # what the exchange turns c into
        if cbs[a, c] != cbs[b, d] or cbs[c, a] != cbs[d, b]:
            return False
        if len(ahead) and (ahead[a, c] != ahead[b, d] or ahead[c, a] != ahead[d, b]):
            return False
        for shift in range(2):
            if steps[a, c, shift] != steps[b, d, shift] or steps[c, a, shift] != steps[d, b, shift]:
                return False
    return True


@kernel("(u4[:, ::1], i8[:, :, ::1], i8[:, ::1], i8)")
def build(all_cbs: Array, steps: Array, ahead: Array, first: int) -> tuple[Array, ...]:
    """The machine for orderings that begin with unit `first`, or with any unit if that is -1.

    Returns each unit's kind (-1 for the first); the units of each kind; where each kind's slots begin; the
    cost of each kind after each slot; which of its slots a kind lands in after each kind; and the cost of
    one kind anywhere before another.
    """
    n = len(all_cbs)
    cbs = np.zeros((n, n), np.uint32)  # stays 0 for a metric that ignores coherence
    minds_cb = False
    for a in range(n):
        for b in range(n):
            minds_cb |= steps[a, b, 0] != steps[a, b, 1]
    for a in range(n if minds_cb else 0):
        for b in range(n):
            cbs[a, b] = all_cbs[a, b]

    kind_of, sizes = np.zeros(n, np.int64), np.zeros(n, np.int64)
    one, other = np.zeros(n, np.int64), np.zeros(n, np.int64)  # two units of each kind, if it has two
    kinds = 0
    for a in range(n):
        kind = -1 if a == first else 0
        while 0 <= kind < kinds and not _exchangeable(cbs, steps, ahead, one[kind], a):
            kind += 1
        if kind == kinds:
            one[kind] = a
            kinds += 1
        if kind >= 0:
            other[kind] = a
            sizes[kind] += 1
        kind_of[a] = kind

    slots = np.zeros(kinds + 1, np.int64)
    costs = np.zeros((kinds * (kinds + 1) + 1, kinds), np.int64)
    landing = np.zeros((kinds + 1, kinds), np.int64)
    between = np.zeros((kinds, kinds), np.int64)
    used = 0
    for kind in range(kinds):
        a = one[kind]
        for source in range(kinds + 1):
            before = other[source] if source < kinds else first
            if before == a:
                continue
            cb = cbs[before, a] if before >= 0 else 0
            for to in range(kinds):
                b = other[to]
                costs[used, to] = steps[a, b, 1 if cb != 0 and cb != cbs[a, b] else 0]
            slot = slots[kind]
            while slot < used:
                equal = True
                for to in range(kinds):
                    equal &= costs[slot, to] == costs[used, to]
                if equal:
                    break
                slot += 1
            landing[source, kind] = slot - slots[kind]
            used = max(used, slot + 1)
        slots[kind + 1] = used
        for to in range(kinds if len(ahead) else 0):
            between[kind, to] = ahead[a, other[to]]

    opening = 0
    for b in range(len(ahead) if first >= 0 else 0):
        opening += ahead[first, b]
    for to in range(kinds):
        costs[used, to] = opening + steps[first, one[to], 0] if first >= 0 else 0
    return kind_of, sizes[:kinds], slots, costs[: used + 1], landing, between
