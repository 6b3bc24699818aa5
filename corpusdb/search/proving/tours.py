"""Costs of scope `next` as a travelling salesman's problem (Althaus, Karamanis & Koller 2004).

One more node, the *depot*, stands both before the first unit and after the last, so that an ordering is a tour. An
*arc* is a variable that is 1 if its head directly follows its tail. Constraints against subtours are too many to list,
so they are added when a relaxation breaks them (Dantzig, Fulkerson & Johnson 1954).
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import connected_components

from corpusdb.arrays import Array
from corpusdb.search.proving.relaxation import BROKEN, TOLERANCE, Constraints
from corpusdb.search.proving.turns import Turns

_DEPOT = ((0, 1), (0, 1), (0, 0))  # its row and its column in a table of steps, which cost nothing
_NEAREST = 5  # of each unit's cheapest arcs are active from the start


class Tours:
    """The arcs, and after them any `Turns`. If the start is `fixed`, unit 0 comes first."""

    def __init__(self, cbs: Array, steps: Array, fixed: bool, needs_direction: bool) -> None:
        self.depot, self.fixed, self.start = len(cbs), fixed, 0
        self.steps = np.pad(steps, _DEPOT)
        allowed = ~np.eye(self.depot + 1, dtype=bool)
        minds_cb = (steps[..., 0] != steps[..., 1]).any()
        # If a tour costs the same backwards, one variable serves both ways, or every search would be made twice.
        self.is_directed = needs_direction or minds_cb or (steps != steps.transpose(1, 0, 2)).any()
        if not self.is_directed:
            allowed = np.triu(allowed)
        elif fixed:
            allowed[self.depot, 1:] = allowed[: self.depot, 0] = False
        cbs = np.pad(cbs, (0, 1)) * (allowed & minds_cb)
        self.tails, self.heads, self.shifts = np.nonzero(np.stack([allowed, cbs != 0], axis=2))
        self.arcs = len(self.tails)
        self.turns = Turns(self.tails, self.heads, cbs[self.tails, self.heads], self.shifts) if cbs.any() else None
        self.width = self.turns.width if self.turns else self.arcs
        self.equations = Constraints.stack(
            [self._degrees(), *([self.turns.equations] if self.turns else [])], self.width
        )

    def _degrees(self) -> Constraints:
        """Each node is left once and entered once."""
        nodes, arcs = self.depot + 1, np.tile(np.arange(self.arcs), 2)
        if self.is_directed:
            return Constraints.of(np.append(self.tails, nodes + self.heads), arcs, 1, np.ones(2 * nodes), self.arcs)
        return Constraints.of(np.append(self.tails, self.heads), arcs, 1, np.full(nodes, 2), self.arcs)

    def _for_arcs(self, values: Array) -> Array:
        """A value for each variable, which is 0 for the turns."""
        return np.pad(values, (0, self.width - self.arcs))

    def costs(self, steps: Array) -> Array:
        return self._for_arcs(np.pad(steps, _DEPOT)[self.tails, self.heads, self.shifts])

    def stakes(self, costs: Array) -> Array:
        """How much less each arc costs than the dearest. The depot's arcs are free, but save nothing.

        Most steps of a text have the same, highest cost. To forbid one of those only lets another take its place.
        """
        is_step = (self.tails != self.depot) & (self.heads != self.depot)
        return self._for_arcs((costs.max() - costs[: self.arcs]) * is_step)

    def required(self) -> Array:
        """The variables that are 1 in every ordering."""
        return self._for_arcs((self.tails == 0) & (self.heads == self.depot) & (self.fixed and not self.is_directed))

    def promising(self, order: Array) -> Array:
        """The variables to begin with: the cheapest arcs, the depot's, those of a good ordering, and the turns."""
        least = self.steps.min(axis=2)[:-1, :-1] + np.diag(np.full(self.depot, np.inf))
        chosen = np.zeros(self.steps.shape[:2], bool)
        units = np.arange(self.depot)
        chosen[units[:, None], np.argsort(least, axis=1, kind="stable")[:, :_NEAREST]] = True
        chosen[np.argsort(least, axis=0, kind="stable")[:_NEAREST], units] = True
        chosen[order[:-1], order[1:]] = chosen[self.depot] = True
        return np.pad((chosen | chosen.T)[self.tails, self.heads], (0, self.width - self.arcs), constant_values=True)

    def follows(self, values: Array) -> Array:
        """The arcs' values as a table [tail, head]."""
        nodes = self.depot + 1
        return np.bincount(self.tails * nodes + self.heads, values[: self.arcs], nodes**2).reshape(nodes, nodes)

    def cuts(self, values: Array) -> Constraints:
        """Constraints that every tour keeps, and that these values break."""
        follows = self.follows(values)
        joins = follows + follows.T
        # A set of nodes holds fewer arcs than nodes. That says the same as it does of the rest, so take the smaller.
        sets = [inside if 2 * inside.sum() <= len(inside) else ~inside for inside in _subtours(joins)]
        found = [(np.outer(inside, inside), inside.sum() - 1) for inside in sets] or list(_blossoms(joins))
        arcs = [np.flatnonzero(pairs[self.tails, self.heads]) for pairs, _ in found]
        limits = np.array([limit for _, limit in found])
        cuts = Constraints.each([(own, np.ones_like(own)) for own in arcs], limits, self.width)
        return Constraints.stack([cuts, self.turns.cuts(values)], self.width) if self.turns else cuts

    def rounded(self, values: Array) -> Array:
        """An ordering near a relaxation's values. It goes on by the highest value, and then by the lowest cost."""
        follows, least = self.follows(values), self.steps.min(axis=2)
        wanted = (follows if self.is_directed else follows + follows.T) - TOLERANCE * least / (least.max() + 1)
        order = [self.depot, 0] if self.fixed else [self.depot]
        wanted[:, order] = -np.inf
        while len(order) <= self.depot:
            order.append(int(wanted[order[-1]].argmax()))
            wanted[:, order[-1]] = -np.inf
        return np.array(order[1:])


