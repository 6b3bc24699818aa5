"""Computing and storing whatever scores a job lacks."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial

from corpusdb.errors import DatabaseError
from corpusdb.metrics.metric import Metric
from corpusdb.services.scoring import tasks
from corpusdb.services.scoring.tasks import Rows, Task
from corpusdb.services.study import Study
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import Settings
from corpusdb.store import contents, scores
from corpusdb.store import metrics as stored
from corpusdb.store.scores import Need
from corpusdb.store.selection import Purpose
from corpusdb.version import __version__
from corpusdb.words import count

FLUSH_SECONDS = 2.0  # the most finished work that a kill can lose
_CHUNK_SECONDS = 0.02
_APART = 13  # units from which each metric of a text is a task of its own
_PAGE = 25_000  # texts in memory at a time
# The texts that each job takes, and whether it needs their rates and their BestOrders.
_JOBS = {
    "compare": (Purpose.COMPARE, True, False),
    "agreement": (Purpose.EXPERTS, False, True),
    "score": (Purpose.SCORE, True, True),
}
_SETBACKS = 6  # rounds that leave no fewer texts to do


@contextmanager
def scored(
    workspace: Workspace, job: str, corpus: str, settings: Settings, defaults: Sequence[str], against: str | None = None
) -> Iterator[tuple[Study, Counter[str]]]:
    """A study in which nothing is missing, and how many rows of each table had to be computed.

    The check and the block share one read lock, so no other process can change what is being reported.
    """
    computed: Counter[str] = Counter()
    setbacks, left = 0, 0
    while setbacks < _SETBACKS:
        with workspace.store.reading() as session:
            study = Study(session, corpus, settings, defaults, against)
            known = stored.current(session)
            new = stored.undefined(session, study.metrics)
            before = left
            left, work = (0, []) if new else _plan(study, job)
            if not new and not work:
                yield study, computed
                return
        setbacks += not 0 < left < before
        if work:
            label = f"Scoring {f'{_PAGE:,} of ' * (left > _PAGE)}{count(left, 'text')}"
            metrics = {known[metric.name][0]: metric for metric in study.metrics}
            computed += _compute(workspace, label, work, metrics, settings)
            del work
            continue
        with workspace.store.writing() as session:
            for metric in new:
                stored.define(session, metric)
        for metric in new:
            if metric.name in known and known[metric.name][1].formula != metric.formula:
                workspace.monitor.tell(f"{metric.name} meant {known[metric.name][1].formula} until now.")
    raise DatabaseError("Another process keeps changing this corpus or its metrics. Let it finish, then try again.")


def _plan(study: Study, job: str) -> tuple[int, list[list[Task]]]:
    """How many texts lack something, and a page of that work in chunks, the longest first."""
    purpose, counts, best = _JOBS[job]
    left, needs = scores.missing(study, purpose, counts=counts, best=best, page=_PAGE)
    found = []
    for text_id, text in (
        contents.load_scorable(study.session, list(needs), study.parameters["layers"]).items() if needs else ()
    ):
        groups: dict[int, list[Need]] = {}
        apart = _APART <= len(text.unit_ids) <= study.settings.exact_up_to
        for need in needs.pop(text_id):
            groups.setdefault(need.metric_id if apart else 0, []).append(need)
        found += [Task(text_id, text, group) for group in groups.values()]
    chunks: list[list[Task]] = []
    seconds = _CHUNK_SECONDS
    for cost, _, task in sorted((-task.seconds(study.settings), at, task) for at, task in enumerate(found)):
        if seconds >= _CHUNK_SECONDS:
            chunks.append([])
            seconds = 0
        chunks[-1].append(task)
        seconds -= cost
    return left, chunks


def _compute(
    workspace: Workspace, label: str, chunks: list[list[Task]], metrics: dict[int, Metric], settings: Settings
) -> Counter[str]:
    from corpusdb.services.scoring.runners import run_all

    if settings.scheduler and any(metric.call for metric in metrics.values()):
        workspace.monitor.tell("A Scorer runs on this machine, so the cluster is not used.")
        settings = replace(settings, scheduler=None)
    settings = replace(settings, metrics=None)  # workers get the metrics as they were read
    costs = [sum(task.seconds(settings) for task in chunk) for chunk in chunks]
    computed: Counter[str] = Counter()
    run = partial(tasks.run, metrics=metrics, settings=settings, version=__version__)
    pending: Rows = {}
    flushed = time.monotonic()

    def flush() -> None:
        batch = dict(pending)
        pending.clear()
        if batch:
            with workspace.store.writing() as session:
                scores.save(session, batch)
            computed.update({table: len(rows) for table, rows in batch.items()})

    workspace.store.check_writable()  # before the work, not after it
    with (
        workspace.monitor.progress(label, sum(costs)) as advance,
        closing(run_all(run, chunks, settings, workspace.monitor)) as results,
    ):
        try:
            for finished in results:
                for at, rows in finished.items():
                    for table, found in rows.items():
                        pending.setdefault(table, []).extend(found)
                    advance(costs[at])
                if time.monotonic() - flushed > FLUSH_SECONDS:
                    flush()
                    flushed = time.monotonic()
        finally:  # on Ctrl-C too
            flush()
    return computed


@dataclass(frozen=True)
class Scored(Finding):
    """`computed` counts the results of each kind that were not stored already."""

    corpus: str
    signature: str
    texts: int
    left_out: dict[str, int]
    metrics: list[str]
    computed: dict[str, int]


def score(workspace: Workspace, corpus: str, settings: Settings) -> Scored:
    with scored(workspace, "score", corpus, settings, ["all"]) as (study, computed):
        left_out, texts = study.left_out(Purpose.COMPARE), len(study.text_ids(Purpose.COMPARE))
        notes = study.notes(independence=False)
        if long := study.left_out(Purpose.BEST_ORDERS).get("too_long"):
            notes.append(f"Sampled, and too long for exact BestOrders: {count(long, 'text')}.")
        return Scored(
            corpus,
            study.signature("exact_up_to", "samples", "seed", "random_orders"),
            texts,
            left_out,
            study.parameters["metrics"],
            {table.removeprefix("base_"): computed[table] for table in scores.TABLES},
            notes=notes,
        )
