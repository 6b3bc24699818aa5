"""The measures of `evaluate`, and their values on each text for each system, for chance and for the humans.

To add a measure, write its function and give it a line in `Figures`. The function takes many orderings at once, as
the columns of `places`. Row i has the place in the reference of the unit that the ordering puts at i. So a column of
0, 1, 2 and so on is the reference itself. It returns a value for each column, which is at most 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import chance
from corpusdb.stats.means import SHARE, TAU, Bounds
from corpusdb.stats.orderings import Similarity, pile_tops, similarities


def kendall_tau(places: Array) -> Array:
    """1 - 2 × inversions / pairs, which Lapata (2006) proposed for orderings."""
    n, inversions = len(places), np.zeros(places.shape[1])
    for place in range(1, n):
        inversions += (places[:place] > places[place]).sum(axis=0, dtype=np.int16)
    return 1 - 4 * inversions / (n * (n - 1))


def position_accuracy(places: Array) -> Array:
    """The share of units that stand where the reference has them."""
    return (places == np.arange(len(places), dtype=np.int16)[:, None]).mean(axis=0)


def perfect_match(places: Array) -> Array:
    """Whether the ordering is the reference."""
    return position_accuracy(places) == 1


def lcs(places: Array) -> Array:
    """The length of the longest common subsequence, as a share of the units."""
    return (pile_tops(places) < len(places)).sum(axis=0) / len(places)


class Measure(NamedTuple):
    """A text's value is the mean of `function` over its references, or the highest if `best_reference` is set.

    `by_chance` is a formula for a random ordering's value, as in `stats.chance`. A measure of the best reference
    needs one. For any other it is optional, and only spares enumerating or sampling orderings.

    `bounds` are its lowest and highest values. A measure from 0 to 1 is tested against chance as a share.
    """

    header: str
    function: Similarity
    by_chance: Callable[[Array, bool, int], Array] | None = None
    best_reference: bool = False
    bounds: Bounds = SHARE


@dataclass(frozen=True)
class Estimate:
    """A mean over texts, with its 95% interval."""

    mean: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Figures:
    """One row of an evaluation. A field that ends in `_pooled` is that measure's mean over sentences, not texts."""

    name: str
    kind: str  # system, random or human
    tau: Annotated[Estimate, Measure("τ mean", kendall_tau, chance.tau, bounds=TAU)]
    tau_best: Annotated[Estimate, Measure("τ best", kendall_tau, chance.best_tau, best_reference=True, bounds=TAU)]
    perfect_match: Annotated[Estimate, Measure("Perfect", perfect_match, chance.perfect_match, best_reference=True)]
    position_accuracy: Annotated[Estimate, Measure("Position", position_accuracy, chance.position_accuracy)]
    lcs: Annotated[Estimate, Measure("LCS", lcs, chance.lcs)]
    position_accuracy_pooled: Estimate
    lcs_pooled: Estimate


MEASURES: dict[str, Measure] = {
    name: hint.__metadata__[0] for name, hint in Figures.__annotations__.items() if hasattr(hint, "__metadata__")
}
POOLED = {name: name.removesuffix("_pooled") for name in Figures.__annotations__ if name.endswith("_pooled")}


class Measured(NamedTuple):
    """Each measure's values as [text, row]: against all references, and with each of them left out in turn."""

    whole: dict[str, Array]
    left_out: dict[str, Array]


def measure_texts(references: Array, systems: Array, valid: Array, fixed: bool, seed: int) -> Measured:
    """Measure texts that have the same number of units and of references.

    `references` and `systems` are indexed [text, orderer, place]. A system scores as chance on a text where it is
    not `valid`. The rows are the systems and chance; `left_out` has the humans too, as NaN if there is only one.
    """
    functions = {measure.function for measure in MEASURES.values()}
    of_systems, of_humans = (similarities(orders, references, functions) for orders in (systems, references))
    measured = Measured({}, {})
    for name, measure in MEASURES.items():
        if measure.by_chance:
            random = measure.by_chance(references, fixed, seed)[..., None]
        else:
            random = chance.expected(measure.function, references, fixed, seed)[..., None]
        random = np.broadcast_to(random, (2, len(references), 1))
        own = np.where(valid, _over_references(measure, of_systems[measure.function]), random)
        whole, left_out = np.concatenate([own, random], axis=2)
        measured.whole[name] = whole
        measured.left_out[name] = np.column_stack([left_out, _humans(measure, of_humans[measure.function])])
    return measured


def _over_references(measure: Measure, values: Array) -> tuple[Array, Array]:
    """From values as [text, ordering, reference]: the measure, and its mean with each reference left out in turn."""
    if not measure.best_reference:
        return values.mean(axis=2), values.mean(axis=2)
    ranked, references = np.sort(values, axis=2), values.shape[2]
    best, second = ranked[:, :, -1], ranked[:, :, -min(2, references)]
    return best, best - (best - second) / references  # only leaving out the best changes anything


def _humans(measure: Measure, values: Array) -> Array:
    """Each text's mean of the measure of each reference against the others."""
    texts, references, _ = values.shape
    if references == 1:
        return np.full(texts, np.nan)
    against_others = values[:, ~np.eye(references, dtype=bool)].reshape(texts, references, references - 1)
    return _over_references(measure, against_others)[0].mean(axis=1)
