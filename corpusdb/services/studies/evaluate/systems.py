"""The systems of a corpus beside its references: what each one did in each of its runs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from corpusdb.arrays import Array
from corpusdb.command.study import Study
from corpusdb.errors import CorpusDBError, InputError
from corpusdb.model import FAILURE_CAUSES, SYSTEM, failure_cause
from corpusdb.services.studies.evaluate import fairness
from corpusdb.services.studies.evaluate.fairness import System
from corpusdb.stats import chance, partial
from corpusdb.store import corpora, metrics, places
from corpusdb.store.places import Incomplete, Run
from corpusdb.store.selection import Purpose
from corpusdb.words import quoted

_MISSING = -1
_MOST_GAPS = 1_000_000  # orderings that a system's runs may lack, if they lack nine in ten


@dataclass(frozen=True)
class Failure:
    """`raw_answer` is what the system wrote. Where that was no more than a list, it is the list's items."""

    system: str
    run: str | None
    text: str
    cause: str
    raw_answer: str


class Submissions:
    """The orderings of the texts that have a reference and, if there are systems, an ordering by one of them.

    Attributes:
        runs: Every system's, one after another. `columns` has the slice of each system.
        complete: Whether an ordering has each unit once, as [text, run]. A `valid` one may also be partial.
        partial: The places of each partial ordering, by text and run. `begun` has those of each failure that names a
            unit, without its repeats and inventions.
        reference_row: The text of each reference. `reference_person` numbers their authors.
        cut_references: The references that have sizes, by row. `cut_outputs` has the runs' orderings that do.
        unordered: How many texts no system ordered.
        unranked: How many texts have only references that put no two units in order.
    """

    def __init__(self, study: Study, chosen: Sequence[str] = ()) -> None:
        self.names, self.settings = _system_names(study, chosen), study.settings
        ids = study.text_ids(Purpose.EVALUATE)
        self.runs = places.runs_of(study, ids, self.names)
        self._count_runs()
        sources = [*self.runs, *map(Run, study.references)]
        everyone = places.load(study, ids, sources)
        incomplete = [] if everyone.units.all() else places.incomplete(study, ids, sources)
        self._choose_texts(ids, everyone, [each for each in incomplete if each.orderer >= len(self.runs)])
        self.clusters = study.clustering.of(self.ids)
        people = _people(study, self._references.orderer - len(self.runs))
        self.reference_row, self.reference_person = self._rows(self._references.text), people
        self.cut_references = places.load_groupings(study, self.ids, sources[len(self.runs) :])
        self.cut_outputs = places.load_groupings(study, self.ids if len(self.cut_references) else [], self.runs)
        self.cut_reference_person = _people(study, self.cut_references.orderer)
        self._refuse_sparse_runs()

        self._entries = np.full((self.texts, len(self.runs)), _MISSING)
        self._entries[self._rows(self._outputs.text), self._outputs.orderer] = np.arange(len(self._outputs))
        self.complete = (self._entries != _MISSING) & (self._outputs.units[self._entries] > 0)
        self.text_names, self.units = places.names_and_sizes(study, self.ids)
        self._sort_out([each for each in incomplete if each.orderer < len(self.runs)])
        self.has_partial = bool(self.partial or self._partial_references)
        self.systems = self._systems(study, places.origins(study, self.ids, self.names)) if self.texts else []

    def _count_runs(self) -> None:
        counts = Counter(run.orderer for run in self.runs)
        ends = np.cumsum([counts[name] for name in self.names]).tolist()
        self.columns = [slice(end - counts[name], end) for name, end in zip(self.names, ends, strict=True)]
        self.run_weights = np.array([1 / (counts[run.orderer] * len(counts)) for run in self.runs])

    def _choose_texts(self, ids: list[int], everyone: places.Places, partial_references: list[Incomplete]) -> None:
        is_output = everyone.orderer < len(self.runs)
        ordered = np.unique(everyone.text[is_output]) if self.names else np.arange(len(ids))
        ranked = [each.text for each in partial_references if len(set(each.positions or ())) > 1]
        ranked += everyone.text[~is_output & (everyone.units > 0)].tolist()
        self._kept = ordered[np.isin(ordered, ranked)]
        self.texts, self.unordered = len(self._kept), len(ids) - len(ordered)
        self.unranked = len(ordered) - self.texts
        self.ids = [ids[at] for at in self._kept.tolist()]
        self._row_of = {text: row for row, text in enumerate(self._kept.tolist())}

        is_kept = np.isin(everyone.text, self._kept)
        self._outputs, self._references = everyone.keep(is_output & is_kept), everyone.keep(~is_output & is_kept)
        self._partial_references = {
            (each.text, each.orderer): _places(each) for each in partial_references if each.text in self._row_of
        }
        self.has_partial_reference = np.isin(self._kept, [text for text, _ in self._partial_references])

    def _refuse_sparse_runs(self) -> None:
        for name, columns in zip(self.names, self.columns, strict=True):
            runs = columns.stop - columns.start
            given = int(((self._outputs.orderer >= columns.start) & (self._outputs.orderer < columns.stop)).sum())
            if runs > 1 and runs * self.texts - given > max(_MOST_GAPS, 9 * given):
                raise InputError(
                    f"The system {quoted(name)} has {runs:,} runs, but only {given:,} orderings of {self.texts:,} "
                    "texts. A run is one pass over the texts. Remove the system, and ingest it without that column."
                )

    def _sort_out(self, outputs: list[Incomplete]) -> None:
        """Tell the partial orderings from the failures."""
        self.valid = self.complete.copy()
        self.partial: dict[tuple[int, int], Array] = {}
        self.begun: dict[tuple[int, int], Array] = {}
        self.failures: list[Failure] = []
        for each in outputs:
            if each.text not in self._row_of:
                continue
            cell = self._row_of[each.text], each.orderer
            if each.positions is not None:
                self.partial[cell], self.valid[cell] = _places(each), True
                continue
            if not set(each.unit_ids).isdisjoint(each.units):
                self.begun[cell] = _places(each)
            cause = each.failure_cause or str(failure_cause(each.units, each.unit_ids))  # format 0002 kept none
            raw_answer = each.raw_answer or " ".join(each.units)
            self.failures.append(Failure(*self.runs[each.orderer], self.text_names[cell[0]], cause, raw_answer))

    def _rows(self, texts: Array) -> Array:
        return np.searchsorted(self._kept, texts)

    def batches(self) -> Iterator[tuple[Array, Array, Array]]:
        """Rows of the texts whose references are all complete, those references, and the runs' orderings.

        A reference stands in for an ordering that is not complete.
        """
        references = self._references.keep(~self.has_partial_reference[self.reference_row])
        for batch in references.batches(beside=len(self.runs)):
            rows, units = self._rows(batch.texts), batch.places.shape[2]
            outputs = np.repeat(batch.places[:, :1], len(self.runs), axis=1)
            outputs[self.complete[rows]] = self._outputs.of(self._entries[rows][self.complete[rows]], units)
            yield rows, np.argsort(batch.places, axis=2), np.argsort(outputs, axis=2)

    def places_of(self, row: int, run: int) -> Array:
        """Those of a valid ordering."""
        if (row, run) in self.partial:
            return self.partial[row, run]
        return self._outputs.of(self._entries[row, run], self.units[row])

    def reference_places(self, row: int) -> Array:
        """As [reference, unit]."""
        text, references = int(self._kept[row]), self._references
        entries = np.arange(*np.searchsorted(references.text, [text, text + 1]))
        return np.array(
            [
                references.of(np.array(entry), self.units[row])
                if references.units[entry]
                else self._partial_references[text, int(references.orderer[entry])]
                for entry in entries
            ],
            int,
        )

    def _begins_like_reference(self) -> Array:
        """As [text, run]. An ordering that begins with a tie does not."""
        alike = np.zeros(self.valid.shape, bool)
        for rows, references, outputs in self.batches():
            alike[rows] = (outputs[:, :, None, 0] == references[:, None, :, 0]).any(axis=2) & self.complete[rows]
        for row in np.flatnonzero(self.has_partial_reference | (self.valid & ~self.complete).any(axis=1)).tolist():
            is_first = (self.reference_places(row) == 0).any(axis=0)
            for run in np.flatnonzero(self.valid[row]).tolist():
                alike[row, run] = is_first[self.places_of(row, run) == 0].tolist() == [True]
        return alike

    def _systems(self, study: Study, origins: list[places.Origin]) -> list[System]:
        begins_alike = self._begins_like_reference()
        causes = Counter((failure.system, failure.cause) for failure in self.failures)
        systems = []
        for name, columns, origin in zip(self.names, self.columns, origins, strict=True):
            valid, alike = int(self.valid[:, columns].sum()), int(begins_alike[:, columns].sum())
            missing, runs = int((self._entries[:, columns] == _MISSING).sum()), columns.stop - columns.start
            system = System(
                name=name,
                valid=valid,
                failed=self.texts * runs - valid - missing,
                missing=missing,
                valid_share=valid / (self.texts * runs),
                start=fairness.start_of(valid, alike, origin.given_first, origin.metric),
                metric=origin.metric,
                begins_like_reference=alike,
                given_first=origin.given_first,
                changed=origin.changed,
                fitted=origin.fitted,
                fitted_cuts=origin.fitted_cuts,
                leaky=_is_leaky(study, origin.metric),
                partial=valid - int(self.complete[:, columns].sum()),
                runs=runs,
                failure_causes={cause: causes[name, cause] for cause in FAILURE_CAUSES if causes[name, cause]},
            )
            systems.append(system)
        return systems

    def chance_of_fixed_start(self) -> Array:
        """The mean τ of a random ordering of a run's units that is given its first unit, as [text, run]."""
        taus = np.zeros(self.valid.shape)
        for rows, references, _ in self.batches():
            taus[rows] = chance.tau(references, fixed=True)[:, None]
        is_slow = self.valid & (~self.complete | self.has_partial_reference[:, None])
        for row, run in np.argwhere(is_slow).tolist():
            taus[row, run] = partial.tau_given_first(self.places_of(row, run), self.reference_places(row))
        return taus


