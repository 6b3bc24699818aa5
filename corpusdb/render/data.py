"""Results for programs: JSON and CSV."""

import json
import math
import re
from decimal import Decimal
from typing import Any

from corpusdb.render.document import Document

_UNESCAPED_CONTROL = re.compile("[\x7f-\x9f]")  # JSON lets these stand, and a terminal obeys them


def jsonable(value: Any) -> Any:
    """Any value that a query can give, as one that strict JSON has."""
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, dict):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if isinstance(value, Decimal):
        return float(value)
    return value if isinstance(value, float) else str(value)


def write_json(value: Any) -> str:
    written = json.dumps(jsonable(value), indent=2, ensure_ascii=False)
    return _UNESCAPED_CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", written) + "\n"


def _cell(value: Any) -> Any:
    value = jsonable(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else value


def write_csv(document: Document, table: str | None) -> str:
    """The signature is a last column, so that it stays with every row and the file stays one table."""
    from corpusdb.formats.tables.cells import write_delimited

    name = document.choose(table)
    records = document.data[name]
    keys = list(records[0] if records else document.columns.get(name, ()))
    rows = [[_cell(record[key]) for key in keys] for record in records]
    if document.signature:
        return write_delimited([[*keys, "signature"], *([*row, document.signature] for row in rows)])
    return write_delimited([keys, *rows])
