"""An open connection: parameters in, rows out, and bulk loads through Arrow."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import duckdb

from corpusdb.store.queries import named

if TYPE_CHECKING:
    import pyarrow

    from corpusdb.store.losses import Loss

Row = tuple[Any, ...]


def arrow_table(columns: str, rows: Sequence[Row]) -> "pyarrow.Table":
    import pyarrow

    return pyarrow.table({name: list(map(itemgetter(at), rows)) for at, name in enumerate(columns.split())})


class Session:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self.losses: list[Loss] = []  # what this transaction has taken from the corpora
        self.outcome: str | None = None  # a sentence that says what its commit completes
        self._stored: set[str] = set()

    def rows(self, sql: str, **parameters: object) -> list[Row]:
        return self.connection.execute(sql, parameters).fetchall()

    def arrow(self, sql: str, **parameters: object) -> "pyarrow.Table":
        return self.connection.execute(sql, parameters).to_arrow_table()

    def value(self, sql: str, **parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, **parameters)
        return rows[0][0] if rows else None

    def select(self, name: str, parameters: Mapping[str, object], select: str | None) -> duckdb.DuckDBPyConnection:
        """Run a named query, or a `select` that uses it as a table."""
        query = named(name)
        sql = query.sql(self._stored) if select is None else query.feeding(select, self._stored)
        return self.connection.execute(sql, query.bind(sql, parameters))

    def query(self, name: str, parameters: Mapping[str, object], select: str | None = None) -> list[dict[str, Any]]:
        """Like `select`, as a dict per row."""
        result = self.select(name, parameters, select)
        columns = [column[0] for column in result.description]
        return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]

    @contextmanager
    def storing(self, name: str, parameters: Mapping[str, object]) -> Iterator[None]:
        """Run a named query once for all the queries in the block that use it."""
        query = named(name)
        sql = query.sql(self._stored)
        self.connection.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {sql}", query.bind(sql, parameters))
        self._stored.add(name)
        try:
            yield
        finally:
            self._stored.remove(name)
        self.connection.execute(f"DROP TABLE temp.{name}")

    def columns(self, name: str, parameters: Mapping[str, object], select: str) -> dict[str, Any]:
        """Like `select`, as a NumPy array per column."""
        return dict(self.select(name, parameters, select).fetchnumpy())

    def batch(self, columns: str, rows: Sequence[Row]) -> AbstractContextManager[None]:
        """Register `rows` for one statement, as the table `batch` with the space-separated `columns`."""
        return self.registered(arrow_table(columns, rows))

    @contextmanager
    def registered(self, table: "pyarrow.Table") -> Iterator[None]:
        """Like `batch`, for rows that are in Arrow already."""
        self.connection.register("batch", table.__arrow_c_stream__())
        yield
        self.connection.unregister("batch")

    def insert(self, table: str, columns: str, rows: Sequence[Row]) -> None:
        if rows:
            with self.batch(columns, rows):
                self.rows(f"INSERT INTO {table} BY NAME SELECT * FROM batch")
