"""Learning metrics."""

from __future__ import annotations

from typing import Unpack

from corpusdb.api.base import Base, Names, Options
from corpusdb.files import StrPath
from corpusdb.reports.result import Result
from corpusdb.settings import Settings, as_list


class Learning(Base):
    def fit(
        self,
        corpus: str,
        name: str,
        *,
        features: Names = None,
        objective: str | None = None,
        export: StrPath | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Learn a metric from the references, and store it as `name`."""
        from corpusdb.services.studies.fit import fit

        return Result(fit(self._workspace, corpus, name, Settings(**options), as_list(features), objective, export))

    def metrics(self, name: str | None = None, *, export: StrPath | None = None) -> Result:
        """The metrics that the database knows; or one in full, which `export` writes to a file."""
        from corpusdb.services.admin.metrics import describe

        return Result(describe(self._workspace, name, export))
