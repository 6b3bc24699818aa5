"""The measures of `evaluate` on one text: for each system, for chance, and for the humans."""

import math
from collections import Counter

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import FIXED, Ordering
from corpusdb.settings import Settings
from corpusdb.stats.orderings import ACCURACY, LCS, PERFECT, TAU, similarities

MEASURES = ("tau", "tau_best", "perfect_match", "position_accuracy", "lcs")
_ENUMERATED = 720  # orderings up to which chance is exact for every measure
_DRAWS = 1000


def _summary(alike: Array) -> Array:
    """The five measures over the references, as means over the orderings of `alike[measure, ordering, reference]`."""
    over = (alike[TAU].mean(1), alike[TAU].max(1), alike[PERFECT].max(1), alike[ACCURACY].mean(1), alike[LCS].mean(1))
    return np.array([values.mean() for values in over])


def _both_rules(alike: Array) -> Array:
    """The summary against all references, and its mean with each of them left out."""
    references = range(alike.shape[2])
    if len(references) == 1:
        return np.stack([_summary(alike)] * 2)
    return np.stack([_summary(alike), np.mean([_summary(np.delete(alike, r, axis=2)) for r in references], axis=0)])


def _chance(text: str, references: Array, settings: Settings) -> Array:
    """What a random ordering scores. With a fixed start it begins like a reference drawn at random."""
    from corpusdb.search import sampled
    from corpusdb.search.space import all_orders

    n, found = references.shape[1], {}
    firsts = references[:, 0].tolist() if settings.start == FIXED else [None]
    for first in set(firsts):
        movable = n - (first is not None)
        if math.factorial(min(movable, 10)) <= _ENUMERATED:
            found[first] = _both_rules(similarities(all_orders(n, first), references))
            continue
        orders = sampled.random_orders(text, n, first, _DRAWS if n <= 100 else _DRAWS // 10, settings.seed)
        alike = similarities(orders, references)
        found[first] = rules = _both_rules(alike)
        # Three of the measures have a closed form.
        reachable = references if first is None else references[references[:, 0] == first]
        places = np.argsort(references, axis=1)[:, first or 0]
        rules[:, 0] = 0 if first is None else np.mean(2 * (n - 1 - 2 * places) / (n * (n - 1)))
        rules[:, 3] = 1 / n if first is None else np.mean(np.where(places == 0, 2, (n - 2) / (n - 1))) / n
        copies = Counter(map(tuple, reachable.tolist())).values()
        matches = (
            len(copies),
            len(copies) - (sum(c == 1 for c in copies) / len(references) if len(references) > 1 else 0),
        )
        rules[:, 2] = np.array(matches) * (1 / math.factorial(movable))
    return np.mean([found[first] for first in firsts], axis=0)


def measure(
    orderings: list[Ordering], references: list[str], systems: list[str], settings: Settings
) -> tuple[Array, Array]:
    """One text's measures as [rule, row, measure] for the systems and RB, and the humans' measures."""
    chosen = [ordering for ordering in orderings if ordering.orderer in references]
    number = {unit: at for at, unit in enumerate(sorted(chosen[0].units))}

    def numbered(found: list[Ordering]) -> Array:
        return np.array([[number[unit] for unit in ordering.units] for ordering in found])

    refs = numbered(chosen)
    chance = _chance(chosen[0].text, refs, settings)
    valid = {ordering.orderer: ordering for ordering in orderings if ordering.valid}
    rows = [_both_rules(similarities(numbered([valid[name]]), refs)) if name in valid else chance for name in systems]
    among = similarities(refs, refs)
    humans = [_summary(np.delete(among[:, [r]], r, axis=2)) for r in range(len(refs))] if len(refs) > 1 else []
    return np.stack([*rows, chance], axis=1), np.mean(humans, axis=0) if humans else np.full(len(MEASURES), np.nan)