def _subtours(joins: Array) -> Iterator[Array]:
    """Sets of nodes that are joined to the rest by less than the two arcs of a tour. It finds one if there is any.

    Groups of nodes are merged two at a time, such that the thinnest cut is a group at some time: by the test of
    Padberg & Rinaldi (1990) where it applies, and else by a phase of Stoer & Wagner (1997).
    """
    parts, part_of = connected_components(joins > TOLERANCE, directed=False)
    if parts > 1:
        yield from (part_of == part for part in range(parts))
        return
    joins, groups = joins.copy(), np.eye(len(joins), dtype=bool)
    while (last := len(joins) - 1) > 1:
        excess = 2 * joins - joins.sum(axis=1)
        a, b = divmod(int(excess.argmax()), len(joins))
        if excess[a, b] < -TOLERANCE or a == b:
            a, b = _most_loosely_joined(joins)
        groups[a] |= groups[b]
        joins[a] += joins[b]
        joins[:, a] += joins[:, b]
        joins[a, a] = 0
        if joins[a].sum() - joins[a, b] < 2 - BROKEN:
            yield groups[a].copy()
        groups[b], joins[b] = groups[last], joins[last]
        joins[:, b] = joins[:, last]
        joins = joins[:last, :last]


def _most_loosely_joined(joins: Array) -> tuple[int, int]:
    """The last two nodes, if the one that is most tightly joined to those already taken is always taken next."""
    tightness, taken = np.zeros(len(joins)), []
    for _ in joins:
        taken.append(int(tightness.argmax()))
        tightness += joins[taken[-1]]
        tightness[taken[-1]] = -np.inf
    return taken[-2], taken[-1]


def _blossoms(joins: Array) -> Iterator[tuple[Array, int]]:
    """Broken constraints of Edmonds (1965), each as the pairs of nodes that it counts, and their limit.

    A tour crosses the border of a set an even number of times. So if an odd number of whole arcs leave the set, it
    must lose an arc inside, or one of those.
    """
    is_whole = joins > 1 - TOLERANCE
    _, part_of = connected_components((joins > TOLERANCE) & ~is_whole, directed=False)
    for part in np.flatnonzero(np.bincount(part_of) > 2):
        inside = part_of == part
        teeth = is_whole & np.outer(inside, ~inside)
        if teeth.sum() % 2:
            yield np.outer(inside, inside) | teeth | teeth.T, inside.sum() + teeth.sum() // 2
