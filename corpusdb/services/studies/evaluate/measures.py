"""The measures of `evaluate`, and their values on each text for each system, for chance and for the humans.

To add a measure, write its function and give it a line in `Figures`. The function takes many orderings at once, as
the columns of `places`. Row i has the place in the reference of the unit that the ordering puts at i. So a column of
0, 1, 2 and so on is the reference itself. It returns a value for each column, which is at most 1.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import chance, partial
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


def first_accuracy(places: Array) -> Array:
    return places[0] == 0


def last_accuracy(places: Array) -> Array:
    return places[-1] == len(places) - 1


def all_units(places: Array) -> Array:
    """Precision, recall and F1, where neither ordering omits a unit."""
    return np.ones(places.shape[1])


def lcs(places: Array) -> Array:
    """The length of the longest common subsequence, as a share of the units."""
    return (pile_tops(places) < len(places)).sum(axis=0) / len(places)


class Measure(NamedTuple):
    """A text's value is the mean of `function` over its references, or the highest if `best_reference` is set.

    `of_partial` is its counterpart in `stats.partial`, for orderings that omit or tie units. A measure without one is
    left out where there are such orderings, so its field needs the default None.

    `by_chance` is a formula for a random ordering's value, as in `stats.chance`. A measure of the best reference
    needs one. For any other it is optional, and only spares enumerating or sampling orderings.

    `bounds` are its lowest and highest values. A measure from 0 to 1 is tested against chance as a share.
    One that is `of_selection` asks only which units were kept, and is reported only where some orderings are partial.
    """

    header: str
    function: Similarity
    of_partial: Callable[[Array, Array], Array] | None = None
    by_chance: Callable[[Array, bool, int], Array] | None = None
    best_reference: bool = False
    bounds: Bounds = SHARE
    of_selection: bool = False

    def applies(self, has_partial: bool, repairs: bool) -> bool:
        if self.of_selection:
            return has_partial
        return self.of_partial is not None or not (has_partial or repairs)

    @property
    def is_helped_by_omitting(self) -> bool:
        """Only τ looks at no more than the units that a system chose to keep."""
        return self.of_partial is partial.tau_b


@dataclass(frozen=True)
class MeasureMean:
    """A mean over texts, with its 95% interval. For a system with several runs, `sd` is that of the runs' means."""

    mean: float
    low: float | None
    high: float | None
    sd: float | None = None


def _selection(header: str, of_partial: Callable[[Array, Array], Array]) -> Measure:
    return Measure(header, all_units, of_partial, chance.all_units, of_selection=True)


@dataclass(frozen=True)
class Figures:
    """One row of an evaluation. A field that ends in `_pooled` is that measure's mean over sentences, not texts."""

    name: str
    kind: str  # system, random or human
    tau: Annotated[MeasureMean, Measure("τ mean", kendall_tau, partial.tau_b, chance.tau, bounds=TAU)]
    tau_best: Annotated[
        MeasureMean, Measure("τ best", kendall_tau, partial.tau_b, chance.best_tau, best_reference=True, bounds=TAU)
    ]
    perfect_match: Annotated[
        MeasureMean, Measure("Perfect", perfect_match, partial.perfect_match, chance.perfect_match, best_reference=True)
    ]
    position_accuracy: Annotated[
        MeasureMean, Measure("Position", position_accuracy, partial.position_accuracy, chance.position_accuracy)
    ]
    lcs: Annotated[MeasureMean, Measure("LCS", lcs, partial.lcs, chance.lcs)]
    position_accuracy_pooled: MeasureMean
    lcs_pooled: MeasureMean
    first_accuracy: Annotated[
        MeasureMean, Measure("First", first_accuracy, partial.first_accuracy, chance.first_accuracy)
    ]
    last_accuracy: Annotated[MeasureMean, Measure("Last", last_accuracy, partial.last_accuracy, chance.last_accuracy)]
    precision: Annotated[MeasureMean | None, _selection("Precision", partial.precision)] = None
    recall: Annotated[MeasureMean | None, _selection("Recall", partial.recall)] = None
    f1: Annotated[MeasureMean | None, _selection("F1", partial.f1)] = None
    grouping_match: MeasureMean | None = None  # these two are in `groupings.py`
    same_sentence_f1: MeasureMean | None = None
    valid_share: float | None = None  # of a system's orderings of these texts


