"""Documents as GitHub-flavoured Markdown."""

import html
import re

from corpusdb.render.document import Document, Heading, Marked, Table, printable


def escape(text: str) -> str:
    marked = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(printable(text).split()))
    return html.escape(marked, quote=False)


def _line(text: str) -> str:
    """Text that begins a line, where it could open a heading or a list."""
    return re.sub(r"^(\d*)([#+=-]|(?<=\d)[.)](?= ))", r"\1\\\2", escape(text))


def _cell(cell: str) -> str:
    if isinstance(cell, Marked) and cell.is_bold:
        return f"**{escape(cell.figure)}**{cell.after}"
    return escape(cell)


def _table(table: Table) -> str:
    rule = ["---:" if align == "r" else ":---" for align in table.align]
    rows = [map(escape, table.headers), rule, *(map(_cell, row) for row in table.cells)]
    return (f"{_line(table.caption)}\n\n" if table.caption else "") + "\n".join(
        f"| {' | '.join(row)} |" for row in rows
    )


def write(document: Document) -> str:
    parts = [f"## {escape(document.title)}"] if document.title else []
    for block in document.blocks:
        if isinstance(block, Table):
            parts.append(_table(block))
        else:
            parts.append(f"### {escape(block.text)}" if isinstance(block, Heading) else _line(block.text))
    if document.signature:
        fence = "`" * (1 + max(map(len, re.findall("`+", document.signature)), default=0))
        is_plain = not re.search(r"[<>\n]", document.signature)  # not every renderer honours code spans
        parts.append(
            f"Signature: {fence}{printable(document.signature)}{fence}"
            if is_plain
            else f"Signature: {escape(document.signature)}"
        )
    return "\n\n".join(parts) + "\n"
