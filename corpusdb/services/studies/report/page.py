"""The report: one page that needs nothing beside it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from corpusdb.command.result import Result
from corpusdb.files import StrPath, write_file
from corpusdb.render import html, pages
from corpusdb.render.document import Block, Paragraph, Table
from corpusdb.render.phrases import rate_or_bound
from corpusdb.services.studies.report import methods
from corpusdb.services.studies.report.overview import Overview
from corpusdb.services.studies.show.profile import Profile
from corpusdb.services.studies.show.reading import ShownText
from corpusdb.words import natural

if TYPE_CHECKING:
    from corpusdb.render.figures import Drawn

_MOST_ROWS = 2000


class _Section(NamedTuple):
    """One study. If it could not run, it has no `body`, and its `conclusion` says why."""

    anchor: str
    name: str
    conclusion: Markup
    body: Markup | None


def _figures(results: Sequence[Result]) -> list[dict[str, "Drawn"]]:
    """Each result's figures, under names that are unique within the page."""
    from corpusdb.render.figures import draw

    copies: Counter[str] = Counter()
    named: list[dict[str, Drawn]] = []
    for result in results:
        named.append({})
        for drawn in draw(result._figures, result):
            copies[name := drawn.plot.name] += 1
            named[-1][name if copies[name] == 1 else f"{name}-{copies[name]}"] = drawn
    return named


def _place(blocks: Sequence[Block], table: str) -> int:
    """The index of the block that is this table, or of the last one if the table is not shown."""
    places = (at for at, block in enumerate(blocks) if isinstance(block, Table) and block.name == table)
    return next(places, len(blocks) - 1)


def _section(number: int, result: Result, figures: dict[str, "Drawn"], overview: Overview) -> _Section:
    from corpusdb.render.figures import for_a_page

    document = result._document
    # Several studies may give the same warning, so warnings stand once, with the conclusions.
    blocks = [block for block in document.blocks if not (isinstance(block, Paragraph) and block.style == "warning")]
    if result is overview.compare:  # its table of texts stands with the worst of them
        blocks = [block for block in blocks if not (isinstance(block, Table) and block.name == "texts")]
    conclusion = "" if isinstance(result, Profile) else document.conclusion  # a profile only describes
    body = None
    if not conclusion or any(isinstance(block, Table) for block in blocks):
        parts = list(map(pages.block, blocks))
        for name, drawn in figures.items():
            figure = Markup('<figure id="{}">{}<figcaption>{}</figcaption></figure>')
            svg = Markup(for_a_page(drawn.figure, name))
            parts[_place(blocks, drawn.plot.after)] += figure.format(name, svg, drawn.plot.caption)
        if result is overview.evaluate and overview.worst_answers:
            answers = [(each, ShownText(each.content, {}).answers(each.runs)) for each in overview.worst_answers]
            parts[_place(blocks, "worst")] += Markup(pages.filled("worst_answers.html", answers=answers))
        body = Markup("\n").join([*parts, pages.footer(document)])
    title = document.title.removesuffix(f": {overview.profile.corpus}")
    return _Section(f"study-{number}", title, Markup(html.words(conclusion)), body)


def _rates(overview: Overview) -> Table:
    """A text has one row, though its metrics may differ in their method."""
    metrics = [rate.metric for rate in overview.compare.metrics or ()]
    rates: dict[tuple[str, int], dict[str, str]] = {}
    used: dict[str, set[str]] = {}
    for rate in overview.compare.rates:
        rates.setdefault((rate.text, rate.units), {})[rate.metric] = rate_or_bound(rate.rate, rate.at_most)
        used.setdefault(rate.text, set()).add(rate.method)
    cells = [
        [text, str(units), ", ".join(sorted(used[text])), *(own[metric] for metric in metrics)]
        for (text, units), own in sorted(rates.items(), key=lambda item: natural(item[0][0]))[:_MOST_ROWS]
    ]
    caption = ""
    if len(rates) > _MOST_ROWS:
        caption = f"The first {_MOST_ROWS:,} of {len(rates):,} texts."
    return Table("rates", caption, ["Text", "Units", "Method", *metrics], "wrl" + "r" * len(metrics), cells)


def _top_of_texts(overview: Overview) -> Table:
    [table] = [block for block in overview.compare._whole.only("texts").blocks if isinstance(block, Table)]
    return replace(table, cells=table.cells[: len(overview.worst_texts)])


def _page(overview: Overview, sections: list[_Section], text: str) -> str:
    profile, worst = overview.profile, overview.worst_texts
    remarks = [Paragraph(note, "note") for note in overview.notes]
    remarks += [Paragraph(f"Warning: {warning}", "warning") for warning in overview.warnings]
    return pages.filled(
        "report.html",
        title=f"Coherence report: {profile.corpus}{' (synthetic)' if profile.synthetic else ''}",
        sections=sections,
        remarks=pages.fragment(remarks),
        worst=[(each, ShownText(each.content, each.labels).units(each.steps)) for each in worst],
        worst_rates=pages.block(_top_of_texts(overview)) if worst else None,
        methods=Markup(html.words(text)),
        sources=[source for key, source in methods.SOURCES.items() if key in text],
        rates=pages.block(_rates(overview)) if overview.rates else None,
    )


def publish(overview: Overview, results: Sequence[Result], folder: StrPath | None) -> Overview:
    """Write the page, and its figures as PDF if a folder is given for them."""
    from corpusdb.render.figures import missing_font, saved

    figures = _figures(results)
    sections = [_section(at, result, figures[at], overview) for at, result in enumerate(results)]
    write_file(overview.output, _page(overview, sections, methods.paragraph(overview, results)))
    overview = replace(overview, scored_by=[])  # a metric may hold a user's function, and a result must pickle
    if folder is None:
        return overview
    with suppress(OSError):  # writing will say what is wrong
        Path(folder).mkdir(parents=True, exist_ok=True)
    written, unset = [], ""
    for own in figures:
        for name, drawn in own.items():
            write_file(path := Path(folder) / f"{name}.pdf", saved(drawn.figure, name, "pdf"))
            written.append(str(path))
            unset += drawn.unset
    warnings = [*overview.warnings, missing_font(unset)] if unset else overview.warnings
    return replace(overview, figures=written, warnings=warnings)
