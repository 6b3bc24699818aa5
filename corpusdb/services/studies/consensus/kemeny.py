"""The orderings with the highest mean τ with some references: the rule of Kemeny (1959)."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import BEFORE, Evidence, PairScores, digest
from corpusdb.search import best_orders
from corpusdb.search.costs import Costs
from corpusdb.search.space import Space
from corpusdb.settings import EXACT_LIMITS, Settings
from corpusdb.stats.orderings import pairs, sign_table

_AGAINST = Metric("against", ((("against", 1),),))


class BestOrdering(NamedTuple):
    """One of the best orderings found. `ties` is how many there are, if that is known.

    A better ordering could go against majorities that sum to at most `gap` less. If that is 0, this one is best.
    """

    order: list[int]
    ties: int | None
    gap: int


class Kemeny:
    """`votes[a, b]` is how many more references put a before b than after it. `first` is a unit that must stay first.

    Where a majority puts every unit of one set before every other unit, so do all the best orderings. So the text
    falls into blocks, and each block is searched alone.
    """

    def __init__(self, votes: Array, first: int | None, settings: Settings, seed: int) -> None:
        self.votes, self.effort, self.seed = votes, settings.effort, seed
        self.exact_up_to = min(settings.exact_up_to, *EXACT_LIMITS.values())
        self.blocks = _blocks(votes > 0, first)

    def draw(self) -> BestOrdering:
        """The seed chooses among equally good orderings."""
        blocks = [self._search(block, digest(self.seed, number)) for number, block in enumerate(self.blocks)]
        order = [int(block[unit]) for block, drawn in zip(self.blocks, blocks, strict=True) for unit in drawn.order]
        ties = math.prod(drawn.ties or 0 for drawn in blocks)
        return BestOrdering(order, ties or None, sum(drawn.gap for drawn in blocks))

    def mean_signs(self) -> Array:
        """2 P(a before b) - 1 over the best orderings, as a table [a, b]. In a long block, one stands for them all."""
        rank = np.empty(len(self.votes))
        for number, block in enumerate(self.blocks):
            rank[block] = number
        signs = np.sign(rank - rank[:, None])
        for block in self.blocks:
            if len(block) > max(self.exact_up_to, 1):
                signs[block[:, None], block] = sign_table(self._search(block, self.seed, quick=True).order)
            elif len(block) > 1:
                signs[block[:, None], block] = _exact_signs(self._votes_in(block))
        return signs

    def _votes_in(self, block: Array) -> tuple[int, ...]:
        return tuple(self.votes[block[:, None], block].ravel().tolist())

    def _search(self, block: Array, seed: int, quick: bool = False) -> BestOrdering:
        if len(block) == 1:
            return BestOrdering([0], 1, 0)
        space, costs = _costs(self._votes_in(block))
        lowest = best_orders.lowest(
            space, costs, None, limit=1, exact_up_to=self.exact_up_to, seed=seed, effort=self.effort, quick=quick
        )
        [(score, order)] = lowest.orderings
        gap = 0 if lowest.bound is None else round(costs.parts(score)[0] - costs.parts(lowest.bound)[0])
        return BestOrdering(list(order), lowest.best_orders, gap)


def _blocks(wins: Array, first: int | None) -> list[Array]:
    """The smallest sets of units of which each wins against all of the later ones."""
    if first is not None:
        wins[:, first], wins[first] = False, np.arange(len(wins)) != first
    ranked = np.argsort(-wins.sum(axis=1), kind="stable")
    places = np.arange(len(wins))
    last_unbeaten = np.where(wins[ranked[:, None], ranked], 0, places).max(axis=1)
    ends = np.flatnonzero(np.maximum.accumulate(last_unbeaten) == places) + 1
    return [ranked[start:end] for start, end in zip([0, *ends[:-1]], ends, strict=True)]


def _costs(votes: tuple[int, ...]) -> tuple[Space, Costs]:
    """A table of scope `before`, which charges for the votes against."""
    table = PairScores("", _AGAINST.name, BEFORE, [max(-vote, 0) for vote in votes])
    space = Space(Evidence([()] * math.isqrt(len(votes)), scores={table.feature: table}))
    return space, space.costs(_AGAINST)


@lru_cache(maxsize=4096)
def _exact_signs(votes: tuple[int, ...]) -> Array:
    space, costs = _costs(votes)
    signs = np.zeros((space.size, space.size))
    signs[pairs(space.size)] = best_orders.summary(space, costs, None).mean_signs
    return signs - signs.T
