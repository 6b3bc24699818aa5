"""A text as the kernels see it: its features' values, and from them any metric's costs."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features import FUSED
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.layers import CF
from corpusdb.coherence.metrics.formulas import Weight
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import BEFORE, NEXT, ROLES, WHOLE, Evidence
from corpusdb.search import content_order
from corpusdb.search.costs import NO_TABLE, Costs, Scoring, WholeScoring
from corpusdb.search.kernels import tables
from corpusdb.search.limits import LARGEST_SCORE, too_large
from corpusdb.search.weighing import NO_TABLES, Weighing

_ROLE_NUMBERS = {role: number for number, role in enumerate(ROLES)}
_NO_FUSED = np.zeros((0, 0, 2, len(FUSED)), np.int16)


class Space:
    """The search space of one text. Units are numbered as the evidence lists them."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.size = evidence.size
        self._tables: dict[Feature, Array] = {}

    @cached_property
    def _fused(self) -> tuple[Array, Array]:
        """The CB of every possible step, and its values of Centering's features and the grid's."""
        text = self.evidence
        numbers: dict[str | None, int] = {}
        starts, entities = [0], []
        for cf in text.cf_lists:
            entities += [numbers.setdefault(entity, len(numbers) + 1) for entity in cf]
            starts.append(len(entities))
        roles = np.zeros(len(entities), np.int64)
        for start, unit_roles in zip(starts, text.roles or (), strict=False):
            if unit_roles:
                roles[start : start + len(unit_roles)] = [_ROLE_NUMBERS[role] for role in unit_roles]
        focus = numbers.get(text.focus, 0)
        return tables.relate(np.array(starts, np.int64), np.array(entities, np.int64), roles, focus)

    def scope(self, feature: Feature) -> str:
        if feature.scope:
            return feature.scope
        assert self.evidence.scores is not None
        return self.evidence.scores[feature.name].scope

    def table(self, feature: Feature) -> Array:
        """The table [a, b] of a feature that is not fused, times its resolution."""
        if feature not in self._tables:
            assert feature.values is not None
            table = _at_resolution(feature, feature.values(self.evidence))
            np.fill_diagonal(table, 0)
            self._tables[feature] = table
        return self._tables[feature]

    def most_in_a_step(self, name: str) -> int:
        """The highest value that one of the fused features has in any step."""
        return int(self._fused[1][..., FUSED.index(name)].max())

    def totals(self, feature: Feature, orders: Array) -> Array:
        """A feature's value for each row of `orders`, times its resolution."""
        if feature.scope == WHOLE:
            assert feature.values is not None
            return _at_resolution(feature, feature.values(self.evidence, orders))
        if feature.name in FUSED:
            return self.count_fused(orders)[:, FUSED.index(feature.name)].astype(np.int64)
        if self.scope(feature) == NEXT:
            return self.table(feature)[orders[:, :-1], orders[:, 1:]].sum(axis=1)
        if feature.any_scale:  # the kernel adds only whole numbers
            by_place = (self.table(feature)[orders[:, :at], orders[:, [at]]].sum(axis=1) for at in range(self.size))
            return sum(by_place, np.zeros(len(orders)))
        no_cbs, no_steps = np.zeros((self.size,) * 2, np.uint32), np.zeros((self.size, self.size, 2), np.int64)
        return tables.score_orders(no_cbs, no_steps, self.table(feature), np.ascontiguousarray(orders, np.int64))

    def by_place(self, feature: Feature, order: Sequence[int]) -> Array:
        """What each unit of one ordering adds to that total by standing where it does. Not for scope `whole`."""
        units = np.array(order)
        if self.scope(feature) == BEFORE:
            return np.triu(self.table(feature)[np.ix_(units, units)]).sum(axis=0)
        before, now = units[:-1], units[1:]
        if feature.name not in FUSED:
            return np.append(0, self.table(feature)[before, now])
        all_cbs, values = self._fused
        cbs = all_cbs[before, now]
        previous = np.append(0, cbs)[:-1]
        shifts = (previous != 0) & (previous != cbs)
        return np.append(0, values[before, now, shifts.astype(int), FUSED.index(feature.name)])

    def count_fused(self, orders: Array) -> Array:
        """A row per ordering, and a column for each of FUSED."""
        return tables.count_features(*self._fused, np.ascontiguousarray(orders, np.int64))

    def scoring(self, metric: Metric) -> Scoring:
        """How to score orderings under any metric."""
        if metric.is_whole:
            return WholeScoring.of(metric, partial(self._whole_parts, metric), self._some_orders(metric))
        return self.costs(metric)

    def _some_orders(self, metric: Metric) -> Array:
        """A few orderings that owe nothing to the listed one, to show the size of a scorer's values."""
        units = self.by_content(metric) if any(metric.any_scale) else list(range(self.size))
        return np.array([np.roll(units[::way], turn) for way in (1, -1) for turn in range(min(self.size, 4))])

    def costs(self, metric: Metric) -> Costs:
        """The tables of a metric that has no feature of whole orderings."""
        cbs, fused = self._fused if CF in metric.needs else (np.zeros((self.size,) * 2, np.uint32), _NO_FUSED)
        weights, others = _split_features(metric.parts, metric.divisors, tuple(metric.features))
        nexts = befores = NO_TABLES
        divisors: Sequence[Weight] = metric.divisors
        if others:
            weighing = Weighing(self, metric)
            divisors, weights = weighing.divisors, weighing.fused_weights()
            nexts, befores = weighing.tables(NEXT), weighing.tables(BEFORE)
        steps, ahead, scales, floors, span = tables.weigh(self.size, fused, weights, nexts, befores)
        if not span:
            raise too_large(metric, self.size)
        return Costs(metric, scales, floors, int(span), divisors, cbs, steps, ahead if len(ahead) else NO_TABLE)

    def _whole_parts(self, metric: Metric, orders: Array) -> list[Array]:
        """Each part's value for each ordering, times the part's divisor. Only a user's scores make them floats."""
        totals = {name: self.totals(feature, orders) for name, feature in metric.features.items()}
        parts = []
        for weights, any_scale in zip(metric.whole_weights, metric.any_scale, strict=True):
            values = np.column_stack([totals[name] for name in weights])
            factors = np.array(list(weights.values()), float)
            if not any_scale and abs(values).max(axis=0) @ abs(factors) >= LARGEST_SCORE:
                raise too_large(metric, self.size)
            parts.append(values @ (factors if any_scale else np.array(list(weights.values()), np.int64)))
        return parts

    def by_content(self, metric: Metric | None = None) -> list[int]:
        """The units in an order that owes nothing to how they were listed or named."""
        return content_order.by_content(self.evidence, metric, self.table)


def _at_resolution(feature: Feature, values: object) -> Array:
    scaled = np.asarray(values, float) * feature.resolution
    if feature.any_scale:
        return scaled
    rounded = np.rint(scaled)
    assert feature.real or (rounded == scaled).all(), f"{feature.name} has fractions, so it must be declared real"
    return rounded.astype(np.int64)


@lru_cache(maxsize=256)
def _split_features(parts: tuple, divisors: tuple[int, ...], names: tuple[str, ...]) -> tuple[Array, list[str]]:
    """Each part's whole weights for the fused features, and the names of the other features."""
    weights = [
        [int(dict(part).get(name, 0) * divisor) for name in FUSED]
        for part, divisor in zip(parts, divisors, strict=True)
    ]
    return np.array(weights, np.int64), [name for name in names if name not in FUSED]
