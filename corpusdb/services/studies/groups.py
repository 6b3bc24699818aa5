"""`--by FIELD`: a study for each value of a field, and tests between those groups of texts."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, fields, make_dataclass
from functools import cache
from typing import Any, NamedTuple

from corpusdb.errors import DatabaseError
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import Settings
from corpusdb.stats.significance import holm
from corpusdb.store import corpora, where
from corpusdb.store.selection import Selection
from corpusdb.words import advice, count, listing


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


class Split(NamedTuple):
    """The texts with each value of a field. `content` is a hash of them all, taken when they were split."""

    corpus: str
    condition: str | None
    field: str
    parts: dict[object, where.Resolved]
    content: str


def split(workspace: Workspace, corpus: str, condition: str | None, field: str) -> Split:
    with workspace.store.reading() as session:
        selected = Selection(session, corpus, Settings(where=condition)).corpus
        parts = where.group_conditions(session, selected, field, condition)
        return Split(corpus, condition, field, parts, corpora.content_hash(session, selected))


def study_each(workspace: Workspace, texts: Split, study: Callable[[str], Finding]) -> list[Any]:
    """Each group's finding, with its `value`. `study` takes the group's texts as a resolved condition."""
    groups = []
    with workspace.monitor.progress(f"Studying {count(len(texts.parts), 'group')}", len(texts.parts)) as advance:
        for value, part in texts.parts.items():
            groups.append(_with_value(study(part), value))
            advance(1)
    if split(workspace, texts.corpus, texts.condition, texts.field) != texts:
        raise DatabaseError("The corpus was changed while its groups were being studied. Run this again.")
    return groups


def side_by_side(texts: Split, whole: Any, groups: list[Any], study: str, measure: str) -> Grouped:
    """`whole` is the finding for all the texts together."""
    values = [group.text_values for group in groups]
    names = list(dict.fromkeys(name for own in values for name in own))
    means = [
        GroupMean(group.value, name, math.fsum(own[name]) / len(own[name]), len(own[name]))
        for group, own in zip(groups, values, strict=True)
        for name in names
        if own.get(name)
    ]
    head, _, version = whole.signature.rpartition(" | ")
    return Grouped(
        corpus=texts.corpus,
        signature=f"{head} | by:{texts.field} | {version}",
        study=study,
        field=texts.field,
        measure=measure,
        texts=sum(group.texts for group in groups),
        left_out=_all_left_out(groups),
        means=means,
        tests=_tests({name: [own[name] for own in values if own.get(name)] for name in names}),
        groups=groups,
        notes=whole.notes,
        warnings=[*whole.warnings, *_unlike(groups)],
    )


@cache
def _group_class(finding_class: type) -> type:
    """The finding's class with one more field. Pickle cannot find it by name, so it is told how to make a group."""
    name, namespace = f"{finding_class.__name__}Group", {"__reduce__": _reduce_group}
    return make_dataclass(
        name, [("value", Any)], bases=(finding_class,), namespace=namespace, frozen=True, kw_only=True
    )


def _fields_as(target: type, finding: Any, **more: object) -> Any:
    return target(
        **{field.name: getattr(finding, field.name) for field in fields(target) if field.name not in more}, **more
    )


def _with_value(finding: Any, value: object) -> Any:
    return _fields_as(_group_class(finding.__class__), finding, value=value)


def _reduce_group(group: Any) -> tuple[Any, ...]:
    return _with_value, (_fields_as(type(group).__bases__[0], group), group.value)


def _all_left_out(groups: list[Any]) -> dict[str, int]:
    return dict(sum((Counter(group.left_out) for group in groups), Counter[str]()))


def _unlike(groups: list[Any]) -> list[str]:
    """Warnings where a study settled something differently from group to group."""
    warnings = []
    if len({getattr(group, "start", None) for group in groups if group.texts}) > 1:
        warnings.append(
            "The groups were studied with different starts, so they cannot be compared." + advice(" Give --start.")
        )
    alone = {name for group in groups for name in getattr(group, "stand_alone", None) or ()}
    if alone and len({tuple(group.stand_alone or ()) for group in groups}) > 1 and not groups[0].kept_stand_alone:
        warnings.append(
            f"The groups differ in their experts, since only some leave out {listing(sorted(alone))} as standing "
            "alone." + advice(" Give --keep-stand-alone or --without.")
        )
    return warnings


def _tests(samples: dict[str, list[list[float]]]) -> list[GroupTest]:
    from scipy.stats import kruskal

    tested: dict[str, tuple[float, float]] = {}
    for name, groups in samples.items():
        rounded = [[float(f"{value:.12g}") for value in group] for group in groups]  # so that equal values tie
        if len(groups) > 1 and len({value for group in rounded for value in group}) > 1:
            h, p = kruskal(*rounded)
            tested[name] = float(h), float(p)
    adjusted = dict(zip(tested, holm([p for _, p in tested.values()]), strict=True))
    tests = []
    for name, groups in samples.items():
        h, p = tested.get(name, (None, None))
        tests.append(GroupTest(name, len(groups), h, p, adjusted.get(name)))
    return tests
