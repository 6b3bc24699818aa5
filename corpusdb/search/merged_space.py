"""The search space of one text under one metric, with interchangeable units merged."""

import math
from typing import NamedTuple

from corpusdb.search.kernels import merging
from corpusdb.search.space import NO_TABLE, Costs

WORD = 8
SLICE = 1 << 12  # the sets that a kernel takes between two reports of progress


class Forecast(NamedTuple):
    """The rough cost of a count, on one core."""

    seconds: float
    bytes: int


class MergedSpace:
    """The orderings that begin with `first` (with any unit, if None). See `kernels.merging` for the terms."""

    def __init__(self, costs: Costs, first: int | None) -> None:
        self.first, self.units, self.span = first, len(costs.cbs), costs.span
        self.kind_of, sizes, slots, steps, landing, between = merging.build(
            costs.cbs, costs.steps, costs.ahead, -1 if first is None else first
        )
        self.arrays = (sizes, slots, steps, landing, between if len(costs.ahead) else NO_TABLE)
        self.sizes: list[int] = sizes.tolist()
        self.slots: list[int] = slots.tolist()
        self.movable = self.units - (first is not None)
        self.twins = math.prod(map(math.factorial, self.sizes))  # orderings per sequence of kinds
        self.sets = math.prod([size + 1 for size in self.sizes])
        self.states = 1
        for kind, size in enumerate(self.sizes):
            self.states += self.sets // (size + 1) * size * (self.slots[kind + 1] - self.slots[kind])
