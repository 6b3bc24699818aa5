"""A metric as JSON: in a file of its own, and in the database."""

import json
import math
from pathlib import Path
from typing import Any

from corpusdb.coherence.features import FEATURES
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.metrics.built_in import check_metric_name
from corpusdb.coherence.metrics.formulas import parse_formula
from corpusdb.coherence.metrics.metric import GROUPING, ORDERING, RATING, Metric
from corpusdb.errors import InputError

FORMAT = "corpusdb metric 1"
IN_FOLDER = "metric.json"  # beside the files of its encoder


def to_record(metric: Metric) -> dict[str, Any]:
    """Each learnt feature's model stands under that feature's name."""
    record: dict[str, Any] = {"format": FORMAT, "name": metric.name, "formula": metric.formula}
    if metric.kind != ORDERING:
        record |= {"kind": metric.kind, "weights": dict(metric.weights)}
    if metric.kind == RATING:
        record["standards"] = {name: list(own) for name, own in metric.standards.items()}
        record |= {"intercept": metric.intercept, "language_model": metric.language_model}
    for feature in metric.own:
        if feature.model:
            record[feature.name] = feature.model.to_record()
    if metric.fitted_on is not None:
        record |= {"fitted_on": metric.fitted_on, "seen": [f"{mark:x}" for mark in sorted(metric.seen)]}
    if metric.call:
        record["call"] = metric.call
    if metric.encoder:
        record["encoder"] = metric.encoder
    return record


def to_file(metric: Metric) -> str:
    fields = (f" {json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in to_record(metric).items())
    return "{\n" + ",\n".join(fields) + "\n}\n"


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _number(value: Any) -> float:
    if isinstance(value, bool) or not math.isfinite(value):
        raise TypeError
    return float(value)


def _scoring(record: dict[str, Any]) -> dict[str, Any]:
    """The fields of a `Metric` that say how it scores: by a formula, or by a model's weights."""
    if "kind" not in record:
        return {"parts": parse_formula(record["formula"])}
    if record["kind"] not in (RATING, GROUPING):
        raise ValueError
    weights = {cue: _number(weight) for cue, weight in record["weights"].items()}
    fields = {"parts": (), "kind": record["kind"], "weights": weights}
    if record["kind"] == RATING:
        standards = {name: (_number(mean), _number(sd)) for name, (mean, sd) in record["standards"].items()}
        if standards.keys() != weights.keys() or min(sd for _, sd in standards.values()) <= 0:
            raise ValueError
        fields |= {"standards": standards, "intercept": _number(record["intercept"])}
        fields["language_model"] = record["language_model"] and _text(record["language_model"])
    return fields


def _learnt_features(record: dict[str, Any]) -> tuple[Feature, ...]:
    listed = (FEATURES[key] for key in record if key in FEATURES)
    return tuple(feature.learnt(feature.load(record[feature.name])) for feature in listed if feature.load)


def from_record(record: Any, name: str | None = None) -> Metric:
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise InputError(f'this is no metric: it lacks "format": "{FORMAT}". Use a file from `fit --export`.')
    try:
        seen = frozenset(int(mark, 16) for mark in record.get("seen", ()))
        metric = Metric(
            name or record["name"],
            **_scoring(record),
            own=_learnt_features(record),
            fitted_on=_text(record["fitted_on"]) if "fitted_on" in record or seen else None,
            seen=seen,
            call=_text(record["call"]) if "call" in record else None,
            encoder=_text(record["encoder"]) if "encoder" in record else None,
        )
        check_metric_name(metric.name)
    except (TypeError, KeyError, ValueError, AttributeError):
        raise InputError("a field of the metric is missing or has the wrong type. Export it again.") from None
    for feature in metric.features.values():
        if feature.load and not feature.model:
            raise InputError(f"the metric uses {feature.name}, and lacks what was learnt for it. Export it again.")
    return metric


def from_file(path: str, name: str | None) -> Metric:
    from corpusdb.formats import jsonl
    from corpusdb.formats.source import Source

    file = Path(path) / IN_FOLDER if Path(path).is_dir() else Path(path)
    if Path(path).is_dir() and not file.exists():
        remedy = "If `fit --model` was interrupted, run it again; otherwise name the folder that it wrote."
        raise InputError(f"this folder has no {IN_FOLDER}, and so is no metric. {remedy}", path)
    source = Source.open(file)
    try:
        return from_record(jsonl.parse(source.text()), name)
    except InputError as error:
        raise source.error(error.problem, error.line) from None
