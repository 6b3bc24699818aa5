"""Getting a corpus out, and handing texts to people."""

from __future__ import annotations

from corpusdb.api.base import Base
from corpusdb.errors import UsageError
from corpusdb.files import StrPath
from corpusdb.model import FIXED
from corpusdb.reports.result import Result
from corpusdb.settings import Settings


class Exporting(Base):
    def export(
        self,
        corpus: str,
        output: StrPath | None = None,
        *,
        to: str | None = None,
        table: str | None = None,
        blank: bool = False,
        orderer: str | None = None,
        start: str = FIXED,
        seed: int = 0,
    ) -> Result:
        """Write a corpus, or a blank sheet for `orderer`, to a file or a folder; or else to `result.content`."""
        from corpusdb.services.corpus.export import export

        if blank != bool(orderer):
            raise UsageError("--blank and --orderer NAME go together.")
        return Result(export(self._workspace, corpus, to, output, table, orderer, Settings(start=start, seed=seed)))
