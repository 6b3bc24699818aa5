"""Reading and writing xlsx workbooks as rows of text cells.

Calamine reads the values. It gives an error, or a formula without a stored value, as an empty cell, and the ids 007 and
1.10 as the numbers 7 and 1.1. So each sheet's XML is read too, for the markup that tells these cases apart.
"""

import datetime
import io
import itertools
import posixpath
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring, iterparse
from openpyxl import Workbook
from openpyxl.utils import coordinate_to_tuple
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from corpusdb.errors import InputError
from corpusdb.formats import limits
from corpusdb.formats.names import without_decimals
from corpusdb.formats.source import Doubt, Source, too_large
from corpusdb.formats.tables.cells import Row, Sheet, Unreadable, guard, unguard
from corpusdb.words import count, quoted

_XLSX_CELL = 32_767  # characters
_NOT_XML = re.compile(r"[\0\ud800-\udfff\ufffe\uffff]")
_XLSX_ESCAPED = re.compile(r"[\x01-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4})")  # xlsx spells a character as _x000D_
_ZEROS = re.compile(r"[#,]*(0+|0*\.0+)(?:_.)?(?:;.*)?")  # padding and a format for negative numbers may follow

Place = tuple[int, int]  # a row and a column, from 1


@dataclass
class Markup:
    unreadable: dict[Place, str] = field(default_factory=dict)  # what stands there in place of a value
    padded: dict[Place, str] = field(default_factory=dict)  # the format that shows a number with zeros, as 000 or 0.00
    hidden_rows: list[int] = field(default_factory=list)


def write(sheets: Mapping[str, Sequence[Sequence[object]]]) -> bytes:
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                cell = sheet.cell(number, column)
                if isinstance(value, str):
                    cell.value = _text_for_writing(value)
                    cell.data_type, cell.number_format = "s", "@"
                    size = sheet.column_dimensions[cell.column_letter]
                    size.width = min(max(size.width, len(value) + 2), 90)
                elif value is not None:
                    cell.value = str(value)  # openpyxl would round a number to 16 digits, and some need 17
                    cell.data_type = "n"
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def _text_for_writing(value: str) -> str:
    """A cell of the type text never runs, so it is guarded only where reading it back would change it."""
    text = guard(value) if unguard(value) != value or without_decimals(value) != value else value
    text = _XLSX_ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    if len(text) > _XLSX_CELL or _NOT_XML.search(text):
        raise InputError(f"xlsx cannot hold the cell {quoted(value)}. Export to csv or jsonl.")
    return text


def read(source: Source) -> list[Sheet]:
    """The sheets that are not hidden. A merged cell counts in each of its rows."""
    sheets = []
    try:
        markup = _read_markup(source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        for sheet in book.sheets_metadata:
            name = f"{source.name} [{sheet.name}]"
            if sheet.visible != SheetVisibleEnum.Visible:
                message = f"the sheet {quoted(sheet.name)} is hidden, and was left out. Unhide it to have it read."
                source.warn("hidden sheet", message)
            elif sheet.typ == SheetTypeEnum.WorkSheet:
                rows = _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=True), markup[sheet.name])
                sheets.append(Sheet(name, rows, keeps_empty_cells=False))
                if hidden := markup[sheet.name].hidden_rows:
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


def _rows(sheet: CalamineSheet, markup: Markup) -> list[Row]:
    rows = {at: list(map(_cell_as_text, values)) for at, values in enumerate(sheet.to_python(skip_empty_area=False), 1)}
    with_fractions = {column for line, column in markup.padded if "." in rows[line][column - 1]}
    for (line, column), code in markup.padded.items():
        rows[line][column - 1] = _with_zeros(rows[line][column - 1], code, column in with_fractions)
    for (line, column), content in markup.unreadable.items():
        cells = rows.setdefault(line, [])
        cells += [""] * (column - len(cells))
        cells[column - 1] = Unreadable(content)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for line in range(top + 2, min(bottom + 1, len(rows)) + 1):
            if any(rows[line]) and left < min(len(rows[line]), len(rows[top + 1])):
                rows[line][left] = rows[top + 1][left]
    return list(itertools.dropwhile(lambda row: not any(row[1]), rows.items()))


def _with_zeros(number: str, code: str, has_decimals: bool) -> str:
    """A number with the zeros that its format shows, and never rounded. A column of whole numbers gets no decimals."""
    if "e" in number:  # too small to be an id
        return number
    whole, _, fraction = number.partition(".")
    before, _, after = code.partition(".")
    fraction = fraction.ljust(len(after), "0") if has_decimals else fraction
    return whole.zfill(len(before)) + (fraction and f".{fraction}")


def _cell_as_text(value: object) -> str:
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return Unreadable(f"a date or time ({value})")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def _read_markup(source: Source) -> dict[str, Markup]:
    """The markup of each sheet, by its name. A workbook that is too large is refused here, before it is loaded."""
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.FILE_BYTES:
            raise too_large(source.name)
        parts = archive.namelist()
        if "xl/workbook.xml" not in parts:
            raise source.error("this zip file is not an xlsx workbook. Unpack it, or save it as xlsx.")
        zeros = _zeros_by_style(fromstring(archive.read("xl/styles.xml"))) if "xl/styles.xml" in parts else {}
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): posixpath.join("/xl", link.get("Target")) for link in links}
        by_sheet = {}
        for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            with archive.open(posixpath.normpath(targets[link]).lstrip("/")) as part:
                by_sheet[sheet.get("name")] = _sheet_markup(part, zeros, source)
        return by_sheet


def _zeros_by_style(styles: Element) -> dict[str, str]:
    """The zeros of each style whose number format is like 000, 0.00 or #,##0.00."""
    formats = {"2": "0.00", "4": "#,##0.00"}  # which are built in
    formats |= {item.get("numFmtId", ""): item.get("formatCode", "") for item in styles.iterfind("{*}numFmts/*")}
    codes = [formats.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*")]
    return {str(style): zeros[1] for style, code in enumerate(codes) if (zeros := _ZEROS.fullmatch(code))}


def _sheet_markup(part: IO[bytes], zeros: dict[str, str], source: Source) -> Markup:
    markup = Markup()
    line = width = 0
    for _, row in iterparse(part):
        if not row.tag.endswith("}row"):
            continue
        line, column = int(row.get("r", line + 1)), 0
        for cell in row:
            line, column = coordinate_to_tuple(cell.get("r")) if cell.get("r") else (line, column + 1)
            if len(cell):
                width = max(width, column)
                _add_cell_markup(cell, (line, column), zeros, markup)
        if any(len(cell) for cell in row):
            if line * width > limits.SHEET_CELLS:
                problem = f"a sheet spans more than the limit of {limits.SHEET_CELLS:,} cells."
                raise source.error(f"{problem} Delete any stray cell far from the table, or split the sheet.", line)
            if row.get("hidden") in ("1", "true"):
                markup.hidden_rows.append(line)
        row.clear()
    return markup


def _add_cell_markup(cell: Element, place: Place, zeros: dict[str, str], markup: Markup) -> None:
    content = {child.tag.rpartition("}")[2]: child.text or "" for child in cell}
    kind, value = cell.get("t", "n"), content.get("v", "")
    if kind == "e":
        markup.unreadable[place] = f"the error {value}"
    elif kind == "n" and "f" in content and not value:
        markup.unreadable[place] = "a formula that has no stored value"
    elif kind == "n" and cell.get("s") in zeros and re.fullmatch(r"[0-9]{1,15}(\.[0-9]*)?", value):
        markup.padded[place] = zeros[cell.attrib["s"]]
