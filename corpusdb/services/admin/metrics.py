"""From what `--metric` says to metrics, and the list of those that a database knows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from corpusdb.errors import InputError, NotFoundError, UsageError
from corpusdb.files import StrPath, write_file
from corpusdb.metrics import files as metric_files
from corpusdb.metrics.formulas import BUILT_IN, FEATURES, PRECEDENCE, Metric, check_metric_name, parse_formula
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.store import metrics as stored
from corpusdb.store.session import Session
from corpusdb.words import quoted, suggestion


def resolve(session: Session, specs: Sequence[str]) -> list[Metric]:
    """Each of `specs` is a name, `all`, `NAME=FORMULA`, `@FILE` or `NAME=@FILE`."""
    known = {name: definition for name, (_, definition) in stored.current(session).items()}
    found: dict[str, Metric] = {}
    for spec in specs:
        for metric in BUILT_IN.values() if spec == "all" else [_one(spec.strip(), known)]:
            if found.setdefault(metric.name, metric) != metric:
                raise InputError(f"Two different metrics are named {quoted(metric.name)}. Rename one of them.")
            if metric.name not in known:
                check_name_is_free(session, metric.name)
    return list(found.values())


def check_name_is_free(session: Session, name: str) -> None:
    if name in stored.orderer_names(session):
        raise InputError(f"{quoted(name)} is the name of an orderer. Give the metric another.")


def _one(spec: str, known: dict[str, stored.Definition]) -> Metric:
    if spec.upper() in BUILT_IN:
        return BUILT_IN[spec.upper()]
    if spec in known:
        return stored.from_definition(known[spec])
    name, equals, formula = (part.strip() for part in spec.partition("="))
    if spec.startswith("@") or (not equals and spec.endswith(".json")):
        metric = metric_files.from_file(spec.removeprefix("@"), None)
    elif formula.startswith("@"):
        metric = metric_files.from_file(formula[1:], name)
    elif equals:
        metric = Metric(name, parse_formula(formula))
        if metric == BUILT_IN.get(name):
            return metric
        check_metric_name(name)
    else:
        is_formula = any(feature in spec for feature in FEATURES)
        advice = f"A formula needs a name: 'mine={spec}'." if is_formula else suggestion(spec, BUILT_IN | known, 12)
        raise NotFoundError(f"There is no metric {quoted(spec)}. {advice}")
    old = known.get(metric.name)
    if old and old.learnt and old != stored.to_definition(metric):
        raise InputError(
            f"{quoted(metric.name)} is already a learnt metric of this database. Give this one another name, "
            "as in 'NAME=FORMULA' or 'NAME=@FILE'."
        )
    return metric


def undefined(session: Session, metrics: Sequence[Metric]) -> list[stored.Definition]:
    """Those whose names do not yet mean them."""
    known = {definition for _, definition in stored.current(session).values()}
    return [definition for definition in map(stored.to_definition, metrics) if definition not in known]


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
        metrics = resolve(session, [name] if name else ["all", *stored.current(session)])
    if export is not None:
        write_file(export, metric_files.to_file(metrics[0]), workspace.store.path)
    rows = [
        Described(
            m.name, m.formula, "built in" if m.name in BUILT_IN else "learnt" if m.fitted_on else "formula", m.fitted_on
        )
        for m in metrics
    ]
    table = metric_files.to_record(metrics[0]).get(PRECEDENCE) if name else None
    return MetricList(rows, table, None if export is None else str(export))
