"""Setting people's judgements against each other, against metrics and against systems."""

from typing import Annotated, TypedDict, Unpack

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Field, Section
from corpusdb.command.workspace import Workspace
from corpusdb.services.studies.consensus import Consensus
from corpusdb.services.studies.consensus import consensus as _consensus_service
from corpusdb.services.studies.correlate import Correlations
from corpusdb.services.studies.correlate import correlate as _correlate_service
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import Names, SearchOptions, Settings, Specs


class ConsensusOptions(SearchOptions, total=False):
    where: str | None
    cluster: Names
    effort: float


@study(Section.FURTHER)
def consensus(
    workspace: Workspace,
    corpus: str,
    text: str | None = None,
    *,
    name: Annotated[str | None, Flag("--as")] = None,
    update: bool = False,
    dry_run: bool = False,
    **options: Unpack[ConsensusOptions],
) -> Consensus:
    """Which ordering is nearest to everyone's?

    That is the one with the highest mean τ with the references. Without `text`, it also lists the texts on which
    people differ most.

    Args:
        corpus: A corpus in which texts have several human orderings.
        text: One text's id; by default all texts.
        name: Store the orderings as a system of this name.
        update: Replace that system's earlier orderings.
        dry_run: Only say what would be stored.
        start: Whether the first unit stays first. By default, only if people began nine texts in ten alike.

    Example:
        >>> db.consensus("demo", without="E3").orders[0].units
    """

    settings, infer_start = Settings(**options), "start" not in options
    finding = _consensus_service(
        workspace, corpus, settings, infer_start=infer_start, text=text, orderer=name, update=update, dry_run=dry_run
    )
    return finding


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
