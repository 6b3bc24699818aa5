"""Records that come as Python's objects: a DataFrame, an Arrow table, or dicts."""

import datetime
import decimal
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats import limits
from corpusdb.formats.intake import Intake
from corpusdb.formats.records import read_records, values
from corpusdb.words import quoted

NAME = "records"  # in messages, and for texts without an id, where a file's name would stand


def is_table(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__") and not hasattr(value, "to_frame")  # a Series is one column


def rows_of(table: Any) -> list[Mapping[Any, Any]]:
    """The rows of a table from pandas, Polars or Arrow."""
    if not hasattr(table, "reset_index"):
        import pyarrow

        return pyarrow.table(table).to_pylist()
    if table.columns.has_duplicates:
        raise InputError("two columns have the same name. Rename one.", NAME)
    if any(name is not None and name not in table.columns for name in table.index.names):
        table = table.reset_index()
    return table.astype(object).where(table.notna(), None).to_dict("records")


def read(rows: Sequence[Mapping[Any, Any]], intake: Intake, file: str = NAME, file_id: str = NAME) -> None:
    """Read each row as a record. Messages give a row's number, from 1, in place of a line."""

    def records() -> Iterator[tuple[int, Any]]:
        for number, row in enumerate(rows, 1):
            with intake.record("text", file, number):
                if (record := _as_json(row, limits.NESTING)) is not None:
                    yield number, record

    read_records(records(), len(rows), file, file_id, intake)


def _as_json(value: Any, depth: int) -> Any:
    """The value as JSON would hold it. NaN, a DataFrame's missing value, becomes None."""
    if isinstance(value, str):
        return _refuse_surrogates(str(value))
    if value is None or type(value) in (int, bool):
        return value
    if isinstance(value, float | decimal.Decimal):
        return None if math.isnan(value) else float(value)
    if depth == 0:
        raise values.too_deep()
    if isinstance(value, Mapping):
        return {_refuse_surrogates(str(key)): _as_json(item, depth - 1) for key, item in value.items()}
    if hasattr(value, "tolist"):  # an array, or one of NumPy's numbers
        return _as_json(value.tolist(), depth - 1)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, Iterable) and not isinstance(value, bytes | set | frozenset):
        return [_as_json(item, depth - 1) for item in value]
    raise InputError(f"the value {quoted(value)} is no text, number or list. Convert it, or leave its field out.")


def _refuse_surrogates(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{quoted(text)} holds half a character. Decode its source again.") from None
    return text
