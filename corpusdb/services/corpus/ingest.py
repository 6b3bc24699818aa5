"""Reading files into a corpus, in one transaction."""

import copy
import gc
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from corpusdb.errors import InputError, UsageError
from corpusdb.files import StrPath
from corpusdb.formats import FORMATS, lookalikes
from corpusdb.formats.intake import Intake
from corpusdb.formats.reading import find_files, read_files
from corpusdb.metrics.formulas import BUILT_IN
from corpusdb.model import CENTERING, HUMAN, SYSTEM, is_split
from corpusdb.services.admin.metrics import undefined
from corpusdb.services.corpus.merging import Merge, StoredCorpus
from corpusdb.services.study import SYNTHETIC, ordered_parameters
from corpusdb.services.workspace import Finding, Guard, Workspace
from corpusdb.settings import check_choice
from corpusdb.store import changes, corpora, metrics
from corpusdb.store.session import Session
from corpusdb.words import count, listing, quoted

STATES = ("added", "updated", "unchanged", "removed")


@dataclass(frozen=True)
class BadRecord:
    record: str
    file: str | None
    line: int | None
    cause: str


@dataclass(frozen=True)
class Ingested(Finding):
    """`texts` and `orderings` count by what happened to them. The listed order is not counted as an ordering."""

    corpus: str
    files: dict[str, int]  # by format
    centering: dict[str, str]
    texts: dict[str, int]
    orderings: dict[str, int]
    failures: int
    outdated_scores: int
    left_out: dict[str, int]
    skipped: list[BadRecord]
    passed_over: list[str]


@dataclass(frozen=True, kw_only=True)
class IngestOptions:
    format: str | None = None
    update: bool = False
    replace: bool = False
    yes: bool = False
    skip_bad: bool = False
    kind: str | None = None
    unordered: bool = False
    prefix: str = ""
    centering: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.update and self.replace:
            raise UsageError("--update and --replace exclude each other. Give one.")
        choices = {"from": FORMATS, "kind": (HUMAN, SYSTEM), **CENTERING}
        for name, value in {"from": self.format, "kind": self.kind, **self.centering}.items():
            if name != "split" and value is not None:
                check_choice(name, value, choices[name])
            elif name == "split" and value != "none" and not is_split(value):
                raise UsageError(f"--split is {quoted(value)}. Give paragraph, a number of units from 2 up, or none.")


@contextmanager
def _no_collection() -> Iterator[None]:
    """Millions of values without cycles are made here, and the collector would walk them again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def ingest(workspace: Workspace, paths: Sequence[StrPath], name: str, options: IngestOptions) -> Ingested:
    if not name.strip() or not name.isprintable() or not options.prefix.isprintable() or not paths:
        raise UsageError("`ingest` needs at least one path, and a --corpus and --prefix of printable text.")
    inherited: dict[str, str] = {}
    if workspace.store.exists():
        with workspace.store.reading() as session:
            inherited = corpus.centering if (corpus := corpora.find(session, name)) else {}
    files, passed_over = find_files(paths)
    intake = Intake(options.centering, options.skip_bad, inherited)
    with _no_collection():
        with workspace.monitor.progress(f"Reading {count(len(files), 'file')}", len(files)) as advance:
            formats = read_files(files, intake, options.format, lambda: advance(1))
        _relabel(intake, options)
        merge, outdated, synthetic = _store(workspace, name, intake, options)

    intake = merge.intake
    notes = [SYNTHETIC] * synthetic + [remark.replace("{n}", f"{n:,}") for remark, n in intake.remarks.items()]
    if idle := [
        f"--{key}" for key, value in options.centering.items() if key not in intake.applied and value != "none"
    ]:
        notes.append(f"Without effect on these files, and not kept: {listing(idle)}.")
    if blank := sum(any(unit.cf is None for unit in text.units) for text, _ in merge.changes.texts):
        notes.append(f"Texts with a unit that has no annotation, which no metric will score: {blank:,}.")
    return Ingested(
        name,
        dict(Counter(formats)),
        ordered_parameters(merge.changes.centering),
        {state: merge.texts[state] for state in STATES},
        {state: merge.orderings[state] for state in STATES},
        sum(not ordering.valid for ordering in merge.changes.orderings),
        outdated,
        dict(intake.left_out + Counter(f"bad {skipped.record}s" for skipped in intake.skipped)),
        [BadRecord(record, error.file, error.line, error.problem) for record, error in intake.skipped],
        passed_over,
        notes=notes,
        warnings=intake.warnings()
        + lookalikes.warnings(intake, *(([], []) if options.replace else (merge.stored.names, merge.stored.orderers))),
    )


def _relabel(intake: Intake, options: IngestOptions) -> None:
    prefix = options.prefix.lstrip()
    if prefix or options.unordered:
        for at, found in enumerate(intake.texts):
            text = found.text
            ordered, document = (text.ordered and not options.unordered, text.document and prefix + text.document)
            silent = found.silent - {"ordered"} if options.unordered else found.silent
            text = text._replace(id=prefix + text.id, ordered=ordered, document=document)
            intake.texts[at] = found._replace(text=text, silent=silent)
        intake.orderings = [ordering._replace(text=prefix + ordering.text) for ordering in intake.orderings]


def _store(workspace: Workspace, name: str, intake: Intake, options: IngestOptions) -> tuple[Merge, int, bool]:
    def merged(stored: StoredCorpus) -> Merge:
        trial = copy.copy(intake)  # a merge may run twice, and adds to these two
        trial.skipped, trial.left_out = list(intake.skipped), intake.left_out.copy()
        merge = Merge(trial, stored, options.kind, options.update, options.replace)
        if not (merge.texts.total() - merge.texts["removed"] or merge.orderings.total() - merge.orderings["removed"]):
            why = str(trial.skipped[0].error) if trial.skipped else f"Left out: {listing(trial.left_out) or 'nothing'}."
            raise InputError(f"The files hold no text or ordering that can be stored. {why}")
        return merge

    # Bad input must not leave a new, empty database behind.
    onto_nothing = None if workspace.store.exists() else merged(StoredCorpus())
    workspace.store.create()

    def write(session: Session, guard: Guard) -> tuple[Merge, int, bool]:
        stored = StoredCorpus.load(session, name, intake, options.replace)
        merge = onto_nothing if onto_nothing and stored == StoredCorpus() else merged(stored)
        guard([(ordering.text, ordering.orderer) for ordering in merge.lost if ordering.kind == HUMAN])
        for definition in undefined(session, list(BUILT_IN.values())):
            metrics.define(session, definition)
        with workspace.monitor.progress("Storing", 0):
            outdated = changes.apply(session, name, merge.changes)
        return merge, outdated, corpora.is_synthetic(session, corpora.get(session, name))

    return workspace.write_with_consent(options.yes, write)
