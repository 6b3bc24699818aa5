"""A metric as JSON: in a file of its own, and in the database."""

import json
from pathlib import Path
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats import jsonl
from corpusdb.formats.source import Source
from corpusdb.metrics.formulas import MAX_WEIGHT, PRECEDENCE, Metric, Precedence, check_metric_name, parse_formula

FORMAT = "corpusdb metric 1"


def to_record(metric: Metric) -> dict[str, Any]:
    record: dict[str, Any] = {"format": FORMAT, "name": metric.name, "formula": metric.formula}
    if metric.precedence:
        pairs = [[a, b, cost] for (a, b), cost in sorted(metric.precedence.pairs.items())]
        record[PRECEDENCE] = {"lateness": dict(sorted(metric.precedence.lateness.items())), "pairs": pairs}
    if metric.fitted_on is not None:
        record |= {"fitted_on": metric.fitted_on, "seen": [f"{mark:x}" for mark in sorted(metric.seen)]}
    return record


def to_file(metric: Metric) -> str:
    fields = (f" {json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in to_record(metric).items())
    return "{\n" + ",\n".join(fields) + "\n}\n"


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _cost(value: Any) -> int:
    if type(value) is not int or abs(value) > MAX_WEIGHT // 1000:
        raise TypeError
    return value


def from_record(record: Any, name: str | None = None) -> Metric:
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise InputError(f'this is no metric: it lacks "format": "{FORMAT}". Use a file from `fit --export`.')
    try:
        table = None
        if PRECEDENCE in record:
            lateness = {predicate: _cost(cost) for predicate, cost in record[PRECEDENCE]["lateness"].items()}
            pairs = {}
            for a, b, cost in record[PRECEDENCE]["pairs"]:
                pairs[min(_text(a), _text(b)), max(a, b)] = _cost(cost) * (1 if a < b else -1 if b < a else 0)
            table = Precedence(lateness, pairs)
        parts = parse_formula(record["formula"], with_precedence=table is not None)
        seen = frozenset(int(mark, 16) for mark in record.get("seen", ()))
        fitted_on = _text(record["fitted_on"]) if "fitted_on" in record or seen else None
        check_metric_name(name or record["name"])
    except (TypeError, KeyError, ValueError, AttributeError):
        raise InputError("a field of the metric is missing or has the wrong type. Export it again.") from None
    return Metric(name or record["name"], parts, table, fitted_on, seen)


def from_file(path: str, name: str | None) -> Metric:
    source = Source.open(Path(path))
    try:
        return from_record(jsonl.parse(source.text()), name)
    except InputError as error:
        raise source.error(error.problem, error.line) from None
