"""Several studies at once."""

import os
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from corpusdb.api.runner import Base, Section, all_but, command, declarations
from corpusdb.api.scoring import ProfileResult
from corpusdb.arguments import Flag
from corpusdb.files import StrPath, check_output
from corpusdb.reports.result import Result
from corpusdb.settings import Options, Settings

if TYPE_CHECKING:
    from corpusdb.services.studies.demo import Demo
    from corpusdb.services.studies.overview import Overview
else:
    Demo = Overview = object


class DemoResult(Result, Demo, layout="demo.demo"):
    """`compare` and `agreement` on the synthetic corpus."""


class ReportResult(Result, Overview, layout="summaries.reported"):
    """The findings on the report's page, and the files that were written."""


class Reporting(Base):
    @command(Section.EVERYDAY)
    def demo(self) -> DemoResult:
        """Ingest the synthetic corpus as `demo`, and run `compare` and `agreement` on it.

        Example:
            >>> print(corpusdb.connect("try.duckdb").demo())
        """
        from corpusdb.services.studies.demo import demo

        return DemoResult(demo(self._workspace))

    @command(Section.EVERYDAY, *all_but())
    def report(
        self,
        corpus: str,
        output: Annotated[StrPath, Flag("--output", "FILE.html")],
        *,
        figures: Annotated[StrPath | None, Flag(metavar="DIR")] = None,
        keep_stand_alone: bool = False,
        **options: Unpack[Options],
    ) -> ReportResult:
        """Write every study that a corpus allows as one HTML page.

        The page has figures and a methods paragraph. Each option holds for every study that takes it.

        Args:
            output: The page to write.
            figures: A folder in which to write each figure as PDF too.
            keep_stand_alone: Keep the experts who stand alone in the last step of `agreement`.
            start: Whether the first unit stays first. By default, each study chooses as it does alone.
            without: Leave this orderer or rater out.

        Example:
            >>> db.report("demo", "demo.html", figures="figures/")
        """
        from corpusdb.reports.page import publish
        from corpusdb.services.studies.overview import overview, take_survey

        check_output(output, self.path)
        settings = Settings(**options)
        survey = take_survey(self._workspace, corpus, settings)
        offered = {**options, "without": survey.orderers_left_out, "keep_stand_alone": keep_stand_alone}
        results: list[Result] = [ProfileResult(survey.profile)]
        findings: dict[str, list[Any]] = {}
        for declared in declarations(type(self)):
            if declared.in_report is not None:
                taken = {name: value for name, value in offered.items() if declared.takes(name)}
                runs = declared.in_report(survey, taken)
                own = [declared.run(self, {"corpus": corpus, **arguments}, settings.call) for arguments in runs]
                results += own
                findings[declared.name] = [result._finding for result in own]
        gathered = overview(self._workspace, survey, os.fspath(output), settings, findings)
        return ReportResult(publish(gathered, results, figures))
