"""A study for each value of a field: a row per group, and the tests between them."""

from collections.abc import Callable

from corpusdb.command.result import layout
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, Table, label
from corpusdb.render.phrases import HOLM, P, group_name, left_out, percent, unit, whole
from corpusdb.services.studies.shared.groups.grouping import Grouped
from corpusdb.words import count, listing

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
    return document.conclude(finding, _conclusion(finding, show) + claims.scope(test.verdict for test in finding.tests))


def _side_by_side(document: Document, finding: Grouped, show: Callable[[float], str]) -> None:
    names = [test.name for test in finding.tests]
    means = {(mean.value, mean.name): mean.mean for mean in finding.means}
    records, cells = [], []
    for group in finding.groups:
        own = {name: means.get((group.value, name)) for name in names}
        records.append({"value": group.value, "texts": group.texts} | own)
        shown = ["" if mean is None else show(mean) for mean in own.values()]
        cells.append([group_name(group.value), whole(group.texts), *shown])
    document.keep("groups", records)
    document.keep("means", finding.means)
    caption = f"{finding.measure}: the mean over each group's texts."
    document.blocks.append(Table("groups", caption, [finding.field, "Texts", *names], "wr" + "r" * len(names), cells))


def _conclusion(finding: Grouped, show: Callable[[float], str]) -> str:
    verdicts = [test.verdict for test in finding.tests]
    if all(verdict.p is None for verdict in verdicts):
        return "No test could run: it needs two groups of several independent texts, and values that differ."
    differing = [test.name for test in finding.tests if test.verdict.significant]
    if not differing:
        what = "a gap of {} of the way from chance to 1" if finding.above_chance else "a gap of {}"
        reach = claims.sensitivity(verdicts, what, show, largest=100 if show is percent else 2)
        return f"After Holm's adjustment, no test finds a significant difference between the groups.{reach}"
    ranked = sorted((mean for mean in finding.means if mean.name == differing[0]), key=lambda mean: mean.mean)
    low, high = (f"{show(mean.mean)} ({group_name(mean.value)})" for mean in (ranked[0], ranked[-1]))
    return (
        f"After Holm's adjustment, the groups differ significantly for {listing(differing)}. The means of "
        f"{differing[0]} run from {low} to {high}."
    )
