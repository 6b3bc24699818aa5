"""A study for each value of a field: a row per group, and the tests between them."""

from collections.abc import Callable

from corpusdb.reports.document import Column, Document, Table, label
from corpusdb.reports.phrases import group_name, left_out, p_value, percent, unit, whole
from corpusdb.services.studies.groups import Grouped
from corpusdb.stats import ALPHA
from corpusdb.words import count, listing

_FEW = 5  # texts in a group, below which the test's p is only rough


def grouped(found: Grouped) -> Document:
    document = Document(f"{found.measure} by {found.field}: {found.corpus}", found.signature)
    start = f", start {found.groups[0].start}" if hasattr(found.groups[0], "start") else ""
    about = f"{count(found.texts, 'text')} in {count(len(found.groups), 'group')}{start}."
    document.say(about + left_out(found.left_out))
    show = percent if found.measure == "Classification rate" else unit
    _side_by_side(document, found, show)
    if not found.means:
        return document.close(found, "The study could not run on any group.")
    document.table(
        "tests",
        "Kruskal-Wallis tests between the groups, over texts.",
        found.tests,
        label("", "name"),
        Column("Groups", "groups", whole),
        Column("H", "h", percent),
        Column("p", "p", p_value),
        Column("Holm", "p_holm", p_value),
    )
    document.annotate("tests", "Groups may also differ in the length of their texts, which the tests do not allow for.")
    if any(mean.texts < _FEW for mean in found.means):
        document.annotate("tests", f"Some groups have fewer than {_FEW} texts, so p is only rough.")
    return document.close(found, _finding(found, show))


def _side_by_side(document: Document, found: Grouped, show: Callable[[float], str]) -> None:
    names = [test.name for test in found.tests]
    means = {(mean.value, mean.name): mean.mean for mean in found.means}
    records, cells = [], []
    for group in found.groups:
        own = {name: means.get((group.value, name)) for name in names}
        records.append({"value": group.value, "texts": group.texts} | own)
        shown = ["" if mean is None else show(mean) for mean in own.values()]
        cells.append([group_name(group.value), whole(group.texts), *shown])
    document.keep("groups", records)
    document.keep("means", found.means)
    caption = f"{found.measure}: the mean over each group's texts."
    document.blocks.append(Table("groups", caption, [found.field, "Texts", *names], "wr" + "r" * len(names), cells))


def _finding(found: Grouped, show: Callable[[float], str]) -> str:
    if all(test.p_holm is None for test in found.tests):
        return "No test could run: it needs two groups, and values that differ."
    differing = [test.name for test in found.tests if test.p_holm is not None and test.p_holm < ALPHA]
    if not differing:
        return "After Holm's adjustment, no test finds a significant difference between the groups."
    ranked = sorted((mean for mean in found.means if mean.name == differing[0]), key=lambda mean: mean.mean)
    low, high = (f"{show(mean.mean)} ({group_name(mean.value)})" for mean in (ranked[0], ranked[-1]))
    return (
        f"After Holm's adjustment, the groups differ significantly for {listing(differing)}. The means of "
        f"{differing[0]} run from {low} to {high}."
    )
