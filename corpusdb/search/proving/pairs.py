"""Costs of scope `before` as a linear ordering problem (Grötschel, Jünger & Reinelt 1984).

Each pair of units has a variable, which is 1 if the pair stands in its dearer order. The pairs make an ordering if no
three units form a cycle. Those constraints are added when a relaxation breaks them.
"""

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.proving.relaxation import BROKEN, Constraints
from corpusdb.search.proving.tours import Tours


class Pairs:
    """The variables are numbered from `start`. If the first unit is `fixed`, it is unit 0."""

    def __init__(self, ahead: Array, fixed: bool, start: int) -> None:
        self.fixed, self.start = fixed, start
        # [a, b] is True if the variable says that a comes before b, and False if it says the opposite.
        self.is_dearer = (ahead > ahead.T) | np.triu(ahead == ahead.T, 1)
        self.earlier, self.later = np.nonzero(self.is_dearer)
        self.width = self.start + len(self.earlier)
        self.variable = np.zeros_like(ahead)
        self.variable[self.earlier, self.later] = np.arange(self.start, self.width)
        self.variable += self.variable.T

    def costs(self, ahead: Array) -> tuple[Array, int]:
        """What each variable adds, and the cost if all are 0."""
        return (ahead - ahead.T)[self.earlier, self.later], int(ahead[self.later, self.earlier].sum())

    def stakes(self, costs: Array) -> Array:
        return abs(costs)

    def required(self) -> Array:
        return (self.earlier == 0) & self.fixed

    def forbidden(self) -> Array:
        return (self.later == 0) & self.fixed

    def precedes(self, values: Array) -> Array:
        """The values as a table [a, b] of how far a comes before b."""
        table = np.where(self.is_dearer, values[self.variable], 1 - values[self.variable])
        np.fill_diagonal(table, 0)
        return table

    def rounded(self, values: Array) -> Array:
        """An ordering near a relaxation's values: a unit is early if it precedes many."""
        lead = self.precedes(values).sum(axis=1)
        if self.fixed:
            lead[0] = np.inf
        return np.argsort(-lead, kind="stable")

    def cuts(self, values: Array, order: Array, tours: Tours | None) -> Constraints:
        """Constraints that every ordering keeps, and that these values break. `order` is the best known.

        In a formula with both scopes, they also tie the pairs to the arcs of `tours`.
        """
        precedes = self.precedes(values)
        if tours is None:
            return self._at_most(2, _sides(_distinct(_cycles(precedes, precedes, order))))
        # If b directly precedes a, then a does not precede b, and no third unit stands between them. So that arc can
        # be counted with a before b, both alone and in a cycle (Sarin, Sherali & Bhootra 2005).
        opening = precedes + tours.follows(values)[:-1, :-1].T
        both_ways, cycles = np.argwhere(opening > 1 + BROKEN), _cycles(opening, precedes, order)
        blocks = [
            self._with_arcs(self._at_most(1, both_ways[:, None]), tours, both_ways),
            self._with_arcs(self._at_most(2, _sides(cycles)), tours, cycles),
        ]
        return Constraints.stack(blocks, self.width)

    def _at_most(self, limit: int, sides: Array) -> Constraints:
        """For each row of `sides`, the constraint that at most `limit` of its pairs (a, b) have a before b."""
        a, b = sides[..., 0], sides[..., 1]
        is_dearer, rows = self.is_dearer[a, b], np.repeat(np.arange(len(sides)), sides.shape[1])
        signs = np.where(is_dearer, 1, -1).ravel()
        return Constraints.of(rows, self.variable[a, b].ravel(), signs, limit - (~is_dearer).sum(axis=1), self.width)

    def _with_arcs(self, rows: Constraints, tours: Tours, units: Array) -> Constraints:
        """The constraints, each with the arcs added that lead from the second of its `units` to the first."""
        row_of = np.full(tours.steps.shape[:2], -1)
        row_of[units[:, 1], units[:, 0]] = np.arange(len(units))
        at = row_of[tours.tails, tours.heads]
        arcs = np.flatnonzero(at >= 0)
        return Constraints(rows.matrix + Constraints.of(at[arcs], arcs, 1, rows.limits, self.width).matrix, rows.limits)


def _cycles(opening: Array, precedes: Array, order: Array) -> Array:
    """Rows (a, b, c) for which `opening[a, b] + precedes[b, c] + precedes[c, a]` exceeds 2; one at most for each a, b.

    A relaxation has far more cycles than a proof must forbid. It needs those that the best ordering only just avoids,
    so the pairs of `order` count for a little more, as long as that finds any.
    """
    places, units = np.argsort(order), np.arange(len(order))
    a, b = units[:, None], units
    for guide in (precedes + 0.1 * (places[:, None] < places), precedes):
        c = np.array([(guide + guide[:, unit]).argmax(axis=1) for unit in units])
        is_cycle = (opening + precedes[b, c] + precedes[c, a] > 2 + BROKEN) & (a != b) & (b != c) & (c != a)
        if is_cycle.any():
            break
    return np.column_stack([np.argwhere(is_cycle), c[is_cycle]])


def _distinct(cycles: Array) -> Array:
    """Each cycle once, though it may have been found from each of its sides."""
    from_lowest = (cycles.argmin(axis=1)[:, None] + np.arange(3)) % 3
    return np.unique(np.take_along_axis(cycles, from_lowest, axis=1), axis=0)


def _sides(cycles: Array) -> Array:
    return cycles[:, [[0, 1], [1, 2], [2, 0]]]
