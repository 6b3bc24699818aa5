"""Documents on a terminal. All text goes in as `Text`, so none of it is read as Rich markup."""

import io
from collections.abc import Iterator

import rich.table
from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.text import Text

from corpusdb.reports.document import Document, Heading, Paragraph, Table, printable

WIDTH = 80
_SQUEEZE = 15  # characters that breaking long words may win before a table is set upright instead

_STYLES = {"plain": "", "finding": "bold", "note": "italic", "warning": "yellow", "advice": "italic"}


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style, overflow="fold")


def _table(table: Table) -> rich.table.Table:
    shown = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for header, align in zip(table.headers, table.align, strict=True):
        justify = "right" if align == "r" else "left"
        shown.add_column(_text(header), justify=justify, no_wrap=align != "w", overflow="fold")  # type: ignore[arg-type]
    for row in table.cells:
        shown.add_row(*map(_text, row))
    return shown


def _upright(table: Table) -> Table:
    """A line per cell, for rows of more columns than a screen can hold side by side."""
    cells = [
        ["" if at else str(number), header, cell]
        for number, row in enumerate(table.cells, 1)
        for at, (header, cell) in enumerate(zip(table.headers, row, strict=True))
    ]
    return Table(table.name, table.caption, ["Row", "Column", "Value"], "rlw", cells)


def _least_width(table: Table) -> int:
    columns = zip(table.headers, *table.cells, strict=True)
    return sum(2 + min(20, max(map(len, " ".join(column).split()), default=0)) for column in columns) - 2


def renderables(document: Document, width: int = WIDTH) -> Iterator[RenderableType]:
    """Blank lines part the blocks, except between a heading and its text and between notes."""
    tight, last_style = True, ""
    if document.title:
        yield _text(document.title, "bold underline")
    for block in document.blocks:
        style = block.style if isinstance(block, Paragraph) else ""
        if not (tight and (style or not document.title)) and not style == last_style == "note":
            yield Text()
        tight, last_style = isinstance(block, Heading), style
        if isinstance(block, Table):
            if block.caption:
                yield _text(block.caption, "dim")
            is_cramped = len(block.headers) > 4 and block.cells and _least_width(block) > width + _SQUEEZE
            yield _table(_upright(block) if is_cramped else block)
        else:
            yield _text(block.text, "bold cyan" if tight else _STYLES[style])
    if document.signature:
        yield _text(f"Signature: {document.signature}", "dim")


def write(document: Document) -> str:
    console = Console(file=(output := io.StringIO()), width=WIDTH, color_system=None, force_jupyter=False)
    console.print(*renderables(document), sep="\n")
    return "".join(line.rstrip() + "\n" for line in output.getvalue().rstrip("\n").split("\n"))


def write_wide(document: Document) -> str:
    """A row a line, however wide and however many: for the answer to a query in a file or a pipe."""
    lines = []
    for block in document.blocks:
        if not isinstance(block, Table):
            lines.append(printable(block.text))
            continue
        rows = [[printable(cell).replace("\n", "\\n") for cell in row] for row in (block.headers, *block.cells)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for row in (rows[0], ["─" * width for width in widths], *rows[1:]):
            gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
            cells = (
                gap + cell if align == "r" else cell + gap
                for cell, gap, align in zip(row, gaps, block.align, strict=True)
            )
            lines.append("  ".join(cells).rstrip())
    return "\n".join(lines + [f"Signature: {printable(document.signature or '')}"] * bool(document.signature)) + "\n"
