"""The Python API: one method per command.

Each method imports its service when it is called, so that a command loads only what it needs.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Literal, Self, TypedDict, Unpack

from corpusdb.errors import UsageError
from corpusdb.files import StrPath, check_output
from corpusdb.model import FIXED, FREE
from corpusdb.reports.result import Result
from corpusdb.services.settings import Settings, as_list
from corpusdb.services.workspace import Monitor, Workspace

Names = str | Sequence[str] | None


class Options(TypedDict, total=False):
    """The scoring options. They are the command line's flags; `metrics` and `orderers` take one name or a list."""

    metrics: Names
    start: str
    orderers: Names
    exact_up_to: int
    samples: int
    seed: int
    random_orders: int | Literal["all"]
    store_permutations: int
    jobs: int | None
    scheduler: str | None


def connect(path: StrPath | None = None, *, progress: bool = False) -> Database:
    """The database at `path`, else at $CORPUSDB_DB, else corpus.duckdb. `progress` shows bars on stderr."""
    if progress:
        from corpusdb.reports.progress import ConsoleMonitor

        return Database(path, ConsoleMonitor())
    return Database(path)


class Database:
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

    def demo(self) -> Result:
        """Ingest the synthetic corpus as `demo`, and run both studies on it."""
        from corpusdb.services.demo import demo

        return Result(demo(self._workspace))

    def ingest(
        self,
        paths: StrPath | Sequence[StrPath],
        corpus: str,
        *,
        format: str | None = None,
        update: bool = False,
        replace: bool = False,
        yes: bool = False,
        skip_bad: bool = False,
        kind: str | None = None,
        unordered: bool = False,
        prefix: str = "",
        rank: str | None = None,
        unit: str | None = None,
        realisation: str | None = None,
        ties: str | None = None,
        split: str | int | None = None,
    ) -> Result:
        """Add files or folders to a corpus in one transaction. `format` is the command's --from."""
        from corpusdb.services.ingest import IngestOptions, ingest

        given = {"rank": rank, "unit": unit, "realisation": realisation, "ties": ties, "split": split}
        options = IngestOptions(
            format=format, update=update, replace=replace, yes=yes, skip_bad=skip_bad, kind=kind, unordered=unordered,
            prefix=prefix, centering={name: str(value) for name, value in given.items() if value is not None},
        )  # fmt: skip
        files = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        return Result(ingest(self._workspace, files, corpus, options))

    def list(self) -> Result:
        """The corpora and their sizes."""
        from corpusdb.services.profile import list_corpora

        return Result(list_corpora(self._workspace))

    def show(
        self, corpus: str, text: str | None = None, *, orderer: str | None = None, **options: Unpack[Options]
    ) -> Result:
        """A corpus's profile; or one text as `orderer` ordered it, explained under each metric."""
        if text is None:
            from corpusdb.services.profile import profile

            if orderer or any(options.values()):
                raise UsageError("These options explain one text. Give its id after the corpus.")
            return Result(profile(self._workspace, corpus))
        from corpusdb.services.explain import explain

        return Result(explain(self._workspace, corpus, text, orderer, Settings(**options)))

    def remove(self, corpus: str, *, texts: Names = None, orderers: Names = None, yes: bool = False) -> Result:
        """Remove a corpus, some texts, or some orderers' orderings. Losing a human ordering needs `yes`."""
        from corpusdb.services.remove import remove

        if any(names is not None and not as_list(names) for names in (texts, orderers)):
            raise UsageError("The list of what to remove is empty. Leave it out to remove the whole corpus.")
        return Result(remove(self._workspace, corpus, as_list(texts), as_list(orderers), yes))

    def export(
        self,
        corpus: str,
        output: StrPath | None = None,
        *,
        to: str | None = None,
        table: str | None = None,
        blank: bool = False,
        orderer: str | None = None,
        start: str = FIXED,
        seed: int = 0,
    ) -> Result:
        """Write a corpus, or a blank sheet for `orderer`, to a file or a folder; or else to `result.content`."""
        from corpusdb.services.export import export

        if blank != bool(orderer):
            raise UsageError("--blank and --orderer NAME go together.")
        return Result(export(self._workspace, corpus, to, output, table, orderer, Settings(start=start, seed=seed)))

    def score(self, corpus: str, **options: Unpack[Options]) -> Result:
        """Compute and store all that the two studies need."""
        from corpusdb.services.scoring import score

        return Result(score(self._workspace, corpus, Settings(**options)))

    def compare(
        self,
        corpus: str,
        *,
        all_pairs: bool = False,
        against: str | None = None,
        task: str = "classification",
        **options: Unpack[Options],
    ) -> Result:
        """Study 1: classification rates and sign tests."""
        from corpusdb.services.compare import compare

        options.setdefault("start", FREE if task == "discrimination" else FIXED)
        return Result(compare(self._workspace, corpus, Settings(**options), all_pairs, against, task))

    def agreement(self, corpus: str, *, keep_stand_alone: bool = False, **options: Unpack[Options]) -> Result:
        """Study 2: the experts' τ with each other, with chance and with the metrics."""
        from corpusdb.services.agreement import agreement

        return Result(agreement(self._workspace, corpus, Settings(**options), keep_stand_alone))

    def order(self, corpus: str, text: str, *, top: int | None = None, **options: Unpack[Options]) -> Result:
        """The best orderings of one text under one metric."""
        from corpusdb.services.order import order

        return Result(order(self._workspace, corpus, text, Settings(**options), top))

    def order_all(self, corpus: str, name: str, *, update: bool = False, **options: Unpack[Options]) -> Result:
        """Store a best ordering of every text as those of the system `name`."""
        from corpusdb.services.order import order_all

        return Result(order_all(self._workspace, corpus, name, Settings(**options), update))

    def evaluate(self, corpus: str, *, start: str = FIXED, orderers: Names = None, seed: int = 0) -> Result:
        """Systems' orderings against the references."""
        from corpusdb.services.evaluate import evaluate

        return Result(evaluate(self._workspace, corpus, Settings(start=start, orderers=orderers, seed=seed)))

    def fit(
        self,
        corpus: str,
        name: str,
        *,
        features: Names = None,
        objective: str | None = None,
        export: StrPath | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Learn a metric from the references, and store it as `name`."""
        from corpusdb.services.fit import fit

        return Result(fit(self._workspace, corpus, name, Settings(**options), as_list(features), objective, export))

    def metrics(self, name: str | None = None, *, export: StrPath | None = None) -> Result:
        """The metrics that the database knows; or one in full, which `export` writes to a file."""
        from corpusdb.services.metrics import describe

        return Result(describe(self._workspace, name, export))

    def sql(
        self,
        query: str,
        parameters: Mapping[str, object] | None = None,
        *,
        limit: int | None = None,
        parquet: StrPath | None = None,
    ) -> Result:
        """Run read-only SQL, with values for its $names. The rows go to `result.rows`, or to a `parquet` file."""
        from corpusdb.services.querying import sql

        return Result(sql(self._workspace, query, parameters, limit, parquet))

    def query(
        self,
        name: str | None = None,
        parameters: Mapping[str, object] | None = None,
        *,
        limit: int | None = None,
        parquet: StrPath | None = None,
    ) -> Result:
        """Run a named query, as `sql` does; or without a name, list them all with their parameters and SQL."""
        from corpusdb.services.querying import describe, query

        return Result(describe() if name is None else query(self._workspace, name, parameters or {}, limit, parquet))

    def report(
        self,
        corpus: str,
        output: StrPath,
        *,
        figures: StrPath | None = None,
        keep_stand_alone: bool = False,
        **options: Unpack[Options],
    ) -> Result:
        """Write everything as one HTML page, and its plots as PDF into the folder `figures`."""
        from corpusdb.reports.page import publish
        from corpusdb.services.overview import overview

        check_output(output, self.path)
        found = overview(self._workspace, corpus, os.fspath(output), Settings(**options), keep_stand_alone)
        return Result(publish(found, figures))

    def check(self, *, repair: bool = False) -> Result:
        """Verify the database. `repair` drops derived rows that are wrong, and nothing else."""
        from corpusdb.services.maintenance import check

        return Result(check(self._workspace, repair))

    def upgrade(self) -> Result:
        """Back the database up and migrate it, if its format is older."""
        from corpusdb.services.maintenance import upgrade

        return Result(upgrade(self._workspace))
