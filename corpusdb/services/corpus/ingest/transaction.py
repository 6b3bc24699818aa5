"""Reading files, or records from Python, into a corpus in one transaction."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from corpusdb.coherence.metrics.built_in import BUILT_IN
from corpusdb.command.gate import Guard
from corpusdb.command.study import SYNTHETIC
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, UsageError
from corpusdb.files import StrPath
from corpusdb.formats import batch, limits, objects
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import plain
from corpusdb.formats.pages import latest
from corpusdb.formats.paths import find_files
from corpusdb.formats.reading import read_files, refuse_repeats
from corpusdb.formats.records import gathering, stray_ratings
from corpusdb.formats.records.orderings import NOT_FILLED_IN
from corpusdb.garbage import gc_paused
from corpusdb.services.corpus.ingest.counts import IngestCounts
from corpusdb.services.corpus.ingest.merging import Merge, StoredCorpus
from corpusdb.services.corpus.ingest.merging.stored import portable
from corpusdb.services.corpus.ingest.merging.texts import TRY_PATCH
from corpusdb.services.corpus.ingest.options import IngestOptions
from corpusdb.services.corpus.ingest.parts import NotApart, Parts
from corpusdb.services.corpus.ingest.result import Ingested, summary
from corpusdb.store import changes, corpora, metrics, user_sql
from corpusdb.store.session import Session
from corpusdb.store.shelf import Shelf
from corpusdb.words import count, listing, quoted, suggestion

Records = Sequence[Mapping[Any, Any]]

# The columns and fields that hold ids or wording, so that their spelling matters.
_NAME_COLUMNS = (
    "id", "text", "document", "unit", "first", "a", "b", "ordering", "shown", "orderer", "rater", "run", "of", "left",
    "right", "sentence", "sentences", "cf", "args", "page_focus",
)  # fmt: skip


def read_in(
    workspace: Workspace, paths: Sequence[StrPath], name: str, options: IngestOptions, records: Records = ()
) -> Ingested:
    if not name.strip() or not name.isprintable() or not options.prefix.isprintable():
        raise UsageError("`ingest` needs a --corpus and --prefix of printable text.")
    if options.query is None and not (paths or records):
        raise UsageError("`ingest` needs at least one path or record, or a --query.")
    if options.query is not None and (paths or records):
        raise UsageError("--query stands in place of a path. Name the file in the query, as in FROM 'stories.json'.")
    job = _Ingest(workspace, paths, records, name, options)
    with gc_paused():
        if not options.may_change and all(file.is_file() for file in job.files):  # a pipe cannot be read twice
            with suppress(NotApart), closing(Shelf()) as shelf:
                return job.run(Parts(workspace, name, job.files, shelf))
        return job.run(None)


class _Ingest:
    def __init__(
        self, workspace: Workspace, paths: Sequence[StrPath], records: Records, name: str, options: IngestOptions
    ) -> None:
        self.workspace, self.paths, self.records, self.name, self.options = workspace, paths, records, name, options
        self.inherited = _inherited(workspace, name)
        self.files, self.passed_over = find_files(paths)

    def run(self, parts: Parts | None) -> Ingested:
        intake = Intake(self.options.centering, self.options.skip_bad, self.inherited, self.options)
        return self._store(intake, parts, self._read(intake, parts))

    def _read(self, intake: Intake, parts: Parts | None) -> dict[str, int]:
        """Read all the input, and count it by its formats."""
        options = self.options
        with self.workspace.monitor.progress(f"Reading {count(len(self.files), 'file')}", len(self.files)) as advance:

            def after_file() -> None:
                if parts and parts.is_due(intake):
                    _relabel(intake, options)
                    parts.shelve(intake)
                advance(1)

            formats = Counter(read_files(self.files, intake, options.format, after_file))
        if self.records:
            objects.read(self.records, intake)
            formats[objects.NAME] += 1
        if options.query is not None:
            rows = _rows_of_query(self.workspace, options.query, intake.options.columns)
            objects.read_typed(rows, intake, objects.QUERY, objects.QUERY)
            formats[objects.QUERY] += 1
        refuse_repeats(intake)
        stray_ratings.refuse(intake)
        _check_columns(intake, has_shelved_orderings=bool(parts and parts.tally.orderings))
        _relabel(intake, options)
        return dict(formats)

    def _store(self, intake: Intake, parts: Parts | None, formats: dict[str, int]) -> Ingested:
        workspace, name, options = self.workspace, self.name, self.options
        shelved = parts.shelve_last(intake) if parts else None
        # Bad input must not leave a new, empty database behind.
        onto_nothing = None if shelved or workspace.store.exists() else _merged(intake, StoredCorpus())

        def write(session: Session, guard: Guard) -> Ingested:
            if parts and shelved:
                parts.check_unchanged(session)
                merge, tally = shelved, parts.tally
            else:
                stored = StoredCorpus.load(session, name, intake)
                merge = onto_nothing if onto_nothing and stored == StoredCorpus() else _merged(intake, stored)
                tally = IngestCounts()
                tally.add(merge)
            outdated = self._apply(merge, session, guard)
            receipt = summary(merge, tally, options, name, formats, self.passed_over, session.losses)
            notes = [SYNTHETIC] if corpora.is_synthetic(session, corpora.get(session, name)) else []
            return replace(receipt, outdated_scores=outdated, notes=notes + receipt.notes)

        return workspace.write(write, yes=options.yes, dry_run=options.dry_run, create=True)

    def _apply(self, merge: Merge, session: Session, guard: Guard) -> int:
        options = self.options
        guard(merge.texts.emptied_cf_lists(), merge.texts.moved_cf_lists())
        guard(*(judged.lost_copies() for judged in merge.judgements))
        if options.update and merge.texts.shortened:
            guard.remedy = TRY_PATCH
        for metric in metrics.undefined(session, list(BUILT_IN.values())):
            metrics.define(session, metric)
        merge.changes.command = options.command
        merge.changes.files = [options.query] if options.query else [portable(os.fspath(path)) for path in self.paths]
        with self.workspace.monitor.progress("Storing", 0):
            return changes.apply(session, self.name, merge.changes)


def _rows_of_query(workspace: Workspace, query: str, columns: Mapping[str, str]) -> list[dict[str, Any]]:
    """`columns` has the user's name for some of our columns."""
    names = {plain(columns.get(ours, ours)) for ours in _NAME_COLUMNS}
    with workspace.monitor.progress("Running the query", 0), workspace.store.reading_files() as session:
        rows = user_sql.records(session, query, limits.QUERY_ROWS, lambda column: plain(column) in names)
    if not rows:
        raise InputError("The query gives no rows, so nothing was stored. Check its conditions.")
    return rows


