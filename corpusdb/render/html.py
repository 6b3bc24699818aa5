"""Documents as HTML fragments, for a notebook and for the pages."""

import re
from html import escape
from itertools import starmap

from rich.cells import cell_len

from corpusdb.formats.pages.trials import direction
from corpusdb.render.document import Block, Document, Heading, Marked, Paragraph, Table, printable

_COMMAND = re.compile(r"`([a-z][^`]{0,80})`")
_NEGATED = re.compile(r"(?<![\w-])-+[a-z]\w*")  # a browser would break -word_overlap after its minus
_SHORT = 15  # characters of a cell that is never wrapped
_ON_A_PHONE = 41  # characters of a table that fit across one
_MOST_CARDS = 2000  # rows. Nobody reads more on a phone, and their labels would double the page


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


def direction_of(text: str) -> str:
    """rtl or ltr, as most of the words are written."""
    return "ltr" if text.isascii() else direction([text])


def _dir(text: str) -> str:
    return ' dir="rtl"' if direction_of(text) == "rtl" else ""


def _width(pieces: list[str]) -> int:
    return max(map(cell_len, pieces), default=0)


def widths(table: Table) -> list[int]:
    """The fewest characters that each column needs, with its padding. A header wraps between its words."""
    columns = zip(table.headers, *table.cells, strict=True)
    return [2 + min(_SHORT, _width(header.split() + "\n".join(cells).split("\n"))) for header, *cells in columns]


def _attributes(text: str, pieces: list[str], align: str) -> str:
    """Those of a cell. It is `long` if it must be free to wrap within one of its `pieces`.

    Our pages set cells to the right, as notebooks do.
    """
    side = "" if align == "r" else ' style="text-align:start"'
    return side + _dir(text) + (' class="long"' if _width(pieces) > _SHORT else "")


def _td(cell: str, align: str, label: str) -> str:
    return f"<td{_attributes(cell, cell.splitlines(), align)}{label}>{_cell(cell)}</td>"


def _table(table: Table) -> str:
    """Each cell carries its header as `data-label`, for a screen that is too narrow for the columns."""
    head, rows = "", []
    for header, align in zip(table.headers, table.align, strict=True):
        head += f"<th{_attributes(header, header.split(), align)}>{words(header)}</th>"
    has_labels = len(table.cells) <= _MOST_CARDS
    labels = [f' data-label="{_text(header)}"' if has_labels else "" for header in table.headers]
    for row in table.cells:
        cells = zip(row, table.align, labels, strict=True)
        rows.append(f"<tr>{''.join(starmap(_td, cells))}</tr>\n")
    kind = ' class="cards"' if has_labels and sum(widths(table)) > _ON_A_PHONE else ""
    caption = f"<caption>{_prose(table.caption)}</caption>" if table.caption else ""
    return f"<table{kind}>{caption}<thead><tr>{head}</tr></thead>\n<tbody>{''.join(rows)}</tbody></table>"


def block_html(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h3>{_text(block.text)}</h3>"
    if isinstance(block, Paragraph):
        text = f"<strong>{_prose(block.text)}</strong>" if block.style == "finding" else _prose(block.text)
        return f'<p class="{block.style}"{_dir(block.text)}>{text}</p>' if block.text else ""
    return _table(block)


def write(document: Document) -> str:
    parts = [f"<h2>{_text(document.title)}</h2>"] if document.title else []
    parts += map(block_html, document.blocks)
    for name, value in (("Command", document.command), ("Signature", document.signature)):
        if value:
            parts.append(f'<p class="signature">{name}: <code>{words(value)}</code></p>')
    return "\n".join(parts)
