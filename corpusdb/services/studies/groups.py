"""`--by FIELD`: a study for each value of a field, and tests between those groups of texts."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, make_dataclass, replace
from functools import cache
from typing import Any

from corpusdb.errors import DatabaseError
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import Settings
from corpusdb.stats.signs import holm
from corpusdb.store import corpora, where
from corpusdb.store.selection import Selection
from corpusdb.words import count, listing

# By the finding's class: the study, and what its value for a text is.
_STUDIES = {
    "Comparison": ("compare", "Classification rate"),
    "Insertion": ("compare", "Insertion accuracy"),
    "Agreement": ("agreement", "τ with the experts"),
    "Evaluation": ("evaluate", "τ with the references"),
}


@dataclass(frozen=True)
class GroupMean:
    """`name` is a metric, a condition or a system."""

    value: Any
    name: str
    mean: float
    texts: int


@dataclass(frozen=True)
class GroupTest:
    """The Kruskal-Wallis test of whether `name` gives the texts of some groups higher values than others."""

    name: str
    groups: int
    h: float | None
    p: float | None
    p_holm: float | None


@dataclass(frozen=True)
class Grouped(Finding):
    """Each of `groups` is the study's own finding, with the field's `value`. That is None for texts without one."""

    corpus: str
    signature: str
    study: str
    field: str
    measure: str
    texts: int
    left_out: dict[str, int]
    means: list[GroupMean]
    tests: list[GroupTest]
    groups: list[Any]


def by_groups(
    workspace: Workspace, corpus: str, settings: Settings, field: str | None, study: Callable[[Settings], Any]
) -> Any:
    """Run a study, whose finding has `text_values`. Without a field, that finding is the result."""
    if field is None:
        return study(settings)
    conditions, content = _groups(workspace, corpus, settings, field)
    whole = study(settings)  # this scores every text, so the groups find their scores stored
    groups = []
    with workspace.monitor.progress(f"Studying {count(len(conditions), 'group')}", len(conditions)) as advance:
        for value, condition in conditions.items():
            narrowed = condition if settings.where is None else f"({settings.where}\n) AND {condition}"
            groups.append(_with_value(study(replace(settings, where=narrowed)), value))
            advance(1)
    if _groups(workspace, corpus, settings, field) != (conditions, content):
        raise DatabaseError("The corpus was changed while its groups were being studied. Run this again.")

    values = [group.text_values for group in groups]
    names = list(dict.fromkeys(name for own in values for name in own))
    means = [
        GroupMean(group.value, name, math.fsum(own[name]) / len(own[name]), len(own[name]))
        for group, own in zip(groups, values, strict=True)
        for name in names
        if own.get(name)
    ]
    kind, measure = _STUDIES[type(whole).__name__]
    head, _, version = whole.signature.rpartition(" | ")
    return Grouped(
        corpus=corpus,
        signature=f"{head} | by:{field} | {version}",
        study=kind,
        field=field,
        measure=measure,
        texts=sum(group.texts for group in groups),
        left_out=_all_left_out(groups),
        means=means,
        tests=_tests({name: [own[name] for own in values if own.get(name)] for name in names}),
        groups=groups,
        notes=whole.notes,
        warnings=[*whole.warnings, *_unlike(groups)],
    )


def _groups(workspace: Workspace, corpus: str, settings: Settings, field: str) -> tuple[dict[object, str], str]:
    """The condition for each value, and a hash of the content that they apply to."""
    with workspace.store.reading() as session:
        selected = Selection(session, corpus, settings).corpus
        return where.group_conditions(session, selected, field), corpora.content_hash(session, selected)


@cache
def _group_class(finding_class: type) -> type:
    name = f"{finding_class.__name__}Group"
    return make_dataclass(name, [("value", Any)], bases=(finding_class,), frozen=True, kw_only=True)


def _with_value(finding: Any, value: object) -> Any:
    own = {field.name: getattr(finding, field.name) for field in fields(finding)}
    return _group_class(finding.__class__)(value=value, **own)


def _all_left_out(groups: list[Any]) -> dict[str, int]:
    totals: dict[str, int] = {}
    for group in groups:
        for cause, texts in group.left_out.items():
            totals[cause] = totals.get(cause, 0) + texts
    return totals


def _unlike(groups: list[Any]) -> list[str]:
    """Warnings where a study settled something differently from group to group."""
    warnings = []
    if len({group.start for group in groups if group.texts}) > 1:
        warnings.append("The groups were studied with different starts, so they cannot be compared. Give --start.")
    alone = {name for group in groups for name in getattr(group, "stand_alone", None) or ()}
    if alone and len({tuple(group.stand_alone or ()) for group in groups}) > 1 and not groups[0].kept_stand_alone:
        warnings.append(
            f"The groups differ in their experts, since only some leave out {listing(sorted(alone))} as standing "
            "alone. Give --keep-stand-alone or --without."
        )
    return warnings


def _tests(samples: dict[str, list[list[float]]]) -> list[GroupTest]:
    from scipy.stats import kruskal

    found: dict[str, tuple[float, float]] = {}
    for name, groups in samples.items():
        rounded = [[float(f"{value:.12g}") for value in group] for group in groups]  # so that equal values tie
        if len(groups) > 1 and len({value for group in rounded for value in group}) > 1:
            h, p = kruskal(*rounded)
            found[name] = float(h), float(p)
    adjusted = dict(zip(found, holm([p for _, p in found.values()]), strict=True))
    tests = []
    for name, groups in samples.items():
        h, p = found.get(name, (None, None))
        tests.append(GroupTest(name, len(groups), h, p, adjusted.get(name)))
    return tests
