"""The rows of a table, with their cells under our names."""

import re
from typing import Any, NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.formats.records import values
from corpusdb.formats.records.columns import Header, cell_of
from corpusdb.formats.tables import cells
from corpusdb.garbage import drained
from corpusdb.judgements import KINDS
from corpusdb.model import BEFORE, NEXT
from corpusdb.words import quoted

_NEVER_NA = frozenset({"cf", "fact", "sentence", "sentences", "first"})
_NUMBERS = [("rating",), ("seconds",), (NEXT, BEFORE)]  # the columns that spell their numbers alike
_SIDES = [side for kind in KINDS for side in kind.sides]
_LISTS = frozenset({"sentences", "ordering", "shown", "cf", *(cell_of(side.units) for side in _SIDES)})
_NESTED = frozenset({"rating", "ordering", "positions", "sentence_sizes"})
_WORDING = frozenset({"sentence", "sentences", "note", "raw_answer"})
_IDS = ("text", "unit", "orderer", "first", "a", "b", "rater", "run", "preferred", *(s.orderer.heading for s in _SIDES))
_FLOAT_ID = re.compile(r"[0-9]+\.0")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": None}


class RawRow(NamedTuple):
    """A row under the file's own names. `default_id` is for a text that it brings without an id."""

    line: int
    cells: dict[str, Any]
    default_id: str
    fault: str | None = None


class Row(NamedTuple):
    """`cells` has text, or lists, under our names. `raw` is the row as it came."""

    line: int
    cells: dict[str, Any]
    raw: dict[str, Any]
    fault: str | None

    def get(self, column: str) -> Any:
        return self.cells.get(column, "")

    def need(self, column: str) -> Any:
        if not (cell := self.cells.get(column)):
            raise InputError(f"the `{column}` cell is empty. Fill it in on every row.", line=self.line)
        return cell

    def number(self, column: str) -> float:
        try:
            return values.number(self.get(column), f"`{column}`")
        except InputError as error:
            raise InputError(error.problem, line=self.line) from None

    def other(self, name: str) -> str:
        """The text in a column that is not one of ours."""
        value = self.raw.get(name)
        if isinstance(value, cells.Unreadable):
            raise InputError(cells.unreadable(name, value), line=self.line)
        if isinstance(value, str):
            return clean(value)
        return "" if value is None else values.as_text(value)


def named_rows(raw_rows: list[RawRow], header: Header, intake: Intake, file: str, from_cells: bool) -> list[Row]:
    """The rows under our names, without what spreadsheets and R do to cells. This empties `raw_rows`."""
    is_exported = file in intake.exports
    rows = [_named(raw, header, is_exported) for raw in drained(raw_rows)]
    if from_cells:
        _undo_spreadsheet(rows, header)
    if not is_exported:
        _empty_missing_cells(rows, header, intake)
    for columns in _NUMBERS:
        _settle_commas(rows, [column for column in columns if column in header.ours])
    return rows


def _named(raw: RawRow, header: Header, is_exported: bool) -> Row:
    named: dict[str, Any] = {}
    fault = raw.fault
    for column, name in header.ours_in(raw.cells).items():
        if name not in raw.cells:
            continue
        value = raw.cells[name]
        if value == "#N/A" and column in _IDS and not is_exported:
            fault = cells.unreadable(column, f"the error {value}")
        elif type(value) is str:
            named[column] = value.strip() if column in _WORDING else clean(value)
        elif isinstance(value, list) and column in _LISTS:
            named[column] = value
        elif isinstance(value, cells.Unreadable):
            if column == "note":
                named[column] = str(value)
            else:
                fault = cells.unreadable(column, value)
        elif isinstance(value, list | dict) and column in _NESTED:
            named[column] = value
        elif isinstance(value, list | dict):
            fault = f"`{column}` must be one value, and is {values.shown(value)}. Reshape it with --query."
        else:
            named[column] = "" if value is None else values.as_text(value)
    if header.has_sentences and "text" not in header.ours:
        named["text"] = raw.default_id
    return Row(raw.line, named, raw.cells, fault)


def _undo_spreadsheet(rows: list[Row], header: Header) -> None:
    """Take away the apostrophes that guard cells, and the decimals that a program has added to ids."""
    for name in (*header.others, *header.places):
        for row in rows:
            if type(cell := row.raw.get(name)) is str and "'" in cell:
                row.raw[name] = cells.unguard(clean(cell))
    for column in header.ours | header.shared:
        filled = [row.cells for row in rows if type(row.cells.get(column)) is str and row.cells[column]]
        # A column of 1.0, 2.0 is what a program makes of 1, 2.
        floats = column in _IDS and all(_FLOAT_ID.fullmatch(named[column]) for named in filled)
        for named in filled:
            if floats:
                named[column] = named[column].removesuffix(".0")
            elif "'" in named[column]:
                named[column] = cells.unguard(named[column])


def _empty_missing_cells(rows: list[Row], header: Header, intake: Intake) -> None:
    """R writes NA for an empty cell. As an entity, that would tie together all the units that have none."""
    for column in _NEVER_NA.intersection(header.ours):
        for row in rows:
            if type(cell := row.cells.get(column)) is str and cell in values.MISSING:
                row.cells[column] = ""
                intake.remarks[f"Cells that say {cell} in `{column}`, and were read as empty: {{n}}."] += 1


def _settle_commas(rows: list[Row], columns: list[str]) -> None:
    """Take 1,250 for 1.25 where another cell, such as 2,5, shows that the columns have decimal commas."""
    places = [(row.cells, column) for column in columns for row in rows if column in row.cells]
    given = (named[column] for named, column in places)
    spelt = (item for cell in given for item in (cell.values() if isinstance(cell, dict) else [cell]))
    if values.has_decimal_comma(spelt):
        for named, column in places:
            named[column] = values.with_point(named[column])


def check(rows: list[Row]) -> None:
    """Refuse rows that belong together if any of them could not be read."""
    for row in rows:
        if row.fault:
            raise InputError(row.fault, line=row.line)


def one_value(rows: list[Row], column: str) -> Any:
    """What the rows of one text or ordering say in a column, where any of them may be blank."""
    if len(rows) == 1:
        return rows[0].cells.get(column) or ""
    filled = [row for row in rows if row.cells.get(column)]
    for row in filled:
        if row.get(column) != filled[0].get(column):
            problem = f"`{column}` is {quoted(row.get(column))} here and {quoted(filled[0].get(column))}"
            raise InputError(f"{problem} on line {filled[0].line}. Make them the same.", line=row.line)
    return filled[0].get(column) if filled else ""


def truth(rows: list[Row], column: str) -> bool | None:
    value = one_value(rows, column)
    if value.lower() not in _TRUTH:
        raise InputError(f"`{column}` is {quoted(value)}. Write true or false.")
    return _TRUTH[value.lower()]
