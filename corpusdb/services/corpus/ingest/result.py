"""The account that `ingest` gives of what it did."""

from collections import Counter
from dataclasses import dataclass, make_dataclass
from typing import Any

from corpusdb.command.gate import gone
from corpusdb.command.result import Receipt
from corpusdb.command.signatures import ordered_parameters
from corpusdb.formats.intake import Intake
from corpusdb.formats.prose import doubtful
from corpusdb.judgements import KINDS
from corpusdb.services.corpus.ingest.counts import IngestCounts
from corpusdb.services.corpus.ingest.merging import Merge
from corpusdb.services.corpus.ingest.merging.texts import TRY_PATCH
from corpusdb.services.corpus.ingest.options import IngestOptions
from corpusdb.store.losses import Loss
from corpusdb.words import listing, quoted

STATES = ("added", "updated", "unchanged", "removed")
_COUNTED_APART = ("texts", "orderings", *(kind.name for kind in KINDS))
# A field for each kind of judgement, such as `ratings`.
_Judged = make_dataclass("_Judged", [(kind.name, dict[str, int]) for kind in KINDS], frozen=True, kw_only=True)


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
class Ingested(_Judged, Receipt):  # type: ignore[valid-type, misc]
    """`texts`, `orderings`, `pair_scores`, `ratings` and each other kind of judgement count by what happened to them.

    The listed order is not counted as an ordering. One feature's scores for one text count as one.
    """

    corpus: str
    files: dict[str, int]  # by format
    centering: dict[str, str]
    texts: dict[str, int]
    orderings: dict[str, int]
    pair_scores: dict[str, int]
    gone: dict[str, int]  # the units, sentences and annotations that the corpus has lost, by kind
    changed_texts: list[ChangedText]
    orderers: list[ChangedOrderer]
    meta_fields: list[str]  # that some text has gained
    failures: int
    failure_causes: dict[str, int]
    partial: int  # orderings that omit or tie units
    extracted: int  # orderings that were found in a longer answer
    reworded: int  # sentences that were matched though their wording differs
    missing_pairs: int
    dropped_pair_scores: dict[str, list[str]]  # for each feature, the texts whose sentences changed
    outdated_scores: int
    left_out: dict[str, int]
    skipped: list[BadRecord]
    passed_over: list[str]


def summary(
    merge: Merge,
    tally: IngestCounts,
    options: IngestOptions,
    name: str,
    files: dict[str, int],
    passed_over: list[str],
    losses: list[Loss],
) -> Ingested:
    """`merge` is that of the input's last part, and `tally` is of all its parts."""
    intake = merge.intake
    changed = [ChangedText(text, change) for text, change in merge.texts.changed.items()]
    changed += [ChangedText(text, "removed") for text in merge.changes.removed_texts]
    judged: dict[str, Any] = {part.kind.name: _by_state(part.states) for part in merge.judgements}
    return Ingested(
        corpus=name,
        files=files,
        centering=ordered_parameters(merge.changes.centering),
        texts=_by_state(tally.texts),
        orderings=_by_state(tally.orderings),
        pair_scores=_by_state(merge.scores.states),
        **judged,
        gone={kind: number for kind, number in gone(losses).items() if kind not in _COUNTED_APART},
        changed_texts=changed,
        orderers=_changed_orderers(merge),
        meta_fields=sorted(tally.fields),
        failures=tally.failure_causes.total(),
        failure_causes=dict(tally.failure_causes.most_common()),
        partial=tally.partial,
        extracted=tally.extracted,
        reworded=tally.reworded,
        missing_pairs=merge.scores.missing_pairs,
        dropped_pair_scores=merge.scores.dropped,
        outdated_scores=0,
        left_out=dict(intake.left_out + Counter(f"bad {_plural(skipped.record)}" for skipped in intake.skipped)),
        skipped=[BadRecord(record, error.file, error.line, error.problem) for record, error in intake.skipped],
        passed_over=passed_over,
        notes=_notes(intake, tally, options),
        warnings=_warnings(merge),
    )


def _by_state(states: Counter[str]) -> dict[str, int]:
    return {state: states[state] for state in STATES}


def _changed_orderers(merge: Merge) -> list[ChangedOrderer]:
    orderers = []
    for name, (kind, anonymous) in merge.changes.orderers.items():
        old = merge.stored.orderers.get(name)
        if old is None or (old.kind, old.anonymous) != (kind, anonymous):
            orderers.append(ChangedOrderer(name, kind, anonymous, new=old is None))
    return orderers


def _plural(record: str) -> str:
    head, of, rest = record.partition(" of ")
    return f"{head}s{of}{rest}"


def _notes(intake: Intake, tally: IngestCounts, options: IngestOptions) -> list[str]:
    notes = [remark.replace("{n}", f"{n:,}") for remark, n in intake.remarks.items()]
    if doubtful.are_usual(intake):
        notes += doubtful.summary(intake)
    idle = [f"--{key}" for key, value in options.centering.items() if key not in intake.applied and value != "none"]
    if idle:
        notes.append(f"Without effect on these files, and not kept: {listing(idle)}.")
    if bare := tally.bare:
        notes.append(f"Texts with a unit that has no annotation, which no Centering metric will score: {bare:,}.")
    if worded := tally.worded:
        notes.append(
            f"Texts without CF lists: {worded:,}. Metrics of wording score them as they are; the Centering metrics "
            "need `annotate entities`."
        )
    return notes


def _warnings(merge: Merge) -> list[str]:
    intake = merge.intake
    warnings = intake.warnings()
    if not doubtful.are_usual(intake):
        warnings += doubtful.summary(intake)
    if shortened := merge.texts.shortened:
        warnings.append(
            f"The input has only some of the units of {listing(map(quoted, shortened), 3)}, so the others go. "
            f"{TRY_PATCH}."
        )
    return warnings
