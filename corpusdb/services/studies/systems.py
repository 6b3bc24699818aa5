"""The systems of a corpus beside its references: what each one did, and its measures on every text."""

from collections.abc import Callable, Iterator

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import FIXED, SYSTEM
from corpusdb.services.studies import verdicts
from corpusdb.services.studies.measures import MEASURES, Measured, measure_texts
from corpusdb.services.studies.verdicts import System
from corpusdb.services.study import Study
from corpusdb.stats import chance
from corpusdb.store import corpora, places
from corpusdb.store.selection import Purpose

_MISSING = -1


class Submissions:
    """The orderings of the texts that have a reference and, if there are systems, an ordering by one of them.

    `valid` is indexed [text, system]. `unordered` counts the texts that no system ordered.
    """

    def __init__(self, study: Study) -> None:
        orderers = corpora.orderers(study.session, study.corpus).values()
        self.names = [orderer.name for orderer in orderers if orderer.kind == SYSTEM]
        self.settings = study.settings
        ids = study.text_ids(Purpose.EVALUATE)
        everyone = places.load(study, ids, [*self.names, *study.references])
        self._outputs = everyone.keep(everyone.orderer < len(self.names))
        self._kept = np.unique(self._outputs.text) if self.names else np.arange(len(ids))
        self._references = everyone.keep((everyone.orderer >= len(self.names)) & np.isin(everyone.text, self._kept))
        self.texts, self.unordered = len(self._kept), len(ids) - len(self._kept)
        self.ids = [ids[at] for at in self._kept.tolist()]
        self.clusters = study.clustering.of(self.ids)

        self._entries = np.full((self.texts, len(self.names)), _MISSING)
        self._entries[self._rows(self._outputs.text), self._outputs.orderer] = np.arange(len(self._outputs))
        self.valid = (self._entries != _MISSING) & (self._outputs.units[self._entries] > 0)
        self.units = self._references.units[np.searchsorted(self._references.text, self._kept)]
        self.systems = self._systems(places.origins(study, ids, self.names)) if self.texts else []

    def _rows(self, texts: Array) -> Array:
        return np.searchsorted(self._kept, texts)

    def _batches(self) -> Iterator[tuple[Array, Array, Array]]:
        """Rows of texts, their references, and the systems' orderings. A reference stands in for one that failed."""
        for batch in self._references.batches(beside=len(self.names)):
            rows, units = self._rows(batch.texts), batch.places.shape[2]
            outputs = np.repeat(batch.places[:, :1], len(self.names), axis=1)
            outputs[self.valid[rows]] = self._outputs.of(self._entries[rows][self.valid[rows]], units)
            yield rows, np.argsort(batch.places, axis=2), np.argsort(outputs, axis=2)

    def _systems(self, origins: list[places.Origin]) -> list[System]:
        alike = np.zeros(len(self.names), int)
        for rows, references, outputs in self._batches():
            begins_alike = (outputs[:, :, None, 0] == references[:, None, :, 0]).any(axis=2)
            alike += (begins_alike & self.valid[rows]).sum(axis=0)
        systems = []
        for at, (name, origin) in enumerate(zip(self.names, origins, strict=True)):
            valid, missing = int(self.valid[:, at].sum()), int((self._entries[:, at] == _MISSING).sum())
            system = System(
                name=name,
                valid=valid,
                failed=self.texts - valid - missing,
                missing=missing,
                valid_share=valid / self.texts,
                start=verdicts.start_of(valid, int(alike[at]), origin.given_first, origin.metric),
                metric=origin.metric,
                begins_like_reference=int(alike[at]),
                given_first=origin.given_first,
                changed=origin.changed,
                fitted=origin.fitted,
            )
            systems.append(system)
        return systems

    def measure(self, advance: Callable[[float], None]) -> Measured:
        systems, fixed = len(self.names), self.settings.start == FIXED
        measured = Measured(
            whole={name: np.empty((self.texts, systems + 1)) for name in MEASURES},
            left_out={name: np.empty((self.texts, systems + 2)) for name in MEASURES},
        )
        for rows, references, outputs in self._batches():
            batch = measure_texts(references, outputs, self.valid[rows], fixed, self.settings.seed)
            for name in MEASURES:
                measured.whole[name][rows], measured.left_out[name][rows] = batch.whole[name], batch.left_out[name]
            advance(len(rows))
        return measured

    def chance_of_fixed_start(self) -> Array:
        """The mean τ of a random ordering that is given its first unit, on each text."""
        taus = np.empty(self.texts)
        for rows, references, _ in self._batches():
            taus[rows] = chance.tau(references, fixed=True)
        return taus