MEASURES: dict[str, Measure] = {
    name: hint.__metadata__[0] for name, hint in Figures.__annotations__.items() if hasattr(hint, "__metadata__")
}
POOLED = {name: name.removesuffix("_pooled") for name in Figures.__annotations__ if name.endswith("_pooled")}

Measures = Mapping[str, Measure]
WHOLE, LEFT_OUT = 0, 1  # against all the references, and the mean with each of them left out in turn


class Scores(NamedTuple):
    """The scores of some orderings, which the first axes of both arrays count.

    `values` ends in the axes [measure, WHOLE or LEFT_OUT]. `by_position` ends in the places of the references, and has
    the share of them whose unit stands in that place.
    """

    values: Array
    by_position: Array

    def take(self, chosen: Array | tuple[Array, ...]) -> "Scores":
        return Scores(self.values[chosen], self.by_position[chosen])


def of_orderings(orders: Array, references: Array, measures: Measures) -> Scores:
    """Complete orderings against complete references, both as [text, ordering, place]."""
    similar = similarities(orders, references, {measure.function for measure in measures.values()})
    values = [over_references(measure, similar[measure.function]) for measure in measures.values()]
    hits = sum((orders == references[:, [at]] for at in range(references.shape[1])), np.zeros(orders.shape))
    return Scores(np.stack(values, axis=-2), hits / references.shape[1])


def by_chance(references: Array, measures: Measures, fixed: bool, seed: int) -> Scores:
    """What a random ordering scores on each text."""
    values = np.empty((len(references), len(measures), 2))
    for at, measure in enumerate(measures.values()):
        if measure.by_chance:
            values[:, at] = np.atleast_2d(measure.by_chance(references, fixed, seed)).T
        else:
            values[:, at] = chance.expected(measure.function, references, fixed, seed)[:, None]
    return Scores(values, chance.by_position(references, fixed))


def of_humans(references: Array, measures: Measures) -> Array:
    """The mean of each reference against the others, as [text, measure]. It is NaN where there is only one."""
    if references.shape[1] == 1:
        return np.full((len(references), len(measures)), np.nan)
    similar = similarities(references, references, {measure.function for measure in measures.values()})
    return np.column_stack([known_mean(against_others(each, similar[each.function])) for each in measures.values()])


def over_references(measure: Measure, values: Array) -> Array:
    """From values whose last axis counts references, the pair WHOLE and LEFT_OUT. A NaN is passed over."""
    if not measure.best_reference:
        return np.repeat(known_mean(values)[..., None], 2, axis=-1)
    ranked, references = -np.sort(-values, axis=-1), values.shape[-1]
    best = ranked[..., 0]
    lead = np.nan_to_num(best - ranked[..., min(1, references - 1)])
    return np.stack([best, best - lead / references], axis=-1)  # only leaving out the best changes anything


def against_others(measure: Measure, values: Array) -> Array:
    """From values as [text, reference, reference], that of each reference against the others of its text."""
    texts, references, _ = values.shape
    others = values[:, ~np.eye(references, dtype=bool)].reshape(texts, references, references - 1)
    return over_references(measure, others)[..., WHOLE]


def known_mean(values: Array) -> Array:
    """The mean along the last axis of the values that are not NaN. Unlike NumPy's, it is quietly NaN for none."""
    is_known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.where(is_known, values, 0).sum(axis=-1) / is_known.sum(axis=-1)
