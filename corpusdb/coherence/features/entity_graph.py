"""The entity graph (Guinaudeau & Strube 2013).

Its value is the sum of w / (j - i) over all pairs of units at places i < j, divided by the number of units.
The three features differ in the weight w of a pair.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.layers import CF, ROLES
from corpusdb.model import WHOLE, Evidence

Entities = Mapping[str, int]  # a unit's entities, each with the weight of its role

_ROLE_WEIGHTS = {"S": 3, "O": 2, "X": 1}
# Whole numbers add up to the same total in any order, so the numbering of the units cannot tip a rounding.
_ONE = 2**36


def unweighted(a: Entities, b: Entities) -> int:
    """w is 1 if the two units share an entity."""
    return int(not a.keys().isdisjoint(b))


def weighted(a: Entities, b: Entities) -> int:
    """w is the number of entities that they share."""
    return len(a.keys() & b.keys())


def accumulated(a: Entities, b: Entities) -> int:
    """w is the sum, over the entities that they share, of the product of the two roles: S 3, O 2, X 1."""
    return sum(a[entity] * b[entity] for entity in a.keys() & b.keys())


def _entities(text: Evidence, unit: int) -> Entities:
    cf = text.cf_lists[unit]
    roles = (text.roles[unit] if text.roles else None) or "X" * len(cf)
    return {entity: _ROLE_WEIGHTS[role] for entity, role in zip(cf, roles, strict=True)}


def out_degree(weight: Callable[[Entities, Entities], int], text: Evidence, orders: Array) -> Array:
    units = [_entities(text, unit) for unit in range(text.size)]
    places = np.empty((text.size, len(orders)), np.int16)
    places[orders.T, np.arange(len(orders))] = np.arange(text.size)[:, None]
    nearness = np.rint(_ONE / np.maximum(np.arange(text.size), 1)).astype(np.int64)
    total = np.zeros(len(orders), np.int64)
    for a in range(text.size):
        for b in range(a):
            if w := weight(units[a], units[b]):
                total += (w * nearness).take(abs(places[a] - places[b]))
    return total / (_ONE * text.size)


def _of_one_order(weight: Callable[[Entities, Entities], int], text: Evidence, order: Sequence[int]) -> list[float]:
    """`out_degree` of one ordering. It looks only at the pairs of units that share an entity."""
    units = [_entities(text, unit) for unit in order]
    places: dict[str, list[int]] = {}
    total = 0
    for place, entities in enumerate(units):
        linked: set[int] = set()
        for entity in entities:
            linked.update(earlier := places.setdefault(entity, []))
            earlier.append(place)
        for other in linked:
            total += weight(units[other], entities) * round(_ONE / (place - other))
    return [total / (_ONE * text.size)]


def _feature(name: str, weight: Callable[[Entities, Entities], int], *needs: str) -> Feature:
    values, terms = partial(out_degree, weight), partial(map, partial(_of_one_order, weight))
    return Feature(name, WHOLE, needs, values, real=True, terms=terms)


FEATURES = [
    _feature("graph_u", unweighted, CF),
    _feature("graph_w", weighted, CF),
    _feature("graph_acc", accumulated, CF, ROLES),
]
