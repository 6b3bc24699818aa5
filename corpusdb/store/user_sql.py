"""A user's own SQL, kept from changing the database or writing any file."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
from duckdb import StatementType

from corpusdb.errors import InputError
from corpusdb.store import failures
from corpusdb.store.session import Session

_WORD = re.compile(rb"\w+|.", re.DOTALL)
# Table functions that write, or that run SQL from a string, where it cannot be checked.
_NEVER = {
    "enable_logging",
    "enable_profiling",
    "checkpoint",
    "force_checkpoint",
    "query",
    "json_execute_serialized_sql",
}
_READS = {"select", "from", "with", "values", "pivot", "unpivot", "describe", "summarize", "show", "table", "("}


class Answer(NamedTuple):
    """`complete` is false if there are more rows than were asked for."""

    columns: list[str]
    rows: list[dict[str, Any]]
    complete: bool


def _tokens(sql: str) -> list[tuple[int, str]]:
    """Each token's byte offset, and its start in lower case. Strings and comments give no words."""
    raw = sql.encode()
    found = (_WORD.match(raw, at + (raw[at : at + 1] == b'"')) for at, _ in duckdb.tokenize(sql))
    return [(word.start(), word[0].decode(errors="replace").lower()) for word in found if word]


def _words(sql: str) -> list[str]:
    return [word for _, word in _tokens(sql)]


def _refuse(what: str) -> InputError:
    return InputError(
        f"`sql` only reads, so it does not run {what}. To save a result use --output; to change a corpus use "
        "`ingest` or `remove`."
    )


def _check(session: Session, sql: str) -> None:
    statements = session.connection.extract_statements(sql)
    if not statements:
        raise InputError("The query is empty. Try: SELECT * FROM texts")
    for statement in statements:
        if statement.type == StatementType.EXPLAIN:  # EXPLAIN ANALYZE runs what follows it
            tokens = _tokens(statement.query)
            at = next((at for at, word in tokens if word not in ("explain", "analyze", "analyse")), 0)
            rest = statement.query.encode()[at:].decode()
            if len(tokens) > 2 and rest.startswith("(") and tokens[2][1] not in _READS:
                raise _refuse("EXPLAIN with options")
            if _READS.isdisjoint(_words(rest)[:1]):
                raise _refuse("EXPLAIN of anything but a query")
            _check(session, rest)
        elif statement.type == StatementType.CREATE:  # PIVOT makes a temporary type, which has no text
            if statement.query and _READS.isdisjoint(_words(statement.query)[:1]):
                raise _refuse("CREATE")
        elif statement.type != StatementType.SELECT:
            raise _refuse("".join(_words(statement.query)[:1]).upper() or statement.type.name)
    for word, after in pairwise(_words(sql)):
        if word in _NEVER and after == "(":
            raise _refuse(f"{word}()")


@contextmanager
def _own_mistakes() -> Iterator[None]:
    """DuckDB's message and hint, for whatever is the query's fault and not the database's."""
    try:
        yield
    except duckdb.Error as error:
        if failures.is_circumstantial(error):
            raise
        raise InputError(str(error).strip()) from None


def _fetch(result: duckdb.DuckDBPyConnection, limit: int | None) -> Answer:
    columns: list[str] = []
    for name, *_ in result.description:  # a join can give two columns one name, and JSON would keep only one
        free = (name if number == 1 else f"{name}_{number}" for number in range(1, len(columns) + 2))
        columns.append(next(candidate for candidate in free if candidate not in columns))
    rows = result.fetchall() if limit is None else result.fetchmany(limit + 1)
    records = [dict(zip(columns, row, strict=True)) for row in rows[:limit]]
    return Answer(columns, records, limit is None or len(rows) <= limit)


def run(session: Session, sql: str, parameters: Mapping[str, object] | None, limit: int | None) -> Answer:
    """The answer to the last statement in `sql`."""
    with _own_mistakes():
        _check(session, sql)
        return _fetch(session.connection.execute(sql, parameters or None), limit)


def to_parquet(session: Session, sql: str, parameters: Mapping[str, object] | None, target: Path) -> None:
    import pyarrow.parquet

    with _own_mistakes():
        _check(session, sql)
        batches = session.connection.execute(sql, parameters or None).to_arrow_reader(100_000)
        with target.open("wb") as file, pyarrow.parquet.ParquetWriter(file, batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
