"""Experiments, in which people judge orderings."""

from typing import TYPE_CHECKING, Annotated, Unpack

from corpusdb.api.runner import Arguments, Base, Section, study
from corpusdb.arguments import Flag
from corpusdb.reports.result import Plot, Result
from corpusdb.settings import Names, Options, Settings, as_list

if TYPE_CHECKING:
    from corpusdb.services.studies.experiment import Experiment
    from corpusdb.services.studies.overview import Survey
else:
    Experiment = object


class ExperimentResult(
    Result,
    Experiment,
    layout="experiment.experiment",
    figures=[Plot("experiment", "experiment.conditions", "People's judgements of each condition.", "conditions")],
    methods="experiment",
):
    """People's ratings of the conditions and their preferences, with a test for each pair."""


def _for_each_scale(survey: "Survey", options: Arguments) -> list[Arguments]:
    return [options | {"scale": scale, "without": survey.judges_left_out} for scale in survey.experiment_scales]


class Experiments(Base):
    @study(Section.FURTHER, "without", "where", "cluster", in_report=_for_each_scale)
    def experiment(
        self,
        corpus: str,
        *,
        scale: str | None = None,
        conditions: Annotated[Names, Flag("--condition", "ORDERER")] = None,
        **options: Unpack[Options],
    ) -> ExperimentResult:
        """Whose orderings do people rate higher, or prefer?

        A condition is an orderer: the original, a person, a system, or RB for a random ordering.

        Args:
            corpus: A corpus with ratings of orderings, or with preferences.
            scale: The scale of the judgements, if there are several.
            conditions: Take only this condition. By default all are taken.
            without: Leave this rater out.

        Example:
            >>> db.experiment("stories").conditions[0].strength
        """
        from corpusdb.services.studies.experiment import experiment

        return ExperimentResult(experiment(self._workspace, corpus, Settings(**options), scale, as_list(conditions)))
