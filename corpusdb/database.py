"""The Python API: one method per command. The methods are in `api/`."""

from __future__ import annotations

import os
from typing import Self

from corpusdb.api.annotation import Annotation
from corpusdb.api.experiments import Experiments
from corpusdb.api.exporting import Exporting
from corpusdb.api.ingesting import Ingesting
from corpusdb.api.learning import Learning
from corpusdb.api.managing import Managing
from corpusdb.api.people import People
from corpusdb.api.querying import Querying
from corpusdb.api.reporting import Reporting
from corpusdb.api.scoring import Scoring
from corpusdb.arguments import checked
from corpusdb.files import StrPath
from corpusdb.services.workspace import Monitor, Workspace


@checked
def connect(path: StrPath | None = None, *, progress: bool = False) -> Database:
    """A database. Its file is made by the first `ingest`.

    Args:
        path: the file. By default $CORPUSDB_DB, else corpus.duckdb.
        progress: show progress bars on standard error.

    Example:
        >>> db = corpusdb.connect("study.duckdb")
        >>> db.ingest("stories.txt", "stories", layout="lines")
        >>> print(db.compare("stories"))
    """
    if progress:
        from corpusdb.reports.progress import ConsoleMonitor

        return Database(path, ConsoleMonitor())
    return Database(path)


class Database(Ingesting, Scoring, People, Experiments, Learning, Reporting, Annotation, Exporting, Querying, Managing):
    """One DuckDB file. It is open only during a call, so there is nothing to close."""

    def __init__(self, path: StrPath | None = None, _monitor: Monitor | None = None) -> None:
        path = path or os.environ.get("CORPUSDB_DB") or "corpus.duckdb"
        self._workspace = Workspace(os.path.expanduser(path), _monitor or Monitor())
        self.path = self._workspace.store.path

    def __repr__(self) -> str:
        return f"corpusdb.connect({str(self.path)!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass
