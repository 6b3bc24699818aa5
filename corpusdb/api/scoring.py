"""Scoring orderings under metrics."""

from typing import Annotated, Any, TypedDict, Unpack, overload

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Field, Section
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.services.corpus.profile import Profile, profile
from corpusdb.services.scoring.explain import Explained, explain
from corpusdb.services.scoring.order import Ordered
from corpusdb.services.scoring.order import order as _order_service
from corpusdb.services.scoring.order_all import OrderedAll
from corpusdb.services.scoring.order_all import order_all as _order_all_service
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import OPTIONS, Names, SearchOptions, Settings, Specs, flags_given


class ShowOptions(TypedDict, total=False):
    metrics: Specs
    start: str
    where: str | None
    cluster: Names
    exact_up_to: int
    effort: float
    samples: int
    seed: int


@overload
def show(
    db: Any, /, corpus: str, text: None = None, *, by: str | None = None, **options: Unpack[ShowOptions]
) -> Profile: ...


@overload
def show(
    db: Any,
    /,
    corpus: str,
    text: str,
    *,
    orderer: str | None = None,
    full: bool = False,
    **options: Unpack[ShowOptions],
) -> Explained: ...


@study(Section.EVERYDAY)
def show(
    workspace: Workspace,
    corpus: str,
    text: str | None = None,
    *,
    orderer: str | None = None,
    full: bool = False,
    by: Field = None,
    **options: Unpack[ShowOptions],
) -> Profile | Explained:
    """What is in a corpus, or why does one text score as it does?

    With `text`, one ordering of it is explained step by step under each metric. As HTML, that is a page on which
    the entities are marked.

    Args:
        text: The id of the text to explain.
        orderer: Whose ordering of `text` to explain. By default, the first reference's.
        full: Print every unit of a long text, and not only its weakest joins.
        by: For a profile, count the references' transitions for each value of this field, and test between them.

    Example:
        >>> db.show("demo", "amphora", orderer="E1", metrics="M.BFP").metrics[0].rate
    """
    if by is None and flags_given(options, ["cluster"]):
        raise UsageError("--cluster is for the tests of --by. Give both, or neither.")
    if text is None:
        if orderer or full or flags_given(options, [name for name in OPTIONS if name not in ("where", "cluster")]):
            raise UsageError("These options explain one text. Give its id after the corpus.")
        return profile(workspace, corpus, Settings(**options), by)

    if by is not None:
        raise UsageError("--by groups the texts of a corpus. Leave out the text's id.")
    return explain(workspace, corpus, text, Settings(**options), orderer=orderer, full=full)


class OrderOptions(SearchOptions, total=False):
    metrics: Specs
    effort: float


@study(Section.FURTHER)
def order(
    workspace: Workspace,
    corpus: str,
    text: str,
    *,
    top: Annotated[int | None, Flag(metavar="K")] = None,
    **options: Unpack[OrderOptions],
) -> Ordered:
    """Which orderings of a text does a metric like best?

    It takes one metric, by default M.NOCB.

    Args:
        text: The id of the text to order.
        top: Give this many of the lowest-scoring orderings. By default, up to three of the best.

    Example:
        >>> db.order("demo", "amphora", metrics="PF.BFP").orderings[0].units
    """

    return _order_service(workspace, corpus, text, Settings(**options), top)


class OrderAllOptions(SearchOptions, total=False):
    metrics: Specs
    where: str | None
    effort: float
    jobs: int | None


@study(None)
def order_all(
    workspace: Workspace,
    corpus: str,
    name: Annotated[str, Flag("--as")],
    *,
    update: bool = False,
    dry_run: bool = False,
    **options: Unpack[OrderAllOptions],
) -> OrderedAll:
    """Store a best ordering of every text, as those of a system that `evaluate` can score.

    Args:
        name: The name of the system whose orderings they become.
        update: Replace that system's earlier orderings of these texts.
        dry_run: Only say what would be stored.

    Example:
        >>> db.order_all("demo", "centering", metrics="PF.BFP", start="free").texts
    """

    settings, infer_start = Settings(**options), "start" not in options
    return _order_all_service(
        workspace, corpus, name, settings, infer_start=infer_start, update=update, dry_run=dry_run
    )
