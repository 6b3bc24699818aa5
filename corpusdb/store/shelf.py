"""New texts and their orderings, kept as rows in a temporary file until a transaction loads them."""

import pickle
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import IO

from corpusdb.errors import InputError
from corpusdb.model import Ordering, Text
from corpusdb.store import batches
from corpusdb.store.session import Session


class Shelf:
    """It numbers its `texts` from 0. `numbers` has those of the texts that were put on it last."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None  # made when it is needed, since a small ingest can do without
        self._batches = 0
        self.texts = 0
        self.numbers: dict[str, int] = {}

    def put(self, texts: Sequence[tuple[Text, str | None]], orderings: Sequence[Ordering]) -> None:
        """Add texts, each with its source, and orderings of those same texts."""
        self.numbers = {text.id: number for number, (text, _) in enumerate(texts, self.texts)}
        self.texts += len(texts)
        for batch in chain(batches.of_texts(texts, self.numbers), batches.of_orderings(orderings, self.numbers)):
            try:
                self._file = self._file or tempfile.TemporaryFile(prefix="corpusdb-")  # noqa: SIM115
                pickle.dump(batch, self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
            except OSError as error:
                problem = f"The temporary folder cannot hold the texts ({error.strerror})."
                raise InputError(f"{problem} Make room there, or name another in TMPDIR.") from None
            self._batches += 1

    def load(self, session: Session, corpus_id: int, first_id: int) -> None:
        """Insert all rows. Each text's id is its number plus `first_id`."""
        session.rows("SET threads = 1")  # until the file is closed: more take twice the processor time, and gain little
        batches.load(session, self._read(), corpus_id, first_id)

    def _read(self) -> Iterator[batches.TableRows]:
        if self._file:
            self._file.seek(0)
            for _ in range(self._batches):
                yield pickle.load(self._file)

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # closing tries again to write what a full disk has refused
                self._file.close()
