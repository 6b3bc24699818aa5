"""Setting people's judgements against each other, against metrics and against systems."""

from typing import TypedDict, Unpack

from corpusdb.command.declaration import Field, Section
from corpusdb.command.workspace import Workspace
from corpusdb.services.studies.correlate import Correlations
from corpusdb.services.studies.correlate import correlate as _correlate_service
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import Names, Settings, Specs


class CorrelateOptions(TypedDict, total=False):
    metrics: Specs
    without: Names
    where: str | None
    cluster: Names
    exact_up_to: int
    samples: int
    precision: float | None
    seed: int
    jobs: int | None
    scheduler: str | None


@study(Section.EVERYDAY)
def correlate(
    workspace: Workspace,
    corpus: str,
    *,
    scale: str | None = None,
    within: Field = None,
    mean_by: Field = None,
    **options: Unpack[CorrelateOptions],
) -> Correlations:
    """Which metric agrees with people's ratings of whole texts?

    The default metrics are those of `compare`.

    Args:
        corpus: A corpus with ratings.
        scale: The scale of the ratings, if there are several.
        within: A field of the texts; correlate within each of its values, and average.
        mean_by: A field of the texts; correlate the means for its values.
        without: Leave this rater out.

    Example:
        >>> db.correlate("summaries", metrics="-word_overlap", within="article").correlations[0].kendall
    """

    return _correlate_service(workspace, corpus, Settings(**options), scale, within, mean_by)
