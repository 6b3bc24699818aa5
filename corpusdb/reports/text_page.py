"""A result as a page that needs nothing beside it: that of `show CORPUS TEXT`, and a plain one for any other."""

import base64
import hashlib

from markupsafe import Markup

from corpusdb.coherence.centering.transitions import NAMES
from corpusdb.command.result import page
from corpusdb.render.document import Block, Document, Paragraph, Table
from corpusdb.render.pages import TEMPLATES, filled, fragment
from corpusdb.render.phrases import percent
from corpusdb.reports.reading import Reading
from corpusdb.services.annotation.worst_texts import WorstText
from corpusdb.services.scoring.explain import Explained


def _paragraphs(document: Document, *styles: str) -> list[Block]:
    return [block for block in document.blocks if isinstance(block, Paragraph) and block.style in styles]


@page(Explained)
def explained(finding: Explained) -> str:
    from corpusdb.reports.layouts import explain

    document = explain.explained(finding)
    opening, closing = _paragraphs(document, "finding"), _paragraphs(document, "note", "warning")
    if finding.metrics:
        opening.append(explain.standings_table(finding.metrics))
    reading = Reading(finding.content, finding.entities)
    script = (TEMPLATES / "chains.js").read_text(encoding="utf-8")
    return filled(
        "text.html",
        title=document.title,
        finding=finding,
        transitions=NAMES,
        units=reading.units(finding.units),
        focus=reading.chip(finding.page_focus) if finding.page_focus else None,
        opening=fragment(opening),
        weakest=explain.weakest(finding.metrics) if finding.metrics else None,
        orderings=[reading.ordering(ordering) for ordering in finding.orderings],
        closing=fragment(closing, finding.signature),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def worst_texts(texts: list[WorstText]) -> Markup:
    """A section for the report."""
    metrics = list(texts[0].rates)
    cells = [[text.text, percent(text.mean_rate), *map(percent, text.rates.values())] for text in texts]
    table = Table("worst", "Classification rates.", ["Text", "Mean", *metrics], "wr" + "r" * len(metrics), cells)
    if len(metrics) == 1:
        table = table.with_columns([0, 2])
    read = [(text, Reading(text.content, text.labels).units(text.steps)) for text in texts]
    return Markup(filled("worst.html", table=fragment([table]), texts=read))
