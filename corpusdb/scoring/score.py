"""Computing and storing whatever scores a job lacks."""

import gc
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import DatabaseError
from corpusdb.garbage import gc_paused
from corpusdb.scoring import planning, tasks
from corpusdb.scoring.planning import Plan
from corpusdb.scoring.tasks import Rows
from corpusdb.search import loading, memory
from corpusdb.settings import Settings
from corpusdb.store import metrics as stored
from corpusdb.store import scores
from corpusdb.version import __version__
from corpusdb.words import count

FLUSH_SECONDS = 2.0  # the most finished work that a kill can lose
_FLUSH_BYTES = 128 << 20  # of finished work in memory; storing it takes several times that
_MOST_RETRIES = 10  # rounds that leave no fewer texts to do


@contextmanager
def scored(
    workspace: Workspace,
    job: str,
    corpus: str,
    settings: Settings,
    defaults: Sequence[str],
    against: str | None = None,
    all_pairs: bool = False,
) -> Iterator[tuple[Study, Counter[str]]]:
    """A study in which nothing is missing, and how many rows of each table had to be computed.

    The check and the block share one read lock, so no other process can change what is being reported. `against` and
    `all_pairs` say which sign tests `compare` will make.
    """
    computed: Counter[str] = Counter()
    retries, left = 0, 0
    with gc_paused():
        while retries < _MOST_RETRIES:
            with workspace.store.reading() as session:
                study = Study(session, corpus, settings, defaults, against, partial=job == "agreement")
                known = stored.current(session)
                new = stored.undefined(session, study.metrics)
                names = [metric.name for metric in study.metrics if job == "compare"]
                work = None if new else planning.plan(study, job, names if against or all_pairs else names[:1])
                if work and not work.chunks:
                    yield study, computed
                    return
            before, left = left, work.left if work else 0
            if not 0 < left < before:  # no progress: this is the first round, or another process has made new work
                retries += 1
            if work:
                metrics = {known[metric.name][0]: metric for metric in study.metrics}
                computed += _compute(workspace, work, metrics, settings)
                del work  # before the next page is loaded
            else:
                _define(workspace, new, {name: definition.formula for name, (_, definition) in known.items()})
    raise DatabaseError("Another process keeps changing this corpus or its metrics. Let it finish, then try again.")


def _define(workspace: Workspace, new: Sequence[Metric], formulas: dict[str, str]) -> None:
    with workspace.store.writing() as session:
        for metric in new:
            stored.define(session, metric)
    for metric in new:
        if formulas.get(metric.name, metric.formula) != metric.formula:
            workspace.monitor.tell(f"{metric.name} meant {formulas[metric.name]} until now.")


class _WriteBuffer:
    """Finished rows, which are stored once they have waited long enough or take too much memory."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.room = workspace, min(_FLUSH_BYTES, memory.available() // 32)
        self.stored: Counter[str] = Counter()
        self.rows: Rows = {}
        self.size, self.since = 0, 0.0  # the rows' bytes, and when the first of them came

    def add(self, rows: Rows) -> None:
        if not self.rows:
            self.since = time.monotonic()
        for table, parts in rows.items():
            self.rows.setdefault(table, []).extend(parts)
            self.size += sum(part.nbytes for part in parts)

    def is_due(self) -> bool:
        """It is due while empty too, so that garbage is still collected during one long text."""
        return self.size > self.room or time.monotonic() - self.since > FLUSH_SECONDS

    def flush(self) -> None:
        batch, self.rows, self.size = self.rows, {}, 0
        if batch:
            with self.workspace.store.writing() as session:
                scores.save(session, batch)
            self.stored.update({table: sum(map(len, parts)) for table, parts in batch.items()})


def _compute(workspace: Workspace, work: Plan, metrics: dict[int, Metric], settings: Settings) -> Counter[str]:
    from corpusdb.scoring.runners import run_all

    if settings.scheduler and any(metric.call for metric in metrics.values()):
        workspace.monitor.tell("A Scorer runs on this machine, so the cluster is not used.")
        settings = replace(settings, scheduler=None)
    settings = replace(settings, metrics=None)  # workers get the metrics as they were read
    run = partial(tasks.run, metrics=metrics, settings=settings, version=__version__)
    some = f"{work.texts:,} of " if work.texts < work.left else ""
    label, seconds = f"{work.verb} {some}{count(work.left, 'text')}", [chunk.seconds for chunk in work.chunks]
    buffer = _WriteBuffer(workspace)
    workspace.store.check_writable()  # before the work, not after it
    if work.single_tasks and not settings.scheduler:
        loading.announce_to(workspace.monitor.tell)
        from corpusdb.scoring.forecasts import slow_counts

        for message in slow_counts(work, metrics, settings):
            workspace.monitor.tell(message)
    with workspace.monitor.progress(label, sum(seconds)) as advance:
        chunks = [chunk.tasks for chunk in work.chunks]
        results = run_all(run, chunks, settings, workspace.monitor, lambda at, share: advance(share * seconds[at]))
        try:
            with closing(results):
                for finished in results:
                    for rows in finished.values():
                        buffer.add(rows)
                    if buffer.is_due():
                        buffer.flush()
                        gc.collect(1)  # what a scorer or the compiler has left since the last time
        finally:  # on Ctrl-C too
            buffer.flush()
    return buffer.stored
