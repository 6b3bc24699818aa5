"""Metrics in the database. A name keeps its earlier definitions, so going back to one computes nothing."""

import json
from typing import NamedTuple

from corpusdb.metrics.files import from_record, to_record
from corpusdb.metrics.formulas import Metric, parse_formula
from corpusdb.store.session import Session


class Definition(NamedTuple):
    """`learnt` is a learnt metric's file, as JSON."""

    name: str
    formula: str
    learnt: str | None
    uses_focus: bool
    uses_roles: bool
    uses_facts: bool


_COLUMNS = ", ".join(Definition._fields)


def current(session: Session) -> dict[str, tuple[int, Definition]]:
    rows = session.rows(f"SELECT metric_id, {_COLUMNS} FROM base_metrics WHERE is_current ORDER BY metric_id")
    return {row[1]: (row[0], Definition(*row[1:])) for row in rows}


def define(session: Session, definition: Definition) -> None:
    """Make this what its name means."""
    same = "formula = $formula AND learnt IS NOT DISTINCT FROM $learnt::VARCHAR"
    name, formula, learnt = definition[:3]
    sql = f"UPDATE base_metrics SET is_current = ({same}) WHERE name = $name RETURNING is_current"
    if (True,) not in session.rows(sql, name=name, formula=formula, learnt=learnt):
        number = session.value("SELECT coalesce(max(metric_id), 0) + 1 FROM base_metrics")
        session.insert(
            "base_metrics", " ".join(("metric_id", "is_current", *Definition._fields)), [(number, True, *definition)]
        )


def orderer_names(session: Session) -> set[str]:
    """The names that a metric cannot have, since the `tau` view lists both in one column."""
    return {name for (name,) in session.rows("SELECT DISTINCT name FROM base_orderers")}


def to_definition(metric: Metric) -> Definition:
    plain = metric.precedence is None and metric.fitted_on is None
    learnt = None if plain else json.dumps(to_record(metric))
    return Definition(metric.name, metric.formula, learnt, metric.uses_focus, metric.uses_roles, metric.uses_predicates)


def from_definition(definition: Definition) -> Metric:
    if definition.learnt:
        return from_record(json.loads(definition.learnt))
    return Metric(definition.name, parse_formula(definition.formula))
