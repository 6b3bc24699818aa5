"""What a tour needs for `coherence` and the transitions, under which a step's cost depends on the CB before it.

A step with a CB has two arcs, with and without a shift. A *turn* is a variable that is 1 if a unit is entered with a
certain CB and left with a certain CB, and so decides which of the two is open. CB 0 is none.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from corpusdb.arrays import Array
from corpusdb.search.proving.relaxation import TOLERANCE, Constraints

_FINENESS = 10_000  # a flow must be in whole numbers
_WORTH_CUTTING = 0.02


class Turns:
    """The arguments have an item for each arc. The turns' variables follow those of the arcs."""

    def __init__(self, tails: Array, heads: Array, cbs: Array, shifts: Array) -> None:
        self.tails, self.heads, self.cbs = tails, heads, cbs
        entries: list[tuple[int, int, int]] = []  # row, column, value
        rows: dict[tuple[int, object], int] = {}
        turns: list[tuple[int, int, int]] = []
        # At each unit, the turns from a CB add up to the arcs that bring it, and likewise for the ways out.
        for unit in np.unique(tails[cbs != 0]).tolist():
            ways_in = {arc: int(cbs[arc]) for arc in np.flatnonzero(heads == unit).tolist()}
            ways_out = {arc: (int(cbs[arc]), int(shifts[arc])) for arc in np.flatnonzero(tails == unit).tolist()}
            for arc, way in [*ways_in.items(), *ways_out.items()]:
                entries.append((rows.setdefault((unit, way), len(rows)), arc, 1))
            for old in dict.fromkeys(ways_in.values()):
                for new, shift in dict.fromkeys(ways_out.values()):
                    if shift == (new != 0 and old not in (0, new)):
                        column = len(tails) + len(turns)
                        entries += [(rows[unit, old], column, -1), (rows[unit, (new, shift)], column, -1)]
                        turns.append((unit, old, new))
        self.units, self.olds, self.news = np.array(turns).T
        self.width = len(tails) + len(turns)
        at, columns, values = np.array(entries).T
        self.equations = Constraints.of(at, columns, values, np.zeros(len(rows)), self.width)

    def cuts(self, values: Array) -> Constraints:
        """Broken constraints that a run of steps with one CB must begin somewhere.

        Without them, a relaxation sends a CB round in a circle, and never pays for the shift to it.
        """
        is_doubtful = abs(values[: len(self.cbs)] - 0.5) < 0.5 - TOLERANCE
        # CBs are taken as they come, since their numbers follow the listed order.
        found = [cut for cb in dict.fromkeys(self.cbs[is_doubtful].tolist()) if cb for cut in self._runs(cb, values)]
        return Constraints.each(found, np.zeros(len(found)), self.width)

    def _runs(self, cb: int, values: Array) -> Iterator[tuple[Array, Array]]:
        """If a unit is entered with a CB, then in any set around it the run begins, or comes in from outside."""
        arcs = np.flatnonzero(self.cbs == cb)
        beginnings = np.flatnonzero((self.news == cb) & (self.olds != cb))
        source = int(self.tails.max()) + 1  # where all runs come from
        columns = np.append(arcs, len(self.cbs) + beginnings)
        tails = np.append(self.tails[arcs], np.full(len(beginnings), source))
        heads = np.append(self.heads[arcs], self.units[beginnings])
        capacities = np.zeros((source + 1, source + 1), np.int32)
        np.add.at(capacities, (tails, heads), np.rint(_FINENESS * values[columns]).astype(np.int32))
        graph, arriving = sparse.csr_array(capacities), capacities.sum(axis=0)
        is_covered = np.zeros(source + 1, bool)
        for unit in np.argsort(-arriving, kind="stable")[: np.count_nonzero(capacities[:-1].any(axis=0))].tolist():
            if is_covered[unit]:
                continue
            flow = maximum_flow(graph, source, unit)
            if arriving[unit] - flow.flow_value < _WORTH_CUTTING * _FINENESS:
                continue
            inside = np.zeros(source + 1, bool)
            inside[breadth_first_order((capacities > flow.flow.toarray()).T, unit, return_predecessors=False)] = True
            is_covered |= inside
            signs = (heads == unit).astype(int) - (inside[heads] & ~inside[tails])
            yield columns[signs != 0], signs[signs != 0]
