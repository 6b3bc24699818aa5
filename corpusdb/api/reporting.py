"""Several studies at once."""

from __future__ import annotations

import os
from typing import Unpack

from corpusdb.api.base import Base, Options
from corpusdb.arguments import checked
from corpusdb.files import StrPath, check_output
from corpusdb.reports.result import Result
from corpusdb.settings import Settings


class Reporting(Base):
    @checked()
    def demo(self) -> Result:
        """Ingest the synthetic corpus as `demo`, and run both studies on it.

        Example:
            >>> print(corpusdb.connect("try.duckdb").demo())
        """
        from corpusdb.services.studies.demo import demo

        return Result(demo(self._workspace))

    @checked()
    def report(
        self,
        corpus: str,
        output: StrPath,
        *,
        figures: StrPath | None = None,
        keep_stand_alone: bool = False,
        **options: Unpack[Options],
    ) -> Result:
        """Write every study that a corpus allows as one HTML page, with figures and a methods paragraph.

        Args:
            corpus: The corpus's name.
            output: The page to write.
            figures: A folder in which to write each figure as PDF too.
            keep_stand_alone: Keep the experts who stand alone in the last step of `agreement`.
            **options: The scoring options. They hold for every study that takes them.

        Example:
            >>> db.report("demo", "demo.html", figures="figures/")
        """
        from corpusdb.reports.page import publish
        from corpusdb.services.studies.overview import overview

        check_output(output, self.path)
        found = overview(
            self._workspace,
            corpus,
            os.fspath(output),
            Settings(**options),
            keep_stand_alone=keep_stand_alone,
            infer_start="start" not in options,
        )
        return Result(publish(found, figures))
