"""`--by FIELD`: a study for each value of a field, and tests between those groups of texts."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, fields, make_dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.command.clustering import Clustering
from corpusdb.command.result import Result
from corpusdb.command.workspace import Workspace
from corpusdb.errors import DatabaseError
from corpusdb.model import RB
from corpusdb.settings import Names, Settings
from corpusdb.stats import NOISE, means
from corpusdb.stats.groups import Sample, differ, kruskal_wallis, samples_of, share_above
from corpusdb.stats.verdict import Tested, adjusted, clusters_of
from corpusdb.store import corpora, where
from corpusdb.store.selection import Selection
from corpusdb.words import count, listing

IS_CHANCE = "is_chance"  # why RB gets no verdict
_UNKNOWN_TEXT = -1  # an id that is in no cluster


@dataclass(frozen=True)
class GroupMean:
    """`name` is a metric, a condition or a system. `low` and `high` are the mean's 95% interval."""

    value: Any
    name: str
    mean: float
    texts: int
    low: float | None
    high: float | None


@dataclass(frozen=True, kw_only=True)
class GroupTest(Tested):
    """Whether `name` gives the texts of some groups higher values than others. `h` is the Kruskal-Wallis statistic."""

    name: str
    groups: int
    h: float | None


@dataclass(frozen=True)
class Grouped(Result):
    """Each of `groups` is the study's own finding, with the field's `value`. That is None for texts without one.

    With `above_chance`, chance differs between texts, so the tests are on the share of the way from chance to 1.
    """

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
    above_chance: bool
    clusters: dict[str, int]


class TextMeasure(NamedTuple):
    """What a study's `text_values` are, and the least and the most that they can be."""

    name: str
    bounds: means.Bounds | None = None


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


def study_each(workspace: Workspace, texts: Split, study: Callable[[str], Result]) -> list[Any]:
    """Each group's finding, with its `value`. `study` takes the group's texts as a resolved condition."""
    groups = []
    with workspace.monitor.progress(f"Studying {count(len(texts.parts), 'group')}", len(texts.parts)) as advance:
        for value, part in texts.parts.items():
            groups.append(_with_value(study(part), value))
            advance(1)
    if split(workspace, texts.corpus, texts.condition, texts.field) != texts:
        raise DatabaseError("The corpus was changed while its groups were being studied. Run this again.")
    return groups


def clustering(workspace: Workspace, texts: Split, cluster: Names) -> Clustering:
    """What is said is of these very groups, so their own field joins no texts."""
    with workspace.store.reading() as session:
        return Clustering(session, corpora.get(session, texts.corpus), cluster).without(texts.field)


def side_by_side(texts: Split, whole: Any, groups: list[Any], study: str, joined: Clustering) -> Grouped:
    """`whole` is the finding for all the texts together."""
    measure, bounds = whole._measure
    studied = [_Group.of(group) for group in groups if any(group.text_values.values())]
    names = list(dict.fromkeys(name for group in studied for name in group.values))
    chance = np.concatenate([[], *(group.chance for group in studied)])
    above_chance = bool(len(chance) and np.ptp(chance) > NOISE)
    samples, found = {}, []
    for name in names:
        having = [group for group in studied if name in group.values]
        clusters = joined.of(text for group in having for text in group.text_ids)
        samples[name] = samples_of([group.tested(name, above_chance) for group in having], clusters)
        found += [group.mean(name, sample, bounds) for group, sample in zip(having, samples[name], strict=True)]
    tests = _tests(samples, above_chance)
    place = {group.value: at for at, group in enumerate(studied)}
    head, _, version = whole.signature.rpartition(" | ")
    unlike = _unlike(groups)
    return Grouped(
        corpus=texts.corpus,
        signature=f"{head} | by:{texts.field} | {version}",
        study=study,
        field=texts.field,
        measure=measure,
        texts=sum(group.texts for group in groups),
        left_out=_all_left_out(groups),
        means=sorted(found, key=lambda mean: place[mean.value]),
        tests=tests,
        groups=groups,
        above_chance=above_chance,
        clusters=clusters_of(test.verdict for test in tests),
        notes=whole.notes,
        warnings=[*whole.warnings, *unlike],
        advice=[*whole.advice, "Give --keep-stand-alone or --without."] if unlike else whole.advice,
    )


class _Group(NamedTuple):
    """A group's values on each of its texts. A finding may give their values by chance, as `text_chance`."""

    value: Any
    values: dict[str, Array]
    chance: Array
    text_ids: list[int]

    @classmethod
    def of(cls, finding: Any) -> "_Group":
        values = {name: np.array(own, float) for name, own in finding.text_values.items() if own}
        size = len(next(iter(values.values())))
        chance = np.array(getattr(finding, "text_chance", np.zeros(size)), float)
        return cls(finding.value, values, chance, getattr(finding, "text_ids", None) or [_UNKNOWN_TEXT] * size)

    def mean(self, name: str, sample: Sample, bounds: means.Bounds | None) -> GroupMean:
        own = self.values[name]
        verdict = means.mean(own, sample.clusters, None if name == RB else bounds)
        return GroupMean(self.value, name, math.fsum(own) / len(own), len(own), verdict.low, verdict.high)

    def tested(self, name: str, above_chance: bool) -> Array:
        return share_above(self.values[name], self.chance) if above_chance else self.values[name]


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
    alone = {name for group in groups for name in getattr(group, "stand_alone", None) or ()}
    if alone and len({tuple(group.stand_alone or ()) for group in groups}) > 1 and not groups[0].kept_stand_alone:
        warnings.append(
            f"The groups differ in their experts, since only some leave out {listing(sorted(alone))} as standing alone."
        )
    return warnings


def _tests(samples: dict[str, list[Sample]], above_chance: bool) -> list[GroupTest]:
    """RB has no test, since it is what the others are measured from. Where chance differs, so does the spread."""
    verdicts = {name: differ(own, is_alike=not above_chance) for name, own in samples.items()}
    if RB in verdicts:
        verdicts[RB] = verdicts[RB].withhold(IS_CHANCE)
    tests = []
    for (name, own), verdict in zip(samples.items(), adjusted(list(verdicts.values())), strict=True):
        ranked = kruskal_wallis([sample.values for sample in own])
        tests.append(GroupTest(name=name, groups=len(own), h=ranked[0] if ranked else None, verdict=verdict))
    return tests
