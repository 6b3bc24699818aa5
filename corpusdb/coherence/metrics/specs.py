"""From what `--metric` says to metrics. This is the one place that reads it."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from corpusdb.coherence import features, layers
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.features.scorer import Scorer, as_feature
from corpusdb.coherence.metrics import files
from corpusdb.coherence.metrics.built_in import BUILT_IN, check_metric_name
from corpusdb.coherence.metrics.formulas import parse_formula, spell_formula
from corpusdb.coherence.metrics.metric import GROUPING, ORDERING, RATING, Metric
from corpusdb.errors import InputError, NotFoundError, UsageError
from corpusdb.words import quoted, suggestion

Spec = str | Scorer

# What each kind of metric does, and where it can be used.
_USES = {
    ORDERING: "scores orderings. Give a metric that `fit` has made with another --objective",
    RATING: "rates texts as they were written, and cannot search orderings. Use it in `correlate` or `measure`",
    GROUPING: "groups facts into sentences, and cannot score orderings. Use it in `group`",
}


@dataclass(frozen=True)
class Known:
    """The names that a spec can use besides the built-in ones.

    `metrics` loads each metric of a database. `stored` has the features with pair scores in the corpus at hand,
    and is None where there is no corpus to ask.
    """

    metrics: Mapping[str, Callable[[], Metric]] = field(default_factory=dict)
    stored: Collection[str] | None = ()


def read_specs(
    specs: Sequence[Spec], known: Known, call: str = "", kinds: Collection[str] = (ORDERING,)
) -> list[Metric]:
    """Each spec is a name, `all`, a formula, `NAME=FORMULA`, `@FILE`, `NAME=@FILE` or a `Scorer`.

    `call` tells this call's scorers from those of another. A metric that is not of one of the `kinds` is refused.
    """
    scorers = _scorer_features([spec for spec in specs if isinstance(spec, Scorer)], known)
    by_name: dict[str, Metric] = {}
    for spec in specs:
        for metric in _read(spec, known, scorers):
            if metric.kind not in kinds:
                raise UsageError(f"This command cannot use {quoted(metric.name)}, which {_USES[metric.kind]}.")
            if own := [scorers[name] for name in metric.features if name in scorers]:
                learnt = [feature for feature in metric.own if feature.name not in scorers]
                metric = replace(metric, own=(*learnt, *own), call=call or "unstored")
            _check_features(metric, known, scorers)
            if by_name.setdefault(metric.name, metric) != metric:
                raise InputError(f"Two different metrics are named {quoted(metric.name)}. Rename one of them.")
    return list(by_name.values())


def _feature_name(scorer: Scorer) -> str:
    return features.own_name(re.sub(r"^(?=\d)|\W", "_", scorer.name))


def _scorer_features(scorers: Sequence[Scorer], known: Known) -> dict[str, Feature]:
    by_name = {}
    for scorer in scorers:
        check_metric_name(scorer.name)
        name = _feature_name(scorer)
        if name in by_name or name in (known.stored or ()):
            raise InputError(f"{quoted(scorer.name)} already names a scorer or pair scores. Rename this scorer.")
        by_name[name] = as_feature(scorer, name)
    return by_name


def _read(spec: Spec, known: Known, scorers: Mapping[str, Feature]) -> list[Metric]:
    if isinstance(spec, Scorer):
        return [_unless_learnt(Metric(spec.name, parse_formula(_feature_name(spec))), known)]
    if not isinstance(spec, str):
        raise UsageError(f"A metric is a name, a formula or a Scorer, and {quoted(spec)} is none of them.")
    spec = spec.strip()
    if spec == "all":
        return list(BUILT_IN.values())
    if spec.upper() in BUILT_IN:
        return [BUILT_IN[spec.upper()]]
    if spec in known.metrics:
        return [known.metrics[spec]()]
    name, equals, formula = (part.strip() for part in spec.partition("="))
    if file := named_file(spec):
        metric = files.from_file(*file)
    elif equals:
        metric = Metric(name, parse_formula(formula))
        if metric != BUILT_IN.get(name):
            check_metric_name(name)
    else:
        metric = _named_by_formula(spec, known, scorers)
    return [_unless_learnt(metric, known)]


def named_file(spec: str) -> tuple[str, str | None] | None:
    """The file or folder that a spec names, if any, with the name that it gives the metric."""
    name, equals, formula = (part.strip() for part in spec.partition("="))
    if spec.strip().startswith("@") or (not equals and name.endswith(".json")):
        return os.path.expanduser(spec.strip().removeprefix("@")), None
    return (os.path.expanduser(formula[1:]), name) if formula.startswith("@") else None


def _named_by_formula(spec: str, known: Known, scorers: Mapping[str, Feature]) -> Metric:
    feature_names = {*features.FEATURES, *(known.stored or ()), *scorers}
    looks_like_a_name = re.fullmatch(r"\w[\w.-]*", spec) and feature_names.isdisjoint(re.split(r"\W", spec.lower()))
    if (looks_like_a_name and known.metrics) or re.match(r"[A-Za-z]\w?\.", spec):
        advice = suggestion(spec, [*BUILT_IN, *known.metrics, *(known.stored or ())], 12)
        raise NotFoundError(f"There is no metric {quoted(spec)}. {advice}")
    parts = parse_formula(spec)
    return Metric(spell_formula(parts), parts)


def _unless_learnt(metric: Metric, known: Known) -> Metric:
    """A formula's name can be given to another. A learnt metric's cannot, since what was learnt would be lost."""
    old = known.metrics[metric.name]() if metric.name in known.metrics else None
    if old and (old.own or old.fitted_on) and files.to_record(old) != files.to_record(metric):
        raise InputError(
            f"{quoted(metric.name)} is already a learnt metric of this database. Give this one another name, "
            "as in 'NAME=FORMULA' or 'NAME=@FILE'."
        )
    return metric


def _check_features(metric: Metric, known: Known, scorers: Mapping[str, Feature]) -> None:
    for name, feature in metric.features.items():
        if feature.load and not feature.model:
            raise InputError(f"A formula cannot use {name}, which must be learnt. Use a metric that `fit` has made.")
        if known.stored is None or name in features.FEATURES or name in scorers or name in known.stored:
            continue
        if metric.call and not scorers:
            raise InputError(f"{quoted(metric.name)} needs a Scorer, whose code is not stored. Pass it in Python.")
        if metric.fitted_on or metric.name in known.metrics:
            what, remedy = layers.describe(layers.of_scores(name))
            raise InputError(f"The metric {quoted(metric.name)} needs {what}, and there are none. {remedy}")
        usable = [name for name, feature in features.FEATURES.items() if not feature.load]
        advice = suggestion(name, [*known.stored, *scorers, *usable], 40)
        raise InputError(f"The formula {quoted(metric.formula)} has the unknown feature {name!r}. {advice}")
