"""The metrics that a database knows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from corpusdb.errors import UsageError
from corpusdb.files import StrPath, write_file
from corpusdb.metrics import files as metric_files
from corpusdb.metrics.built_in import BUILT_IN
from corpusdb.metrics.metric import Metric
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.store import metrics as stored
from corpusdb.store.session import Session


def undefined(session: Session, metrics: Sequence[Metric]) -> list[Metric]:  # SHIM
    return stored.undefined(session, metrics)


@dataclass(frozen=True)
class Described:
    metric: str
    formula: str
    origin: str  # built in, formula or learnt
    fitted_on: str | None


@dataclass(frozen=True)
class MetricList(Finding):
    """`precedence` is the table of the one metric asked for, if it has one."""

    metrics: list[Described]
    precedence: dict[str, Any] | None
    exported: str | None


def describe(workspace: Workspace, name: str | None, export: StrPath | None) -> MetricList:
    if export is not None and name is None:
        raise UsageError("--export needs the name of a metric.")
    with workspace.store.reading() as session:
        metrics = stored.resolve(session, [name] if name else ["all", *stored.current(session)])
    if export is not None:
        write_file(export, metric_files.to_file(metrics[0]), workspace.store.path)
    rows = [
        Described(
            m.name, m.formula, "built in" if m.name in BUILT_IN else "learnt" if m.fitted_on else "formula", m.fitted_on
        )
        for m in metrics
    ]
    table = metric_files.to_record(metrics[0]).get("precedence") if name else None
    return MetricList(rows, table, None if export is None else str(export))
