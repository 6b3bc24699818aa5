"""A text as the kernels see it, and a metric as tables of costs over it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.errors import LimitError
from corpusdb.metrics.formulas import FEATURES, PRECEDENCE, Metric, Part
from corpusdb.model import ROLES, Evidence
from corpusdb.search.kernels import tables

NO_TABLE = np.zeros((0, 0), np.int64)
_ROLE_NUMBERS = {role: number for number, role in enumerate(ROLES)}


class Costs(NamedTuple):
    """One metric on one text. A score is one number below `span`, whose digits are the formula's parts."""

    cbs: Array
    steps: Array
    ahead: Array
    scales: Array
    floors: Array
    span: int

    def score(self, orders: Sequence[Sequence[int]] | Array) -> Array:
        return tables.score_orders(self.cbs, self.steps, self.ahead, np.ascontiguousarray(orders, np.int64))

    def parts(self, score: int) -> tuple[int, ...]:
        """A score as the formula writes it."""
        digits = []
        for scale, floor in zip(self.scales.tolist(), self.floors.tolist(), strict=True):
            digit, score = divmod(int(score), scale)
            digits.append(digit + floor)
        return tuple(digits)


class Space:
    """The features of every possible step in a text. Units are numbered as the annotation lists them."""

    def __init__(self, annotation: Evidence) -> None:
        self.evidence = annotation
        self.size = len(annotation.cf_lists)
        numbers: dict[str | None, int] = {}
        starts, entities = [0], []
        for cf in annotation.cf_lists:
            entities += [numbers.setdefault(entity, len(numbers) + 1) for entity in cf]
            starts.append(len(entities))
        roles = np.zeros(len(entities), np.int64)
        for start, unit_roles in zip(starts, annotation.roles or (), strict=False):
            if unit_roles:
                roles[start : start + len(unit_roles)] = [_ROLE_NUMBERS[role] for role in unit_roles]
        self.cbs, self.features = tables.relate(
            np.array(starts, np.int64), np.array(entities, np.int64), roles, numbers.get(annotation.focus, 0)
        )

    def costs(self, metric: Metric) -> Costs:
        precedence = NO_TABLE
        if metric.precedence and self.evidence.predicates:
            cost, names = metric.precedence.cost, self.evidence.predicates
            precedence = np.array([[cost(a, b) for b in names] for a in names], np.int64)
        costs = Costs(self.cbs, *tables.weigh(self.features, _weights(metric.parts), precedence))
        if not costs.span:
            raise LimitError(
                f"The scores of {metric.name} on a text of {self.size} units do not fit in "
                f"{tables.SCORE_BITS} bits. Use smaller weights or fewer parts, or shorter texts."
            )
        return costs

    def count_features(self, orders: Array) -> Array:
        """A row per ordering and a column per feature."""
        return tables.count_features(self.cbs, self.features, np.ascontiguousarray(orders, np.int64))

    def by_content(self) -> list[int]:
        """The units in an order that owes nothing to how they were listed or named."""
        cf_lists, _, roles, predicates = self.evidence[:4]

        def content(unit: int) -> tuple[object, ...]:
            unit_roles = tuple(roles[unit] or ()) if roles else ()
            return tuple(cf_lists[unit]), unit_roles, (predicates[unit] or "") if predicates else ""

        return sorted(range(self.size), key=content)


@lru_cache(maxsize=256)
def _weights(parts: tuple[Part, ...]) -> Array:
    return np.array([[dict(part).get(name, 0) for name in (*FEATURES, PRECEDENCE)] for part in parts], np.int64)


def all_orders(size: int, first: int | None) -> Array:
    """Every ordering of a search space, in lexicographic order. Do not write to the result."""
    return _short_orders(size, first) if size <= 7 else _orders(size, first)


def _orders(size: int, first: int | None) -> Array:
    head = () if first is None else (first,)
    rest = permutations(unit for unit in range(size) if unit != first)
    return np.fromiter((head + tail for tail in rest), np.dtype((np.int64, (size,))))


_short_orders = lru_cache(maxsize=None)(_orders)
