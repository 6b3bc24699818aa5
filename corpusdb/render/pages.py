"""Whole HTML pages, which need nothing beside them."""

from pathlib import Path

from markupsafe import Markup

from corpusdb.render import html
from corpusdb.render.document import Block, Document, printable

TEMPLATES = Path(__file__).with_name("templates")


def filled(template: str, **values: object) -> str:
    def safe(value: object) -> object:
        return printable(value) if type(value) is str else value

    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, finalize=safe, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template(template).render(values)


def fragment(blocks: list[Block], signature: str | None = None) -> Markup:
    return Markup(html.write(Document("", signature, html.for_readers(blocks))))


def plain(document: Document) -> str:
    """The page of a result that has none of its own."""
    return filled("plain.html", title=document.title or "corpusdb", body=fragment(document.blocks, document.signature))
