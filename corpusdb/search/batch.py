"""Short texts of one length as arrays: their features, and from them any metric's costs.

It does for many texts at once what `Space` and `kernels/tables.py` do for one, and needs no compiled code.
"""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.centering.transitions import TRANSITIONS
from corpusdb.coherence.features import FUSED
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import BEFORE, ROLES, Entries, Evidence
from corpusdb.search.enumeration import Tables
from corpusdb.search.limits import LARGEST_SCORE, SCORE_BITS, too_large


class BatchCosts(NamedTuple):
    """A metric on a batch. `scales`, `floors` and `divisors` are those of `Scoring`, with a row for each text."""

    tables: Tables
    scales: Array
    floors: Array
    divisors: Array

    def whole_parts(self, texts: Array, scores: Array) -> Array:
        """The parts of a score of each of some texts, each still multiplied by its divisor."""
        digits = []
        for scale in self.scales[texts].T:
            digit, scores = np.divmod(scores, scale)
            digits.append(digit)
        return np.column_stack(digits) + self.floors[texts]

    def parts(self, texts: Array, scores: Array) -> Array:
        return self.whole_parts(texts, scores) / self.divisors[texts]


class Batch:
    """Some texts of `size` units. Centering's features come from the `entries` of their CF lists.

    `evidence` is needed only for other features.
    """

    def __init__(self, texts: int, size: int, entries: Entries | None, evidence: Sequence[Evidence] = ()) -> None:
        self.texts, self.size, self._entries, self._evidence = texts, size, entries, evidence

    @classmethod
    def of(cls, evidence: Sequence[Evidence]) -> "Batch":
        """The batch of texts that are in memory already."""
        numbers: dict[str, int] = {}
        rows = []
        for at, text in enumerate(evidence):
            for unit, (cf, roles) in enumerate(zip_longest(text.cf_lists, text.roles or ())):
                for rank, entity in enumerate(cf):
                    number, role = numbers.setdefault(entity, len(numbers)), ROLES.index(roles[rank]) if roles else 0
                    rows.append((at, unit, rank, number, role, entity == text.focus))
        *columns, is_focus = np.array(rows, np.int64).reshape(-1, len(Entries._fields)).T
        return cls(len(evidence), evidence[0].size, Entries._make([*columns, is_focus > 0]), evidence)

    def costs(self, metric: Metric, wanted: Collection[int]) -> BatchCosts:
        """The tables of a metric that has no feature of whole orderings. They hold for the `wanted` texts only."""
        # Another text may lack what the metric needs, so a wanted one stands in for it.
        stand_in = min(wanted)
        evidence = [self._evidence[at if at in wanted else stand_in] for at in range(len(self._evidence))]
        if any(metric.any_scale):
            return self._costs_of_each(metric, evidence)
        texts, size = self.texts, self.size
        is_step = np.tile(~np.eye(size, dtype=bool) | (size == 1), (2, 1)).ravel()
        steps, ahead = np.zeros((texts, 2, size, size), np.int64), np.zeros((texts, size, size), np.int64)
        span = np.ones(texts, np.int64)
        scales: list[Array] = []
        floors: list[Array] = []
        tables = {name: self._table(feature, evidence) for name, feature in metric.features.items()}
        for weights in reversed(metric.whole_weights):
            largest = [int(np.abs(tables[name]).max()) * abs(int(weight)) for name, weight in weights.items()]
            if sum(largest) * size**2 >= LARGEST_SCORE:
                raise too_large(metric, size)
            nexts, befores = np.zeros_like(steps), np.zeros_like(ahead)
            for name, weight in weights.items():
                total = befores if metric.features[name].scope == BEFORE else nexts
                total += weight * tables[name]
            # Each cost is counted from the least that it can be, so that a part's digit is never negative.
            possible = nexts.reshape(texts, -1).compress(is_step, axis=1)
            low, high = possible.min(axis=1), possible.max(axis=1)
            least = np.minimum(befores, befores.swapaxes(1, 2))
            width = (high - low) * (size - 1) + 1 + (befores - least).sum(axis=(1, 2))
            if (width > (1 << SCORE_BITS) // span).any():
                raise too_large(metric, size)
            steps += (nexts - low[:, None, None, None]) * span[:, None, None, None]
            ahead += (befores - least) * span[:, None, None]
            scales.insert(0, span)
            floors.insert(0, low * (size - 1) + least.sum(axis=(1, 2)) // 2)
            span = span * width
        cbs = self._centering[0] if tables.keys() & set(FUSED) else np.zeros_like(ahead)
        divisors = np.tile(metric.divisors, (texts, 1))
        found = Tables(cbs, steps, ahead if ahead.any() else None)
        return BatchCosts(found, np.column_stack(scales), np.column_stack(floors), divisors)

    def _costs_of_each(self, metric: Metric, evidence: Sequence[Evidence]) -> BatchCosts:
        """A user's scores are made whole with as many digits as each text has room for."""
        from corpusdb.search.space import Space

        each = [Space(text).costs(metric) for text in evidence]
        none = np.zeros((self.size, self.size), np.int64)
        ahead = np.array([costs.ahead if len(costs.ahead) else none for costs in each])
        cbs, steps, scales, floors = (
            np.array([getattr(costs, name) for costs in each]) for name in ("cbs", "steps", "scales", "floors")
        )
        divisors = np.array([costs.divisors for costs in each], float)
        return BatchCosts(Tables(cbs, np.moveaxis(steps, -1, 1), ahead), scales, floors, divisors)

    def _table(self, feature: Feature, evidence: Sequence[Evidence]) -> Array:
        """A feature's values times its resolution. For neighbours, a second axis says whether the CB has shifted."""
        if feature.values is None:
            return self._centering[1][feature.name]
        values = feature.tables(evidence) if feature.tables else np.array(list(map(feature.values, evidence)), float)
        table = np.rint(values * feature.resolution).astype(np.int64) * ~np.eye(self.size, dtype=bool)
        return table if feature.scope == BEFORE else table[:, None]

    @cached_property
    def _centering(self) -> tuple[Array, dict[str, Array]]:
        """The CB of every step [text, a, b], or 0, and its values of Centering's features and the grid's."""
        assert self._entries is not None
        entries, size = self._entries, self.size
        a, b = _of_one_entity(entries.text * (int(entries.entity.max(initial=0)) + 1) + entries.entity, size)
        step = (entries.text[a] * size + entries.unit[a]) * size + entries.unit[b]

        def by_step(steps: Array, values: Array | None = None) -> Array:
            return np.bincount(steps, values, self.texts * size**2).astype(np.int64).reshape(-1, 1, size, size)

        features = {"shared": by_step(step)}
        roles = entries.role[a] * len(ROLES) + entries.role[b]
        for number, name in enumerate(f"grid_{before}{now}".lower() for before in ROLES for now in ROLES):
            features[name] = by_step(step[roles == number])

        # Entries are in the order of their ranks, so the CB is the first of a step's shared entities.
        ranked = np.argsort(a)
        step, first = np.unique(step[ranked], return_index=True)
        a, b = a[ranked[first]], b[ranked[first]]
        has_cb, salience = by_step(step), by_step(step, entries.rank[b] > 0)
        shift = np.arange(2).reshape(2, 1, 1)
        has_focus = np.zeros((self.texts, 1, 1, size), np.int64)
        has_focus[entries.text[entries.is_focus], 0, 0, entries.unit[entries.is_focus]] = 1
        features |= {
            "nocb": 1 - has_cb,
            "cheapness": by_step(step, entries.rank[a] > 0),
            "coherence": has_cb * shift,
            "salience": salience,
            "page_focus": (1 - has_cb) * (1 - has_focus),
        }
        for (is_shifted, is_retained), name in TRANSITIONS.items():
            features[name] = has_cb * (shift == is_shifted) * (salience == is_retained)
        return by_step(step, entries.entity[a] + 1)[:, 0], features


def _of_one_entity(keys: Array, most: int) -> tuple[Array, Array]:
    """Every two entries that have the same key, both ways round. No key has more than `most` entries."""
    order = np.argsort(keys, kind="stable")
    gaps = [(gap, np.flatnonzero(keys[order[gap:]] == keys[order[:-gap]])) for gap in range(1, most + 1)]
    a, b = np.concatenate([order[at] for _, at in gaps]), np.concatenate([order[at + gap] for gap, at in gaps])
    return np.concatenate([a, b]), np.concatenate([b, a])
