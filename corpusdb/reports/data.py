"""Results for programs: JSON and CSV."""

import json
import math
from decimal import Decimal
from typing import Any

from corpusdb.reports.document import Document


def jsonable(value: Any) -> Any:
    """Any value that a query can give, as one that strict JSON has."""
    if isinstance(value, dict):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if isinstance(value, Decimal):
        return float(value)
    return value if isinstance(value, str | int | float | None) else str(value)


def write_json(value: Any) -> str:
    return json.dumps(jsonable(value), indent=2, ensure_ascii=False) + "\n"


def _cell(value: Any) -> Any:
    value = jsonable(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else value


def write_csv(document: Document, table: str | None) -> str:
    """The signature is a last column, so that it stays with every row and the file stays one table."""
    from corpusdb.formats.cells import write_delimited

    name = document.choose(table)
    records, signed = document.data[name], [document.signature] if document.signature else []
    keys = list(records[0] if records else document.columns.get(name, ()))
    rows = ([*(_cell(record[key]) for key in keys), *signed] for record in records)
    return write_delimited([[*keys, *["signature"] * len(signed)], *rows])
