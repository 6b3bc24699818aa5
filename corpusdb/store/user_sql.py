"""Running a user's own SQL, once `sql_guard` has found that it only reads."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
from duckdb.sqltypes import DuckDBPyType

from corpusdb.errors import InputError
from corpusdb.store import failures, sql_guard
from corpusdb.store.session import Session
from corpusdb.words import quoted

_ROWS_AT_ONCE = 100_000
# What DuckDB may make of a name in a file, after which its spelling is lost: 1.10 is 1.1, and 1-2-3 is a date.
_GUESSED_TYPE = re.compile(r"DOUBLE|FLOAT|DECIMAL\(\d+,[1-9]|DATE|TIME|UUID|BOOLEAN")


class Fetched(NamedTuple):
    """`complete` is false if there are more rows than were asked for."""

    columns: list[str]
    rows: list[dict[str, Any]]
    complete: bool


@contextmanager
def _running(
    session: Session, sql: str, parameters: Mapping[str, object] | None = None
) -> Iterator[duckdb.DuckDBPyConnection]:
    """The result of the last statement in `sql`. What is the query's fault, not the database's, is an InputError."""
    try:
        sql_guard.check_query(session.connection, sql)
        yield session.connection.execute(sql, parameters or None)
    except duckdb.Error as error:
        if failures.is_circumstantial(error):
            raise
        raise InputError(_explained(str(error).strip())) from None


def _explained(message: str) -> str:
    """DuckDB's message and hint, unless the query needs an extension. Our connections load none."""
    if re.search(r"read_xlsx|with name .*\.xlsx does not exist", message.splitlines()[0], re.IGNORECASE):
        return "A query cannot read a workbook. Give it to `ingest` as a path, or save its sheet as CSV and query that."
    if address := re.search(r"File (\S+) requires the extension", message):
        return f"A query reads only local files. Download {quoted(address[1])}, and query that file."
    if re.search(r"\bINSTALL \w", message):
        return f"{message.splitlines()[0]} corpusdb loads no extensions: use DuckDB itself to save the rows as Parquet."
    return message


def run(session: Session, sql: str, parameters: Mapping[str, object] | None, limit: int | None) -> Fetched:
    """The answer to the last statement in `sql`."""
    columns: list[str] = []
    with _running(session, sql, parameters) as result:
        for name, *_ in result.description:  # a join can give two columns one name, and JSON would keep only one
            free = (name if number == 1 else f"{name}_{number}" for number in range(1, len(columns) + 2))
            columns.append(next(candidate for candidate in free if candidate not in columns))
        rows = result.fetchall() if limit is None else result.fetchmany(limit + 1)
    records = [dict(zip(columns, row, strict=True)) for row in rows[:limit]]
    return Fetched(columns, records, limit is None or len(rows) <= limit)


def records(session: Session, sql: str, limit: int, is_name: Callable[[str], bool]) -> list[dict[str, Any]]:
    """The rows of the last statement in `sql`, for `ingest`. A value of the type JSON is parsed.

    `is_name` tells the columns and fields whose values must stay as they were written, such as ids.
    """
    session.rows("SET arrow_lossless_conversion = true")
    with _running(session, sql) as result:
        names, kinds = zip(*((name, kind) for name, kind, *_ in result.description), strict=True)
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"The query gives two columns the name {quoted(repeated[0])}. Rename one with AS.")
        for name, kind in zip(names, kinds, strict=True):
            _refuse_guessed_type(name, kind, is_name)
        found = [dict(zip(names, row, strict=True)) for row in _rows_within(session, result, limit)]
    if "positions" not in names and re.search(r"\b(?:FROM|JOIN)\W+orderings\b", sql, re.IGNORECASE):
        _refuse_lost_ties(session, found)
    for name, kind in zip(names, kinds, strict=True):
        if str(kind).rstrip("[]") == "JSON":
            for record in found:
                record[name] = _parsed(record[name])
    return found


def _refuse_guessed_type(name: str, kind: DuckDBPyType, is_name: Callable[[str], bool]) -> None:
    children: list[tuple[str, Any]] = kind.children if kind.id in ("list", "struct") and name != "meta" else []
    for field, child in children:
        _refuse_guessed_type(name if kind.id == "list" else field, child, is_name)
    if not children and is_name(name) and _GUESSED_TYPE.match(str(kind)):
        raise InputError(
            f"The query gives {quoted(name)} as {kind}, which may not be how it was written: 1.10 would become 1.1, "
            "and 1-2-3 a date. Read it as text, with read_csv('FILE', all_varchar = true) or read_json('FILE', "
            "columns = {id: 'VARCHAR', sentences: 'VARCHAR[]'}). If the values are as you want them, cast them to "
            "VARCHAR."
        )


def _refuse_lost_ties(session: Session, records: list[dict[str, Any]]) -> None:
    """The view `orderings` has ties only in `positions`, so its `units` alone would be read as a strict order."""
    tied = "SELECT orderer, units FROM orderings WHERE list_unique(positions) < len(positions)"
    orderings = {(orderer, str(units)) for orderer, units in session.rows(tied)}
    orderings |= {(None, units) for _, units in orderings}  # for a query that leaves the orderer to --as
    for record in records if orderings else ():
        if any((record.get("orderer"), str(value)) in orderings for value in record.values()):
            raise InputError("The query copies an ordering with ties, and would lose them. Select `positions` too.")


def _rows_within(session: Session, result: duckdb.DuckDBPyConnection, limit: int) -> list[tuple[Any, ...]]:
    """The rows wait in Arrow until they are counted, since Python's objects take ten times the time and memory."""
    import pyarrow

    reader, batches, rows = result.to_arrow_reader(_ROWS_AT_ONCE), [], 0
    try:
        for batch in reader:
            batches.append(batch)
            rows += len(batch)
            if rows > limit:
                raise InputError(
                    f"The query gives more than the limit of {limit:,} rows. Ingest them in parts, with WHERE."
                )
    except OSError as error:  # which is how Arrow passes on an error of DuckDB's
        raise duckdb.Error(str(error)) from None
    return session.connection.from_arrow(pyarrow.Table.from_batches(batches, reader.schema)).fetchall()


def _parsed(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_parsed, value))
    try:
        return value and json.loads(value)
    except (ValueError, RecursionError):
        raise InputError(f"The query gives the JSON {quoted(value)}, which cannot be read. Cast it to text.") from None


def to_parquet(session: Session, sql: str, parameters: Mapping[str, object] | None, target: Path) -> None:
    import pyarrow.parquet

    with _running(session, sql, parameters) as result:
        batches = result.to_arrow_reader(_ROWS_AT_ONCE)
        with target.open("wb") as file, pyarrow.parquet.ParquetWriter(file, batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
