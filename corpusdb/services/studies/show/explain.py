"""One ordering of one text: its transitions, and where it stands in its search space under each metric."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from corpusdb.coherence import layers
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.result import Result
from corpusdb.command.study import Study, fitted_warnings
from corpusdb.command.workspace import Workspace
from corpusdb.errors import NotFoundError
from corpusdb.model import FAILURE_CAUSES, SYSTEM, TIED_UNITS, Ordering, Text, permutation_fault
from corpusdb.render.document import Document, Lazy
from corpusdb.scoring import single_text
from corpusdb.scoring.single_text import Step
from corpusdb.search import loading, progress
from corpusdb.services.studies.show.beside import Beside, beside, mean_tau
from corpusdb.settings import COMPARE_METRICS, Settings
from corpusdb.store import contents
from corpusdb.store.contents import Scorable
from corpusdb.store.selection import Selection
from corpusdb.words import listing, natural, quoted, suggestion

if TYPE_CHECKING:
    from corpusdb.services.studies.show.standing import Standing


@dataclass(frozen=True)
class Explained(Result):
    """`orderer` is None for a text that nobody ordered, whose units are then merely listed.

    `comments` are what orderers noted about the text, and `entities` has words for entities that are only numbered.
    For a system, `beside` sets each of its runs beside the references, and `tau` is their mean τ.
    """

    corpus: str
    text: str
    signature: str
    orderer: str | None
    orderers: list[str]
    start: str
    page_focus: str | None
    units: list[Step]
    sentence_sizes: tuple[int, ...] | None
    metrics: "Sequence[Standing] | None"
    comments: dict[str, str]
    entities: dict[str, str]
    beside: list[Beside]
    tau: float | None
    names_metrics: bool = field(repr=False)  # they were asked for by --metric
    content: Text = field(repr=False)
    orderings: list[Ordering] = field(repr=False)  # in the order of `orderers`

    @property
    def is_about_the_answer(self) -> bool:
        """Whether a system's answer was asked for, and no metric's view of it."""
        return bool(self.beside) and not self.names_metrics

    @property
    def _answer(self) -> Document:
        if self.is_about_the_answer and not self.full:  # this leaves the metrics unread, and so not worked out
            return replace(self, metrics=None)._whole.in_brief()
        return super()._answer


def explain(workspace: Workspace, corpus: str, name: str, settings: Settings, *, orderer: str | None) -> Explained:
    with workspace.store.reading() as session:
        study = Study(session, corpus, settings, COMPARE_METRICS)
        text, scorable, orderings = contents.load_one(session, study.corpus, name)
        # Of a system's runs, the first that has every unit is explained.
        known = {ordering.orderer: ordering for ordering in reversed(orderings)}
        known |= {ordering.orderer: ordering for ordering in reversed(orderings) if ordering.valid}
        names = sorted(known, key=lambda other: (other not in study.references, natural(other)))
        if orderer is not None and orderer not in known:
            raise NotFoundError(f"{quoted(orderer)} has not ordered {quoted(name)}. {suggestion(orderer, names)}")
        shown = orderer or next(iter(names), None)
        labels = contents.labels_of(session, study.corpus, name)
        signature = study.signature("exact_up_to", "effort", "samples", "seed", text=name, orderer=shown)
        notes = study.notes()
        runs = _runs_beside(study, text, orderings, shown)

    ordering = None if shown is None else known[shown]
    metrics = _able_metrics(study.metrics, scorable, notes)
    standings: Sequence[Standing] | None = None
    if ordering and ordering.valid:
        if len(runs) > 1 and metrics:
            run = f"run {ordering.run}" if ordering.run else "the unnamed run"
            notes.append(f"The scores and transitions are those of {run}, the first that has every unit.")
        units = single_text.steps(text, ordering.units, scorable.evidence.focus)
        if metrics:
            standings = Lazy(lambda: _standings(workspace, scorable, ordering, metrics, settings))
            if settings.metrics or not runs:  # a system's answer is printed without them, and a long text's take time
                standings = list(standings)
    else:
        units = single_text.listed(text)
        notes.append(f"{_why_only_listed(text, ordering)} Its units are only listed.")
    places = {other: place for place, other in enumerate(names)}
    return Explained(
        corpus=corpus,
        text=name,
        signature=signature,
        orderer=shown,
        orderers=names,
        start=settings.start,
        page_focus=scorable.evidence.focus,
        units=units,
        sentence_sizes=ordering.sentence_sizes if ordering and ordering.valid else None,
        metrics=standings,
        comments={other: note for other in names if (note := known[other].note)},
        entities=labels,
        beside=runs,
        tau=mean_tau(runs),
        names_metrics=bool(settings.metrics),
        content=text,
        orderings=sorted(orderings, key=lambda each: (places[each.orderer], natural(each.run or ""))),
        notes=notes,
        warnings=fitted_warnings(metrics, [text]) if standings is not None else [],
    )


def _runs_beside(study: Study, text: Text, orderings: list[Ordering], name: str | None) -> list[Beside]:
    """Each run beside the references that `evaluate` takes, if `name` is a system's."""
    runs = [ordering for ordering in orderings if ordering.orderer == name and ordering.kind == SYSTEM]
    if not runs:
        return []
    names = Selection(study.session, study.corpus.name, study.settings, partial=True).references
    references = [ordering for ordering in orderings if ordering.orderer in names]
    return [beside(text, run, references) for run in sorted(runs, key=lambda run: natural(run.run or ""))]


def _able_metrics(metrics: list[Metric], text: Scorable, notes: list[str]) -> list[Metric]:
    """The metrics that can score the text. The others get a note."""
    by_lack: dict[str | None, list[Metric]] = {}
    for metric in metrics:
        by_lack.setdefault(layers.first_missing(metric.needs, text.layers), []).append(metric)
    for layer, unable in by_lack.items():
        if layer is not None:
            names = listing(metric.name for metric in unable)
            notes.append(f"The text lacks the annotation for {names}: {layers.describe(layer)[0]}.")
    return by_lack.get(None, [])


def _why_only_listed(text: Text, ordering: Ordering | None) -> str:
    if ordering is None:
        return "Nobody has ordered this text."
    if ordering.is_partial:
        return f"The ordering by {ordering.orderer} omits or ties units, so no metric scores it."
    fault = permutation_fault(ordering.units, text.unit_ids)
    if ordering.failure_cause == TIED_UNITS or (ordering.failure_cause and not ordering.units):
        fault = FAILURE_CAUSES[ordering.failure_cause]
    return f"The ordering by {ordering.orderer} is a failure: it {fault}."


def _standings(
    workspace: Workspace, text: Scorable, ordering: Ordering, metrics: list[Metric], settings: Settings
) -> "list[Standing]":
    loading.announce_to(workspace.monitor.tell)
    from corpusdb.services.studies.show.searching import standings

    with workspace.monitor.progress("Scoring", 1) as advance, progress.reporting(advance):
        return standings(text, ordering.units, metrics, settings)
