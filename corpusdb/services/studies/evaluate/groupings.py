"""The measures of how orderings are cut into sentences, on the texts where some reference has `sentence_sizes`.

An ordering comes as a code for each unit, from `places.load_groupings`. Chance takes a random ordering, and cuts it
between any two units with probability 1/2. References without sizes play no part.
"""

import math
from collections import deque
from collections.abc import Collection, Iterator

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import FIXED, ZERO
from corpusdb.services.studies.evaluate.measures import Measure, against_others, known_mean, over_references
from corpusdb.services.studies.evaluate.systems import Submissions
from corpusdb.store.places import SENTENCE
from corpusdb.words import listing

_LONGEST = 60  # units in a random sentence; a longer one is too improbable to change a float


def grouping_match(both: Array) -> Array:
    """Whether two orderings, which the first axis counts, have the same order and the same cuts."""
    return (both[0] == both[1]).all(axis=-1)


def same_sentence_f1(both: Array) -> Array:
    """F1 over the pairs of units that share a sentence. It is 1 where neither ordering has such a pair."""
    own, other = both // SENTENCE
    listed = _pairs(own) + _pairs(other)
    return np.where(listed, 2 * _pairs(own * SENTENCE + other) / np.maximum(listed, 1), 1.0)


MEASURES = {
    "grouping_match": Measure("Match", grouping_match, best_reference=True),
    "same_sentence_f1": Measure("F1", same_sentence_f1),
}


def need_a_free_start(submitted: Submissions) -> bool:
    """Whether a fixed start would drop texts of two units from the scoring of cuts, and no system is known to need it.

    A system that only cuts a given order always begins like a reference, and so seems to have had a fixed start.
    """
    scored = submitted.cut_outputs if submitted.systems else submitted.cut_references
    return bool((scored.units == 2).any()) and not any(system.given_first for system in submitted.systems)


class GroupingSheet:
    """Like a `Scoresheet`. `references` counts those with sizes on each text, and where it is 0 nothing has a value.

    An ordering is `valid` here if it has sizes. `systems` are the numbers of those that have any such ordering.
    """

    def __init__(self, submitted: Submissions, failures: str) -> None:
        self.submitted, self.failures, self.measures = submitted, failures, MEASURES
        self.reference_row, self.reference_person = submitted.cut_references.text, submitted.cut_reference_person
        self.references = np.bincount(self.reference_row, minlength=submitted.texts)
        outputs = submitted.cut_outputs
        self._entries = np.full(submitted.valid.shape, -1)
        self._entries[outputs.text, outputs.orderer] = np.arange(len(outputs))
        self.valid = self._entries >= 0
        self.systems = [at for at, runs in enumerate(submitted.columns) if self.valid[self.references > 0, runs].any()]

        self.values = np.zeros((*self.valid.shape, len(MEASURES), 2))
        self.chance = np.zeros((submitted.texts, len(MEASURES), 2))
        self.own_chance = np.broadcast_to(self.chance[:, None], self.values.shape)
        self.humans = np.full((submitted.texts, len(MEASURES)), np.nan)
        random_cuts = _random_cuts(set(submitted.units[self.references > 0].tolist()))
        is_fixed = submitted.settings.start == FIXED
        for rows, references, tables in self._batches():
            _, people, units = references.shape
            self.chance[rows, 0] = _match_by_chance(references, tables[0][:, :people].sum(axis=2), is_fixed)
            self.chance[rows, 1] = _f1_by_chance(references, random_cuts[units], is_fixed)[:, None]
            for at, (measure, table) in enumerate(zip(MEASURES.values(), tables, strict=True)):
                self.values[rows, :, at] = over_references(measure, table[:, people:])
                if people > 1:
                    self.humans[rows, at] = known_mean(against_others(measure, table[:, :people]))
        self.values[~self.valid] = 0 if failures == ZERO else self.own_chance[~self.valid]

    def at(self, measure: str) -> int:
        return list(MEASURES).index(measure)

    def similarities(self, _chosen: Array) -> Iterator[tuple[Array, list[Array]]]:
        """As those of a `Scoresheet`."""
        return ((rows, tables) for rows, references, tables in self._batches() if references.shape[1] > 1)

    def _batches(self) -> Iterator[tuple[Array, Array, list[Array]]]:
        """Some texts' rows, their references, and each measure as [text, reference and then run, reference]."""
        runs = self.valid.shape[1]
        for rows, _, references in self.submitted.cut_references.batches(beside=runs):
            outputs, valid = np.repeat(references[:, :1], runs, axis=1), self.valid[rows]  # a stand-in for the others
            outputs[valid] = self.submitted.cut_outputs.of(self._entries[rows][valid], references.shape[2])
            everyone, tables = np.hstack([references, outputs]), []
            for measure in MEASURES.values():
                pairs = (np.broadcast_arrays(everyone, one[:, None]) for one in references.swapaxes(0, 1))
                tables.append(np.stack([measure.function(np.array(both)) for both in pairs], axis=-1).astype(float))
            yield rows, references, tables


