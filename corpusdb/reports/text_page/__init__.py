"""A result as a page that needs nothing beside it: that of `show CORPUS TEXT`, and a plain one for any other."""

import base64
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from corpusdb.coherence.centering.transitions import NAMES
from corpusdb.reports import html
from corpusdb.reports.document import Block, Document, Paragraph, Table, printable
from corpusdb.reports.phrases import percent
from corpusdb.reports.text_page.reading import Reading

if TYPE_CHECKING:
    from corpusdb.services.annotation.worst_texts import WorstText
    from corpusdb.services.scoring.explain import Explained

_FOLDER = Path(__file__).parent


def _render(template: str, **values: object) -> str:
    def safe(value: object) -> object:
        return printable(value) if type(value) is str else value

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER), autoescape=True, finalize=safe, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template(template).render(values)


def _html(blocks: list[Block], signature: str | None = None) -> Markup:
    return Markup(html.write(Document("", signature, [html.for_readers(block) for block in blocks])))


def _paragraphs(document: Document, *styles: str) -> list[Block]:
    return [block for block in document.blocks if isinstance(block, Paragraph) and block.style in styles]


def plain(document: Document) -> str:
    """The page of a result that has none of its own."""
    return _render("plain.html", title=document.title or "corpusdb", body=_html(document.blocks, document.signature))


def explained(finding: "Explained") -> str:
    from corpusdb.reports.layouts import explain

    document = explain.explained(finding)
    opening, closing = _paragraphs(document, "finding"), _paragraphs(document, "note", "warning")
    if finding.metrics:
        opening.append(explain.standings_table(finding.metrics))
    reading = Reading(finding.content, finding.entities)
    script = (_FOLDER / "chains.js").read_text(encoding="utf-8")
    return _render(
        "text.html",
        title=document.title,
        finding=finding,
        transitions=NAMES,
        units=reading.units(finding.units),
        focus=reading.chip(finding.page_focus) if finding.page_focus else None,
        opening=_html(opening),
        weakest=explain.weakest(finding.metrics) if finding.metrics else None,
        orderings=[reading.ordering(ordering) for ordering in finding.orderings],
        closing=_html(closing, finding.signature),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def worst_texts(texts: "list[WorstText]") -> Markup:
    """A section for the report."""
    metrics = list(texts[0].rates)
    cells = [[text.text, percent(text.mean_rate), *map(percent, text.rates.values())] for text in texts]
    table = Table("worst", "Classification rates.", ["Text", "Mean", *metrics], "wr" + "r" * len(metrics), cells)
    if len(metrics) == 1:
        table = table.with_columns([0, 2])
    read = [(text, Reading(text.content, text.labels).units(text.steps)) for text in texts]
    return Markup(_render("worst.html", table=_html([table]), texts=read))
