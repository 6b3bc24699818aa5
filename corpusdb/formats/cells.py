"""Delimited text and xlsx as rows of text cells, and back. No cell ever becomes a number or a formula."""

import csv
import datetime
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats import limits, sheet_markup
from corpusdb.formats.names import without_decimals
from corpusdb.formats.sheet_markup import Markup
from corpusdb.formats.source import Doubt, Source
from corpusdb.words import count, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

DELIMITERS = "\t;,|"

# The places in a cell that get an apostrophe, which makes a spreadsheet take what follows as text. Apostrophes that
# stand there already get one more, so that `unguard` can always take one away.
_RISKY = r"""
    \A (?= '*+ \s* [=+\-@] )                   # a formula
  | \A (?= '*+ [\t\r] )
  | \A (?= '*+ [0-9]+ \.0+ \Z )                # an id such as 1.0, which we would read as a spreadsheet's 1
  | (?<= [;\t\r\n] ) (?= '*+ [ "]*+ [=+\-@] )  # a formula, if a spreadsheet splits at another mark than ours
"""
_UNGUARDED, _GUARDED = re.compile(_RISKY, re.VERBOSE), re.compile(f"(?:{_RISKY})'", re.VERBOSE)
_NEEDS_QUOTES = re.compile(r"\r|[;\t,]'*+\s*+[=+\-@]")

_XLSX_CELL = 32_767  # characters
_NOT_XML = re.compile(r"[\0\ud800-\udfff\ufffe\uffff]")
_XLSX_ESCAPED = re.compile(r"[\x01-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4})")  # xlsx spells a character as _x000D_

Row = tuple[int, list[str]]  # a line's number and its cells


class Unreadable(str):
    """A cell that a spreadsheet has turned into something else. Its text says into what."""


class Sheet(NamedTuple):
    """`exact` is false where the format does not keep empty cells at the end of a row."""

    name: str
    rows: list[Row]
    exact: bool


def guard(cell: str) -> str:
    """A cell with the apostrophes that make a spreadsheet take it as text, if it needs any."""
    return _UNGUARDED.sub("'", cell)


def unguard(cell: str) -> str:
    """A cell as it was before `guard`."""
    return _GUARDED.sub("", cell) if "'" in cell else cell


