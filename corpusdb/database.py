"""The Python API: a method for each command. The commands themselves are in `services/`."""

import os
from typing import Self

from corpusdb.arguments import checked
from corpusdb.command.workspace import Monitor, Workspace
from corpusdb.files import StrPath
from corpusdb.services.collecting.collect import collect
from corpusdb.services.corpus.add_feature import add_feature
from corpusdb.services.corpus.annotate import annotate
from corpusdb.services.corpus.check import check, upgrade
from corpusdb.services.corpus.export.command import export
from corpusdb.services.corpus.history.command import log, redo, undo
from corpusdb.services.corpus.ingest.command import ingest
from corpusdb.services.corpus.listing import list_
from corpusdb.services.corpus.remove.command import remove
from corpusdb.services.corpus.rename import rename
from corpusdb.services.corpus.sql.command import query, sql
from corpusdb.services.demo import demo
from corpusdb.services.studies.agreement.command import agreement
from corpusdb.services.studies.compare.command import compare
from corpusdb.services.studies.consensus.command import consensus
from corpusdb.services.studies.correlate.command import correlate
from corpusdb.services.studies.diff.command import diff
from corpusdb.services.studies.evaluate.command import evaluate
from corpusdb.services.studies.experiment.command import experiment
from corpusdb.services.studies.fit.command import fit
from corpusdb.services.studies.fit.grouping.command import group
from corpusdb.services.studies.measure import measure
from corpusdb.services.studies.metrics import metrics
from corpusdb.services.studies.order.all_texts import order_all
from corpusdb.services.studies.order.command import order
from corpusdb.services.studies.report.command import report
from corpusdb.services.studies.score import score
from corpusdb.services.studies.show.command import show


@checked
def connect(path: StrPath | None = None, *, progress: bool = False) -> "Database":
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
        from corpusdb.command.progress import ConsoleMonitor

        return Database(path, ConsoleMonitor())
    return Database(path)


class Database:
    """One DuckDB file. It is open only during a call, so there is nothing to close."""

    ingest = ingest
    annotate = annotate
    add_feature = add_feature
    show = show
    score = score
    compare = compare
    order = order
    order_all = order_all
    agreement = agreement
    evaluate = evaluate
    consensus = consensus
    correlate = correlate
    experiment = experiment
    fit = fit
    group = group
    metrics = metrics
    demo = demo
    report = report
    measure = measure
    diff = diff
    export = export
    collect = collect
    sql = sql
    query = query
    list = list_
    remove = remove
    rename = rename
    log = log
    undo = undo
    redo = redo
    check = check
    upgrade = upgrade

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
