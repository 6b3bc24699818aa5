"""Asking in SQL."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, overload

from corpusdb.api.runner import Base, Section, command
from corpusdb.errors import UsageError
from corpusdb.files import StrPath
from corpusdb.reports.result import Result

if TYPE_CHECKING:
    from corpusdb.services.admin.querying import QueryList, Rows
else:
    QueryList = Rows = object


class RowsResult(Result, Rows, layout="answers.rows"):
    """The answer to a query."""

    _is_answer = _is_wide = True


class ConcordanceResult(RowsResult, layout="concordance.concordance"):
    """The units that the query `concordance` found, each with the unit before it."""

    _is_wide = False


class QueryListResult(Result, QueryList, layout="answers.query_list"):
    """The named queries."""


def _check_limit(limit: int | None, parquet: StrPath | None) -> None:
    if limit is not None and parquet is not None:
        raise UsageError("`limit` has no effect on a Parquet file. Put LIMIT in the query.")
    if limit is not None and limit < 0:
        raise UsageError(f"`limit` is {limit}. Give a number of rows from 0 up.")


class Querying(Base):
    @command(Section.DATA)
    def sql(
        self,
        query: str,
        parameters: Mapping[str, object] | None = None,
        *,
        limit: int | None = None,
        parquet: StrPath | None = None,
    ) -> RowsResult:
        """Run read-only SQL over the views. The answer is in `result.rows`, a dict for each row.

        Args:
            query: The SQL.
            parameters: Values for its $names.
            limit: The most rows to fetch.
            parquet: Write the rows to this file instead.

        Example:
            >>> db.sql("SELECT text, units FROM texts WHERE corpus = $name", {"name": "demo"}).to_dataframe()
        """
        from corpusdb.services.admin.querying import sql

        _check_limit(limit, parquet)
        return RowsResult(sql(self._workspace, query, parameters, limit, parquet))

    @overload
    def query(self, name: None = None) -> QueryListResult: ...
    @overload
    def query(
        self,
        name: str,
        parameters: Mapping[str, object] | None = None,
        *,
        limit: int | None = None,
        parquet: StrPath | None = None,
    ) -> RowsResult: ...
    @command(Section.DATA)
    def query(
        self,
        name: str | None = None,
        parameters: Mapping[str, object] | None = None,
        *,
        limit: int | None = None,
        parquet: StrPath | None = None,
    ) -> RowsResult | QueryListResult:
        """Run a named query; or without a name, list them all with their parameters and SQL.

        A query computes nothing. It reads the scores that are stored, and warns of texts that lack them.

        Args:
            name: The query's name.
            parameters: Values for its parameters. `corpus` may be left out if there is only one.
            limit, parquet: as for `sql`.

        Example:
            >>> db.query("rates_by_length", {"corpus": "demo", "metrics": ["M.NOCB", "M.BFP"]}).rows
        """
        from corpusdb.services.admin.querying import describe, query

        if name is None and (parameters or limit is not None or parquet is not None):
            raise UsageError("These arguments are for running a query. Give its name.")
        _check_limit(limit, parquet)
        if name is None:
            return QueryListResult(describe())
        rows = query(self._workspace, name, parameters or {}, limit, parquet)
        return ConcordanceResult(rows) if name == "concordance" else RowsResult(rows)
