"""Several studies at once."""

from __future__ import annotations

import os
from typing import Unpack

from corpusdb.api.base import Base, Options
from corpusdb.files import StrPath, check_output
from corpusdb.reports.result import Result
from corpusdb.settings import Settings


class Reporting(Base):
    def demo(self) -> Result:
        """Ingest the synthetic corpus as `demo`, and run both studies on it."""
        from corpusdb.services.studies.demo import demo

        return Result(demo(self._workspace))

    def report(
        self,
        corpus: str,
        output: StrPath,
        *,
        figures: StrPath | None = None,
        keep_stand_alone: bool = False,
        **options: Unpack[Options],
    ) -> Result:
        """Write everything as one HTML page, and its plots as PDF into the folder `figures`."""
        from corpusdb.reports.page import publish
        from corpusdb.services.studies.overview import overview

        check_output(output, self.path)
        found = overview(self._workspace, corpus, os.fspath(output), Settings(**options), keep_stand_alone)
        return Result(publish(found, figures))
