"""Populations of orderings for `splitting`, and the random walks that keep them uniform within a level."""

import itertools
import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import digest
from corpusdb.search import padded, progress
from corpusdb.search.costs import Costs, Scoring
from corpusdb.search.kernels import walks
from corpusdb.search.sampled import Deck

_SHUFFLES = 2048  # in the first population
_POPULATION = 16_384  # the most orderings in a later one


class Population(NamedTuple):
    orders: Array
    scores: Array

    def share(self, score: int) -> float:
        """The share of its orderings that score at most this."""
        return np.count_nonzero(self.scores <= score) / len(self.scores)


class Walker(ABC):
    """Gives each population a random stream of its own, and counts the `moves` made so far."""

    moves_per_unit: int  # the most work for one rate
    usual_moves: int  # within one level of one run
    most_moves: int  # likewise

    def __init__(self, scoring: Scoring, deck: Deck) -> None:
        self.scoring, self.deck, self.moves = scoring, deck, 0
        self.streams = (digest("splitting", deck.stream, call) for call in itertools.count())

    def shuffle(self) -> Population:
        """A population of the whole search space."""
        orders = self.deck._replace(stream=next(self.streams)).draw(_SHUFFLES)
        self.moves += _SHUFFLES
        return Population(orders, self.scoring.score(orders))

    @abstractmethod
    def resample(self, population: Population, level: int, moves: int) -> Population:
        """A population within a level, by walks from the members of an earlier one that are within it."""


class TableWalker(Walker):
    moves_per_unit, most_moves = 4_000_000, 1 << 22
    _STRIDE = 8  # the fewest moves between two looks at a walk

    def __init__(self, costs: Costs, deck: Deck) -> None:
        super().__init__(costs, deck)
        self.tables, self.usual_moves = padded.tables(costs), 512 * max(len(deck.units), 32)

    def shuffle(self) -> Population:
        orders, scores = super().shuffle()
        return Population(padded.orders(orders), scores)

    def resample(self, population: Population, level: int, moves: int) -> Population:
        number = max(1, math.isqrt(moves) // 16)
        looks = min(moves // self._STRIDE, _POPULATION) // number
        stride, stream = moves // (number * looks), np.uint64(next(self.streams))
        self.moves += moves
        progress.advance(0)  # a chance to stop
        return Population(
            *walks.resample(*self.tables, self.deck.fixed, *population, level, number, looks, stride, stream)
        )


class WholeWalker(Walker):
    """Walks for a metric without tables. They move in step, so that a batch of orderings is scored at a time."""

    moves_per_unit, usual_moves, most_moves = 200_000, 8192, 1 << 18

    def resample(self, population: Population, level: int, moves: int) -> Population:
        number = max(1, math.isqrt(moves) // 2)
        survivors = np.flatnonzero(population.scores <= level)
        offset = next(self.streams) % len(survivors)
        parents = survivors[(offset + np.arange(number) * len(survivors)) // number]  # as the kernel picks them
        orders, scores = population.orders[parents], population.scores[parents]
        stride = math.ceil(moves / _POPULATION)
        looks = []
        for step in range(moves // number):
            moved = walks.propose(orders, self.deck.fixed, np.uint64(next(self.streams)))
            moved_scores = self.scoring.score(moved)
            is_kept = moved_scores <= level
            orders, scores = np.where(is_kept[:, None], moved, orders), np.where(is_kept, moved_scores, scores)
            if step % stride == stride - 1:
                looks.append((orders, scores))
            progress.advance(0)
        self.moves += moves
        return Population(*map(np.concatenate, zip(*looks, strict=True)))
