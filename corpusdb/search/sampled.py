"""Uniform samples of a search space, for texts too long to count and for the random baseline."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.layers import CF
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import digest
from corpusdb.search import progress
from corpusdb.search.costs import NO_TABLE, Costs
from corpusdb.search.kernels import shuffles
from corpusdb.search.space import Space

_BATCH_UNITS = 1 << 20  # in the orderings that are in memory at a time
_AUTOMATON_CELLS = 1 << 20
_SLICE_STEPS = 1 << 26  # that are scored between two reports of progress


class Deck(NamedTuple):
    """Units to shuffle, of which the first `fixed` stay in place, and the random stream that shuffles them."""

    units: Array
    fixed: int
    stream: int

    @classmethod
    def of(cls, units: Sequence[int], first: int | None, stream: int) -> "Deck":
        head = [] if first is None else [first]
        return cls(np.array(head + [unit for unit in units if unit != first], np.uint32), len(head), stream)

    def batches(self, samples: int) -> Iterator[Array]:
        """The stream's first shuffles, few enough at a time to keep in memory."""
        rounds = max(1, _BATCH_UNITS // (shuffles.WIDE * len(self.units)))
        left, state = samples, self.stream
        while left:
            orders, state = shuffles.draw(self.units, self.fixed, left, rounds, np.uint64(state))
            left -= len(orders)
            yield orders
            progress.advance(len(orders) / samples)

    def draw(self, samples: int) -> Array:
        """The stream's first shuffles, all at once."""
        return shuffles.draw(self.units, self.fixed, samples, samples + 1, np.uint64(self.stream))[0]


def deck(space: Space, first: int | None, seed: int, metric: Metric | None = None) -> Deck:
    """A text's samples depend on the seed and its CF lists alone; or its sentences, for a metric without CF lists."""
    if metric is None or CF in metric.needs:
        stream = digest("samples", seed, sorted(map(list, space.evidence.cf_lists)))
    else:
        stream = digest("samples", seed, space.size, sorted(space.evidence.sentences or ()))
    return Deck.of(space.by_content(metric), first, stream)


def draw(space: Space, first: int | None, samples: int, seed: int, metric: Metric | None = None) -> Array:
    """The first `samples` of the orderings that `classify` scores under a metric."""
    return deck(space, first, seed, metric).draw(samples)


def baseline_deck(text: str, units: Sequence[int], first: int | None, seed: int) -> Deck:
    """The deck of the random baseline."""
    return Deck.of(units, first, _baseline_stream(text, seed))


def _baseline_stream(text: str, seed: int) -> int:
    """It depends on the text's name, so it differs from text to text."""
    return digest("baseline", seed, text)


def mean_signs(shuffled: Deck, samples: int) -> Array:
    """2 P(a before b) - 1 over a deck's first shuffles, for the pairs a < b."""
    sums = np.zeros(math.comb(len(shuffled.units), 2), np.int64)
    for orders in shuffled.batches(samples):
        shuffles.add_signs(orders, sums)
    return sums / samples


def baseline_signs(texts: Sequence[str], units: Array, firsts: Array, seed: int, samples: int) -> Array:
    """The `mean_signs` of each `baseline_deck` of some short texts. A first unit of -1 stands for a free start."""
    size = units.shape[1]
    to_front = np.argsort(units != firsts[:, None], axis=1, kind="stable")
    decks, fixed = np.take_along_axis(units, to_front, axis=1).astype(np.uint32), (firsts >= 0).astype(np.int64)
    streams = np.array([_baseline_stream(text, seed) for text in texts], np.uint64)
    sums = np.zeros((len(texts), math.comb(size, 2)), np.int64)
    for start, stop in progress.slices(len(texts), max(1, _SLICE_STEPS // (samples * size**2))):
        shuffles.add_signs_of_each(decks[start:stop], fixed[start:stop], streams[start:stop], samples, sums[start:stop])
    return sums / samples


def _words(tables: Sequence[Costs], chosen: list[int]) -> Iterator[list[tuple[int, int]]]:
    """Groups of (metric, lowest bit) whose scores fit side by side in one word."""
    group: list[tuple[int, int]] = []
    used = 0
    for index in chosen:
        costs = tables[index]
        if used + costs.span.bit_length() > 63:
            yield group
            group, used = [], 0
        group.append((index, used))
        used += costs.span.bit_length()
    yield group


def classify(
    space: Space, tables: Sequence[Costs], scores: Sequence[Sequence[int]], first: int | None, samples: int, seed: int
) -> list[list[tuple[int, int, int]]]:
    """For each metric and each of its `scores`, how many samples are better, equal and worse."""
    decks = [deck(space, first, seed, costs.metric) for costs in tables]
    alike: dict[tuple[int, bytes], list[int]] = {}  # the metrics that see the same samples
    for at, own in enumerate(decks):
        alike.setdefault((own.stream, own.units.tobytes()), []).append(at)
    passes = [word for group in alike.values() for word in _words(tables, group)]
    counts: dict[int, list[tuple[int, int, int]]] = {}
    for word in passes:
        with progress.part(1 / len(passes)):
            marks = [(_bits(tables[at]) << bit, score << bit) for at, bit in word for score in scores[at]]
            tallies = iter(_sample([(tables[at], bit) for at, bit in word], marks, decks[word[0][0]], samples))
        counts |= {at: [next(tallies) for _ in scores[at]] for at, _ in word}
    return [counts[at] for at in range(len(tables))]


def _bits(costs: Costs) -> int:
    return (1 << costs.span.bit_length()) - 1


def _step_tables(cbs: Array, steps: Array) -> tuple[Array, Array, Array]:
    """The kernel's `nexts`, `cbs` and `steps`. It skips what is empty."""
    empty = np.zeros(0, np.uint32)
    if not steps.any():
        return empty, empty, steps.ravel()
    if (steps[..., 0] == steps[..., 1]).all():
        cbs = np.zeros_like(cbs)
    if tables := automaton(cbs, steps):
        return tables[0], empty, tables[1]
    return empty, cbs.ravel(), steps.ravel()


def automaton(cbs: Array, steps: Array) -> tuple[Array, Array] | None:
    """The next state and the cost, each at [state + unit]; or None if they would not stay in the processor's cache.

    A state stands for the last unit together with its CB, and is a multiple of the number of units. 0 is the start.
    """
    n, entities = len(cbs), int(cbs.max()) + 1
    units = np.arange(n)
    arrivals = units * entities + np.where(units[:, None] == units, 0, cbs)  # the diagonal is for a first unit
    states, state_after = np.unique(arrivals, return_inverse=True)
    if len(states) > n and len(states) * n > _AUTOMATON_CELLS:
        return None
    last, cb = np.divmod(states, entities)
    shifts = (cb[:, None] != 0) & (cb[:, None] != cbs[last])
    nexts = np.vstack([state_after.diagonal(), state_after[last]])
    costs = np.vstack([np.zeros(n, np.int64), steps[last[:, None], units, shifts.astype(int)]])
    return ((nexts + 1) * n).astype(np.uint32).ravel(), costs.ravel()


def _sample(
    word: list[tuple[Costs, int]], marks: list[tuple[int, int]], shuffled: Deck, samples: int
) -> list[tuple[int, int, int]]:
    """The counts of each mark, in one pass over the samples with the metrics side by side."""
    n = len(shuffled.units)
    cbs, steps, ahead = word[0][0].cbs, np.zeros((n, n, 2), np.int64), NO_TABLE
    for costs, bit in word:
        steps += costs.steps << bit
        if len(costs.ahead):
            ahead = (costs.ahead << bit) + (ahead if len(ahead) else 0)
    counts = np.zeros((len(marks), 2), np.int64)
    arrays = (*_step_tables(cbs, steps), ahead, *shuffled[:2], np.array(marks, np.int64).reshape(-1, 2), counts)
    rounds = max(1, _SLICE_STEPS // (shuffles.WIDE * (n + ahead.size // 32)))
    left, state = samples, shuffled.stream
    while left:
        before = left
        left, state = shuffles.sample(*arrays, left, rounds, np.uint64(state))
        progress.advance((before - left) / samples)
    return [(better, equal, samples - better - equal) for better, equal in counts.tolist()]
