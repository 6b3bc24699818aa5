"""Ordering one text by a metric."""

from dataclasses import dataclass, field
from typing import Annotated, Unpack

from corpusdb.arguments import Flag
from corpusdb.coherence import layers
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.declaration import Section
from corpusdb.command.result import Result
from corpusdb.command.study import Study, fitted_warnings
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, UsageError
from corpusdb.model import FIXED, FREE, ORIGINAL, Ordering
from corpusdb.scoring import single_text
from corpusdb.scoring.single_text import Step
from corpusdb.search import loading, progress
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import SearchOptions, Settings, Specs, check_range
from corpusdb.stats import partial
from corpusdb.store import contents
from corpusdb.store.contents import Scorable
from corpusdb.store.session import Session
from corpusdb.words import count, natural, quoted

DEFAULT_METRIC = "M.NOCB"
MOST_SHOWN = 10_000
_SHOWN = 3  # best orderings, unless --top says otherwise


@dataclass(frozen=True)
class Arrangement:
    """`is_best` is None where the best score is not proven."""

    units: list[str]
    score: list[float]
    is_best: bool | None
    steps: list[Step]


@dataclass(frozen=True)
class Reference:
    """The original order, or else the first reference's ordering. `tau` is its τ with the first of the best."""

    orderer: str
    units: list[str]
    score: list[float]
    tau: float | None


@dataclass(frozen=True)
class Ordered(Result):
    """`best_orders` is how many orderings have the best score, which only the `method` "exact" knows.

    Otherwise no ordering scores below `bound`, which is `gap` below the first of `orderings`.
    """

    corpus: str
    text: str
    signature: str
    metric: str
    formula: str
    start: str
    first: str | None
    method: str
    proven: bool
    best_orders: int | None
    bound: list[float] | None
    gap: list[float] | None
    orderings: list[Arrangement]
    reference: Reference | None
    top: int | None = field(repr=False)
    entities: dict[str, str]


def one_metric_study(session: Session, corpus: str, settings: Settings) -> Study:
    study = Study(session, corpus, settings, [DEFAULT_METRIC])
    if study.has_fallen_back:
        study.metrics = study.metrics[-1:]  # the last knows most about order
        study.require(study.metrics)
    if len(study.metrics) != 1:
        raise UsageError("`order` takes one metric.")
    return study


def _method(search: single_text.Search) -> str:
    if search.best_orders:
        return "exact"
    return "branch_and_cut" if search.proven else "heuristic"


def _reference(text: Scorable, metric: Metric, references: list[Ordering], best: list[str]) -> Reference | None:
    if not references:
        return None
    own = min(references, key=lambda each: (each.orderer != ORIGINAL, natural(each.orderer)))
    places = [partial.places_of([[unit] for unit in units], text.unit_ids) for units in (best, own.units)]
    tau = float(partial.tau_b(places[0][None], places[1])[0]) if len(best) > 1 else None
    return Reference(own.orderer, list(own.units), list(single_text.score(text, metric, own.units)), tau)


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
        top: Give this many of the lowest-scoring orderings. By default one of the best is printed, and the
            JSON has up to three.

    Example:
        >>> db.order("demo", "amphora", metrics="PF.BFP").orderings[0].units
    """
    settings = Settings(**options)
    if top is not None:
        check_range("top", top, 1, MOST_SHOWN)
    with workspace.store.reading() as session:
        study = one_metric_study(session, corpus, settings)
        content, scorable, orderings = contents.load_one(session, study.corpus, text)
        labels = contents.labels_of(session, study.corpus, text)
        signature = study.signature("exact_up_to", "effort", "seed", text=text, top=top or "best")
        notes = study.notes()
        references = [each for each in orderings if each.valid and each.orderer in (ORIGINAL, *study.references)]
    [metric] = study.metrics
    if lacks := layers.first_missing(metric.needs, scorable.layers):
        what, remedy = layers.describe(lacks)
        raise InputError(f"{metric.name} needs {what}, which {quoted(text)} lacks. {remedy}")
    first = study.fixed_first(content, orderings)
    if first is None and settings.start == FIXED:
        notes.append("The start is free: the text names no first unit, and no references agree on one.")

    loading.announce_to(workspace.monitor.tell)
    label = f"Ordering {count(len(content.units), 'unit')}"
    with workspace.monitor.progress(label, 1) as advance, progress.reporting(advance):
        search = single_text.search(scorable, metric, first, top or _SHOWN, settings)
    lowest = search.orderings[0][0]
    arrangements = []
    for score, units in search.orderings:
        if top or score == lowest:
            is_best = None if score == lowest and not search.proven else score == lowest
            steps = single_text.steps(content, units, scorable.evidence.focus)
            arrangements.append(Arrangement(units, list(score), is_best, steps))
    return Ordered(
        corpus=corpus,
        text=text,
        signature=signature,
        metric=metric.name,
        formula=metric.formula,
        start=FREE if first is None else FIXED,
        first=first,
        method=_method(search),
        proven=search.proven,
        best_orders=search.best_orders,
        bound=None if search.bound is None else list(search.bound),
        gap=None if search.bound is None else single_text.gap(lowest, search.bound),
        orderings=arrangements,
        reference=_reference(scorable, metric, references, arrangements[0].units),
        top=top,
        entities=labels,
        notes=notes,
        warnings=fitted_warnings([metric], [content]),
    )
