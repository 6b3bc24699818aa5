"""From CF lists to tables of costs, and the score of given orderings under such tables.

A step from unit a to unit b has two possible costs: `[a, b, 0]` where it keeps coherence, and `[a, b, 1]`
where a has a CB that differs from `cbs[a, b]`. Entities are numbered from 1, and 0 stands for none.
"""

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features import FUSED
from corpusdb.search.kernels.jit import U, inline, kernel
from corpusdb.search.limits import SCORE_BITS

NOCB, CHEAPNESS, COHERENCE, SALIENCE, CONTINUE, PAGE_FOCUS, SHARED, GRID = map(
    FUSED.index, ("nocb", "cheapness", "coherence", "salience", "continue", "page_focus", "shared", "grid_ss")
)
COUNT = len(FUSED)


@kernel("(i8[::1], i8[::1], i8[::1], i8)")
def relate(starts: Array, entities: Array, roles: Array, focus: int) -> tuple[Array, Array]:
    """The CB and the features of every step. Unit u's CF list is `entities[starts[u]:starts[u + 1]]`."""
    n = len(starts) - 1
    cbs = np.zeros((n, n), np.uint32)
    features = np.zeros((n, n, 2, COUNT), np.int16)
    place = np.zeros(len(entities) + 1, np.int64)  # 1 + where an entity stands in b's list
    for b in range(n):
        for j in range(starts[b], starts[b + 1]):
            place[entities[j]] = j + 1
        for a in range(n):
            for shift in range(2):
                step = features[a, b, shift]
                cb = 0
                for i in range(starts[a], starts[a + 1]):
                    j = place[entities[i]] - 1
                    if j < 0:
                        continue
                    step[SHARED] += 1
                    step[GRID + 3 * roles[i] + roles[j]] += 1
                    if cb == 0:
                        cb = entities[i]
                        step[CHEAPNESS] = i != starts[a]
                        step[COHERENCE] = shift
                        step[SALIENCE] = j != starts[b]
                        step[CONTINUE + 2 * shift + step[SALIENCE]] = 1
                cbs[a, b] = cb
                if cb == 0:
                    step[NOCB] = 1
                    step[PAGE_FOCUS] = place[focus] == 0
        for j in range(starts[b], starts[b + 1]):
            place[entities[j]] = 0
    return cbs, features


@kernel("(i8, i2[:, :, :, ::1], i8[:, ::1], i8[:, :, ::1], i8[:, :, ::1])")
def weigh(
    n: int, features: Array, weights: Array, nexts: Array, befores: Array
) -> tuple[Array, Array, Array, Array, int]:
    """A metric's costs, with the parts of its score as the digits of one non-negative number.

    For each part, `weights` weighs the fused `features`, and `nexts` and `befores` hold the weighted tables of
    the other features. Any of the three may be empty. Returns the costs of steps, the costs of one unit anywhere
    before another, each part's place value and least value, and a number above every score; that is 0 if a
    score would not fit in SCORE_BITS.
    """
    parts, m = len(weights), n if len(befores) else 0
    steps, ahead = np.zeros((n, n, 2), np.int64), np.zeros((m, m), np.int64)
    scales, floors = np.zeros(parts, np.int64), np.zeros(parts, np.int64)
    part, chosen = np.zeros((n, n, 2), np.int64), np.zeros(COUNT, np.uint32)
    span = 1
    for p in range(parts - 1, -1, -1):
        low, high = (1 << 62, -(1 << 62)) if n > 1 else (0, 0)
        weighed = 0  # a part weighs few of the features
        for f in range(COUNT if len(features) else 0):
            if weights[p, f]:
                chosen[weighed] = f
                weighed += 1
        for a in range(n):
            for b in range(n):
                for shift in range(2 if a != b else 0):
                    cost = nexts[p, a, b] if len(nexts) else 0
                    for at in range(weighed):
                        cost += weights[p, chosen[at]] * features[a, b, shift, chosen[at]]
                    part[a, b, shift] = cost
                    low, high = min(low, cost), max(high, cost)
        scales[p], floors[p], width = span, low * (n - 1), (high - low) * (n - 1) + 1
        for a in range(n):
            for b in range(n):
                for shift in range(2 if a != b else 0):
                    steps[a, b, shift] += (part[a, b, shift] - low) * span
        for a in range(m):
            for b in range(a):
                there, back = befores[p, a, b], befores[p, b, a]
                least = min(there, back)
                ahead[a, b] += (there - least) * span
                ahead[b, a] += (back - least) * span
                floors[p] += least
                width += abs(there - back)
        if width > (1 << SCORE_BITS) // span:
            return steps, ahead, scales, floors, 0
        span *= width
    return steps, ahead, scales, floors, span


@inline
def shifted(last_cb: int, cb: int) -> int:
    """1 if a step whose CB is `cb` takes its second cost, after a step whose CB is `last_cb`."""
    return U((last_cb != 0) & (last_cb != cb))


@kernel("(u4[:, ::1], i8[:, :, ::1], i8[:, ::1], i8[:, ::1])")
def score_orders(cbs: Array, steps: Array, ahead: Array, orders: Array) -> Array:
    """The score of each row of `orders`."""
    scores = np.zeros(len(orders), np.int64)
    for row in range(len(orders)):
        score, last_cb = 0, 0
        for i in range(1, orders.shape[1]):
            a, b = U(orders[row, i - 1]), U(orders[row, i])
            score += steps[a, b, shifted(last_cb, cbs[a, b])]
            last_cb = cbs[a, b]
        for i in range(orders.shape[1] if len(ahead) else 0):
            for j in range(i):
                score += ahead[U(orders[row, j]), U(orders[row, i])]
        scores[row] = score
    return scores


@kernel("(u4[:, ::1], i2[:, :, :, ::1], i8[:, ::1])")
def count_features(cbs: Array, features: Array, orders: Array) -> Array:
    """How often each feature counts in each row of `orders`."""
    counts = np.zeros((len(orders), COUNT), np.int32)
    for row in range(len(orders)):
        last_cb = 0
        for i in range(1, orders.shape[1]):
            a, b = orders[row, i - 1], orders[row, i]
            shift = shifted(last_cb, cbs[a, b])
            last_cb = cbs[a, b]
            for f in range(COUNT):
                counts[row, f] += features[a, b, shift, f]
    return counts
