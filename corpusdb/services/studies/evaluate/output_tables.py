"""What each system did: its failures, its runs, its accuracy by position, and its worst texts."""

import shlex
from collections import Counter

from corpusdb.model import FAILURE_CAUSES
from corpusdb.render.document import Column, Document, Record, Table, label
from corpusdb.render.phrases import unit, whole
from corpusdb.services.studies.evaluate.measures import MEASURES
from corpusdb.services.studies.evaluate.result import Evaluation
from corpusdb.words import count, listing

_EXAMPLES = 3  # failures that are laid out for each system and cause
_RAW = 160  # characters of each
_POSITIONS = 10  # that are laid out


def systems(document: Document, finding: Evaluation) -> None:
    keys = ["valid", "failed", "missing"]
    keys += ["partial"] if any(system.partial for system in finding.systems) else []
    keys += ["runs"] if any(system.runs > 1 for system in finding.systems) else []
    counts = (Column(key.capitalize(), key, whole) for key in keys)
    columns = label("System", "name"), *counts, Column("Share valid", "valid_share", unit), label("Start", "start")
    document.table("systems", "Each system's orderings.", finding.systems, *columns)


def failures(document: Document, finding: Evaluation) -> None:
    causes = [
        {"system": system.name, "cause": cause, "failures": number}
        for system in finding.systems
        for cause, number in system.failure_causes.items()
    ]
    document.keep("failure_causes", causes)
    records = document.keep("failures", finding.failures)
    document.columns["failure_causes"] = ["system", "cause", "failures"]
    document.columns["failures"] = ["system", "run", "text", "cause", "raw_answer"]
    if not causes:
        return
    system, cause = label("System", "system"), Column("The answer", "cause", FAILURE_CAUSES.__getitem__, "w")
    document.show("failure_causes", "Failures by cause.", causes, system, cause, Column("Failures", "failures", whole))
    seen: Counter[tuple[str, str]] = Counter()
    examples = []
    for record in records:
        seen[record["system"], record["cause"]] += 1
        if seen[record["system"], record["cause"]] <= _EXAMPLES:
            examples.append(record)
    examples.sort(key=lambda record: (record["system"], record["cause"]))
    caption = "Failures, with what the system wrote."
    if len(examples) < len(records):
        caption += f" These are the first {_EXAMPLES} of each cause."
    text = Column("Text", None, _text_and_run, "w")
    document.show("failures", caption, examples, system, text, cause, Column("Raw answer", "raw_answer", _cut, "w"))


def _text_and_run(failure: Record) -> str:
    return failure["text"] + ("" if failure["run"] is None else f" (run {failure['run']})")


def _cut(raw_answer: str) -> str:
    """Both ends are kept, since a refusal comes first and an answer last."""
    words = " ".join(raw_answer.split())
    return words if len(words) <= _RAW else f"{words[: _RAW // 2]} ... {words[-_RAW // 2 :]}"


def failures_in_short(finding: Evaluation) -> str:
    """A sentence, or nothing."""
    parts = []
    for system in finding.systems:
        causes = Counter(system.failure_causes) + Counter(missing=system.missing)
        if causes:
            counts = ", ".join(f"{number:,} {cause.replace('_', ' ')}" for cause, number in causes.most_common())
            parts.append(f"{system.name} ({counts})")
    return f"Failures: {listing(parts, 6)}." if parts else ""


def runs(document: Document, finding: Evaluation) -> None:
    records = [
        {"system": run.system, "run": run.run, "valid_share": run.valid_share, **run.means} for run in finding.runs
    ]
    document.keep("runs", records)
    if any(system.runs > 1 for system in finding.systems):
        shown = [name for name in ("tau", "perfect_match", "position_accuracy", "f1") if name in records[0]]
        columns = label("System", "system"), label("Run", "run"), Column("Share valid", "valid_share", unit)
        document.show("runs", "Each run.", records, *columns, *(Column(MEASURES[n].header, n, unit) for n in shown))


def by_position(document: Document, finding: Evaluation) -> None:
    document.keep("by_position", finding.by_position)
    rows: dict[str, list[str]] = {}
    for each in finding.by_position:
        rows.setdefault(each.name, [each.name]).append(unit(each.accuracy))
    places = len(finding.by_position) // len(rows)
    shown = min(places, _POSITIONS)
    caption = "Accuracy by position: how often the reference's unit stands there, in the texts that are so long."
    if shown < places:
        caption += f" These are the first {shown} of {count(places, 'position')}."
    cells = [row[: shown + 1] for row in rows.values()]
    document.blocks.append(
        Table("by_position", caption, ["", *map(str, range(1, shown + 1))], "w" + "r" * shown, cells)
    )


def worst(document: Document, finding: Evaluation) -> None:
    document.columns["worst"] = ["system", "text", "units", "tau"]
    if records := document.keep("worst", finding.worst):
        columns = (
            label("System", "system"),
            label("Text", "text"),
            Column("Units", "units", whole),
            Column("τ", "tau", unit),
        )
        document.show("worst", "Each system's worst texts, of those that it ordered validly.", records, *columns)


def look_closer(finding: Evaluation) -> str:
    """The command that shows the highest system's worst text; or nothing."""
    text = next((each for each in finding.worst if each.system in finding.highest["tau"]), None)
    if text is None:
        return ""
    command = shlex.join(["show", finding.corpus, text.text, "--orderer", text.system])
    return f"The worst text of {text.system}: {command}"
