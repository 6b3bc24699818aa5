"""Exact search over the ways to cut n units into sentences, for many orderings of that length at once.

A grouping's score is the sum of its sentences' scores, and a score for their number. All that matters for what
follows a cut is its place and the number of sentences before it, so those are the states of a dynamic programme.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array


class Lattice(NamedTuple):
    """A value for each choice: its score, or its probability.

    `sentences` is indexed [ordering, first unit, size - 1]. A sentence that would run past the end is ignored.
    `counts` is indexed [ordering, number of sentences]. Where that number does not matter, it has only one column.
    """

    sentences: Array
    counts: Array


def best(scores: Lattice) -> list[tuple[int, ...]]:
    """The sizes of each ordering's best grouping. Of equally good ones, it takes the one that cuts earliest."""
    rest, groupings = _rest(scores, lambda choices: choices.max(axis=1)), []
    units, counts = scores.sentences.shape[1], scores.counts.shape[1]
    for sentences, own in zip(scores.sentences, rest, strict=True):
        start, sizes = 0, list[int]()
        while start < units:
            after = own[start + 1 : start + 1 + sentences.shape[1], (len(sizes) + 1) % counts]
            sizes.append(1 + int(np.argmax(sentences[start, : len(after)] + after)))
            start += sizes[-1]
        groupings.append(tuple(sizes))
    return groupings


def probabilities(scores: Lattice) -> tuple[Array, Lattice]:
    """The logarithm of each ordering's partition function, and the probability of each sentence and each count."""
    rest = _rest(scores, _log_sum)
    reached, sentences = np.zeros(rest.shape), np.zeros(scores.sentences.shape)
    reached[:, 0, 0] = 1
    for start in range(scores.sentences.shape[1]):
        taken = reached[:, start, None] * np.exp(_choices(scores, rest, start) - rest[:, start, None])
        sizes = taken.shape[1]
        sentences[:, start, :sizes] = taken.sum(axis=2)
        reached[:, start + 1 : start + 1 + sizes] += np.roll(taken, 1, axis=2)
    return rest[:, 0, 0], Lattice(sentences, reached[:, -1])


def _log_sum(choices: Array) -> Array:
    """SciPy's `logsumexp` over the sizes, without the checks that would take most of the time."""
    highest = choices.max(axis=1)
    return highest + np.log(np.exp(choices - highest[:, None]).sum(axis=1))


def _rest(scores: Lattice, combine: Callable[[Array], Array]) -> Array:
    """The combined score of all the ways to go on from each state, as [ordering, units so far, sentences so far]."""
    orderings, units, _ = scores.sentences.shape
    rest = np.empty((orderings, units + 1, scores.counts.shape[1]))
    rest[:, units] = scores.counts
    for start in reversed(range(units)):
        rest[:, start] = combine(_choices(scores, rest, start))
    return rest


def _choices(scores: Lattice, rest: Array, start: int) -> Array:
    """The score of going on with a sentence of each size, as [ordering, size - 1, sentences so far].

    Rolling adds one to the count. What wraps round is a state that is never reached, or else the only column.
    """
    after = np.roll(rest[:, start + 1 : start + 1 + scores.sentences.shape[2]], -1, axis=2)
    return scores.sentences[:, start, : after.shape[1], None] + after
