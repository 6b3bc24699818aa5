"""A study for each value of a field: a row per group, and the tests between them."""

from collections.abc import Callable
from typing import Any

from corpusdb.command.result import layout
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, Table, label
from corpusdb.render.phrases import HOLM, P, group_name, left_out, percent, rate_or_bound, unit, whole
from corpusdb.services.studies.shared.groups.by_field import Grouped
from corpusdb.words import count

_WELCH = " With clusters, or where chance differs, p is that of Welch's ANOVA instead."


@layout(Grouped)
def grouped(finding: Grouped) -> Document:
    document = Document(f"{finding.measure} by {finding.field}: {finding.corpus}", finding.signature)
    start = f", start {finding.groups[0].start}" if hasattr(finding.groups[0], "start") else ""
    about = f"{count(finding.texts, 'text')} in {count(len(finding.groups), 'group')}{start}."
    document.say(about + left_out(finding.left_out))
    show = percent if finding.measure == "Classification rate" else unit
    _side_by_side(document, finding, show)
    if not finding.means:
        return document.conclude(finding, "The study could not run on any group.")
    verdicts = [test.verdict for test in finding.tests]
    with document.details(when=all(verdict.p is None for verdict in verdicts)):
        _tests(document, finding)
    return document.conclude(
        finding, _conclusion(finding, show) + claims.holds_for(verdicts), claims.allowed_for(verdicts)
    )


def _tests(document: Document, finding: Grouped) -> None:
    document.table(
        "tests",
        "Tests between the groups. H is the Kruskal-Wallis statistic."
        + (_WELCH if finding.clusters or finding.above_chance else ""),
        finding.tests,
        label("", "name"),
        Column("Groups", "groups", whole),
        Column("H", "h", percent),
        P,
        HOLM,
    )
    if finding.above_chance:
        document.annotate(
            "tests", "Chance differs between the texts, so the tests are on the share of the way from chance to 1."
        )
    if finding.field != "units":
        document.annotate("tests", "Groups may also differ in the length of their texts, which may explain a gap.")
    if any(mean.low is None for mean in finding.means):
        document.annotate("tests", "A group of one text or one cluster has no interval, and no say in Welch's ANOVA.")


def _side_by_side(document: Document, finding: Grouped, show: Callable[[float], str]) -> None:
    names = [test.name for test in finding.tests]
    means = {(mean.value, mean.name): mean.mean for mean in finding.means}
    records, cells = [], []
    for group in finding.groups:
        own = {name: means.get((group.value, name)) for name in names}
        records.append({"value": group.value, "texts": group.texts} | own)
        shown = ["" if mean is None else _mean(group, name, mean, show) for name, mean in own.items()]
        cells.append([group_name(group.value), whole(group.texts), *shown])
    document.keep("groups", records)
    document.keep("means", finding.means)
    caption = f"{finding.measure}: the mean over each group's texts."
    document.blocks.append(Table("groups", caption, [finding.field, "Texts", *names], "wr" + "r" * len(names), cells))


def _mean(group: Any, name: str, mean: float, show: Callable[[float], str]) -> str:
    """A group's mean, or its upper bound if sampling gave no more."""
    bound = getattr(group, "bounds", {}).get(name)
    return show(mean) if bound is None else rate_or_bound(mean, bound)


def _conclusion(finding: Grouped, show: Callable[[float], str]) -> str:
    verdicts = [test.verdict for test in finding.tests]
    if all(verdict.p is None for verdict in verdicts):
        return "No test could run: it needs two groups of several independent texts, and values that differ."
    differing = [test.name for test in finding.tests if test.verdict.significant]
    said = claims.groups_differ({test.name: test.verdict for test in finding.tests})
    if not differing:
        return said
    ranked = sorted((mean for mean in finding.means if mean.name == differing[0]), key=lambda mean: mean.mean)
    groups = {group.value: group for group in finding.groups}
    low, high = (
        f"{_mean(groups[each.value], each.name, each.mean, show)} ({group_name(each.value)})"
        for each in (ranked[0], ranked[-1])
    )
    return f"{said} The means of {differing[0]} run from {low} to {high}."
