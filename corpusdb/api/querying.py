"""Asking in SQL."""

from __future__ import annotations

from collections.abc import Mapping

from corpusdb.api.base import Base
from corpusdb.files import StrPath
from corpusdb.reports.result import Result


class Querying(Base):
    def sql(
        self,
        query: str,
        parameters: Mapping[str, object] | None = None,
        *,
        limit: int | None = None,
        parquet: StrPath | None = None,
    ) -> Result:
        """Run read-only SQL, with values for its $names. The rows go to `result.rows`, or to a `parquet` file."""
        from corpusdb.services.admin.querying import sql

        return Result(sql(self._workspace, query, parameters, limit, parquet))

    def query(
        self,
        name: str | None = None,
        parameters: Mapping[str, object] | None = None,
        *,
        limit: int | None = None,
        parquet: StrPath | None = None,
    ) -> Result:
        """Run a named query, as `sql` does; or without a name, list them all with their parameters and SQL."""
        from corpusdb.services.admin.querying import describe, query

        return Result(describe() if name is None else query(self._workspace, name, parameters or {}, limit, parquet))
