"""The report: one page that needs nothing beside it."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import jinja2
from markupsafe import Markup

from corpusdb.files import StrPath, write_file
from corpusdb.reports import html, methods, plots
from corpusdb.reports.document import Document, Table
from corpusdb.reports.layouts import lay_out
from corpusdb.reports.phrases import percent
from corpusdb.services.studies.overview import Overview

_MOST_ROWS = 2000
_CAPTIONS = {
    "lengths": "Texts by their number of units.",
    "rates": "The classification rate of each text.",
    "tau_matrix": "Mean τ of each pair of experts.",
    "conditions": "The metrics between the two bounds.",
}
_AFTER = {
    "orderers": "lengths",
    "metrics": "rates",
    "tau_matrix": "tau_matrix",
    "conditions": "conditions",
}  # table: plot


def _section(document: Document, svgs: dict[str, bytes]) -> Markup:
    parts = [html.write(Document(document.title))]
    for block in document.blocks:
        parts.append(html.block_html(block))
        if isinstance(block, Table) and (plot := _AFTER.get(block.name, "")) in svgs:
            svg = svgs[plot].decode()
            parts.append(
                f'<figure id="{plot}">{svg[svg.index("<svg") :]}<figcaption>{_CAPTIONS[plot]}</figcaption></figure>'
            )
    return Markup("\n".join([*parts, html.write(Document("", document.signature))]))


def _rates(found: Overview) -> Table:
    metrics = [rate.metric for rate in found.compare.metrics or ()]
    by_text: dict[tuple[str, str, str], dict[str, str]] = {}
    for rate in found.rates:
        by_text.setdefault((rate.text, str(rate.units), rate.method), {})[rate.metric] = percent(rate.rate)
    cells = [[*text, *map(rates.__getitem__, metrics)] for text, rates in by_text.items()]
    caption = (
        f"The first {_MOST_ROWS:,} texts; `corpusdb query text_rates` gives all." if len(cells) > _MOST_ROWS else ""
    )
    return Table(
        "rates", caption, ["Text", "Units", "Method", *metrics], "wrl" + "r" * len(metrics), cells[:_MOST_ROWS]
    )


def page(found: Overview) -> str:
    svgs = plots.draw(found, "svg")
    results = [found.profile, found.compare, found.agreement, *([found.evaluate] if found.evaluate else [])]
    text = methods.paragraph(found)
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return (
        jinja2.Environment(autoescape=True)
        .from_string(template)
        .render(
            corpus=found.profile.corpus,
            synthetic=found.profile.synthetic,
            sections=[_section(lay_out(result), svgs) for result in results],
            rates=Markup(html.block_html(_rates(found))) if found.rates else None,
            methods=text,
            sources=[source for key, source in methods.SOURCES.items() if key in text],
        )
    )


def publish(found: Overview, figures: StrPath | None) -> Overview:
    """Write the page, and the plots as PDF if a folder is given for them."""
    written = []
    if figures is not None:
        with suppress(OSError):  # writing will say what is wrong
            Path(figures).mkdir(parents=True, exist_ok=True)
        for name, content in plots.draw(found, "pdf").items():
            write_file(path := Path(figures) / f"{name}.pdf", content)
            written.append(str(path))
    write_file(found.output, page(found))
    return replace(found, figures=written)
