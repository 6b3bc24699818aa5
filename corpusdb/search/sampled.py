"""Uniform samples of a search space, for texts too long to count and for the random baseline."""

from collections.abc import Iterator, Sequence

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import digest
from corpusdb.search.kernels import shuffles
from corpusdb.search.space import NO_TABLE, Costs, Space


def _deck(units: Sequence[int], first: int | None) -> tuple[Array, int]:
    head = [] if first is None else [first]
    return np.array(head + [unit for unit in units if unit != first], np.uint32), len(head)


def _stream(space: Space, seed: int) -> int:
    """A text's samples depend on the seed and its CF lists alone."""
    return digest("samples", seed, sorted(map(list, space.evidence.cf_lists)))


def draw(space: Space, first: int | None, samples: int, seed: int) -> Array:
    """The first `samples` of the orderings that `classify` scores."""
    return shuffles.draw(*_deck(space.by_content(), first), samples, np.uint64(_stream(space, seed)))


def random_orders(text: str, size: int, first: int | None, number: int, seed: int) -> Array:
    """The random baseline's orderings of a text. They need no annotation, and differ from text to text."""
    return shuffles.draw(*_deck(range(size), first), number, np.uint64(digest("baseline", seed, text)))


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
    n = space.size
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
            space.cbs.ravel(),
            steps.ravel(),
            ahead,
            *_deck(space.by_content(), first),
            samples,
            np.uint64(_stream(space, seed)),
            np.array(marks, np.int64).reshape(-1, 2),
        )
        rows = iter((better, equal, samples - better - equal) for better, equal in found.tolist())
        counts += [[next(rows) for _ in scores[index]] for index, _ in group]
    return counts
