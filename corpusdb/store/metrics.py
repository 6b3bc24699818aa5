"""Metrics in the database. A name keeps its earlier definitions, so going back to one computes nothing."""

import json
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from corpusdb.coherence.metrics.files import from_record, to_record
from corpusdb.coherence.metrics.formulas import parse_formula
from corpusdb.coherence.metrics.metric import ORDERING, Metric
from corpusdb.coherence.metrics.specs import Known, Spec, read_specs
from corpusdb.errors import InputError
from corpusdb.store import scores
from corpusdb.store.session import Session
from corpusdb.words import quoted


class Definition(NamedTuple):
    """`learnt` is the metric's file, as JSON, if the formula is not all there is to it."""

    name: str
    formula: str
    learnt: str | None


def to_definition(metric: Metric) -> Definition:
    is_plain = metric.kind == ORDERING and not (metric.own or metric.fitted_on is not None or metric.call)
    return Definition(metric.name, metric.formula, None if is_plain else json.dumps(to_record(metric)))


def from_definition(definition: Definition) -> Metric:
    if definition.learnt:
        return from_record(json.loads(definition.learnt))
    return Metric(definition.name, parse_formula(definition.formula))


def current(session: Session) -> dict[str, tuple[int, Definition]]:
    """The id and current definition of each metric, by name."""
    rows = session.rows("SELECT metric_id, name, formula, learnt FROM base_metrics WHERE is_current ORDER BY 1")
    return {row[1]: (row[0], Definition(*row[1:])) for row in rows}


def learnt(session: Session) -> dict[int, Metric]:
    """Every definition, present or earlier, that holds more than a formula, by its id."""
    rows = session.rows("SELECT metric_id, name, formula, learnt FROM base_metrics WHERE learnt IS NOT NULL")
    return {row[0]: from_definition(Definition(*row[1:])) for row in rows}


def resolve(
    session: Session,
    specs: Sequence[Spec],
    stored: Collection[str] | None = None,
    call: str = "",
    kinds: Collection[str] = (ORDERING,),
) -> list[Metric]:
    """The metrics that some specs mean in this database. The other arguments are as for `read_specs`."""
    loaders = {name: partial(from_definition, definition) for name, (_, definition) in current(session).items()}
    metrics = read_specs(specs, Known(loaders, stored), call, kinds)
    for metric in metrics:
        if metric.name not in loaders:
            check_name_is_free(session, metric.name)
    return metrics


def check_name_is_free(session: Session, name: str) -> None:
    """A metric cannot have an orderer's name, since the `tau` view lists both in one column."""
    if session.value("SELECT count(*) FROM base_orderers WHERE name = $name", name=name):
        raise InputError(f"{quoted(name)} is the name of an orderer. Give the metric another, as in 'NAME=FORMULA'.")


def undefined(session: Session, metrics: Sequence[Metric]) -> list[Metric]:
    """The metrics that are not yet stored as the current definition of their names."""
    known = {definition for _, definition in current(session).values()}
    return [metric for metric in metrics if to_definition(metric) not in known]


def define(session: Session, metric: Metric) -> None:
    """Store a metric as the current definition of its name."""
    definition = to_definition(metric)
    same = "formula = $formula AND learnt IS NOT DISTINCT FROM $learnt::VARCHAR"
    sql = f"UPDATE base_metrics SET is_current = ({same}) WHERE name = $name RETURNING is_current"
    if (True,) not in session.rows(sql, **definition._asdict()):
        session.rows(
            """INSERT INTO base_metrics (metric_id, is_current, name, formula, learnt, needs, divisors, counted_up_to,
                                         searched_up_to)
               SELECT coalesce(max(metric_id), 0) + 1, true, $name, $formula, $learnt, $needs, $divisors, $counted,
                      $searched
               FROM base_metrics""",
            **definition._asdict(),
            needs=list(metric.needs),
            divisors=list(metric.divisors),
            counted=metric.counted_up_to,
            searched=metric.searched_up_to,
        )
    # A scorer's results hold only for the call that brought it, so its earlier definitions are of no more use.
    if session.value("DELETE FROM base_metrics WHERE NOT is_current AND json_exists(learnt, '$.call')"):
        scores.delete_stale(session)
