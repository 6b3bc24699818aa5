"""Uniform random orderings, and their scores.

Fisher-Yates shuffles run side by side, a position at a time, so that no step waits for the one before. A
choice is 32 random bits times the number of options. The rare bits that would favour some choices void the
whole shuffle (Lemire's rejection test), so the orderings are exactly uniform.
"""

from typing import Any

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels.jit import GOLDEN, U, inline, kernel, random_word

WIDE = 128  # shuffles at a time. Changing it changes every sample.
HALF = WIDE // 2
_STRIDES = np.arange(HALF, dtype=U) * GOLDEN  # from a state to each of the next


@kernel("(u4[::1], i8, u8, u4[::1], u4[::1])")
def _shuffle(deck: Array, fixed: int, state: Any, orders: Array, unfair: Array) -> Any:
    """Fill `orders[position * WIDE + shuffle]`, mark the `unfair` shuffles, and return the next state."""
    n = len(deck)
    spots = np.empty(WIDE, np.uint32)
    for i in range(n):
        unit = deck[i]
        for k in range(WIDE):
            orders[U(i * WIDE + k)] = unit
    for k in range(WIDE):
        unfair[k] = 0
    for i in range(fixed, n - 1):
        options, row = U(np.uint32(n - i)), U(i * WIDE)
        fair = np.uint32((1 << 32) % (n - i))
        for k in range(HALF):
            word = random_word(state + _STRIDES[k])[1]
            spots[k], spots[HALF + k] = word, word >> U(32)  # for now, each shuffle's 32 bits
        for k in range(WIDE):
            product = U(spots[k]) * options
            spots[k] = np.uint32(product >> U(32)) * WIDE + i * WIDE + k
            unfair[k] |= np.uint32(product) < fair
        state += U(HALF) * GOLDEN
        for k in range(U(WIDE)):
            spot = U(spots[k])
            orders[spot], orders[row + k] = orders[row + k], orders[spot]
    return state


@kernel("(u4[::1], i8, i8, i8, u8)")
def draw(deck: Array, fixed: int, samples: int, rounds: int, state: Any) -> tuple[Array, Any]:
    """Shuffles of `deck` that keep its first `fixed` units in place: the very ones that `sample` scores.

    It stops at `samples` of them, or after `rounds` rounds of WIDE, and also returns the state to go on from.
    """
    n = len(deck)
    drawn = np.zeros((min(samples, rounds * WIDE), n), np.int64)
    orders, unfair = np.zeros(n * WIDE, np.uint32), np.zeros(WIDE, np.uint32)
    row = 0
    while row < samples and rounds > 0:
        state, rounds = _shuffle(deck, fixed, state, orders, unfair), rounds - 1
        for k in range(WIDE):
            if row < samples and not unfair[k]:
                for i in range(n):
                    drawn[row, i] = orders[i * WIDE + k]
                row += 1
    return drawn[:row], state


@kernel("(i8[:, ::1], i8[::1])")
def add_signs(orders: Array, sums: Array) -> None:
    """For each pair of units a < b, add 1 for each ordering in which a comes first, and -1 for each other."""
    n = orders.shape[1]
    places = np.zeros(n, np.int64)
    for row in range(len(orders)):
        for place in range(n):
            places[orders[row, place]] = place
        pair = U(0)
        for a in range(n):
            own, later = places[a], U(a + 1)
            for b in range(U(n - a - 1)):
                sums[pair + b] += 1 if own < places[later + b] else -1
            pair += U(n - a - 1)


@kernel("(u4[:, ::1], i8[::1], u8[::1], i8, i8[:, ::1])")
def add_signs_of_each(decks: Array, fixed: Array, streams: Array, samples: int, sums: Array) -> None:
    """`add_signs` for the first shuffles of several decks, each of which has a row of `sums`."""
    for at in range(len(decks)):
        left, state = samples, streams[at]
        while left:
            orders, state = draw(decks[at], fixed[at], left, 1, state)
            add_signs(orders, sums[at])
            left -= len(orders)


@inline
def _add_steps(cbs: Array, steps: Array, n: int, orders: Array, last_cbs: Array, scores: Array) -> None:
    """Add the costs of each shuffle's steps."""
    for k in range(WIDE):
        last_cbs[k] = 0
    for i in range(1, n):
        before, now = U((i - 1) * WIDE), U(i * WIDE)
        for k in range(U(WIDE)):
            pair = U(orders[before + k]) * U(n) + U(orders[now + k])
            cb, last = cbs[pair], last_cbs[k]
            scores[k] += steps[pair + pair + U((last != 0) & (last != cb))]
            last_cbs[k] = cb


