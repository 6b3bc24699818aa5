"""A metric's costs and a text's orderings in the form that `kernels.moves` works on."""

from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.search.kernels.moves import MARGIN
from corpusdb.search.space import Costs


class PaddedCosts(NamedTuple):
    """Costs with one more unit, which fills the margins for free. A table that a metric does not need is empty."""

    cbs: Array
    least: Array  # the lower of a step's two costs
    extras: Array  # what each of the two adds to that
    flips: Array  # [a, b]: what it costs to bring b before a


def tables(costs: Costs) -> PaddedCosts:
    steps = np.pad(costs.steps, ((0, 1), (0, 1), (0, 0)))
    least = steps.min(axis=2)
    extras = steps - least[:, :, None]
    flips = np.ascontiguousarray(costs.ahead.T - costs.ahead)
    return PaddedCosts(np.pad(costs.cbs, (0, 1)), least, extras if extras.any() else extras[:0], flips)


def orders(rows: Array) -> Array:
    units = rows.shape[1]
    padded = np.full((len(rows), units + 2 * MARGIN), units, np.uint16)
    padded[:, MARGIN:-MARGIN] = rows
    return padded


def units(order: Array) -> Array:
    """One ordering without its margins."""
    return order[MARGIN:-MARGIN].astype(np.int64)
