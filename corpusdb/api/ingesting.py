"""Getting data in."""

from __future__ import annotations

import os
from collections.abc import Sequence

from corpusdb.api.base import Base
from corpusdb.files import StrPath
from corpusdb.reports.result import Result


class Ingesting(Base):
    def ingest(
        self,
        paths: StrPath | Sequence[StrPath],
        corpus: str,
        *,
        format: str | None = None,
        update: bool = False,
        replace: bool = False,
        yes: bool = False,
        skip_bad: bool = False,
        kind: str | None = None,
        unordered: bool = False,
        prefix: str = "",
        rank: str | None = None,
        unit: str | None = None,
        realisation: str | None = None,
        ties: str | None = None,
        split: str | int | None = None,
    ) -> Result:
        """Add files or folders to a corpus in one transaction. `format` is the command's --from."""
        from corpusdb.services.corpus.ingest import IngestOptions, ingest

        given = {"rank": rank, "unit": unit, "realisation": realisation, "ties": ties, "split": split}
        options = IngestOptions(
            format=format, update=update, replace=replace, yes=yes, skip_bad=skip_bad, kind=kind, unordered=unordered,
            prefix=prefix, centering={name: str(value) for name, value in given.items() if value is not None},
        )  # fmt: skip
        files = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        return Result(ingest(self._workspace, files, corpus, options))
