"""The metrics that a database knows."""

from dataclasses import dataclass
from typing import Any

from corpusdb.coherence.metrics import files as metric_files
from corpusdb.coherence.metrics.built_in import BUILT_IN
from corpusdb.coherence.metrics.metric import GROUPING, ORDERING, RATING, Metric
from corpusdb.command.declaration import Section, command
from corpusdb.command.result import Result, layout
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.files import StrPath, write_file
from corpusdb.render.document import Column, Document, Record, label
from corpusdb.store import metrics as stored

_KINDS = (ORDERING, RATING, GROUPING)
_CUES_SHOWN = 15  # at each end
_CUE_CAPTIONS = {
    "words": "The cues of a sentence's lateness, from early to late. ^ is its start, and 0 any digit.",
    "neighbours": "The cues of a join between sentences 1 and 2, from good to bad. ^ is a sentence's start.",
    "precedence": "What is added to any fact's lateness, for its place in the graph and its predicate's words.",
    RATING: "What one standard deviation of each measure adds to the rating.",
    GROUPING: "The weights of the cues of a grouping into sentences.",
}


@dataclass(frozen=True)
class Described:
    metric: str
    formula: str
    origin: str  # built in, formula or learnt
    fitted_on: str | None


@dataclass(frozen=True)
class Cue:
    feature: str
    cue: str
    weight: float


@dataclass(frozen=True)
class MetricList(Result):
    """`precedence` and `cues` hold what was learnt for the one metric asked for. Cues are by feature, then weight."""

    metrics: list[Described]
    precedence: dict[str, Any] | None
    cues: list[Cue]
    exported: str | None


@command(Section.FURTHER)
def metrics(workspace: Workspace, name: str | None = None, *, export: StrPath | None = None) -> MetricList:
    """List the metrics, or print or export one.

    Args:
        name: One metric, to give with all that was learnt for it. By default, all are listed.
        export: Write that metric to this file.

    Example:
        >>> db.metrics("M.KP").metrics[0].formula
        'nocb + cheapness + coherence + salience'
    """
    if export is not None and name is None:
        raise UsageError("--export needs the name of a metric.")
    with workspace.store.reading() as session:
        found = stored.resolve(session, [name] if name else ["all", *stored.current(session)], kinds=_KINDS)
    if export is not None:
        write_file(export, metric_files.to_file(found[0]), workspace.store.path)
    record = metric_files.to_record(found[0]) if name else {}
    return MetricList(
        metrics=[Described(metric.name, metric.formula, _origin(metric), metric.fitted_on) for metric in found],
        precedence=record.get("precedence"),
        cues=_cues(record),
        exported=None if export is None else str(export),
    )


def _origin(metric: Metric) -> str:
    if metric.name in BUILT_IN:
        return "built in"
    return "learnt" if metric.fitted_on or metric.weights else "formula"


def _cues(record: dict[str, Any]) -> list[Cue]:
    weights = record.get("weights", {})
    cues = [Cue(record["kind"], cue, weights[cue]) for cue in sorted(weights, key=weights.get)]
    for feature, field in (("words", "weights"), ("neighbours", "weights"), ("precedence", "back_off")):
        weights = record.get(feature, {}).get(field, {})
        cues += [Cue(feature, cue, weights[cue]) for cue in sorted(weights, key=weights.get)]
    return cues


@layout(MetricList)
def _tables(finding: MetricList) -> Document:
    document = Document()
    origin = Column("Origin", None, lambda m: f"learnt on {m['fitted_on']}" if m["fitted_on"] else m["origin"], "w")
    document.table("metrics", "", finding.metrics, label("Metric", "metric"), label("Formula", "formula"), origin)
    if finding.precedence:
        _precedence(document, finding.precedence)
    if finding.cues:
        _cue_table(document, document.keep("cues", finding.cues))
    return document.close(finding, finding.exported and f"Written to {finding.exported}.")


def _precedence(document: Document, table: dict[str, Any]) -> None:
    pairs = [(a, b, cost) if cost >= 0 else (b, a, -cost) for a, b, cost in table["pairs"]]
    rows = [{"before": a, "after": b, "cost": cost} for a, b, cost in sorted(pairs, key=lambda pair: -pair[2])]
    caption = "The cost of one predicate anywhere before another. The other way round is free."
    document.table("pairs", caption, rows, label("Before", "before"), label("After", "after"), Column("Cost", "cost"))
    ranked = sorted(table["lateness"].items(), key=lambda item: item[1])
    rows = [{"predicate": predicate, "lateness": lateness} for predicate, lateness in ranked]
    caption = (
        "Any other pair costs the first's lateness minus the second's, if that is positive. Unlisted predicates have 0."
    )
    document.table("lateness", caption, rows, label("Predicate", "predicate"), Column("Lateness", "lateness"))


def _cue_table(document: Document, cues: list[Record]) -> None:
    shown = 0
    for feature, caption in _CUE_CAPTIONS.items():
        rows = [cue for cue in cues if cue["feature"] == feature]
        if len(rows) > 2 * _CUES_SHOWN:
            caption += f" These are the {2 * _CUES_SHOWN} most extreme of {len(rows):,}."
            rows = rows[:_CUES_SHOWN] + rows[-_CUES_SHOWN:]
        if rows:
            document.show("cues", caption, rows, label("Cue", "cue"), Column("Weight", "weight", "{:+.2f}".format))
        shown += len(rows)
    if shown < len(cues):
        document.advise("`--table cues --format csv` gives them all.")