def _people(study: Study, references: Array) -> Array:
    """The author of each of these references. An anonymous orderer is another person on every text."""
    orderers = corpora.orderers(study.session, study.corpus)
    is_anonymous = np.array([orderers[name].anonymous for name in study.references], bool)
    return np.where(is_anonymous[references], len(is_anonymous) + np.arange(len(references)), references)


def _is_leaky(study: Study, metric: str | None) -> bool:
    if metric is None:
        return False
    try:
        [known] = metrics.resolve(study.session, [metric], study.stored_features)
    except CorpusDBError:  # a consensus, or a metric that was named for one command and never stored
        return False
    return bool(study.leaks(known.features.values()))


def _system_names(study: Study, chosen: Sequence[str]) -> list[str]:
    everyone = corpora.choose_orderers(study.session, study.corpus._replace(only=None), chosen) if chosen else {}
    for name in chosen:
        if everyone[name].kind != SYSTEM:
            raise InputError(f"{quoted(name)} is not a system. To take it as a reference, give --orderer.")
    orderers = corpora.orderers(study.session, study.corpus).values()
    names = [one.name for one in orderers if one.kind == SYSTEM and (one.name in chosen or not chosen)]
    return names or list(chosen)


def _places(ordering: Incomplete) -> Array:
    """Of each unit of the text. Of a failure's units, the first mention of each known one counts."""
    if ordering.positions is None:
        known = set(ordering.unit_ids)
        groups = [[unit] for unit in dict.fromkeys(ordering.units) if unit in known]
    else:
        by_position: dict[int, list[str]] = {}
        for position, unit in zip(ordering.positions, ordering.units, strict=True):
            by_position.setdefault(position, []).append(unit)
        groups = list(by_position.values())
    return partial.places_of(groups, ordering.unit_ids)
