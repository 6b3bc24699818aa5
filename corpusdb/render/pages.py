"""Whole HTML pages, which need nothing beside them."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from corpusdb.render import html
from corpusdb.render.canvas import TRANSITION_COLOURS
from corpusdb.render.document import Block, Document, Paragraph, Table, printable

if TYPE_CHECKING:
    import jinja2

TEMPLATES = Path(__file__).with_name("templates")
_ON_PAPER = 88  # characters of a table that fit across a sheet


@cache
def _environment() -> "jinja2.Environment":
    def safe(value: object) -> object:
        return printable(value) if type(value) is str else value

    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, finalize=safe, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["direction"] = html.direction_of
    return environment


def filled(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values, transition_colours=TRANSITION_COLOURS)


def block(block: Block) -> Markup:
    """A table that is too wide for paper comes again in parts, which are printed in its place.

    Advice on running corpusdb gives nothing, since it is of no use to the reader of a page.
    """
    if isinstance(block, Paragraph) and block.style == "advice":
        return Markup()
    written = html.block_html(block)
    if isinstance(block, Table):
        written = f'<div class="scrolls">{written}</div>'
        if len(parts := block.parts(html.widths(block), _ON_PAPER)) > 1:
            written += f'<div class="in-parts" hidden>{"".join(map(html.block_html, parts))}</div>'
    return Markup(written)


def fragment(blocks: Iterable[Block]) -> Markup:
    return Markup("\n").join(map(block, blocks))


def footer(document: Document) -> Markup:
    """The command that gives a result again, and its signature."""
    return Markup(html.write(Document(signature=document.signature, command=document.command)))


def plain(document: Document, title: str) -> str:
    """The page of a result that has none of its own."""
    return filled("plain.html", title=title, body=fragment(document.blocks) + footer(document))
