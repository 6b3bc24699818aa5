"""The report: one page that needs nothing beside it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from corpusdb.files import StrPath, write_file
from corpusdb.reports import figures, html, methods
from corpusdb.reports.document import Block, Document, Table
from corpusdb.reports.figures.canvas import saved
from corpusdb.reports.layouts import lay_out
from corpusdb.reports.phrases import percent
from corpusdb.services.studies.overview import Overview

_MOST_ROWS = 2000


class _Section(NamedTuple):
    """`figures` are by a name that no other section's has."""

    document: Document
    figures: dict[str, figures.Drawn]


def _sections(found: Overview) -> list[_Section]:
    sections = []
    taken: set[str] = set()
    for finding in found.studies():
        named = {}
        for drawn in figures.draw(finding):
            name, copies = drawn.plot.name, 1
            while name in taken:
                copies += 1
                name = f"{drawn.plot.name}-{copies}"
            taken.add(name)
            named[name] = drawn
        sections.append(_Section(lay_out(finding), named))
    return sections


def _figure(name: str, drawn: figures.Drawn) -> str:
    svg = saved(drawn.figure, name, "svg").decode()
    caption = f"<figcaption>{escape(drawn.plot.caption)}</figcaption>"
    return f'<figure id="{name}">{svg[svg.index("<svg") :]}{caption}</figure>'


def _place(blocks: Sequence[Block], table: str) -> int:
    """Of the block that a figure follows: its table, or the last one if its table is not shown."""
    places = (at for at, block in enumerate(blocks) if isinstance(block, Table) and block.name == table)
    return next(places, len(blocks) - 1)


def _html(section: _Section) -> Markup:
    document = section.document
    parts = list(map(html.block_html, document.blocks))
    for name, drawn in section.figures.items():
        parts[_place(document.blocks, drawn.plot.after)] += _figure(name, drawn)
    title, signature = html.write(Document(document.title)), html.write(Document("", document.signature))
    return Markup("\n".join([title, *parts, signature]))


def _rates(found: Overview) -> Table:
    """A text has one row, though its metrics may differ in their method."""
    metrics = [rate.metric for rate in found.compare.metrics or ()]
    rates: dict[tuple[str, int], dict[str, str]] = {}
    used: dict[str, set[str]] = {}
    for rate in found.rates:
        rates.setdefault((rate.text, rate.units), {})[rate.metric] = percent(rate.rate)
        used.setdefault(rate.text, set()).add(rate.method)
    cells = [
        [text, str(units), ", ".join(sorted(used[text])), *(own[metric] for metric in metrics)]
        for (text, units), own in list(rates.items())[:_MOST_ROWS]
    ]
    caption = ""
    if len(rates) > _MOST_ROWS:
        caption = f"The first {_MOST_ROWS:,} texts; `corpusdb query text_rates` gives all."
    return Table("rates", caption, ["Text", "Units", "Method", *metrics], "wrl" + "r" * len(metrics), cells)


def _page(found: Overview, sections: list[_Section]) -> str:
    text = methods.paragraph(found)
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return (
        jinja2.Environment(autoescape=True)
        .from_string(template)
        .render(
            corpus=found.profile.corpus,
            synthetic=found.profile.synthetic,
            sections=list(map(_html, sections)),
            rates=Markup(html.block_html(_rates(found))) if found.rates else None,
            methods=text,
            sources=[source for key, source in methods.SOURCES.items() if key in text],
        )
    )


def publish(found: Overview, folder: StrPath | None) -> Overview:
    """Write the page, and its figures as PDF if a folder is given for them."""
    sections = _sections(found)
    write_file(found.output, _page(found, sections))
    if folder is None:
        return found
    with suppress(OSError):  # writing will say what is wrong
        Path(folder).mkdir(parents=True, exist_ok=True)
    written, unset = [], ""
    for section in sections:
        for name, drawn in section.figures.items():
            write_file(path := Path(folder) / f"{name}.pdf", saved(drawn.figure, name, "pdf"))
            written.append(str(path))
            unset += drawn.unset
    warnings = [*found.warnings, figures.missing_font(unset)] if unset else found.warnings
    return replace(found, figures=written, warnings=warnings)
