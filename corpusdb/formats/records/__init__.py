"""Our own records, whatever holds them: a table, JSON, Parquet, or Python's objects.

A record is a mapping from names to values. A flat one is a row, and rows that belong together are gathered
(`tables`). A nested one holds a whole text with its units and orderings (`nested`).
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats import batch
from corpusdb.formats.intake import Intake
from corpusdb.formats.records import columns, gathering, nested, tables
from corpusdb.formats.records.rows import RawRow
from corpusdb.formats.records.values import shown

Record = tuple[int, str, Any]  # a line, the id for a text that has none, and the record, whose values are JSON's


def read_records(records: Iterable[Record], file: str, intake: Intake) -> None:
    rows: dict[tuple[bool, bool], list[RawRow]] = defaultdict(list)  # records that name their text alike make one table
    renamed = {theirs: ours for ours, theirs in intake.options.columns.items()}
    has_patterns = bool(gathering.patterns(intake.options.columns))
    gatherers: dict[tuple[str, ...], gathering.Gatherer] = {}
    signs = nested.SIGNS.union(["custom_id"], (theirs for theirs, ours in renamed.items() if ours in nested.SIGNS))

    def keep(row: dict[str, Any], line: int, default_id: str) -> None:
        if row:
            rows["id" in row, "text" in row].append(RawRow(line, row, default_id))

    for line, default_id, record in records:
        if type(record) is dict and signs.isdisjoint(record) and not has_patterns:
            keep(record, line, default_id)  # the usual case, in which nothing can go wrong yet
            continue
        with intake.record("text", file, line):
            if type(row := record) is not dict:
                raise InputError(f"a record must be an object, and this is {shown(record)}. {columns.OTHER_LAYOUTS}")
            if batch.is_line(row) and row.keys().isdisjoint(renamed):
                row = batch.as_row(row, intake)
            elif has_patterns:
                if (keys := tuple(row)) not in gatherers:
                    gatherers[keys] = gathering.Gatherer(keys, intake, file, line, from_cells=False)
                row, fault = gatherers[keys].row(row)
                if fault:
                    raise InputError(fault)
            ours = {renamed.get(key, key): value for key, value in row.items()} if renamed else row
            if nested.is_nested(ours):
                intake.columns_found.update(renamed[key] for key in renamed.keys() & row.keys())
                row = nested.read(ours, default_id, intake, file, line)
            keep(row, line, default_id)
    for group in rows.values():
        header = list(dict.fromkeys(key for row in group for key in row.cells))
        tables.read(header, group, intake, file, group[0].line, from_cells=False)
