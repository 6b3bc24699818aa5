"""The best ordering and the proof that it is best, by branch and cut (Padberg & Rinaldi 1991).

A region of the search space is dropped once its relaxation shows that nothing in it beats the best ordering known.
Until then it gets more constraints, and when none is broken it is split in two. Scores are whole numbers, so a bound
is rounded up: that ends the search at once where many orderings tie.

The parts of a formula are settled from left to right, each among the orderings that are best in those before it.
"""

import heapq
import itertools
from dataclasses import replace

import numpy as np
from scipy import sparse

from corpusdb.arrays import Array
from corpusdb.search import heuristic
from corpusdb.search.best import Scored
from corpusdb.search.costs import Costs
from corpusdb.search.proving.programme import Programme
from corpusdb.search.proving.relaxation import TOLERANCE, Budget, Certificate, Constraints, Region, relax

_ENTERING = 4  # variables for each unit that may become active in one round
_LOOSE = 0.5  # a cut with this much slack is not handed down to the halves of a region
_ROUND_WORK = 80  # for each variable, to find cuts and to look for better orderings


def solve(costs: Costs, units: Array, fixed: bool, known: Scored, work: int) -> tuple[Scored, int]:
    """The best ordering found from `known` on, and a score that none is below. They meet unless `work` runs out.

    The solver sees the units only in the order of `units`. If the start is `fixed`, the first of them stays first.
    """
    square = np.ix_(units, units)
    ahead = costs.ahead[square] if len(costs.ahead) else costs.ahead
    costs = replace(costs, cbs=costs.cbs[square], steps=costs.steps[square], ahead=ahead)
    best = _Incumbent(costs, fixed, np.argsort(units)[list(known[1])])
    programme, budget = Programme(costs, fixed), Budget(work)
    region, bound = programme.whole_region(best.order), 0
    for place_value, digits in programme.parts():
        part = _Part(programme, digits, place_value, bound, best, budget)
        lowest = part.search(region)
        bound += lowest * part.step
        if lowest < part.to_beat:
            break
        region = part.ties(region)
        programme.require(Constraints(sparse.csr_array(part.objective[None]), np.array([lowest])))
    return (best.score, tuple(units[best.order].tolist())), bound


class _Incumbent:
    """The best ordering known. Its score is always added up from the ordering itself, in whole numbers."""

    def __init__(self, costs: Costs, fixed: bool, order: Array) -> None:
        self.costs, self.fixed = costs, fixed
        self.order, self.score = order, int(costs.score(order[None])[0])

    def try_near(self, start: Array, seed: int) -> None:
        order = heuristic.polish(self.costs, start, self.fixed, seed)
        score = int(self.costs.score(order[None])[0])
        if score < self.score:
            self.order, self.score = order, score


class _Part:
    """The search under one part of the formula. The parts before it are proven to add `settled` to the best score.

    Values are counted in `step`s, the least by which two scores can differ in this part.
    """

    def __init__(
        self, programme: Programme, digits: Array, place_value: int, settled: int, best: _Incumbent, budget: Budget
    ) -> None:
        self.programme, self.settled, self.best, self.budget = programme, settled, best, budget
        divisor = int(np.gcd.reduce(digits)) or 1
        self.objective, self.step = digits // divisor, place_value * divisor
        self.stakes = programme.stakes(self.objective)
        self.root: tuple[Region, Certificate] | None = None  # the last relaxation before any split

    @property
    def to_beat(self) -> int:
        return (self.best.score - self.settled) // self.step

    def search(self, whole: Region) -> int:
        """A value that no ordering is below. It is `to_beat` if the search has come to an end."""
        newest = itertools.count(-1, -1)
        queue = [(0, 0, whole)]  # the lowest bound first, and among equals the newest
        undecided = []  # the bounds of regions that could be neither dropped nor split
        while queue and queue[0][0] < self.to_beat and self.budget.left > 0:
            bound, _, region = heapq.heappop(queue)
            bound, halves = self._explore(bound, region, is_root=region is whole)
            if not halves:
                undecided.append(bound)
            for half in halves:
                heapq.heappush(queue, (bound, next(newest), half))
        return min([self.to_beat, *undecided, *(bound for bound, _, _ in queue)])

    def ties(self, whole: Region) -> Region:
        """A smaller region that still holds every ordering that is as good in this part as the best one."""
        if self.root is None:
            return whole
        region, certificate = self.root
        return certificate.narrowed(region, self.to_beat)

    def _explore(self, bound: int, region: Region, is_root: bool) -> tuple[int, list[Region]]:
        """A region's bound, and its halves if it needs splitting. Each round adds variables and cuts."""
        while relaxed := relax(self.objective, self.programme.equations, region, self.budget):
            self.budget.spend(_ROUND_WORK * self.programme.width)
            values, certificate = relaxed
            entering = self._entering(region, certificate)
            if values is None:
                if certificate.bound > 0:
                    return self.to_beat, []
                if not entering.any():
                    break
                region = region._replace(active=region.active | entering)
                continue

            bound = max(bound, certificate.bound)
            if is_root:
                self.root = region, certificate
            if bound >= self.to_beat:
                break
            cuts = self.programme.cuts(values, self.best.order)
            is_complete = not len(cuts.limits) and not entering.any()
            if is_complete or is_root:
                for start in self.programme.rounded(values):
                    self.best.try_near(start, seed=self.budget.spent)
            if bound >= self.to_beat:
                break
            if is_complete or not is_root:  # the root keeps its ties, for the next part
                region = certificate.narrowed(region, self.to_beat - 1)
            if is_complete:
                return bound, self._halves(region, values)
            region = region._replace(
                cuts=Constraints.stack([region.cuts, cuts], len(values)), active=region.active | entering
            )
        return bound, []

    def _entering(self, region: Region, certificate: Certificate) -> Array:
        """The inactive variables that would lower the relaxation's value most."""
        is_idle = ~region.active & (region.lower < region.upper)
        wanted = np.flatnonzero(is_idle & (certificate.reduced < -TOLERANCE * certificate.scale))
        most_wanted = wanted[np.argsort(certificate.reduced[wanted], kind="stable")]
        entering = np.zeros(len(is_idle), bool)
        entering[most_wanted[: _ENTERING * len(self.best.order)]] = True
        return entering

    def _halves(self, region: Region, values: Array) -> list[Region]:
        """The region with one variable set to 0, and set to 1: a doubtful one, on which much hangs."""
        stakes = self.stakes * (region.lower < region.upper)
        if not stakes.any():  # all are settled, so one more round decides the region
            return [region]
        doubts = np.minimum(values, 1 - values)
        urgency = stakes * doubts * (doubts > TOLERANCE)
        if not urgency.any():
            # The relaxation is an ordering, and rounding errors keep its bound low. Each split leaves less to round.
            urgency = stakes * (1 + values)
        variable = int(urgency.argmax())
        lower, upper = region.lower.copy(), region.upper.copy()
        lower[variable], upper[variable] = True, False
        region = region._replace(cuts=region.cuts.only(region.cuts.limits - region.cuts.matrix @ values < _LOOSE))
        return [region._replace(upper=upper), region._replace(lower=lower)]