def _inherited(workspace: Workspace, name: str) -> dict[str, str]:
    if not workspace.store.exists():
        return {}
    with workspace.store.reading() as session:
        corpus = corpora.find(session, name)
    return corpus.centering if corpus else {}


def _check_columns(intake: Intake, has_shelved_orderings: bool) -> None:
    """A column that --column mistypes, or that --as was meant for, would be taken for metadata."""
    for ours, theirs in intake.options.columns.items():
        if ours not in intake.columns_found and not intake.skipped:
            hint = suggestion(theirs, intake.columns_seen) if intake.columns_seen else "Leave it out."
            what = f"the column {quoted(theirs)}"
            if ours in gathering.patterns(intake.options.columns):
                what = f"{'' if ours == 'rating' else 'numbered '}columns that fit this pattern"
            elif "*" in theirs:
                hint = f"A pattern gathers columns only for {listing(f'`{name}`' for name in gathering.GATHERED)}."
            raise InputError(f"--column {ours}={theirs}: no table or record has {what}. {hint}")
    has_orderings = has_shelved_orderings or intake.orderings or intake.ranks or intake.faults
    were_left_out = intake.skipped or intake.left_out.keys() & {NOT_FILLED_IN, batch.FAILED}
    if intake.options.orderer and not (has_orderings or were_left_out):
        problem = "--as names an orderer, and there is no ordering."
        raise InputError(f"{problem} Name it with --column ordering=THEIRS, or a pattern like 'ordering=answer*'.")


def _relabel(intake: Intake, options: IngestOptions) -> None:
    prefix = options.prefix.lstrip()
    if not prefix and not options.unordered:
        return
    for at, found in enumerate(intake.texts):
        text = found.text._replace(id=prefix + found.text.id)
        if text.document:
            text = text._replace(document=prefix + text.document)
        found = found._replace(text=text)
        if options.unordered:
            found = found._replace(text=text._replace(ordered=False), silent=found.silent - {"ordered"})
        intake.texts[at] = found
    intake.rename_texts(lambda _, text: prefix + text)
    intake.ranks = [row._replace(prefix=prefix) for row in intake.ranks]


def _merged(intake: Intake, stored: StoredCorpus) -> Merge:
    intake = intake.fork()  # a merge runs again after the user was asked
    merge = Merge(intake, stored)
    if not merge.takes_anything():
        why = str(intake.skipped[0].error) if intake.skipped else f"Left out: {listing(intake.left_out) or 'nothing'}."
        comments = "".join(f"\n{doubt.message}" for doubt in intake.doubts if doubt.kind.startswith(latest.COMMENT))
        raise InputError(f"The files hold no text or ordering that can be stored. {why}{comments}")
    return merge
