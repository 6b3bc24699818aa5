"""The metrics that a database knows."""

from dataclasses import dataclass
from typing import Any

from corpusdb.coherence.metrics import files as metric_files
from corpusdb.coherence.metrics.built_in import BUILT_IN
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.result import Result
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.files import StrPath, write_file
from corpusdb.store import metrics as stored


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


def describe(workspace: Workspace, name: str | None, export: StrPath | None) -> MetricList:
    if export is not None and name is None:
        raise UsageError("--export needs the name of a metric.")
    with workspace.store.reading() as session:
        metrics = stored.resolve(session, [name] if name else ["all", *stored.current(session)])
    if export is not None:
        write_file(export, metric_files.to_file(metrics[0]), workspace.store.path)
    record = metric_files.to_record(metrics[0]) if name else {}
    return MetricList(
        metrics=[Described(metric.name, metric.formula, _origin(metric), metric.fitted_on) for metric in metrics],
        precedence=record.get("precedence"),
        cues=_cues(record),
        exported=None if export is None else str(export),
    )


def _origin(metric: Metric) -> str:
    if metric.name in BUILT_IN:
        return "built in"
    return "learnt" if metric.fitted_on else "formula"


def _cues(record: dict[str, Any]) -> list[Cue]:
    cues = []
    for feature, field in (("words", "weights"), ("neighbours", "weights"), ("precedence", "back_off")):
        weights = record.get(feature, {}).get(field, {})
        cues += [Cue(feature, cue, weights[cue]) for cue in sorted(weights, key=weights.get)]
    return cues
