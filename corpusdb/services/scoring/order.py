"""Ordering one text by a metric, or all of them as a system would."""

from dataclasses import dataclass

from corpusdb import layers
from corpusdb.errors import DatabaseError, InputError, UsageError
from corpusdb.metrics.built_in import RESERVED
from corpusdb.model import FIXED, FREE, SYSTEM, Ordering
from corpusdb.search import loading
from corpusdb.services.scoring import single_text
from corpusdb.services.scoring.runners import run_all
from corpusdb.services.scoring.single_text import Step
from corpusdb.services.study import Study
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import Settings, check_range
from corpusdb.store import changes, contents, corpora, metrics
from corpusdb.store.selection import Purpose
from corpusdb.store.session import Session
from corpusdb.words import count, quoted

DEFAULT_METRIC = "M.NOCB"
_SHOWN = 3  # best orderings, unless --top says otherwise


@dataclass(frozen=True)
class Arrangement:
    """`is_best` is None where a heuristic search cannot tell."""

    units: list[str]
    score: list[float]
    is_best: bool | None
    steps: list[Step]


@dataclass(frozen=True)
class Ordered(Finding):
    """`best_orders` is how many orderings have the best score. No ordering scores below `bound`."""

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
    orderings: list[Arrangement]


@dataclass(frozen=True)
class OrderedAll(Finding):
    corpus: str
    signature: str
    orderer: str
    metric: str
    texts: int
    free_starts: int
    unproven: int
    left_out: dict[str, int]


def _study(session: Session, corpus: str, settings: Settings) -> Study:
    study = Study(session, corpus, settings, [DEFAULT_METRIC])
    if len(study.metrics) != 1:
        raise UsageError("`order` takes one metric.")
    return study


def order(workspace: Workspace, corpus: str, name: str, settings: Settings, top: int | None) -> Ordered:
    if top is not None:
        check_range("top", top, 1, 10_000)
    with workspace.store.reading() as session:
        study = _study(session, corpus, settings)
        text, scorable, orderings = contents.load_one(session, study.corpus, name)
        first = study.fixed_first(text, orderings)
        signature, notes = (
            study.signature("exact_up_to", "seed", text=name, top=top or "best"),
            study.notes(independence=False),
        )
    [metric] = study.metrics
    if lacks := layers.first_missing(metric.needs, scorable.layers):
        what, remedy = layers.describe(lacks)
        raise InputError(f"{metric.name} needs {what}, which {quoted(name)} lacks. {remedy}")
    if first is None and settings.start == FIXED:
        notes.append("The start is free: the text names no `first` unit, and no references agree on one.")

    loading.load(workspace.monitor.tell)
    with workspace.monitor.progress(f"Ordering {count(len(text.units), 'unit')}", 0):
        found = single_text.search(scorable, metric, first, top or _SHOWN, settings)
    lowest = found.orderings[0][0]
    arrangements = [
        Arrangement(
            units,
            list(score),
            score == lowest and (True if found.proven else None),
            single_text.steps(text, units, scorable.evidence.focus),
        )
        for score, units in found.orderings
        if top or score == lowest
    ]
    return Ordered(
        corpus,
        name,
        signature,
        metric.name,
        metric.formula,
        FREE if first is None else FIXED,
        first,
        "exact" if found.best_orders else "heuristic",
        found.proven,
        found.best_orders,
        None if found.bound is None else list(found.bound),
        arrangements,
        notes=notes,
    )


def _check_orderer(session: Session, corpus: corpora.Corpus, orderer: str) -> None:
    old = corpora.orderers(session, corpus).get(orderer)
    if not orderer.isprintable() or orderer != orderer.strip() or not orderer:
        raise UsageError("--as needs a name of printable text.")
    if orderer in RESERVED or orderer in metrics.current(session) or (old and old.kind != SYSTEM):
        raise InputError(f"The name {quoted(orderer)} is reserved, or is a metric's or a person's. Give --as another.")


def order_all(workspace: Workspace, corpus: str, orderer: str, settings: Settings, update: bool) -> OrderedAll:
    with workspace.store.reading() as session:
        study = _study(session, corpus, settings)
        _check_orderer(session, study.corpus, orderer)
        rows = corpora.text_rows(session, study.corpus)
        ids, left_out = study.text_ids(Purpose.ORDER), study.left_out(Purpose.ORDER)
        texts, scorables = contents.load_texts(session, ids), contents.load_scorable(session, ids)
        orderings = contents.load_orderings(session, ids)
        signature, notes = study.signature("exact_up_to", "seed"), study.notes(independence=False)
    [metric] = study.metrics
    ids = sorted(ids, key=lambda number: -len(texts[number].units))
    jobs = [(scorables[number], study.fixed_first(texts[number], orderings[number])) for number in ids]

    found: dict[int, single_text.Search] = {}
    workspace.store.check_writable()
    with workspace.monitor.progress(f"Ordering {count(len(jobs), 'text')}", len(jobs)) as advance:
        for finished in run_all(
            lambda job: single_text.search(job[0], metric, job[1], 1, settings), jobs, settings, workspace.monitor
        ):
            found |= finished
            advance(len(finished))
    made = [Ordering(text.name, orderer, tuple(found[at].orderings[0][1]), SYSTEM) for at, (text, _) in enumerate(jobs)]

    with workspace.store.writing() as session:
        now = corpora.get(session, corpus)
        _check_orderer(session, now, orderer)
        if corpora.text_rows(session, now) != rows:
            raise DatabaseError("The corpus was changed while it was being ordered. Run this again.")
        held = contents.load_orderings(session, [row.id for row in rows.values()]).values()
        old = {o.text: o.units for each in held for o in each if o.orderer == orderer}
        if old and old != {ordering.text: ordering.units for ordering in made} and not update:
            raise InputError(
                f"The system {quoted(orderer)} has other orderings. Give --update to replace them, or another name."
            )
        change = changes.Changes(now.centering, orderings=made, orderers={orderer: (SYSTEM, False)})
        change.removed_orderings = [(text, orderer) for text in old]
        changes.apply(session, corpus, change)
    return OrderedAll(
        corpus,
        signature,
        orderer,
        metric.name,
        len(made),
        sum(first is None for _, first in jobs),
        sum(not search.proven for search in found.values()),
        left_out,
        notes=notes,
    )
