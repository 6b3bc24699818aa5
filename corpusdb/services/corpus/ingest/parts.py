"""Keeping a large ingest of new texts out of memory.

The files are taken in parts. Each part is merged as soon as it is read, and its rows wait on a `Shelf` for the one
transaction. That gives the result of a single merge only if the parts have nothing to do with each other or with the
stored texts. Where they turn out to have, the ingest begins again and holds everything at once.
"""

from itertools import accumulate
from pathlib import Path

import numpy as np

from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError
from corpusdb.formats.intake import Intake
from corpusdb.formats.letter_case import folded
from corpusdb.formats.names import without_decimals
from corpusdb.services.corpus.ingest.counts import IngestCounts
from corpusdb.services.corpus.ingest.merging import Merge
from corpusdb.services.corpus.ingest.merging.stored import StoredCorpus, document_of
from corpusdb.store.session import Session
from corpusdb.store.shelf import Shelf

LEAST_TEXTS = 20_000  # in a part


class NotApart(Exception):
    """The input cannot be taken in parts after all."""


class Parts:
    def __init__(self, workspace: Workspace, corpus: str, files: list[Path], shelf: Shelf):
        self._workspace, self._corpus = workspace, corpus
        self._bytes_before = [0, *accumulate(file.stat().st_size for file in files)]
        self._files = len(files)
        self._files_read = self._files_shelved = 0
        self._stored: StoredCorpus | None = None
        self._taken = _keys([])  # of the ids that are stored or on the shelf
        self.shelf = shelf
        self.tally = IngestCounts()

    def is_due(self, intake: Intake) -> bool:
        """Whether the file that has just been read ends a part. Call it once for each file."""
        self._files_read += 1
        here = self._bytes_before[self._files_read]
        read, to_come = here - self._bytes_before[self._files_shelved], self._bytes_before[-1] - here
        # What follows in a small file is mostly about these texts, and would save little memory anyway.
        is_due = len(intake.texts) >= LEAST_TEXTS and to_come >= read / 2
        is_last = self._files_read == self._files
        # An id that is repeated may come to begin with its file's path, and then must do so in all parts.
        if (is_due or (is_last and self.shelf.texts)) and len(_ids(intake)) < len(intake.texts):
            raise NotApart
        return is_due

    def shelve(self, intake: Intake) -> None:
        """Move a part that is not the last from the intake to the shelf. It may have only texts and orderings."""
        has_more = any(finds for finds in intake.about_texts() if finds is not intake.orderings)
        if has_more or self._shelved(intake) is None:
            raise NotApart
        self._files_shelved = self._files_read

    def shelve_last(self, intake: Intake) -> Merge | None:
        """The merge of the last part, whose changes bring the shelf; or None if nothing is or will be on that."""
        merge = self._shelved(intake) if self.shelf.texts or len(intake.texts) >= LEAST_TEXTS else None
        if merge is not None:
            merge.changes.shelf, merge.changes.orderers = self.shelf, self.tally.orderers
        elif self.shelf.texts:
            raise NotApart
        return merge

    def check_unchanged(self, session: Session) -> None:
        """Another command may have written while the files were read."""
        if self._load(session) != self._stored:
            raise NotApart

    def _shelved(self, intake: Intake) -> Merge | None:
        merge = self._merged_apart(intake)
        if merge is None:
            return None
        self.tally.add(merge)
        intake.take_messages_of(merge.intake)
        self.shelf.put(merge.changes.texts, merge.changes.orderings)
        intake.forget_texts()
        merge.forget_texts()
        return merge

    def _merged_apart(self, intake: Intake) -> Merge | None:
        """None unless the part speaks only of its own texts, all of which are new, and has no fault."""
        finds = [found for finds in intake.about_texts() for found in finds]
        ids = _ids(intake) if finds else set()
        is_of_others = any(found.text not in ids or getattr(found, "corpus", None) for found in finds)
        if is_of_others or intake.ranks or intake.answers:
            return None
        stored = self._stored_corpus()
        has_others = len(self._taken) or self._files_read < self._files
        keys = _keys([found.text.id for found in intake.texts] if has_others else [])
        if np.isin(keys, self._taken).any():
            return None
        try:
            merge = Merge(intake.fork(), stored, self.tally.orderers)
        except InputError:  # the message may depend on the other parts
            return None
        if any(self.tally.orderers.get(name, kind) != kind for name, kind in merge.changes.orderers.items()):
            return None
        self._taken = np.concatenate([self._taken, keys])
        return merge

    def _stored_corpus(self) -> StoredCorpus:
        if self._stored is None:
            self._stored = StoredCorpus()
            if self._workspace.store.exists():
                with self._workspace.store.reading() as session:
                    self._stored = self._load(session)
            self._taken = _keys([*self._stored.names, *self._stored.former_texts])
        return self._stored

    def _load(self, session: Session) -> StoredCorpus:
        """The corpus without the content of any text."""
        return StoredCorpus.load(session, self._corpus, Intake())


def _ids(intake: Intake) -> set[str]:
    return {found.text.id for found in intake.texts}


def _keys(ids: list[str]) -> np.ndarray:
    """Eight bytes for each id, which are equal for any two that a merge might relate."""
    whole = (document_of(name) if "#" in name else name for name in ids)
    return np.fromiter((hash(folded(without_decimals(name))) for name in whole), np.int64, len(ids))
