"""Records that come as Python's objects: a DataFrame, an Arrow table, dicts, or the rows of a query."""

import datetime
import decimal
import math
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from corpusdb.errors import ArgumentError, InputError
from corpusdb.files import StrPath
from corpusdb.formats import limits
from corpusdb.formats.intake import Intake
from corpusdb.formats.records import Record, columns, nested, read_records, values
from corpusdb.formats.source import numbered_id
from corpusdb.formats.tables.cells import Unreadable
from corpusdb.words import listing, quoted

NAME = "records"  # in messages, and for texts without an id, where a file's name would stand
QUERY = "query"  # likewise
_SENTENCES = re.compile(r"""\w\s?[.!?]["'”’)]*\s*$|\w\w\s?[.!?]["'”’)]*\s\S+\s|\w(?: \w+){4}|[。！？\n<]""")
# A path ends in a suffix, or begins with a folder and does not end as a sentence does.
_PATH = re.compile(r"\.[a-zA-Z]\w*$|^[^\s<]*[/\\](?![a-z]+>|.*\w[.!?]$)")


def files_and_records(given: Any) -> tuple[list[StrPath], list[Mapping[Any, Any]]]:
    """What `ingest` was given in Python, sorted into paths and records."""
    if _is_table(given):
        return [], _rows_of(given)
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        items = [given]
    elif _are_texts(items := list(given)):
        if hasattr(given, "to_frame") and hasattr(given, "index"):
            return [], _rows_of_series(given)
        return [], [{"sentences": item} for item in items]
    files: list[StrPath] = []
    records: list[Mapping[Any, Any]] = []
    for item in items:
        if isinstance(item, str | os.PathLike):
            files.append(item)
        elif isinstance(item, Mapping):
            records.append(item)
        elif _is_table(item):
            records += _rows_of(item)
        else:
            raise ArgumentError(f"`ingest` takes paths, texts, a DataFrame or dicts, and was given {quoted(item)}.")
    return files, records


def _are_texts(items: list[Any]) -> bool:
    """Whether a list holds running text. A mistyped path must not pass for that, so a list of both is refused."""
    if items and all(isinstance(item, list) and item and isinstance(item[0], str) for item in items):
        return True  # each is cut into sentences already
    strings = [item for item in items if isinstance(item, str)]
    text = next((item for item in strings if _SENTENCES.search(item) and not _may_be_path(item)), None)
    if text is None:
        return False
    for item in items:
        if isinstance(item, os.PathLike | Mapping) or (isinstance(item, str) and _may_be_path(item)):
            raise ArgumentError(
                f"`ingest` was given the text {quoted(text)} together with {quoted(item)}, which looks like a path or "
                'a record. Ingest them apart, or give each text as {"sentences": text}.'
            )
    return True


def _may_be_path(item: str) -> bool:
    if len(item) > 255 or len(item.split()) > 8:
        return os.path.exists(item)
    return bool(_PATH.search(item)) or os.path.exists(item)


def _is_table(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__") and not hasattr(value, "to_frame")  # a Series is one column


def _rows_of_series(series: Any) -> list[Mapping[Any, Any]]:
    """An index without a name holds the texts' ids if its labels are text."""
    if series.index.name is None and all(isinstance(label, str) for label in series.index):
        series = series.rename_axis("id")
    return _rows_of(series.to_frame("sentences"))


def _rows_of(table: Any) -> list[Mapping[Any, Any]]:
    """The rows of a table from pandas, Polars or Arrow."""
    if not hasattr(table, "reset_index"):
        import pyarrow

        return [*arrow_rows(pyarrow.table(table), NAME)]
    if table.columns.has_duplicates:
        raise InputError("two columns have the same name. Rename one.", NAME)
    if any(name is not None and name not in table.columns for name in table.index.names):
        table = table.reset_index()
    return table.astype(object).where(table.notna(), None).to_dict("records")


def arrow_rows(table: Any, file: str) -> list[dict[str, Any]]:
    try:
        return table.to_pylist()
    except OverflowError:
        times = [quoted(field.name) for field in table.schema if re.search("time|date|duration", str(field.type))]
        problem = f"a date or time in the column {listing(times, last='or')} is outside the years 1 to 9999."
        raise InputError(f"{problem} Correct it, or leave the column out.", file) from None


def read(rows: Sequence[Mapping[Any, Any]], intake: Intake, file: str = NAME, file_id: str = NAME) -> None:
    """Read each row as a record. Messages give a row's number, from 1, in place of a line."""
    # Whether a column such as `seconds` is ours depends on the others, so its odd value is refused where it is read.
    needed = nested.KEYS.union(["note"], map(columns.plain, intake.options.columns.values())) - {"source"}

    def records() -> Iterator[Record]:
        for number, row in enumerate(rows, 1):
            with intake.record("text", file, number):
                yield number, numbered_id(file_id, number, len(rows) > 1), _record(row, needed)

    read_records(records(), file, intake)


def read_typed(rows: list[dict[str, Any]], intake: Intake, file: str, file_id: str) -> None:
    """Read the rows of Parquet or of a query, where each object of a column has the keys of all."""
    for row in rows:
        for column, value in row.items():
            if isinstance(value, dict):
                row[column] = {key: item for key, item in value.items() if item is not None}
    read(rows, intake, file, file_id)


class _NoJson(InputError):
    """A value such as a duration, an interval or bytes."""


def _record(row: Mapping[Any, Any], needed: frozenset[str]) -> dict[str, Any]:
    """A value that JSON could not hold is a fault only in a column that is `needed`."""
    record = {}
    for key, value in row.items():
        name = _refuse_surrogates(str(key))
        try:
            record[name] = _as_json(value, limits.NESTING - 1)
        except _NoJson:
            if columns.plain(name) in needed:
                raise
            record[name] = Unreadable(f"a value of the type {type(value).__name__}")
    return record


def _as_json(value: Any, depth: int) -> Any:
    """The value as JSON would hold it. A DataFrame's missing values (NaN, NaT and NA) become None."""
    if isinstance(value, str):
        return _refuse_surrogates(str(value))
    if value is None or type(value) in (int, bool):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if isinstance(value, decimal.Decimal):
        return _exact_if_whole(value)
    if type(value).__name__ in ("NAType", "NaTType"):  # by name, since pandas is slow to import
        return None
    if depth == 0:
        raise values.too_deep()
    if isinstance(value, Mapping):
        return {_refuse_surrogates(str(key)): _as_json(item, depth - 1) for key, item in value.items()}
    if hasattr(value, "tolist"):  # an array, or one of NumPy's numbers
        return _as_json(value.tolist(), depth - 1)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray | set | frozenset):
        return [_as_json(item, depth - 1) for item in value]
    raise _NoJson(f"the value {quoted(value)} is no text, number or list. Convert it, or leave its field out.")


def _exact_if_whole(value: decimal.Decimal) -> int | float | None:
    """A float would change the last digits of a long id."""
    if value.is_nan():
        return None
    is_whole = value.is_finite() and value.adjusted() < 100 and value == value.to_integral_value()
    return int(value) if is_whole else float(value)


def _refuse_surrogates(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{quoted(text)} holds half a character. Decode its source again.") from None
    return text
