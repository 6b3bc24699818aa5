"""`report`: every study that a corpus allows, as one page."""

import os
from dataclasses import replace
from typing import Annotated, Any, Literal, Unpack

from corpusdb.arguments import Flag
from corpusdb.command.command_line import command_line
from corpusdb.command.declaration import Section, declaration_of
from corpusdb.command.result import layout
from corpusdb.command.workspace import Workspace
from corpusdb.files import StrPath, check_output, format_of
from corpusdb.render.document import Document, summary
from corpusdb.services.studies.agreement.command import agreement
from corpusdb.services.studies.compare.command import compare
from corpusdb.services.studies.correlate.command import correlate
from corpusdb.services.studies.evaluate.command import evaluate
from corpusdb.services.studies.experiment.command import experiment
from corpusdb.services.studies.report.overview import Overview, overview, take_survey
from corpusdb.services.studies.report.page import publish
from corpusdb.services.studies.shared.runner import study
from corpusdb.services.studies.show.command import show
from corpusdb.settings import Names, ScoringOptions, Settings
from corpusdb.words import listing


class ReportOptions(ScoringOptions, total=False):
    cluster: Names
    samples: int
    precision: float | None
    random_orders: int | Literal["all"]


@study(Section.EVERYDAY)
def report(
    workspace: Workspace,
    corpus: str,
    output: Annotated[StrPath, Flag("--output", "FILE.html")],
    *,
    figures: Annotated[StrPath | None, Flag(metavar="DIR")] = None,
    keep_stand_alone: bool = False,
    **options: Unpack[ReportOptions],
) -> Overview:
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
    check_output(output, workspace.store.path)
    format_of(output, ["html"], flag=None)
    settings = Settings(**options)
    survey = take_survey(workspace, corpus, settings)
    offered = {**options, "corpus": corpus, "without": survey.orderers_left_out, "keep_stand_alone": keep_stand_alone}

    def run(method: Any, **own: Any) -> Any:
        declared = declaration_of(method)
        taken = {name: value for name, value in offered.items() if name in declared.hints}
        return declared.run(workspace, taken | own, settings.call)

    findings = {
        "compare": [run(compare)],
        "agreement": [run(agreement)],
        "evaluate": [run(evaluate)] if survey.profile.system else [],
        "correlate": [run(correlate, scale=scale, without=raters) for scale, raters in survey.raters_left_out.items()],
        "experiment": [
            run(experiment, scale=each, without=survey.judges_left_out) for each in survey.experiment_scales
        ],
    }
    gathered = overview(workspace, survey, os.fspath(output), settings, findings)
    profile = survey.profile
    if not survey.orderers_left_out:  # which `show` cannot do
        shown = command_line(declaration_of(show), {"corpus": corpus, "where": settings.where})
        profile = replace(profile, command=shown)
    return publish(gathered, [profile, *(result for own in findings.values() for result in own)], figures)


@layout(Overview)
def _summary(overview: Overview) -> Document:
    written = listing([overview.output, *overview.figures])
    return summary(overview, "output", "figures").close(overview, f"Wrote {written}.")
