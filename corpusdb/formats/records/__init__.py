"""Our own records, whatever holds them: a table, JSON, Parquet, or Python's objects.

A record is a mapping from names to values. A flat one is a row, and rows that belong together are gathered
(`tables`). A nested one holds a whole text with its units and orderings (`nested`).
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats.intake import Intake
from corpusdb.formats.records import gathering, nested, shapes, tables
from corpusdb.formats.records.rows import RawRow
from corpusdb.formats.records.values import typed

Record = tuple[int, str, Any]  # a line, the id for a text that has none, and the record, whose values are JSON's


def read_records(records: Iterable[Record], total: int, file: str, intake: Intake) -> None:
    """Read the records of a file that has `total`, the broken ones included."""
    rows: dict[tuple[bool, bool], list[RawRow]] = defaultdict(list)  # records that name their text alike make one table
    renamed = {theirs: ours for ours, theirs in intake.options.columns.items()}
    has_patterns = bool(gathering.patterns(intake.options.columns))
    gatherers: dict[tuple[str, ...], gathering.Gatherer] = {}
    nesting = nested.SIGNS.union(theirs for theirs, ours in renamed.items() if ours in nested.SIGNS)

    def keep(row: dict[str, Any], line: int, default_id: str) -> None:
        if row:
            rows["id" in row, "text" in row].append(RawRow(line, row, default_id))

    for line, default_id, record in records:
        if type(record) is dict and nesting.isdisjoint(record) and file in intake.shapes and not has_patterns:
            keep(record, line, default_id)  # the usual case, in which nothing can go wrong yet
            continue
        with intake.record("text", file, line):
            row = typed(record, dict, "a record")
            if file not in intake.shapes:
                _note_shape(row, file, total, intake)
            if has_patterns:
                if (keys := tuple(row)) not in gatherers:
                    gatherers[keys] = gathering.Gatherer(keys, intake, file, line, from_cells=False)
                row, fault = gatherers[keys].row(row)
                if fault:
                    raise InputError(fault)
            ours = {renamed.get(key, key): value for key, value in row.items()} if renamed else row
            if nested.is_nested(ours):
                intake.used.update(f"column {renamed[key]}" for key in renamed.keys() & row.keys())
                row = nested.read(ours, default_id, intake, file, line)
            keep(row, line, default_id)
    for group in rows.values():
        header = list(dict.fromkeys(key for row in group for key in row.cells))
        tables.read(header, group, intake, file, group[0].line, from_cells=False)


def _note_shape(first: dict[str, Any], file: str, total: int, intake: Intake) -> None:
    """Keep advice on the file's shape for any later error, or refuse the file now if nothing in it is ours."""
    advice = shapes.advice(first, is_whole_file=total == 1)
    is_refused = advice and total == 1 and shapes.is_foreign(first, intake.options.columns.values())
    intake.shapes[file] = "" if is_refused else advice
    if is_refused:
        raise InputError(f"no text was found. {advice}")
