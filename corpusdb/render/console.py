"""Documents for a terminal, through Rich, and as plain text for a file. None of a user's text is read as markup."""

import io
from collections.abc import Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from corpusdb.render.document import SCREEN_ROWS, Block, Document, Heading, Marked, Paragraph, Table, printable

WIDTH = 80
_GAP = "  "
_LONG_WORD = 20  # characters, past which a word may be broken to make a table fit
_MOST_RICH_ROWS = 500  # Rich takes a millisecond a cell, so a document's further rows are printed plain

_STYLES = {"finding": "bold", "note": "italic", "warning": "yellow", "advice": "italic"}


def renderables(document: Document, width: int, most_rows: int | None = SCREEN_ROWS) -> Iterator[RenderableType]:
    """What Rich prints of a document. Tables are cut after `most_rows`, unless it is in full."""
    if most_rows is not None:
        document = document.first_rows(most_rows)
    if document.title:
        yield _text(document.title, "bold underline")
    before, rows = None, 0
    for block in document.blocks:
        if _stands_apart(block, before, bool(document.title)):
            yield Text()
        if isinstance(block, Table):
            rows += len(block.cells)
            yield from _table(block, width, is_plain=rows > _MOST_RICH_ROWS)
        elif isinstance(block, Heading):
            yield _text(block.text, "bold cyan")
        elif block.style == "passage":
            yield Padding(_text(block.text), (0, 0, 0, 2), expand=False)
        else:
            yield _text(block.text, _STYLES.get(block.style, ""))
        before = block
    if document.signature:
        yield _text(f"Signature: {document.signature}", "dim")


def write(document: Document, most_rows: int | None = None) -> str:
    """The document as it would look on a terminal without colours."""
    console = Console(file=(output := io.StringIO()), width=WIDTH, color_system=None, force_jupyter=False)
    for renderable in renderables(document, WIDTH, most_rows):
        if isinstance(renderable, Text) and renderable.no_wrap:
            output.write(renderable.plain + "\n")
        else:
            console.print(renderable)
    return "".join(line.rstrip(" ") + "\n" for line in output.getvalue().split("\n")[:-1])


def write_wide(document: Document) -> str:
    """A row a line, however wide and however many: for the answer to a query in a file or a pipe."""
    written = [_plain_rows(block) if isinstance(block, Table) else printable(block.text) for block in document.blocks]
    if document.signature:
        written.append(f"Signature: {printable(document.signature)}")
    return "\n".join(written) + "\n"


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style, overflow="fold")


def _table(table: Table, width: int, is_plain: bool) -> Iterator[RenderableType]:
    if table.caption:
        yield _text(table.caption, "dim")
    if is_plain:
        yield Text(_plain_rows(table, line_break=" "), no_wrap=True, overflow="ignore")
        return
    columns = zip(table.headers, *table.cells, strict=True)
    least = [_least_width(column, align) for column, align in zip(columns, table.align, strict=True)]
    for number, part in enumerate(table.parts([size + len(_GAP) for size in least], width + len(_GAP))):
        if number:
            yield Text()
        yield _rich_table(part)


def _least_width(column: tuple[str, ...], align: str) -> int:
    """A column of words may wrap between them. One of figures keeps each on its line."""
    header, *cells = map(printable, column)
    pieces = "\n".join(cells).split(None if align in "we" else "\n")
    return min(_LONG_WORD, max(map(cell_len, [*header.split(), *pieces]), default=0))


def _rich_table(table: Table) -> RichTable:
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column, align in zip(zip(table.headers, *table.cells, strict=True), table.align, strict=True):
        is_rigid = max(map(cell_len, column)) <= _least_width(column, align)
        shown.add_column(_text(column[0]), justify="right" if align == "r" else "left", no_wrap=is_rigid)
    for row in table.cells:
        shown.add_row(*map(_cell, row, table.align))
    return shown


def _cell(cell: str, align: str) -> Text:
    if align == "e":
        return Text(printable(" ".join(cell.split())), no_wrap=True, overflow="ellipsis")
    return _text(cell, "bold" if isinstance(cell, Marked) and cell.is_bold else "")


def _plain_rows(table: Table, line_break: str = "\\n") -> str:
    columns = []
    for cells, align in zip(zip(table.headers, *table.cells, strict=True), table.align, strict=True):
        shown = {cell: printable(cell).replace("\n", line_break) for cell in set(cells)}  # most cells are repeated
        width = max(map(cell_len, shown.values()))
        padded = {cell: _padded(own, width, align) for cell, own in shown.items()}
        columns.append([padded[cells[0]], "─" * width, *map(padded.__getitem__, cells[1:])])
    return "\n".join(_GAP.join(row).rstrip() for row in zip(*columns, strict=True))


def _padded(cell: str, width: int, align: str) -> str:
    padding = " " * (width - cell_len(cell))
    return padding + cell if align == "r" else cell + padding


def _stands_apart(block: Block, before: Block | None, has_title: bool) -> bool:
    """Blank lines part the blocks, except between a heading and its text, and between paragraphs of one kind."""
    if before is None or isinstance(before, Heading):
        return has_title and not isinstance(block, Paragraph)
    styles = {one.style if isinstance(one, Paragraph) else None for one in (before, block)}
    return not (styles <= {"note", "advice"} or styles in ({"passage"}, {"plain"}))
