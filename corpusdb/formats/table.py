"""Our tables of units and of orderings, in CSV, TSV or xlsx."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats import cells
from corpusdb.formats.cells import Sheet
from corpusdb.formats.intake import Found, FoundOrdering, Intake
from corpusdb.formats.names import clean, parse_cf, parse_fact, parse_ordering
from corpusdb.formats.source import Source
from corpusdb.model import HUMAN, SYSTEM, Text, Unit
from corpusdb.words import count, quoted

UNIT_COLUMNS = ("text", "unit", "fact", "cf", "sentence", "page_focus", "first", "ordered")
ORDERING_COLUMNS = ("text", "orderer", "kind", "anonymous", "ordering")
SHEET_COLUMNS = ("text", "orderer", "unit", "sentence", "position", "note")
EMPTY_CF, UNKNOWN_CF, STAYS_FIRST = "[]", "?", "stays first"

_COLUMNS = frozenset((*UNIT_COLUMNS, *ORDERING_COLUMNS, *SHEET_COLUMNS))
_NEEDED = (
    "A table needs a header with `text` and `unit` (for units), or with `text`, `orderer` and either "
    "`ordering` or `unit` and `position` (for orderings)."
)
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": None}


class _Row(NamedTuple):
    line: int
    cells: dict[str, str]
    fault: str | None

    def get(self, column: str) -> str:
        return self.cells.get(column, "")

    def check(self) -> None:
        if self.fault:
            raise InputError(self.fault, line=self.line)

    def need(self, column: str) -> str:
        if not self.get(column):
            raise InputError(f"the `{column}` cell is empty. Fill it in on every row.", line=self.line)
        return self.get(column)


def _column(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", clean(cell).lower())


def _is_header(row: list[str]) -> bool:
    return len(_COLUMNS.intersection(map(_column, row[:200]))) >= 2


def recognise(head: list[str]) -> bool:
    return cells.delimiter(head, _is_header) is not None


def read(source: Source, intake: Intake) -> None:
    if source.is_zip:
        sheets = cells.read_xlsx(source)
    elif mark := cells.delimiter(source.head(), _is_header):
        if text := source.windows_text():
            intake.remarks["Tables that are not Unicode, and were read as Windows-1252: {n}."] += 1
        sheets = [cells.read_delimited(source, text or source.text(), mark)]
    else:
        sheets = []
    tables = 0
    for sheet in sheets:
        header = next((at for at, (_, row) in enumerate(sheet.rows[:200]) if _is_header(row)), None)
        if header is not None:
            tables += 1
            _Table(sheet, header, intake).read()
        elif any(any(row) for _, row in sheet.rows):
            intake.left_out["worksheets without a header"] += 1
    if not tables:
        raise source.error(f"no header was found. {_NEEDED}", 1)


def _one_value(rows: list[_Row], column: str) -> str:
    """What the rows of one text or ordering say in a column, where any of them may be blank."""
    filled = [row for row in rows if row.get(column)]
    for row in filled:
        if row.get(column) != filled[0].get(column):
            problem = f"`{column}` is {quoted(row.get(column))} here and {quoted(filled[0].get(column))}"
            raise InputError(f"{problem} on line {filled[0].line}. Make them the same.", line=row.line)
    return filled[0].get(column) if filled else ""


def _truth(rows: list[_Row], column: str) -> bool | None:
    value = _one_value(rows, column)
    if value.lower() not in _TRUTH:
        raise InputError(f"`{column}` is {quoted(value)}. Write true or false.")
    return _TRUTH[value.lower()]


def _position(row: _Row) -> int:
    cell = row.need("position")
    with suppress(ValueError):
        if (number := float(cell.replace(",", "."))).is_integer() and not re.search("[.,][0-9]{3}$", cell):
            return int(number)  # 1.000 is refused, since it may be a thousand
    raise InputError(f"the position {quoted(cell)} is no whole number. Write one.", line=row.line)


def _by_position(rows: list[_Row]) -> tuple[list[_Row], InputError | None]:
    """The rows that have a position of their own, in order, and what is wrong with the first that has none."""
    taken: dict[int, _Row] = {}
    faults = []
    for row in rows:
        try:
            row.need("unit")
            if (other := taken.setdefault(_position(row), row)) is not row:
                problem = f"position {_position(row)} is also given on line {other.line}. Give each unit its own."
                raise InputError(problem, line=row.line)
        except InputError as fault:
            faults.append(fault)
    return [taken[position] for position in sorted(taken)], faults[0] if faults else None


class _Table:
    def __init__(self, sheet: Sheet, header: int, intake: Intake) -> None:
        self.sheet, self.intake, self.body = sheet, intake, sheet.rows[header + 1 :]
        line, names = sheet.rows[header]
        self.names = [_column(name) for name in names]
        self.has = _COLUMNS.intersection(self.names)
        for name, times in Counter(self.names).items():
            if name in _COLUMNS and times > 1:
                raise InputError(f"the header has the column `{name}` twice. Keep one.", sheet.name, line)
        self.has_orderings = "orderer" in self.has and ("ordering" in self.has or self.has >= {"unit", "position"})
        annotates = bool(self.has & {"fact", "cf"})
        self.has_units = "unit" in self.has and (annotates or not self.has & {"orderer", "ordering"})
        unnamed = "orderer" not in self.has and ("ordering" in self.has or self.has == {"text", "unit", "position"})
        if "text" not in self.has or unnamed or not (self.has_units or self.has_orderings):
            raise InputError(f"a column is missing. {_NEEDED}", sheet.name, line)
        if titles := sum(any(cell.strip() for cell in row) for _, row in sheet.rows[:header]):
            intake.left_out["rows above a table's header"] += titles

    def _rows(self) -> Iterator[_Row]:
        width = len(self.names)
        least = max(at for at, name in enumerate(self.names, 1) if name)
        ignored = set()
        for line, raw in self.body:
            if not any(cell.strip() for cell in raw) or [_column(cell) for cell in raw] == self.names:
                continue
            fault, named = None, {}
            if (self.sheet.exact and len(raw) < least) or any(cell.strip() for cell in raw[width:]):
                fault = (
                    f"this row has {count(len(raw), 'cell')} and the header has {width}. Add or remove a cell, "
                    "or put a cell that holds the delimiter in double quotes."
                )
            for at, (name, cell) in enumerate(zip(self.names, raw, strict=False), 1):
                if name not in _COLUMNS:
                    if cell.strip():
                        ignored.add(quoted(name) if name else f"number {at}")
                elif isinstance(cell, cells.Unreadable) and name != "note":
                    fault = f"the `{name}` cell holds {cell}. Format the column as text, and type it again."
                else:
                    named[name] = cell.strip() if name == "sentence" else clean(cell)
            yield _Row(line, named, fault)
        for name in sorted(ignored):
            self.intake.left_out[f"unknown column {name} in a table"] += 1

    def read(self) -> None:
        rows = list(self._rows())
        if not rows:
            self.intake.left_out["tables with a header and no rows"] += 1
        for column in self.has:
            values = [row.cells for row in rows if row.get(column)]
            is_id = column in ("text", "unit", "orderer", "first")
            floats = is_id and all(re.fullmatch(r"[0-9]+\.0", value[column]) for value in values)
            for value in values:  # a column of 1.0, 2.0 is what a program makes of 1, 2
                value[column] = value[column][:-2] if floats else cells.unguard(value[column])
        texts: dict[str, list[_Row]] = {}
        orderings: dict[tuple[str, str], list[_Row]] = {}
        for row in rows:
            is_ordering = self.has_orderings and (not self.has_units or any(map(row.get, ("orderer", "ordering"))))
            if is_ordering:
                orderings.setdefault((row.get("text"), row.get("orderer")), []).append(row)
            if self.has_units and (row.get("unit") or not is_ordering):
                texts.setdefault(row.get("text"), []).append(row)
        for kind, groups, add in (("text", texts, self._text), ("ordering", orderings, self._ordering)):
            for group in groups.values():
                with self.intake.record(kind, self.sheet.name, group[0].line):
                    for row in group:
                        row.check()
                    group[0].need("text")
                    add(group)

    def _text(self, rows: list[_Row]) -> None:
        if "position" in self.has and not self.has_orderings and any(row.get("position") for row in rows):
            rows, fault = _by_position(rows)
            if fault:
                raise fault
        annotated = any(row.get("cf") not in ("", UNKNOWN_CF) for row in rows)
        units: dict[str, tuple[Unit, _Row]] = {}
        for row in rows:
            try:
                unit = self._unit(row, annotated)
            except InputError as error:
                raise InputError(error.problem, line=row.line) from None
            same, other = units.setdefault(unit.id, (unit, row))
            if other is not row and (same != unit or other.get("orderer") == row.get("orderer")):
                problem = f"the unit id {quoted(unit.id)} is repeated from line {other.line}. Rename one of them."
                raise InputError(problem, line=row.line)
        text = Text(
            rows[0].get("text"),
            tuple(unit for unit, _ in units.values()),
            _truth(rows, "ordered") is not False,
            _one_value(rows, "first") or None,
            _one_value(rows, "page_focus") or None,
        )
        silent = frozenset({"meta", "document", "mentions", "relations", "annotator", *UNIT_COLUMNS}) - self.has
        self.intake.add(Found(text, self.sheet.name, rows[0].line, own=True, silent=silent))

    def _unit(self, row: _Row, annotated: bool) -> Unit:
        fact = parse_fact(row.get("fact")) if row.get("fact") else None
        cf = fact.cf if fact else None
        if row.get("cf") not in ("", UNKNOWN_CF):
            cf = () if row.get("cf") == EMPTY_CF else self.intake.cf(parse_cf(row.get("cf")))
        elif annotated and not fact and not row.get("cf"):
            cf = ()
            self.intake.remarks["Blank `cf` cells read as an empty CF list: {n}. Write ? for no annotation."] += 1
        return Unit(row.need("unit"), cf, fact, row.get("sentence") or None)

    def _ordering(self, rows: list[_Row]) -> None:
        orderer, kind = rows[0].need("orderer"), _one_value(rows, "kind").lower() or None
        if kind not in (None, HUMAN, SYSTEM):
            raise InputError(f"`kind` is {quoted(kind)}. Write human or system.")
        fault = None
        if "ordering" in self.has and not any(row.get("position") for row in rows):
            given = [(row.line, parse_ordering(row.get("ordering"))) for row in rows]
        elif len(rows) > 1 and all(not row.get("position") or row.get("note") == STAYS_FIRST for row in rows):
            self.intake.left_out["orderings that are not filled in"] += 1
            return
        else:
            placed, fault = _by_position(rows)
            given = [(rows[0].line, tuple(row.get("unit") for row in placed))]
        anonymous = _truth(rows, "anonymous")
        for line, units in given:
            found = FoundOrdering(rows[0].get("text"), orderer, units, self.sheet.name, line, kind, anonymous, fault)
            self.intake.orderings.append(found)
