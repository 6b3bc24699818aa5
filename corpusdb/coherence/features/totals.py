"""Features' totals on one given ordering of each of some texts.

The search works out every possible step of a text, which takes its kernels and grows with the square of the length.
One ordering needs only the steps that it takes. The values are those of `Space.totals`, rounding included.
"""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from corpusdb.coherence.centering.transitions import follow
from corpusdb.coherence.features import FUSED
from corpusdb.coherence.features.feature import Feature
from corpusdb.model import NEXT, WHOLE, Evidence

_GRID_FEATURES = {(before, now): f"grid_{before}{now}".lower() for before in "SOX" for now in "SOX"}


def totals(
    features: Sequence[Feature], texts: Sequence[Evidence], orders: Sequence[Sequence[int]]
) -> dict[str, list[float]]:
    """Each feature's totals times its resolution, by its name. The texts must have the layers that they need."""
    fused = list(map(_fused, texts, orders)) if any(each.values is None for each in features) else []
    return {
        each.name: _totals(each, texts, orders) if each.values else [counts[each.name] for counts in fused]
        for each in features
    }


def _fused(text: Evidence, order: Sequence[int]) -> dict[str, int]:
    """Centering's features and the grid's."""
    counts = dict.fromkeys(FUSED, 0)
    for transition in follow([text.cf_lists[unit] for unit in order], text.focus):
        counts[transition.name] += 1
        for violation in transition.violations:
            counts[violation] += 1
    for a, b in pairwise(order):
        now = text.cf_lists[b]
        for rank, entity in enumerate(text.cf_lists[a]):
            if entity in now:
                counts["shared"] += 1
                if text.roles and (roles_before := text.roles[a]) and (roles_now := text.roles[b]):
                    counts[_GRID_FEATURES[roles_before[rank], roles_now[now.index(entity)]]] += 1
    return counts


def _totals(feature: Feature, texts: Sequence[Evidence], orders: Sequence[Sequence[int]]) -> list[float]:
    terms = feature.terms(texts, orders) if feature.terms else map(partial(_terms, feature), texts, orders)
    if feature.any_scale:
        return list(map(math.fsum, terms))
    resolution = feature.resolution
    return [sum([round(term * resolution) for term in own if term]) for own in terms]


def _terms(feature: Feature, text: Evidence, order: Sequence[int]) -> Sequence[float]:
    assert feature.values is not None
    if feature.scope == WHOLE:
        return [float(feature.values(text, np.array([order]))[0])]
    table = feature.values(text)
    scope = feature.scope or (text.scores or {})[feature.name].scope
    pairs = pairwise(order) if scope == NEXT else ((a, b) for at, b in enumerate(order) for a in order[:at])
    return [float(table[a][b]) for a, b in pairs]