@inline
def _run_automaton(nexts: Array, steps: Array, n: int, orders: Array, scores: Array) -> None:
    """Like `_add_steps`, but quicker, with the tables of `sampled.automaton`.

    Four shuffles go together, so that each one's wait for its next state is spent on the others.
    """
    for k in range(0, WIDE, 4):
        a = b = c = d = U(0)
        score_a = score_b = score_c = score_d = 0
        for i in range(n):
            at = U(i * WIDE + k)
            a, b, c, d = a + orders[at], b + orders[at + U(1)], c + orders[at + U(2)], d + orders[at + U(3)]
            score_a, score_b = score_a + steps[a], score_b + steps[b]
            score_c, score_d = score_c + steps[c], score_d + steps[d]
            a, b, c, d = U(nexts[a]), U(nexts[b]), U(nexts[c]), U(nexts[d])
        scores[k], scores[k + 1], scores[k + 2], scores[k + 3] = score_a, score_b, score_c, score_d


@inline
def _add_pairs(ahead: Array, orders: Array, places: Array, scores: Array) -> None:
    """Add the costs of each shuffle's pairs.

    Comparing two units' places in all shuffles at once takes vector operations, and looking pairs up does not.
    """
    n = len(ahead)
    for i in range(n):
        for k in range(U(WIDE)):
            places[U(orders[U(i * WIDE) + k]) * U(WIDE) + k] = i
    usual = 0  # with every pair in the order of its numbers
    for a in range(n):
        for b in range(a):
            usual += ahead[b, a]
        for b in range(0, a, 4):  # four pairs for each pass over the scores; the spare ones pair a with itself
            c, d, e = min(b + 1, a), min(b + 2, a), min(b + 3, a)
            flip_b, flip_c = ahead[a, b] - ahead[b, a], ahead[a, c] - ahead[c, a]
            flip_d, flip_e = ahead[a, d] - ahead[d, a], ahead[a, e] - ahead[e, a]
            for k in range(U(WIDE)):
                own = places[U(a * WIDE) + k]
                scores[k] += (
                    (flip_b if own < places[U(b * WIDE) + k] else 0)
                    + (flip_c if own < places[U(c * WIDE) + k] else 0)
                    + (flip_d if own < places[U(d * WIDE) + k] else 0)
                    + (flip_e if own < places[U(e * WIDE) + k] else 0)
                )
    for k in range(WIDE):
        scores[k] += usual


@kernel("(u4[::1], u4[::1], i8[::1], i8[:, ::1], u4[::1], i8, i8[:, ::1], i8[:, ::1], i8, i8, u8)")
def sample(
    nexts: Array, cbs: Array, steps: Array, ahead: Array, deck: Array, fixed: int, marks: Array, counts: Array,
    samples: int, rounds: int, state: Any,
) -> tuple[int, Any]:  # fmt: skip
    """Add to `counts` how many shuffles score below, and exactly, each mark. It stops as `draw` does.

    `steps` goes with `nexts` or with `cbs`, whichever is not empty; all are flat. A cost may hold several metrics side
    by side, so a row of `marks` is (the metric's bits, the score in those bits). Returns how many samples are left, and
    the state to go on from.
    """
    n = len(deck)
    orders, unfair = np.zeros(n * WIDE, np.uint32), np.zeros(WIDE, np.uint32)
    scores, last_cbs, places = (
        np.zeros(WIDE, np.int64),
        np.zeros(WIDE, np.uint32),
        np.zeros(len(ahead) * WIDE, np.int64),
    )
    while samples > 0 and rounds > 0:
        state, rounds = _shuffle(deck, fixed, state, orders, unfair), rounds - 1
        for k in range(WIDE):
            scores[k] = 0
        if len(nexts):
            _run_automaton(nexts, steps, n, orders, scores)
        if len(cbs):
            _add_steps(cbs, steps, n, orders, last_cbs, scores)
        if len(ahead):
            _add_pairs(ahead, orders, places, scores)
        kept = WIDE
        for k in range(WIDE):
            kept -= unfair[k]
        if kept < WIDE:
            kept = 0
            for k in range(WIDE):
                scores[kept] = scores[k]
                kept += not unfair[k]
        kept = min(kept, samples)
        for m in range(len(marks)):
            bits, mark, below, equal = marks[m, 0], marks[m, 1], 0, 0
            for k in range(U(kept)):
                below += (scores[k] & bits) < mark
                equal += (scores[k] & bits) == mark
            counts[m, 0] += below
            counts[m, 1] += equal
        samples -= kept
    return samples, state
