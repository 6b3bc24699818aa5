"""Documents as HTML fragments, for a notebook and for the report page."""

import re
from collections.abc import Iterable
from html import escape

from corpusdb.render.document import Block, Document, Heading, Marked, Paragraph, printable

_COMMAND = re.compile(r"`([a-z][^`]{0,80})`")
_NEGATED = re.compile(r"(?<![\w-])-+[a-z]\w*")  # a browser would break -word_overlap after its minus


def _text(text: str) -> str:
    return escape(printable(text))


def words(text: str) -> str:
    """Escaped text, in which a minus stays with its word."""
    return _NEGATED.sub(r'<span style="white-space:nowrap">\g<0></span>', _text(text))


def _prose(text: str) -> str:
    return _COMMAND.sub(r"<code>\1</code>", words(text))


def _cell(cell: str) -> str:
    if isinstance(cell, Marked) and cell.is_bold:
        return f"<strong>{words(cell.figure)}</strong>{words(cell.after)}"
    return words(cell)


def for_readers(blocks: Iterable[Block]) -> list[Block]:
    """The blocks but for advice on running corpusdb, which is of no use to the reader of a page."""
    return [block for block in blocks if not (isinstance(block, Paragraph) and block.style == "advice")]


def block_html(block: Block) -> str:
    """Each cell carries its header as `data-label`, for a screen that is too narrow for the columns."""
    if isinstance(block, Heading):
        return f"<h3>{_text(block.text)}</h3>"
    if isinstance(block, Paragraph):
        text = f"<strong>{_prose(block.text)}</strong>" if block.style == "finding" else _prose(block.text)
        return f'<p class="{block.style}">{text}</p>' if block.text else ""
    styles = [f' style="text-align:{"right" if align == "r" else "left"}"' for align in block.align]
    head = "".join(f"<th{style}>{words(cell)}</th>" for cell, style in zip(block.headers, styles, strict=True))
    opening = [f'<td{style} data-label="{_text(header)}">' for style, header in zip(styles, block.headers, strict=True)]
    rows = ("".join(f"{tag}{_cell(cell)}</td>" for cell, tag in zip(row, opening, strict=True)) for row in block.cells)
    caption = f"<caption>{_prose(block.caption)}</caption>" if block.caption else ""
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table>{caption}<thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table>"


def write(document: Document) -> str:
    parts = [f"<h2>{_text(document.title)}</h2>"] if document.title else []
    parts += map(block_html, document.blocks)
    if document.signature:
        parts.append(f'<p class="signature">Signature: <code>{words(document.signature)}</code></p>')
    return "\n".join(parts)
