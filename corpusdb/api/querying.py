"""Asking in SQL."""

from __future__ import annotations

from collections.abc import Mapping

from corpusdb.api.base import Base
from corpusdb.arguments import checked
from corpusdb.errors import UsageError
from corpusdb.files import StrPath
from corpusdb.reports.result import Result


def _check_limit(limit: int | None, parquet: StrPath | None) -> None:
    if limit is not None and parquet is not None:
        raise UsageError("`limit` has no effect on a Parquet file. Put LIMIT in the query.")
    if limit is not None and limit < 0:
        raise UsageError(f"`limit` is {limit}. Give a number of rows from 0 up.")


class Querying(Base):
    @checked()
    def sql(
        self,
        query: str,
        parameters: Mapping[str, object] | None = None,
        *,
        limit: int | None = None,
        parquet: StrPath | None = None,
    ) -> Result:
        """Run read-only SQL over the views. The answer is in `result.rows`, a dict for each row.

        Args:
            query: the SQL.
            parameters: values for its $names.
            limit: the most rows to fetch.
            parquet: write the rows to this file instead.

        Example:
            >>> db.sql("SELECT text, units FROM texts WHERE corpus = $name", {"name": "demo"}).to_dataframe()
        """
        from corpusdb.services.admin.querying import sql

        _check_limit(limit, parquet)
        return Result(sql(self._workspace, query, parameters, limit, parquet))

    @checked()
    def query(
        self,
        name: str | None = None,
        parameters: Mapping[str, object] | None = None,
        *,
        limit: int | None = None,
        parquet: StrPath | None = None,
    ) -> Result:
        """Run a named query; or without a name, list them all with their parameters and SQL.

        A query computes nothing. It reads the scores that are stored, and warns of texts that lack them.

        Args:
            name: the query's.
            parameters: values for its parameters. `corpus` may be left out if there is only one.
            limit, parquet: as for `sql`.

        Example:
            >>> db.query("rates_by_length", {"corpus": "demo", "metrics": ["M.NOCB", "M.BFP"]}).rows
        """
        from corpusdb.services.admin.querying import describe, query

        if name is None and (parameters or limit is not None or parquet is not None):
            raise UsageError("These arguments are for running a query. Give its name.")
        _check_limit(limit, parquet)
        return Result(describe() if name is None else query(self._workspace, name, parameters or {}, limit, parquet))
