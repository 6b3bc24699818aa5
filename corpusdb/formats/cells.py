"""Delimited text and xlsx as rows of text cells, and back. No cell ever becomes a number or a formula."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats import limits
from corpusdb.formats.source import Source, too_large
from corpusdb.words import quoted

DELIMITERS = "\t;,|"
_XLSX_CELL = 32_767
# What a spreadsheet would run, and ids that look like a number which one has mangled.
_RISKY = re.compile(r"'*(?:\s*[=+\-@]|[\t\r]|[0-9]+\.0+\Z)")

Row = tuple[int, list[str]]  # a line's number and its cells


class Unreadable(str):
    """A cell that a spreadsheet has turned into something else. Its text says into what."""


class Sheet(NamedTuple):
    """`exact` is false where the format does not keep empty cells at the end of a row."""

    name: str
    rows: list[Row]
    exact: bool


def guard(cell: str) -> str:
    """A cell with the apostrophe that makes a spreadsheet take it as text, if it needs one."""
    return f"'{cell}" if _RISKY.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell


def write_delimited(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """Text is guarded, and numbers are left as they are."""
    output = io.StringIO()
    writer = csv.writer(output, delimiter=delimiter, lineterminator="\n")
    quoting = csv.writer(output, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        cells = [guard(cell) if isinstance(cell, str) else cell for cell in row]
        # A spreadsheet that splits at semicolons must not find a formula after one either.
        risky = any(isinstance(cell, str) and re.search(r"\r|[;\t,]\s*[=+\-@]", cell) for cell in cells)
        (quoting if risky else writer).writerow(cells)
    return output.getvalue()


def write_xlsx(sheets: Mapping[str, Sequence[Sequence[object]]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                cell = sheet.cell(number, column)
                if isinstance(value, str):
                    if len(value) > _XLSX_CELL or ILLEGAL_CHARACTERS_RE.search(value):
                        raise InputError(f"xlsx cannot hold the cell {quoted(value)}. Export to csv or jsonl.")
                    cell.value = guard(value) if value[:1] == "'" or value[:1].isdigit() else value
                    cell.data_type, cell.number_format = "s", "@"
                    size = sheet.column_dimensions[cell.column_letter]
                    size.width = min(max(size.width, len(value) + 2), 90)
                else:
                    cell.value = value
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def delimiter(head: list[str], is_header: Callable[[list[str]], bool]) -> str | None:
    """The delimiter that makes one of the first lines a header."""
    for line in head[:50]:
        for mark in DELIMITERS:
            if is_header([cell.strip().strip('"') for cell in line[:10_000].split(mark)]):
                return mark
    return None


def read_delimited(source: Source, text: str, mark: str) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    try:
        return Sheet(source.name, list(_rows(source, text, mark)), True)
    except InputError:  # perhaps only for spaces after a closing quote
        tidy = re.sub(rf'" +(?=[{mark}\r\n]|\Z)', '"', text)
        return Sheet(source.name, list(_rows(source, tidy, mark)), True)


def _rows(source: Source, text: str, mark: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise source.error(
            "a cell opens with a double quote, and does not end with one. Put the whole cell in double "
            "quotes, with the inner ones doubled.",
            line,
        ) from None


def read_xlsx(source: Source) -> list[Sheet]:
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.FILE_BYTES:
                raise too_large(source.name)
            if not any(name.startswith("xl/") for name in archive.namelist()):
                raise source.error("this zip file is not an xlsx workbook. Unpack it, or save it as xlsx.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            return list(_sheets(source))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        problem = "the workbook is truncated or damaged, or declares XML entities. Save it again."
        raise source.error(problem) from error


def _sheets(source: Source) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    def load(values: bool) -> Any:
        return load_workbook(io.BytesIO(source.data), read_only=True, data_only=values)

    def rows(sheet: Any) -> Iterator[tuple[int, Any]]:
        sheet.reset_dimensions()  # what a file claims of its size may be wrong, or vast
        size = 0
        for number, row in enumerate(sheet.iter_rows(), 1):
            size += 16 * len(row) + 128
            if size > limits.FILE_BYTES:
                raise too_large(source.name)
            if row:
                yield number, row

    for index, sheet in enumerate(load(False).worksheets):
        found = {number: [_text(cell) for cell in row] for number, row in rows(sheet)}
        if any(cell is _FORMULA for cells in found.values() for cell in cells):
            for number, row in rows(load(True).worksheets[index]):
                for column, cell in enumerate(row):
                    if found[number][column] is _FORMULA and (cell.value is not None or cell.data_type != "n"):
                        found[number][column] = _text(cell)
        yield Sheet(f"{source.name} [{sheet.title}]", list(found.items()), False)


_FORMULA = Unreadable("a formula that has no stored value")


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type in ("f", "e"):
        return _FORMULA if cell.data_type == "f" else Unreadable(f"the error {value}")
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return Unreadable(f"a date or time ({value})")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value == int(value):
        padded = re.fullmatch("0+", cell.number_format or "")  # 7 shown as 007
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return str(value)
