"""Our own records, whatever holds them: a table, JSON, Parquet, or Python's objects.

A record is a mapping from names to values. A flat one is a row, and rows that belong together are gathered
(`tables`). A nested one holds a whole text with its units and orderings (`nested`).
"""

from collections.abc import Iterable
from typing import Any

from corpusdb.formats.intake import Intake
from corpusdb.formats.records import nested, tables
from corpusdb.formats.records.rows import RawRow
from corpusdb.formats.records.values import typed
from corpusdb.formats.sentences import numbered_id


def read_records(records: Iterable[tuple[int, Any]], total: int, file: str, file_id: str, intake: Intake) -> None:
    """Read `total` records whose values are JSON's, each with its line."""
    rows: dict[tuple[bool, bool], list[RawRow]] = {}  # records that name their text alike make one table
    renamed = {theirs: ours for ours, theirs in intake.options.columns.items()}
    for number, (line, record) in enumerate(records, 1):
        with intake.record("text", file, line):
            row = typed(record, dict, "a record")
            ours = {renamed.get(key, key): value for key, value in row.items()} if renamed else row
            default_id = numbered_id(file_id, number, total)
            if nested.is_nested(ours):
                intake.used.update(f"column {renamed[key]}" for key in renamed.keys() & row.keys())
                row = nested.read(ours, default_id, intake, file, line)
            if row:
                rows.setdefault(("id" in row, "text" in row), []).append(RawRow(line, row, default_id))
    for group in rows.values():
        header = list(dict.fromkeys(key for row in group for key in row.cells))
        tables.read(header, group, intake, file, group[0].line, from_cells=False)
