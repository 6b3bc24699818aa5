"""CSV, TSV and xlsx: finding the header, and handing the rows below it on as records."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from corpusdb.errors import InputError
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.formats.records import columns, gathering, tables
from corpusdb.formats.records.metadata import UNNAMED
from corpusdb.formats.records.rows import RawRow
from corpusdb.formats.source import Source
from corpusdb.formats.tables import cells
from corpusdb.formats.tables.cells import Sheet
from corpusdb.garbage import drained
from corpusdb.judgements import RATINGS
from corpusdb.words import count, quoted

HeaderTest = Callable[[Sequence[str]], bool]


def recognise(head: list[str]) -> bool:
    return cells.delimiter(head, columns.is_header) is not None


def may_be_table(head: list[str]) -> bool:
    """Whether a file that no format has claimed begins like a table with one column of ours."""
    return cells.delimiter(head[:1], columns.may_be_header) is not None


def read(source: Source, intake: Intake) -> None:
    theirs = list(intake.options.columns.values())
    tests: list[HeaderTest] = [partial(columns.is_header, theirs=theirs), partial(columns.may_be_header, theirs=theirs)]
    has_header = False
    for sheet in _sheets(source, tests):
        header = next((at for test in tests for at, (_, row) in enumerate(sheet.rows[:200]) if test(row)), None)
        if header is not None:
            has_header = True
            _read_sheet(sheet, header, source, intake)
        elif any(any(row) for _, row in sheet.rows):
            intake.left_out["worksheets without a header"] += 1
    if not has_header:
        begins = "" if source.is_zip else f" The first line is {quoted(source.head()[0])}."
        raise source.error(f"no header was found.{begins} {columns.NEEDED}", 1)


def _sheets(source: Source, tests: list[HeaderTest]) -> list[Sheet]:
    """The file's tables. `tests` tell a header from other rows, and the surest comes first."""
    if source.is_zip:
        from corpusdb.formats.tables import workbooks

        return workbooks.read(source)
    head = source.head()
    for test in tests:
        if mark := cells.delimiter(head, test):
            is_one_column = mark == "\t" and not any("\t" in line for line in head)
            # A file of one column shows no delimiter. If it is a .csv, read its quotes as CSV and split it nowhere.
            if is_one_column and source.suffix == ".csv":
                mark = "\x1f"
            return [cells.read_delimited(source, mark)]
    return []


def _read_sheet(sheet: Sheet, header: int, source: Source, intake: Intake) -> None:
    line, header_cells = sheet.rows[header]
    if titles := sum(any(map(str.strip, row)) for _, row in sheet.rows[:header]):
        intake.left_out["rows above a table's header"] += titles
    names = _column_names(header_cells, sheet, line)
    body = list(_body(sheet.rows[header + 1 :], header_cells))
    if _is_export(names, body):
        # The ratings stand in a file or a sheet beside the units, under a header that anyone might write.
        intake.exports |= {sheet.name, re.sub(r"units(?=\.[ct]sv$|\]$)", RATINGS.name, sheet.name)}
    elif sheet.may_spell_errors:
        body = [(number, row_line, list(map(cells.unless_error, row))) for number, row_line, row in body]
    named_width = max(at for at, cell in enumerate(header_cells, 1) if cell.strip())
    sheet.rows.clear()  # so that each row is freed once it is read
    by_line, has_several = intake.options.line_numbers, len(body) > 1
    rows = []
    for number, row_line, row in drained(body):
        fault = None
        if (sheet.keeps_empty_cells and len(row) < named_width) or any(map(str.strip, row[len(names) :])):
            fault = (
                f"this row has {count(len(row), 'cell')} and the header has {len(names)}. Add or remove a cell, "
                "or put a cell that holds the delimiter in double quotes."
            )
        padded = row + [""] * (len(names) - len(row))
        text_id = source.text_id(row_line if by_line else number, by_line or has_several)
        rows.append(RawRow(row_line, dict(zip(names, padded, strict=False)), text_id, fault))
    if gathering.patterns(intake.options.columns):
        gatherer = gathering.Gatherer(names, intake, sheet.name, line, from_cells=True)
        names, rows = gatherer.names, [_gathered(row, gatherer) for row in drained(rows)]
    tables.read(names, rows, intake, sheet.name, line, from_cells=True)


def _is_export(names: list[str], body: list[tuple[int, int, list[str]]]) -> bool:
    """Whether a table is as `export` wrote it. R, pandas or a spreadsheet would have respelt its true and false."""
    if not any(tuple(names[: len(ours)]) == ours for ours in (columns.UNIT_COLUMNS, columns.ORDERING_COLUMNS)):
        return False
    places = [at for at, name in enumerate(names) if name in ("ordered", "anonymous")]
    return all(any(row[at : at + 1] in (["true"], ["false"]) for at in places) for _, _, row in body)


def _gathered(row: RawRow, gatherer: gathering.Gatherer) -> RawRow:
    gathered, fault = gatherer.row(row.cells)
    return row._replace(cells=gathered, fault=row.fault or fault)


def _column_names(header: list[str], sheet: Sheet, line: int) -> list[str]:
    """A distinct name for each column. One whose header cell is empty or repeated is named by its number."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cells.unguard(clean(cell))
        if name in names and columns.plain(name) in columns.ALL:
            raise InputError(f"the header has the column `{name}` twice. Keep one.", sheet.name, line)
        names[name if name and name not in names else f"{UNNAMED}{number}"] = None
    return list(names)


def _body(rows: list[cells.Row], header: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    """The rows that have content, each after its number and its line.

    A row of empty cells keeps its number, since it is often a system's empty output. A line without the table's
    delimiters is no row, and nor is the header again, as in files that were joined end to end.
    """
    plain_header = list(map(columns.plain, header))
    number = 0
    for line, row in rows:
        if not any(map(str.strip, row)):
            number += len(row) > 1 or len(header) == 1
        elif columns.plain(row[0]) != plain_header[0] or list(map(columns.plain, row)) != plain_header:
            number += 1
            yield number, line, row
