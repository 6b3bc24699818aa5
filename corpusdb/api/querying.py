"""Asking in SQL."""

from collections.abc import Mapping
from typing import Any, overload

from corpusdb.command.declaration import Section, command
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.files import StrPath
from corpusdb.services.admin.querying import Concordance, QueryList, Rows, describe
from corpusdb.services.admin.querying import query as _query_service
from corpusdb.services.admin.querying import sql as _sql_service


def _check_limit(limit: int | None, parquet: StrPath | None) -> None:
    if limit is not None and parquet is not None:
        raise UsageError("`limit` has no effect on a Parquet file. Put LIMIT in the query.")
    if limit is not None and limit < 0:
        raise UsageError(f"`limit` is {limit}. Give a number of rows from 0 up.")


@command(Section.DATA)
def sql(
    workspace: Workspace,
    query: str,
    parameters: Mapping[str, object] | None = None,
    *,
    limit: int | None = None,
    parquet: StrPath | None = None,
) -> Rows:
    """Run read-only SQL over the views. The answer is in `result.rows`, a dict for each row.

    Args:
        query: The SQL.
        parameters: Values for its $names.
        limit: The most rows to fetch.
        parquet: Write the rows to this file instead.

    Example:
        >>> db.sql("SELECT text, units FROM texts WHERE corpus = $name", {"name": "demo"}).to_dataframe()
    """

    _check_limit(limit, parquet)
    return _sql_service(workspace, query, parameters, limit, parquet)


@overload
def query(db: Any, /, name: None = None) -> QueryList: ...


@overload
def query(
    db: Any,
    /,
    name: str,
    parameters: Mapping[str, object] | None = None,
    *,
    limit: int | None = None,
    parquet: StrPath | None = None,
) -> Rows: ...


@command(Section.DATA)
def query(
    workspace: Workspace,
    name: str | None = None,
    parameters: Mapping[str, object] | None = None,
    *,
    limit: int | None = None,
    parquet: StrPath | None = None,
) -> Rows | QueryList:
    """Run a named query; or without a name, list them all with their parameters and SQL.

    A query computes nothing. It reads the scores that are stored, and warns of texts that lack them.

    Args:
        name: The query's name.
        parameters: Values for its parameters. `corpus` may be left out if there is only one.
        limit, parquet: as for `sql`.

    Example:
        >>> db.query("rates_by_length", {"corpus": "demo", "metrics": ["M.NOCB", "M.BFP"]}).rows
    """

    if name is None and (parameters or limit is not None or parquet is not None):
        raise UsageError("These arguments are for running a query. Give its name.")
    _check_limit(limit, parquet)
    if name is None:
        return describe()
    rows = _query_service(workspace, name, parameters or {}, limit, parquet)
    return Concordance(**vars(rows)) if name == "concordance" else rows