def notes(sheet: GroupingSheet | None) -> list[str]:
    if sheet is None:
        return []
    submitted = sheet.submitted
    lacking = (submitted.valid & ~sheet.valid)[sheet.references > 0]
    numbers = {submitted.names[at]: lacking[:, submitted.columns[at]].sum() for at in sheet.systems}
    counts = listing(f"{number:,} of {name}'s" for name, number in numbers.items() if number)
    value = "0" if sheet.failures == ZERO else "chance"
    return [f"In grouping, an ordering without `sentence_sizes` counts as {value}: {counts}."] if counts else []


def _pairs(labels: Array) -> Array:
    """How many pairs along the last axis have the same label."""
    ranked, places = np.sort(labels), np.arange(labels.shape[-1])
    is_new = np.diff(ranked, prepend=ranked[..., :1] - 1) > 0
    return (places - np.maximum.accumulate(places * is_new, axis=-1)).sum(axis=-1)


def _first_units(references: Array) -> Array:
    return (references % SENTENCE == 1).argmax(axis=2)


def _match_by_chance(references: Array, copies: Array, is_fixed: bool) -> Array:
    """As [text, WHOLE or LEFT_OUT]. `copies` counts the references that equal each one, itself included."""
    _, people, units = references.shape
    drawn = (references % SENTENCE > 0).all(axis=2) * (1 / (math.factorial(units - is_fixed) << units - 1))
    if is_fixed:
        firsts = _first_units(references)
        drawn *= (firsts[:, :, None] == firsts[:, None]).mean(axis=2)
    matched = (drawn / copies).sum(axis=1)
    return np.column_stack([matched, matched - np.where(copies == 1, drawn, 0).sum(axis=1) / people])


def _random_cuts(lengths: Collection[int]) -> dict[int, Array]:
    """For each of these numbers of units, two rows over P, the number of pairs that random cuts leave in one sentence.

    The first has the probability of each P. The second has that times the mean number of the first unit's pairs.
    """
    most = max(lengths)
    width = min(math.comb(most, 2), 3 * most + math.comb(_LONGEST, 2)) + 1  # P is about the number of units
    found, shorter = {}, deque([2.0 * (np.arange(width) == 0)], _LONGEST)  # the last sentence needs no cut, hence 2
    for units in range(1, most + 1):
        rows = np.zeros((2, width))
        for size, rest in enumerate(shorter, 1):
            pairs = math.comb(size, 2)
            rows[:, pairs:] += np.outer([1, size - 1], rest[: width - pairs] / 2.0**size)
        shorter.appendleft(rows[0])
        if units in lengths:
            found[units] = rows
    return found


def _f1_by_chance(references: Array, random_cuts: Array, is_fixed: bool) -> Array:
    """F1 is 2 S / (P + R), where a reference has R pairs and S are shared. Given the cuts, S has a simple mean.

    A random pair with the first unit is one of the reference's as often as those have that unit, and so is any other.
    """
    units, sentences = references.shape[2], references // SENTENCE
    pairs = _pairs(sentences)
    with_first = 2 * pairs / units
    if is_fixed:
        firsts = (np.take_along_axis(sentences, first[:, None, None], 2) for first in _first_units(references).T)
        with_first = np.mean([(sentences == first).sum(axis=2) - 1 for first in firsts], axis=0)
    probability, of_first = random_cuts
    own, (distinct, which) = np.arange(len(probability)), np.unique(pairs, return_inverse=True)
    weights = 2 / np.maximum(distinct[:, None] + own, 1)
    first, others = ((weights @ row)[which.reshape(pairs.shape)] for row in (of_first, own * probability - of_first))
    mean = first * with_first / (units - 1) + others * (pairs - with_first) / max(math.comb(units - 1, 2), 1)
    return np.where(pairs, mean, probability[0]).mean(axis=1)
