"""The report: one page that needs nothing beside it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from corpusdb.command.result import Result
from corpusdb.files import StrPath, write_file
from corpusdb.render import html
from corpusdb.render.document import Block, Document, Table
from corpusdb.render.pages import filled
from corpusdb.render.phrases import percent
from corpusdb.services.studies.report import methods
from corpusdb.services.studies.report.overview import Overview
from corpusdb.services.studies.report.worst_texts import worst_texts_html
from corpusdb.words import natural

if TYPE_CHECKING:
    from corpusdb.render.figures import Drawn

_MOST_ROWS = 2000
_FITS_A_PHONE = 3.5  # inches


class _Section(NamedTuple):
    """The keys of `figures` are unique within the page."""

    document: Document
    figures: dict[str, "Drawn"]


def _sections(results: Sequence[Result]) -> list[_Section]:
    from corpusdb.render import figures

    sections = []
    taken: set[str] = set()
    for result in results:
        named = {}
        for drawn in figures.draw(result._figures, result):
            name, copies = drawn.plot.name, 1
            while name in taken:
                copies += 1
                name = f"{drawn.plot.name}-{copies}"
            taken.add(name)
            named[name] = drawn
        sections.append(_Section(result._document, named))
    return sections


def _figure(name: str, drawn: "Drawn") -> str:
    from corpusdb.render.figures import saved

    svg = saved(drawn.figure, name, "svg").decode()
    caption = f"<figcaption>{escape(drawn.plot.caption)}</figcaption>"
    kind = "wide" if drawn.figure.get_figwidth() > _FITS_A_PHONE else "narrow"
    return f'<figure id="{name}" class="{kind}"><div class="scrolls">{svg[svg.index("<svg") :]}</div>{caption}</figure>'


def _block(block: Block) -> str:
    written = html.block_html(block)
    return f'<div class="scrolls">{written}</div>' if isinstance(block, Table) else written


def _place(blocks: Sequence[Block], table: str) -> int:
    """The index of the block that a figure follows: its table, or the last one if its table is not shown."""
    places = (at for at, block in enumerate(blocks) if isinstance(block, Table) and block.name == table)
    return next(places, len(blocks) - 1)


def _html(section: _Section) -> Markup:
    document = section.document
    blocks = html.for_readers(document.blocks)
    parts = list(map(_block, blocks))
    for name, drawn in section.figures.items():
        parts[_place(blocks, drawn.plot.after)] += _figure(name, drawn)
    title, signature = html.write(Document(document.title)), html.write(Document("", document.signature))
    return Markup("\n".join([title, *parts, signature]))


def _rates(overview: Overview) -> Table:
    """A text has one row, though its metrics may differ in their method."""
    metrics = [rate.metric for rate in overview.compare.metrics or ()]
    rates: dict[tuple[str, int], dict[str, str]] = {}
    used: dict[str, set[str]] = {}
    for rate in overview.rates:
        rates.setdefault((rate.text, rate.units), {})[rate.metric] = percent(rate.rate)
        used.setdefault(rate.text, set()).add(rate.method)
    cells = [
        [text, str(units), ", ".join(sorted(used[text])), *(own[metric] for metric in metrics)]
        for (text, units), own in sorted(rates.items(), key=lambda item: natural(item[0][0]))[:_MOST_ROWS]
    ]
    caption = ""
    if len(rates) > _MOST_ROWS:
        caption = f"The first {_MOST_ROWS:,} of {len(rates):,} texts."
    return Table("rates", caption, ["Text", "Units", "Method", *metrics], "wrl" + "r" * len(metrics), cells)


def _page(overview: Overview, sections: list[_Section], text: str) -> str:
    return filled(
        "report.html",
        corpus=overview.profile.corpus,
        synthetic=overview.profile.synthetic,
        sections=list(map(_html, sections)),
        rates=Markup(_block(_rates(overview))) if overview.rates else None,
        worst=worst_texts_html(overview.worst_texts) if overview.worst_texts else "",
        methods=Markup(html.words(text)),
        sources=[source for key, source in methods.SOURCES.items() if key in text],
    )


def publish(overview: Overview, results: Sequence[Result], folder: StrPath | None) -> Overview:
    """Write the page, and its figures as PDF if a folder is given for them."""
    from corpusdb.render.figures import missing_font, saved

    sections = _sections(results)
    write_file(overview.output, _page(overview, sections, methods.paragraph(overview, results)))
    overview = replace(overview, scored_by=[])  # a metric may hold a user's function, and a result must pickle
    if folder is None:
        return overview
    with suppress(OSError):  # writing will say what is wrong
        Path(folder).mkdir(parents=True, exist_ok=True)
    written, unset = [], ""
    for section in sections:
        for name, drawn in section.figures.items():
            write_file(path := Path(folder) / f"{name}.pdf", saved(drawn.figure, name, "pdf"))
            written.append(str(path))
            unset += drawn.unset
    warnings = [*overview.warnings, missing_font(unset)] if unset else overview.warnings
    return replace(overview, figures=written, warnings=warnings)
