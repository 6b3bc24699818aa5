"""Documents as HTML fragments, for a notebook and for the report page."""

from html import escape

from corpusdb.reports.document import Block, Document, Heading, Table, printable


def _text(text: str) -> str:
    return escape(printable(text))


def block_html(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h3>{_text(block.text)}</h3>"
    if not isinstance(block, Table):
        text = f"<strong>{_text(block.text)}</strong>" if block.style == "finding" else _text(block.text)
        return f'<p class="{block.style}">{text}</p>'
    styles = [f' style="text-align:{"right" if align == "r" else "left"}"' for align in block.align]
    head = "".join(f"<th{style}>{_text(cell)}</th>" for cell, style in zip(block.headers, styles, strict=True))
    rows = ("".join(f"<td{s}>{_text(cell)}</td>" for cell, s in zip(row, styles, strict=True)) for row in block.cells)
    caption = f"<caption>{_text(block.caption)}</caption>" if block.caption else ""
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table>{caption}<thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table>"


def write(document: Document) -> str:
    parts = [f"<h2>{_text(document.title)}</h2>"] if document.title else []
    parts += map(block_html, document.blocks)
    if document.signature:
        parts.append(f'<p class="signature">Signature: <code>{_text(document.signature)}</code></p>')
    return "\n".join(parts)
