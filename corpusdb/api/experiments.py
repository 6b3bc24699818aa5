"""Experiments, in which people judge orderings."""

from typing import Annotated, TypedDict, Unpack

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Section
from corpusdb.command.workspace import Workspace
from corpusdb.services.studies.experiment import Experiment
from corpusdb.services.studies.experiment import experiment as _experiment_service
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import Names, Settings, as_list


class ExperimentOptions(TypedDict, total=False):
    without: Names
    where: str | None
    cluster: Names


@study(Section.FURTHER)
def experiment(
    workspace: Workspace,
    corpus: str,
    *,
    scale: str | None = None,
    conditions: Annotated[Names, Flag("--condition", "ORDERER")] = None,
    **options: Unpack[ExperimentOptions],
) -> Experiment:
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

    return _experiment_service(workspace, corpus, Settings(**options), scale, as_list(conditions))
