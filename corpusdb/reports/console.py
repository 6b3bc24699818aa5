"""Documents as lines of text, for a terminal or a file. None of it is read as Rich markup.

Rich's own tables take a millisecond a cell, which is minutes for a large result, so the columns are laid out here.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

from corpusdb.reports.document import Block, Document, Heading, Paragraph, Table, printable

WIDTH = 80
_GAP = "  "
_SQUEEZE = 15  # characters that breaking long words may win before a table is set upright instead
_NARROWEST = 4  # that a column of words gets before figures are broken too

_STYLES = {"plain": "", "finding": "bold", "note": "italic", "warning": "yellow", "advice": "italic"}


class Line(NamedTuple):
    text: str
    style: str = ""  # in Rich's words


@lru_cache(4096)
def _cleaned(text: str) -> tuple[str, int]:
    """Text that is safe to print, and the width of its longest line."""
    text = printable(text).expandtabs()
    return text, max(map(cell_len, text.split("\n")))


def _wrapped(text: str, width: int) -> list[str]:
    """Lines that break between words, and inside only those that are too long. Some characters are two wide."""
    lines = []
    for paragraph in text.split("\n"):
        line, used = "", 0
        for word in re.findall(r" *[^ ]+ *", paragraph):
            size = cell_len(word.rstrip(" "))
            if line and used + size > width:
                lines.append(line.rstrip(" "))
                line, used = "", 0
            if size > width:
                *full, word = chop_cells(word.rstrip(" "), width) or [""]
                lines += full
                word += " "
            line, used = line + word, used + cell_len(word)
        lines.append(line.rstrip(" "))
    return lines


def _padded(line: str, width: int, align: str) -> str:
    padding = " " * (width - cell_len(line))
    return padding + line if align == "r" else line + padding


@lru_cache(4096)
def _cell(text: str, width: int, align: str) -> list[str]:
    text, size = _cleaned(text)
    lines = text.split("\n") if size <= width else _wrapped(text, width)
    return [_padded(line, width, align) for line in lines]


def _widths(table: Table, width: int) -> list[int]:
    """The widest columns of words give way until the table fits."""
    columns = zip(table.headers, *table.cells, strict=True)
    widths = [min(width, max(_cleaned(cell)[1] for cell in column)) for column in columns]
    for _ in range(sum(widths) + len(_GAP) * (len(widths) - 1) - width):
        everyone = range(len(widths))
        wrapping = [at for at in everyone if table.align[at] == "w" and widths[at] > _NARROWEST]
        widest = max(wrapping or everyone, key=widths.__getitem__)
        if widths[widest] <= 2:
            break
        widths[widest] -= 1
    return widths


def _row(cells: Sequence[list[str]], widths: Sequence[int]) -> Iterator[str]:
    for parts in zip_longest(*cells):
        yield _GAP.join([part or " " * width for part, width in zip(parts, widths, strict=True)]).rstrip()


def _is_cramped(table: Table, width: int) -> bool:
    if len(table.headers) <= 4 or not table.cells:
        return False
    columns = zip(table.headers, *table.cells, strict=True)
    longest_words = [max(map(len, " ".join(set(column)).split()), default=0) for column in columns]
    return sum(len(_GAP) + min(20, word) for word in longest_words) - len(_GAP) > width + _SQUEEZE


def _parts(table: Table, width: int) -> list[Table]:
    """Each has the table's keys, and as many of its other columns as fit."""
    columns = zip(table.headers, *table.cells, strict=True)
    widths = [max(_cleaned(cell)[1] for cell in column) + len(_GAP) for column in columns]
    keys = list(range(table.keys))
    parts = [list(keys)]
    for column in range(table.keys, len(widths)):
        if parts[-1] != keys and sum(widths[at] for at in (*parts[-1], column)) > width + len(_GAP):
            parts.append(list(keys))
        parts[-1].append(column)
    return [table.part(columns) for columns in parts]


def _table(table: Table, width: int) -> Iterator[Line]:
    if table.keys:
        for number, part in enumerate(_parts(table, width)):
            if number:
                yield Line("")
            yield from _table(part, width)
        return
    if _is_cramped(table, width):
        table = table.upright()
    widths = _widths(table, width)
    headers = list(map(_cell, table.headers, widths, table.align))
    height = max(map(len, headers))
    for text in _row([[""] * (height - len(header)) + header for header in headers], widths):
        yield Line(text, "bold")
    yield Line("─" * (sum(widths) + len(_GAP) * (len(widths) - 1)))
    for row in table.cells:
        yield from map(Line, _row(list(map(_cell, row, widths, table.align)), widths))


def _paragraph(text: str, style: str, width: int) -> list[Line]:
    return [Line(line, style) for line in _wrapped(_cleaned(text)[0], width)]


def _stands_apart(block: Block, before: Block | None, has_title: bool) -> bool:
    """Blank lines part the blocks, except between a heading and its text, between notes, and within a passage."""
    if before is None or isinstance(before, Heading):
        return has_title and not isinstance(block, Paragraph)
    styles = {one.style if isinstance(one, Paragraph) else None for one in (before, block)}
    return not (styles <= {"note", "advice"} or styles == {"passage"})


def lines(document: Document, width: int = WIDTH) -> Iterator[Line]:
    if document.title:
        yield from _paragraph(document.title, "bold underline", width)
    before = None
    for block in document.on_screen or document.blocks:
        if _stands_apart(block, before, bool(document.title)):
            yield Line("")
        if isinstance(block, Table):
            if block.caption:
                yield from _paragraph(block.caption, "dim", width)
            yield from _table(block, width)
        elif isinstance(block, Paragraph) and block.style == "passage":
            first, *rest = _wrapped(_cleaned(block.text)[0], width - 4)
            yield from [Line(f"  {first}"), *(Line(f"    {line}") for line in rest)]
        else:
            yield from _paragraph(
                block.text, "bold cyan" if isinstance(block, Heading) else _STYLES[block.style], width
            )
        before = block
    if document.signature:
        yield from _paragraph(f"Signature: {document.signature}", "dim", width)


def write(document: Document) -> str:
    return "\n".join(line.text for line in lines(document)) + "\n"


def write_wide(document: Document) -> str:
    """A row a line, however wide and however many: for the answer to a query in a file or a pipe."""
    written = []
    for block in document.blocks:
        if not isinstance(block, Table):
            written.append(printable(block.text))
            continue
        head, *rows = ([printable(cell).replace("\n", "\\n") for cell in row] for row in (block.headers, *block.cells))
        widths = [max(map(cell_len, column)) for column in zip(head, *rows, strict=True)]
        for row in (head, ["─" * width for width in widths], *rows):
            written.append(_GAP.join(map(_padded, row, widths, block.align)).rstrip())
    if document.signature:
        written.append(f"Signature: {printable(document.signature)}")
    return "\n".join(written) + "\n"
