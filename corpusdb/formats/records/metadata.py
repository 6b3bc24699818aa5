"""A table's other columns as metadata, where they are constant within each text."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from corpusdb.formats.intake import Intake
from corpusdb.formats.records import values
from corpusdb.formats.records.columns import plain
from corpusdb.formats.records.rows import Row
from corpusdb.formats.tables import cells
from corpusdb.words import quoted

UNNAMED = "\0"  # a column without a name in the header is called this, followed by its number

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")  # not 007, and no id so long that it would lose digits
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:[.,][0-9]+)?(?:[eE][+-][0-9]{2})?")


def of_texts(
    texts: Mapping[str, list[Row]], columns: list[str], intake: Intake, file: str, from_cells: bool
) -> dict[str, dict[str, Any]]:
    """The fields of each text that has any."""
    fields: dict[str, dict[str, Any]] = {}
    for column in columns:
        by_text = _constant_values(texts, column, intake, file)
        if from_cells:
            by_text = with_types(by_text)
        for text, value in by_text.items():
            fields.setdefault(text, {})[column] = value
    return fields


def raters_of(
    fields: Mapping[str, Iterable[str]], texts: Mapping[str, list[Row]]
) -> dict[str, tuple[tuple[str, str], ...]]:
    """For each text, the fields that only raters' rows fill, paired with each of those raters. A purge needs them."""
    found = {}
    for text, names in fields.items():
        pairs = {(name, row.get("rater")) for name in names for row in texts[text] if value_in(row, name) is not None}
        found[text] = tuple(sorted((name, rater) for name, rater in pairs if (name, "") not in pairs))
    return found


def not_kept(columns: list[str], fields: dict[str, dict[str, Any]], rows: list[Row]) -> list[str]:
    """Those columns that some row fills, and that are in no text's `fields`."""
    kept = set().union(*fields.values())
    return [name for name in columns if name not in kept and any(value_in(row, name) is not None for row in rows)]


def leave_out(column: str, intake: Intake) -> None:
    name = f"number {column[1:]}" if column.startswith(UNNAMED) else quoted(plain(column))
    intake.left_out[f"unknown column {name} in a table"] += 1


def value_in(row: Row, column: str) -> Any:
    return values.field(row.raw.get(column))


def _constant_values(texts: Mapping[str, list[Row]], column: str, intake: Intake, file: str) -> dict[str, Any]:
    """The column's value for each text that has one. Empty if the column cannot be metadata."""
    by_text = {}
    for text, all_rows in texts.items():
        if len(all_rows) == 1 and not column.startswith(UNNAMED):
            value = value_in(all_rows[0], column)
            if type(value) in (str, int, float, bool):
                by_text[text] = value
                continue
        rows = [row for row in all_rows if column in row.raw]  # JSON's records need not have the same keys
        value = value_in(rows[0], column) if rows else None
        for row in rows:
            here = value_in(row, column)
            if here is not None and (column.startswith(UNNAMED) or isinstance(here, list | dict)):
                return {}
            if isinstance(here, cells.Unreadable):
                problem = f"the column {quoted(column)} holds {here}. To keep it as metadata, format it as text."
                intake.warn(f"metadata {column}", problem, file, row.line)
                return {}
            if here != value:
                problem = f"the column {quoted(column)} varies within the text {quoted(text)}, and was left out."
                remedy = "To be metadata, it needs the same value on each of a text's rows."
                intake.warn(f"metadata {column}", f"{problem} {remedy}", file, row.line)
                return {}
        if value is not None:
            by_text[text] = value
    return by_text


def with_types(column: dict[str, str]) -> dict[str, Any]:
    """A column's cells as numbers or truth values, if they are all of that type and distinct cells stay distinct."""
    filled = {text: cell for text, cell in column.items() if cell not in values.MISSING}
    spellings = set(filled.values())
    if not spellings:
        return column
    if all(cell.lower() in ("true", "false") for cell in spellings):
        return {text: cell.lower() == "true" for text, cell in filled.items()}
    if all(map(_WHOLE.fullmatch, spellings)):
        return {text: int(cell) for text, cell in filled.items()}
    commas_are_clear = values.has_decimal_comma(spellings) or not any("," in cell for cell in spellings)
    if commas_are_clear and all(map(_DECIMAL.fullmatch, spellings)):
        numbers = {cell: values.field(float(cell.replace(",", "."))) for cell in spellings}
        if len(set(numbers.values())) == len(numbers):  # the versions 1.1 and 1.10 stay apart
            return {text: numbers[cell] for text, cell in filled.items()}
    return column
