"""A metric's costs on a text as a programme in zeros and ones, whose solutions are the orderings."""

from collections.abc import Iterator

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.costs import Costs
from corpusdb.search.proving.pairs import Pairs
from corpusdb.search.proving.relaxation import Constraints, Region
from corpusdb.search.proving.tours import Tours


class Programme:
    """It has variables for each scope that costs something, and a last one that is always 1.

    If the start is `fixed`, unit 0 comes first.
    """

    def __init__(self, costs: Costs, fixed: bool) -> None:
        self.costs, has_pairs = costs, bool(costs.ahead.any())
        self.tours = Tours(costs.cbs, costs.steps, fixed, has_pairs) if costs.steps.any() else None
        self.pairs = Pairs(costs.ahead, fixed, self.tours.width if self.tours else 0) if has_pairs else None
        self.width = 1 + max((scope.width for scope in (self.tours, self.pairs) if scope), default=0)
        self.equations = Constraints.stack([self.tours.equations] if self.tours else [], self.width)
        self._charged: list[Tours | Pairs] = []  # the scopes of the parts so far. The others need no cuts yet.

    def parts(self) -> Iterator[tuple[int, Array]]:
        """Go through the formula's parts: each one's place value in a score, and what each variable adds to it."""
        later_steps, later_ahead = self.costs.steps, self.costs.ahead
        for place_value in self.costs.scales.tolist():
            steps, later_steps = np.divmod(later_steps, place_value)
            ahead, later_ahead = np.divmod(later_ahead, place_value)
            digits = np.zeros(self.width, np.int64)
            if self.tours and steps.any():
                digits[: self.tours.width] = self.tours.costs(steps)
                self._charge(self.tours)
            if self.pairs and ahead.any():
                digits[self.pairs.start : -1], digits[-1] = self.pairs.costs(ahead)
                self._charge(self.pairs)
            yield place_value, digits

    def _charge(self, scope: Tours | Pairs) -> None:
        if scope not in self._charged:
            self._charged.append(scope)

    def require(self, equations: Constraints) -> None:
        self.equations = Constraints.stack([self.equations, equations], self.width)

    def whole_region(self, order: Array) -> Region:
        """All orderings, of which `order` is a good one."""
        lower, upper, active = np.zeros(self.width, bool), np.ones(self.width, bool), np.ones(self.width, bool)
        lower[-1] = True
        if self.tours:
            arcs = slice(self.tours.width)
            lower[arcs], active[arcs] = self.tours.required(), self.tours.promising(order)
        if self.pairs:
            pairs = slice(self.pairs.start, -1)
            lower[pairs], upper[pairs] = self.pairs.required(), ~self.pairs.forbidden()
        return Region(lower, upper, Constraints.stack([], self.width), active)

    def cuts(self, values: Array, order: Array) -> Constraints:
        """Constraints that every ordering keeps, and that these values break. `order` is the best known."""
        blocks = []
        if self.tours and self.tours in self._charged:
            blocks.append(self.tours.cuts(values))
        if self.pairs and self.pairs in self._charged:
            blocks.append(self.pairs.cuts(values, order, self.tours if blocks else None))
        return Constraints.stack(blocks, self.width)

    def rounded(self, values: Array) -> list[Array]:
        """Orderings near a relaxation's values."""
        return [scope.rounded(values) for scope in self._charged]

    def stakes(self, objective: Array) -> Array:
        """How much hangs on each variable, which is 0 only if no part so far depends on it."""
        stakes = np.zeros(self.width)
        for scope in self._charged:
            own = objective[scope.start : scope.width]
            stakes[scope.start : scope.width] = 1 + scope.stakes(own)
        return stakes
