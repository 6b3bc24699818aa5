"""The measures of every run on every text, with those of chance and of the humans.

Complete orderings of texts with complete references are scored many texts at a time. The rest are scored together
wherever the references are the same.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import CHANCE, FIXED, REPAIR, ZERO
from corpusdb.services.studies.evaluate import measures
from corpusdb.services.studies.evaluate.groupings import GroupingSheet
from corpusdb.services.studies.evaluate.measures import MEASURES, Scores
from corpusdb.services.studies.evaluate.partial_references import PartialReferences, against_each
from corpusdb.services.studies.evaluate.systems import Submissions
from corpusdb.stats.orderings import similarities
from corpusdb.stats.partial import OMITTED


class Scoresheet:
    """`failures` is the rule for failed and missing orderings.

    Attributes:
        values: As [text, run, measure, WHOLE or LEFT_OUT].
        chance: That of a random ordering of all the units, as [text, measure, WHOLE or LEFT_OUT].
        own_chance: That of a random ordering of the units that the run kept, shaped like `values`.
        humans: As [text, measure]. τ is NaN on a text where no two references have one.
        hits: The sums over texts of the accuracy at each place, as [run, place]. `chance_hits` are of `own_chance`.
        reaching: How many texts have a reference with each place.
        groupings: The measures of cuts into sentences, if any reference has those.
        without_tau: The orderings that put no two units of any reference in order, by run.
    """

    def __init__(self, submitted: Submissions, failures: str, advance: Callable[[float], None]) -> None:
        self.submitted, self.failures = submitted, failures
        self.valid, self.systems = submitted.valid, list(range(len(submitted.names)))
        self.reference_row, self.reference_person = submitted.reference_row, submitted.reference_person
        self.groupings = GroupingSheet(submitted, failures) if len(submitted.cut_references) else None
        self.fixed, self.seed = submitted.settings.start == FIXED, submitted.settings.seed
        self.measures = {
            name: each for name, each in MEASURES.items() if each.applies(submitted.has_partial, failures == REPAIR)
        }
        texts, runs, longest = submitted.texts, len(submitted.runs), int(submitted.units.max(initial=0))
        self.values = np.zeros((texts, runs, len(self.measures), 2))
        self.chance = np.zeros((texts, len(self.measures), 2))
        self.humans = np.zeros((texts, len(self.measures)))
        self.hits, self.reaching = np.zeros((runs, longest)), np.zeros(longest, int)
        self.chance_hits = np.zeros(longest)
        self.without_tau = np.zeros(runs, int)
        self.own_chance = np.broadcast_to(self.chance[:, None], self.values.shape)
        if submitted.has_partial:
            self.own_chance = np.zeros(self.values.shape)
        self._is_of_order = np.array([not measure.of_selection for measure in self.measures.values()])

        # A failure that names no unit is repaired like a missing ordering.
        self._incomplete = submitted.partial | (submitted.begun if failures == REPAIR else {})
        self._is_incomplete = np.zeros((texts, runs), bool)
        for cell in self._incomplete:
            self._is_incomplete[cell] = True
        is_slow = self._is_incomplete.any(axis=1) | submitted.has_partial_reference
        for rows, references, outputs in submitted.batches():
            self._score_batch(rows, references, outputs)
            advance(int((~is_slow[rows]).sum()))
        for references, own_units in self._by_references(np.flatnonzero(is_slow)):
            self._score_partial(references, own_units)
            advance(len(own_units))

    def at(self, measure: str) -> int:
        return list(self.measures).index(measure)

    def similarities(self, chosen: Array) -> Iterator[tuple[Array, list[Array]]]:
        """Some texts' rows, and each measure's table as [text, reference and then run, reference]."""
        submitted, measures = self.submitted, self.measures.values()
        functions = {measure.function for measure in measures}
        for rows, references, outputs in submitted.batches():
            if references.shape[1] > 1:
                similar = similarities(np.hstack([references, outputs]), references, functions)
                yield rows, [similar[measure.function] for measure in measures]
        is_partial = submitted.has_partial_reference | (submitted.valid & ~submitted.complete).any(axis=1)
        for row in np.flatnonzero(is_partial & chosen).tolist():
            references = submitted.reference_places(row)
            valid = enumerate(submitted.valid[row])
            runs = [submitted.places_of(row, run) if is_valid else references[0] for run, is_valid in valid]
            orders = np.vstack([references, *runs])
            yield np.array([row]), [against_each(measure, orders, references)[None] for measure in measures]

    def _enter(self, rows: Array, runs: Array, scores: Scores) -> None:
        self.values[rows, runs] = scores.values
        np.add.at(self.hits[:, : scores.by_position.shape[-1]], runs, scores.by_position)

    def _enter_texts(self, rows: Array, chance: Scores, humans: Array, longest: int) -> None:
        self.chance[rows], self.humans[rows] = chance.values, humans
        self.reaching[:longest] += len(rows)
        self.chance_hits[: chance.by_position.shape[1]] += chance.by_position.sum(axis=0)
        if self.submitted.has_partial:
            self.own_chance[rows] = chance.values[:, None]

    def _enter_gaps(self, rows: Array, filling: Scores) -> None:
        """Score the failed and missing orderings of some texts, apart from those with units to repair."""
        texts, runs = np.nonzero(~self.submitted.valid[rows] & ~self._is_incomplete[rows])
        if self.failures == CHANCE:  # RB has every unit, but a refusal has recalled none
            filling = filling._replace(values=filling.values * self._is_of_order[:, None])
        if self.failures != ZERO:
            self._enter(rows[texts], runs, filling.take(texts))

    def _score_batch(self, rows: Array, references: Array, outputs: Array) -> None:
        chance = measures.by_chance(references, self.measures, self.fixed, self.seed)
        self._enter_texts(rows, chance, measures.of_humans(references, self.measures), references.shape[2])
        texts, runs = np.nonzero(self.submitted.complete[rows])
        self._enter(rows[texts], runs, measures.of_orderings(outputs, references, self.measures).take((texts, runs)))
        if self.failures == REPAIR and self.fixed:
            chance = measures.by_chance(references, self.measures, False, self.seed)
        self._enter_gaps(rows, chance)

    def _by_references(self, rows: Array) -> list[tuple[Array, dict[int, Array]]]:
        """Texts with the same references, and for each the order of units under which they are the same.

        That order comes from the references alone, so units' ids never decide which orderings are sampled.
        """
        groups: dict[tuple[int, bytes], tuple[Array, dict[int, Array]]] = {}
        for row in rows.tolist():
            places = self.submitted.reference_places(row)
            units = np.lexsort(places[::-1])
            groups.setdefault((len(units), places[:, units].tobytes()), (places[:, units], {}))[1][row] = units
        return list(groups.values())

    def _score_partial(self, places: Array, own_units: dict[int, Array]) -> None:
        references, rows = PartialReferences(places, self.measures, self.fixed, self.seed), np.array(list(own_units))
        is_slow = self._is_incomplete[rows]

        if self.submitted.has_partial_reference[rows[0]]:
            self._score_references(references, rows)
            is_slow |= self.submitted.complete[rows]
        orders: dict[bool, dict[tuple[int, int], Array]] = defaultdict(dict)
        texts, runs = np.nonzero(is_slow)
        for cell in zip(rows[texts].tolist(), runs.tolist(), strict=True):
            order = self._incomplete[cell] if cell in self._incomplete else self.submitted.places_of(*cell)
            orders[bool(self.submitted.valid[cell])][cell] = order[own_units[cell[0]]]
        for (row, run), begun in orders[False].items():
            self._enter(np.array([row]), np.array([run]), references.completed(begun, begun == OMITTED))
        if orders[True]:
            self._score_valid(references, orders[True])

    def _score_references(self, references: PartialReferences, rows: Array) -> None:
        def on_each_text(scores: Scores) -> Scores:
            return Scores(*(np.broadcast_to(array, (len(rows), *array.shape)) for array in scores))

        everything = np.ones(references.units, bool)
        filling = references.by_chance(everything)
        self._enter_texts(rows, on_each_text(filling), references.of_humans(), references.lengths.max())
        if self.failures == REPAIR:
            filling = references.completed(np.full(references.units, OMITTED), everything)
        self._enter_gaps(rows, on_each_text(filling))

    def _score_valid(self, references: PartialReferences, orders: dict[tuple[int, int], Array]) -> None:
        rows, runs = np.array(list(orders)).T
        table = np.array(list(orders.values()))
        selections, which = np.unique(table != OMITTED, axis=0, return_inverse=True)
        chances = [references.by_chance(kept) for kept in selections]
        chance = Scores(*map(np.array, zip(*chances, strict=True))).take(which.ravel())
        self.own_chance[rows, runs] = np.where(np.isnan(chance.values), self.chance[rows], chance.values)
        with_all_units = references.by_chance(np.ones(references.units, bool)).by_position
        change = (chance.by_position - with_all_units) * self.submitted.run_weights[runs, None]
        self.chance_hits[: references.units] += change.sum(axis=0)

        scores = references.score(table)
        is_unknown = np.isnan(scores.values)
        np.add.at(self.without_tau, runs, is_unknown.any(axis=(1, 2)))
        filling = 0 if self.failures == ZERO else self.own_chance[rows, runs]
        self._enter(rows, runs, scores._replace(values=np.where(is_unknown, filling, scores.values)))
