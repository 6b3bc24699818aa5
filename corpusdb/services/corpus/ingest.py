"""Reading files, or records from Python, into a corpus in one transaction."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from corpusdb.errors import InputError, UsageError
from corpusdb.files import StrPath
from corpusdb.formats import FORMATS, LAYOUTS, lookalikes, objects
from corpusdb.formats.intake import Intake, ReadOptions
from corpusdb.formats.paths import find_files
from corpusdb.formats.reading import read_files, refuse_repeats
from corpusdb.formats.records import columns, nested
from corpusdb.metrics.formulas import BUILT_IN
from corpusdb.model import CENTERING, HUMAN, SYSTEM, is_split
from corpusdb.services.admin.metrics import undefined
from corpusdb.services.corpus.merging import Merge, StoredCorpus
from corpusdb.services.study import SYNTHETIC, ordered_parameters
from corpusdb.services.workspace import Guard, Receipt, Workspace
from corpusdb.settings import check_choice
from corpusdb.store import changes, corpora, metrics
from corpusdb.store.session import Session
from corpusdb.words import count, listing, quoted, suggestion

STATES = ("added", "updated", "unchanged", "removed")


@dataclass(frozen=True)
class BadRecord:
    record: str
    file: str | None
    line: int | None
    cause: str


@dataclass(frozen=True)
class ChangedText:
    text: str
    change: str


@dataclass(frozen=True)
class ChangedOrderer:
    """An orderer that is new, or whose kind or anonymity has changed."""

    orderer: str
    kind: str
    anonymous: bool
    new: bool


@dataclass(frozen=True, kw_only=True)
class Ingested(Receipt):
    """`texts`, `orderings`, `pair_scores` and `ratings` count by what happened to them.

    The listed order is not counted as an ordering. One feature's scores for one text count as one.
    """

    corpus: str
    files: dict[str, int]  # by format
    centering: dict[str, str]
    texts: dict[str, int]
    orderings: dict[str, int]
    pair_scores: dict[str, int]
    ratings: dict[str, int]
    changed_texts: list[ChangedText]
    orderers: list[ChangedOrderer]
    meta_fields: list[str]  # that some text has gained
    failures: int
    missing_pairs: int
    dropped_pair_scores: dict[str, list[str]]  # for each feature, the texts whose sentences changed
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
    dry_run: bool = False
    skip_bad: bool = False
    kind: str | None = None
    unordered: bool = False
    prefix: str = ""
    centering: Mapping[str, str] = field(default_factory=dict)
    reading: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        if self.update and self.replace:
            raise UsageError("--update and --replace exclude each other. Give one.")
        choices = {"from": FORMATS, "kind": (HUMAN, SYSTEM), "layout": LAYOUTS, **CENTERING}
        given = {"from": self.format, "kind": self.kind, "layout": self.reading.layout, **self.centering}
        for name, value in given.items():
            if name != "split" and value is not None:
                check_choice(name, value, choices[name])
            elif name == "split" and value != "none" and not is_split(value):
                raise UsageError(f"--split is {quoted(value)}. Give paragraph, a number of units from 2 up, or none.")
        _check_reading(self.reading)


def _check_reading(options: ReadOptions) -> None:
    if options.index_base not in (None, 0, 1):
        raise UsageError(f"--index-base is {options.index_base}. Give 0 or 1.")
    if options.separator == "":
        raise UsageError("--separator is empty. Give what stands between two sentences.")
    if options.orderer is not None and not (options.orderer and options.orderer.isprintable()):
        raise UsageError("--as needs a name of printable text.")
    known = sorted(columns.ALL | nested.KEYS)
    for ours in options.columns:
        if ours not in known:
            hint = suggestion(ours, known, most=len(known))
            raise UsageError(f"--column takes OURS=THEIRS, and {quoted(ours)} is none of our columns. {hint}")


def ingest(
    workspace: Workspace,
    paths: Sequence[StrPath],
    name: str,
    options: IngestOptions,
    records: Sequence[Mapping[Any, Any]] = (),
) -> Ingested:
    if not name.strip() or not name.isprintable() or not options.prefix.isprintable() or not (paths or records):
        raise UsageError("`ingest` needs at least one path or record, and a --corpus and --prefix of printable text.")
    files, passed_over = find_files(paths)
    intake = Intake(options.centering, options.skip_bad, _inherited(workspace, name), options.reading)
    with workspace.monitor.progress(f"Reading {count(len(files), 'file')}", len(files)) as advance:
        formats = Counter(read_files(files, intake, options.format, lambda: advance(1)))
    if records:
        objects.read(records, intake)
        formats[objects.NAME] += 1
    refuse_repeats(intake)
    _check_columns(intake)
    _relabel(intake, options)

    # Bad input must not leave a new, empty database behind.
    onto_nothing = None if workspace.store.exists() else _merged(intake, StoredCorpus(), options)

    def write(session: Session, guard: Guard) -> Ingested:
        stored = StoredCorpus.load(session, name, intake, options.replace)
        merge = onto_nothing if onto_nothing and stored == StoredCorpus() else _merged(intake, stored, options)
        guard(*merge.risks())
        for definition in undefined(session, list(BUILT_IN.values())):
            metrics.define(session, definition)
        with workspace.monitor.progress("Storing", 0):
            outdated = changes.apply(session, name, merge.changes)
        notes = [SYNTHETIC] if corpora.is_synthetic(session, corpora.get(session, name)) else []
        return Ingested(
            corpus=name,
            files=dict(formats),
            passed_over=passed_over,
            outdated_scores=outdated,
            dropped_pair_scores={},
            notes=notes + _notes(merge, options),
            warnings=_warnings(merge, options),
            **_summary(merge),
        )

    return workspace.write(write, yes=options.yes, dry_run=options.dry_run, create=True)


def _inherited(workspace: Workspace, name: str) -> dict[str, str]:
    if not workspace.store.exists():
        return {}
    with workspace.store.reading() as session:
        corpus = corpora.find(session, name)
    return corpus.centering if corpus else {}


def _check_columns(intake: Intake) -> None:
    """A mistyped --column would leave its column to be taken for metadata."""
    for ours, theirs in intake.options.columns.items():
        if f"column {ours}" not in intake.used and not intake.skipped:
            hint = suggestion(theirs, intake.columns_seen) if intake.columns_seen else "Leave it out."
            raise InputError(f"--column {ours}={theirs}: no table or record has the column {quoted(theirs)}. {hint}")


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


def _merged(intake: Intake, stored: StoredCorpus, options: IngestOptions) -> Merge:
    intake = intake.fork()  # a merge runs again after the user was asked
    merge = Merge(intake, stored, options.kind, options.update, options.replace)
    if not merge.takes_anything():
        why = str(intake.skipped[0].error) if intake.skipped else f"Left out: {listing(intake.left_out) or 'nothing'}."
        raise InputError(f"The files hold no text or ordering that can be stored. {why}")
    return merge


def _summary(merge: Merge) -> dict[str, Any]:
    intake = merge.intake
    parts = {"texts": merge.texts, "orderings": merge.orderings, "pair_scores": merge.scores, "ratings": merge.ratings}
    changed = [ChangedText(text, change) for text, change in merge.texts.changed.items()]
    changed += [ChangedText(text, "removed") for text in merge.changes.removed_texts]
    orderers = []
    for name, (kind, anonymous) in merge.changes.orderers.items():
        old = merge.stored.orderers.get(name)
        if old is None or (old.kind, old.anonymous) != (kind, anonymous):
            orderers.append(ChangedOrderer(name, kind, anonymous, new=old is None))
    return {
        **{what: {state: part.states[state] for state in STATES} for what, part in parts.items()},
        "centering": ordered_parameters(merge.changes.centering),
        "changed_texts": changed,
        "orderers": orderers,
        "meta_fields": sorted(merge.texts.fields),
        "failures": sum(not ordering.valid for ordering in merge.changes.orderings),
        "missing_pairs": merge.scores.missing_pairs,
        "left_out": dict(intake.left_out + Counter(f"bad {_plural(skipped.record)}" for skipped in intake.skipped)),
        "skipped": [BadRecord(record, error.file, error.line, error.problem) for record, error in intake.skipped],
    }


def _plural(record: str) -> str:
    head, of, rest = record.partition(" of ")
    return f"{head}s{of}{rest}"


def _notes(merge: Merge, options: IngestOptions) -> list[str]:
    intake = merge.intake
    notes = [remark.replace("{n}", f"{n:,}") for remark, n in intake.remarks.items()]
    idle = [f"--{key}" for key, value in options.centering.items() if key not in intake.applied and value != "none"]
    if idle:
        notes.append(f"Without effect on these files, and not kept: {listing(idle)}.")
    unannotated = [text for text, _ in merge.changes.texts if any(unit.cf is None for unit in text.units)]
    if bare := sum(not all(unit.sentence for unit in text.units) for text in unannotated):
        notes.append(f"Texts with a unit that has no annotation, which no Centering metric will score: {bare:,}.")
    if worded := len(unannotated) - bare:
        notes.append(
            f"Texts without CF lists: {worded:,}. Metrics of wording score them as they are; the Centering metrics "
            "need `annotate entities`."
        )
    return notes


def _warnings(merge: Merge, options: IngestOptions) -> list[str]:
    intake, reading = merge.intake, options.reading
    warnings = intake.warnings()
    if options.replace:
        warnings += lookalikes.warnings(intake, [], [])
    else:
        warnings += lookalikes.warnings(intake, merge.stored.names, merge.stored.orderers)
    if moved := list(dict.fromkeys(text for text, _ in merge.orderings.misread)):
        warnings.append(
            f"Content has moved between unit ids in {listing(map(quoted, moved), 3)}. People's orderings keep their "
            "ids, and so now mean something else."
        )
    idle = {
        "--from": options.format is not None and "format" not in intake.used,
        "--encoding": reading.encoding is not None and "encoding" not in intake.used,
        "--layout": reading.layout is not None and "layout" not in intake.used,
        "--separator": reading.separator is not None and "separator" not in intake.used,
        "--as": reading.orderer is not None and "orderer" not in intake.used,
        "--index-base": reading.index_base is not None and "index_base" not in intake.used,
        "--kind": options.kind is not None and "kind" not in intake.used,
        "--unordered": options.unordered and not intake.texts,
    }
    flags = [flag for flag, is_idle in idle.items() if is_idle]
    flags += [f"--column {ours}" for ours in reading.columns if f"column {ours}" not in intake.used]
    if flags:
        warnings.append(f"Without effect on what was read: {listing(flags)}.")
    return warnings