def write_delimited(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """Text is guarded, and numbers are left as they are."""
    output = io.StringIO()
    writer = csv.writer(output, delimiter=delimiter, lineterminator="\n")
    quoting = csv.writer(output, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        cells = [guard(cell) if isinstance(cell, str) else cell for cell in row]
        if any(isinstance(cell, str) and _NEEDS_QUOTES.search(cell) for cell in cells):
            quoting.writerow(cells)
        else:
            writer.writerow(cells)
    return output.getvalue()


def write_xlsx(sheets: Mapping[str, Sequence[Sequence[object]]]) -> bytes:
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                cell = sheet.cell(number, column)
                if isinstance(value, str):
                    cell.value = _xlsx_text(value)
                    cell.data_type, cell.number_format = "s", "@"
                    size = sheet.column_dimensions[cell.column_letter]
                    size.width = min(max(size.width, len(value) + 2), 90)
                elif value is not None:
                    cell.value = str(value)  # openpyxl would round a number to 16 digits, and some need 17
                    cell.data_type = "n"
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def _xlsx_text(value: str) -> str:
    """A cell of the type text never runs, so it is guarded only where reading it back would change it."""
    text = guard(value) if unguard(value) != value or without_decimals(value) != value else value
    text = _XLSX_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(text) > _XLSX_CELL or _NOT_XML.search(text):
        raise InputError(f"xlsx cannot hold the cell {quoted(value)}. Export to csv or jsonl.")
    return text


def delimiter(head: list[str], is_header: Callable[[list[str]], bool]) -> str | None:
    """The delimiter that makes one of the first lines a header."""
    for line in head[:50]:
        for mark in DELIMITERS:
            if is_header([cell.strip().strip('"') for cell in line[:10_000].split(mark)]):
                return mark
    return None


def read_delimited(source: Source, text: str, mark: str) -> Sheet:
    """`text` is the source's text, and `mark` its delimiter."""
    if mark == "\t":
        is_quoted = _is_quoted_tsv(source, text)
    else:
        is_quoted = True
        _check_quotes(source, text, mark)
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    quote = '"' if is_quoted else None
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True, quotechar=quote)
    rows, line = [], 1
    for cells in reader:
        rows.append((line, cells))
        line = reader.line_num + 1
    return Sheet(source.name, rows, True)


def _well_quoted(text: str, mark: str, bare_cell: str) -> int:
    """How far the text consists of cells that are wholly in quotes, or else match `bare_cell`."""
    if '"' not in text:
        return len(text)
    cells = re.match(rf'(?:(?: *+"(?:[^"]++|"")*+" *+|{bare_cell})(?:[{mark}\r\n]|\Z))*+', text)
    return cells.end() if cells else 0


def _check_quotes(source: Source, text: str, mark: str) -> None:
    """The csv module would drop such quotes silently or, when strict, refuse even a space after a closing one."""
    end = _well_quoted(text, mark, rf'(?! *+")[^{mark}\r\n]*+')
    if end < len(text):
        problem = "a cell opens with a double quote, and does not end with one."
        remedy = "Put the whole cell in double quotes, with the inner ones doubled."
        raise source.error(f"{problem} {remedy}", source.line_at(end))


def _is_quoted_tsv(source: Source, text: str) -> bool:
    """Spreadsheets put a TSV's cells in quotes as in CSV. In the TSV of scripts, a quote is part of the text."""
    if '"' not in text or _well_quoted(text, "\t", r'[^"\t\r\n]*+') < len(text):
        return False
    lines = [line for line in source.lines() if line.strip()]
    if len({line.count("\t") for line in lines}) == 1 and any(line.count('"') % 2 for line in lines):
        return False  # every line is a whole row, so this is speech that runs over several units
    needless = re.search(r'(?m)^[^"\r\n]*\t("[^"\t\r\n,;]++")(?!")', text)
    if needless and '"' not in lines[0]:
        message = (
            f"the quotes around {quoted(needless[1])} were taken as a spreadsheet's, and removed. If they belong to "
            "the text, write each of them three times."
        )
        source.doubts.append(Doubt("quotes in TSV", message, source.name, source.line_at(needless.start())))
    return True


def read_xlsx(source: Source) -> list[Sheet]:
    """The sheets that are not hidden. A merged cell counts in each of its rows."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheets = []
    try:
        markup = sheet_markup.read(source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        for about in book.sheets_metadata:
            name = f"{source.name} [{about.name}]"
            if about.visible != SheetVisibleEnum.Visible:
                message = f"the sheet {quoted(about.name)} is hidden, and was left out. Unhide it to have it read."
                source.doubts.append(Doubt("hidden sheet", message, source.name))
            elif about.typ == SheetTypeEnum.WorkSheet:
                sheets.append(Sheet(name, _rows(book.get_sheet_by_name(about.name), markup[about.name]), False))
                if hidden := markup[about.name].hidden_rows:
                    message = (
                        f"this row is hidden or filtered out, and was read like any other ({count(len(hidden), 'row')}"
                        " in this sheet). Delete the rows that should not count."
                    )
                    source.doubts.append(Doubt("hidden row", message, name, hidden[0]))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged part can raise anything, from zipfile to the XML parser
        problem = "the workbook is truncated or damaged, or declares XML entities. Save it again."
        raise source.error(problem) from error
    return sheets


def _rows(sheet: "CalamineSheet", markup: Markup) -> list[Row]:
    rows = {at: list(map(_text, values)) for at, values in enumerate(sheet.to_python(skip_empty_area=False), 1)}
    for (line, column), digits in markup.padded.items():
        rows[line][column - 1] = rows[line][column - 1].zfill(digits)
    for (line, column), content in markup.unreadable.items():
        cells = rows.setdefault(line, [])
        cells += [""] * (column - len(cells))
        cells[column - 1] = Unreadable(content)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for line in range(top + 2, min(bottom + 1, len(rows)) + 1):
            if any(rows[line]) and left < min(len(rows[line]), len(rows[top + 1])):
                rows[line][left] = rows[top + 1][left]
    return [(line, cells) for line, cells in rows.items() if any(cells)]


def _text(value: object) -> str:
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return Unreadable(f"a date or time ({value})")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)
