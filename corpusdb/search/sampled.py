"""Uniform samples of a search space, for texts too long to count and for the random baseline."""

from collections.abc import Iterator, Sequence

import numpy as np

from corpusdb.arrays import Array
from corpusdb.layers import CF
from corpusdb.metrics.metric import Metric
from corpusdb.model import digest
from corpusdb.search.costs import NO_TABLE, Costs
from corpusdb.search.kernels import shuffles
from corpusdb.search.kernels.jit import GOLDEN
from corpusdb.search.space import Space

_BATCH_UNITS = 1 << 20


def _deck(units: Sequence[int], first: int | None) -> tuple[Array, int]:
    head = [] if first is None else [first]
    return np.array(head + [unit for unit in units if unit != first], np.uint32), len(head)


def _stream(space: Space, seed: int, metric: Metric | None) -> int:
    """A text's samples depend on the seed and its CF lists alone; or its sentences, for a metric without CF lists."""
    if metric is None or CF in metric.needs:
        return digest("samples", seed, sorted(map(list, space.evidence.cf_lists)))
    return digest("samples", seed, space.size, sorted(space.evidence.sentences or ()))


def draw(space: Space, first: int | None, samples: int, seed: int, metric: Metric | None = None) -> Array:
    """The first `samples` of the orderings that `classify` scores under a metric."""
    return shuffles.draw(*_deck(space.by_content(metric), first), samples, np.uint64(_stream(space, seed, metric)))


def batches(space: Space, first: int | None, samples: int, seed: int, metric: Metric) -> Iterator[Array]:
    """Those orderings, few enough at a time to keep in memory."""
    deck, fixed = _deck(space.by_content(metric), first)
    size = shuffles.WIDE * max(1, _BATCH_UNITS // (shuffles.WIDE * space.size))
    stream = _stream(space, seed, metric)
    for done in range(0, samples, size):
        words_used = done // 2 * (space.size - 1 - fixed)  # a random word makes a choice in each of two shuffles
        state = (stream + words_used * int(GOLDEN)) % 2**64
        yield shuffles.draw(deck, fixed, min(size, samples - done), np.uint64(state))


def random_orders(
    text: str, size: int, first: int | None, number: int, seed: int, units: Sequence[int] | None = None
) -> Array:
    """The random baseline's orderings of a text, which differ from text to text. `units` is the order to shuffle."""
    return shuffles.draw(*_deck(units or range(size), first), number, np.uint64(digest("baseline", seed, text)))


def _words(tables: Sequence[Costs]) -> Iterator[list[tuple[int, int]]]:
    """Groups of (metric, lowest bit) whose scores fit side by side in one word."""
    group: list[tuple[int, int]] = []
    used = 0
    for index, costs in enumerate(tables):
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
    alike: dict[tuple[int, ...], list[int]] = {}  # the metrics that see the same samples
    for at, costs in enumerate(tables):
        alike.setdefault((_stream(space, seed, costs.metric), *space.by_content(costs.metric)), []).append(at)
    counts: dict[int, list[tuple[int, int, int]]] = {}
    for (stream, *units), group in alike.items():
        found = _sample(
            [tables[at] for at in group], [scores[at] for at in group], _deck(units, first), samples, stream
        )
        counts.update(zip(group, found, strict=True))
    return [counts[at] for at in range(len(tables))]


def _sample(
    tables: Sequence[Costs], scores: Sequence[Sequence[int]], deck: tuple[Array, int], samples: int, stream: int
) -> list[list[tuple[int, int, int]]]:
    n = len(deck[0])
    counts: list[list[tuple[int, int, int]]] = []
    for group in _words(tables):  # each pass starts the same stream, so all metrics see the same samples
        steps, ahead, marks = np.zeros((n, n, 2), np.int64), NO_TABLE, []
        for index, bit in group:
            costs = tables[index]
            steps += costs.steps << bit
            if len(costs.ahead):
                ahead = (costs.ahead << bit) + (ahead if len(ahead) else 0)
            bits = ((1 << costs.span.bit_length()) - 1) << bit
            marks += [(bits, score << bit) for score in scores[index]]
        found = shuffles.sample(
            tables[0].cbs.ravel(),
            steps.ravel(),
            ahead,
            *deck,
            samples,
            np.uint64(stream),
            np.array(marks, np.int64).reshape(-1, 2),
        )
        rows = iter((better, equal, samples - better - equal) for better, equal in found.tolist())
        counts += [[next(rows) for _ in scores[index]] for index, _ in group]
    return counts
