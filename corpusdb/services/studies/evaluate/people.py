"""The references as a sample of people, for the tests of systems against the humans.

A careless person lowers the humans' row on all their texts alike. A test over texts alone takes that for a finding, and
sets a system that is one more person apart from the humans.
"""

import numpy as np

from corpusdb.arrays import Array
from corpusdb.services.studies.evaluate.groupings import GroupingSheet
from corpusdb.services.studies.evaluate.measures import LEFT_OUT, WHOLE, against_others, known_mean, over_references
from corpusdb.services.studies.evaluate.scoresheet import Scoresheet
from corpusdb.stats.clusters import Clusters, renumbered
from corpusdb.stats.crossed import Crowd
from corpusdb.stats.verdict import Verdict


class People:
    """How far each reference pulls the humans' value and each system's, on the `chosen` texts.

    `recur` says whether anyone is known to have ordered two of those. If not, a test over texts is enough.
    """

    def __init__(self, sheet: Scoresheet | GroupingSheet, chosen: Array) -> None:
        self.sheet, self.submitted = sheet, sheet.submitted
        rows, self._entries = sheet.reference_row, chosen[sheet.reference_row]
        self._text = renumbered(rows[self._entries])
        self._person = renumbered(sheet.reference_person[self._entries])
        self.recur = bool((np.bincount(self._person) > 1).any())
        if self.recur:
            self._pulls = np.zeros((len(rows), len(sheet.measures), 1 + len(self.submitted.names)))
            for texts, tables in sheet.similarities(chosen):
                self._enter(texts, tables)

    def difference(self, measure: str, system: int, values: Array, humans: Array, clusters: Clusters) -> Verdict:
        """The verdict on a system minus the humans. The values of both are indexed [text, run]."""
        of_texts = np.column_stack([humans, values.mean(axis=1)])
        pulls = self._pulls[self._entries, self.sheet.at(measure)][:, [0, 1 + system]]
        return Crowd(of_texts[self._text] + pulls, self._text, self._person, clusters).difference(1, 0, runs=values)

    def _enter(self, rows: Array, tables: list[Array]) -> None:
        """Each measure has a table of the references and then the runs, as [text, ordering, reference]."""
        people = tables[0].shape[2]
        entries = np.searchsorted(self.sheet.reference_row, rows)[:, None] + np.arange(people)
        for at, (measure, table) in enumerate(zip(self.sheet.measures.values(), tables, strict=True)):
            humans, runs = against_others(measure, table[:, :people]), table[:, people:]
            if measure.best_reference:  # the jackknife's pseudo-values: only the nearest reference pulls
                both = over_references(measure, runs)
                lead = people * (both[..., [WHOLE]] - both[..., [LEFT_OUT]])
                runs = (people - 1) * lead * (runs == both[..., [WHOLE]])
            runs = _centred(runs) * self.sheet.valid[rows, :, None]  # a failure's score owes nothing to anyone
            systems = [runs[:, columns].mean(axis=1) for columns in self.submitted.columns]
            self._pulls[entries, at] = np.stack([_centred(humans), *systems], axis=-1)


def _centred(values: Array) -> Array:
    """Each value less the mean along the last axis, and 0 for a τ that does not exist."""
    return np.nan_to_num(values - known_mean(values)[..., None])
