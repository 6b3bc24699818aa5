"""Ordering every text by a metric, and storing the orderings as a system's."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Unpack

from corpusdb.arguments import Flag
from corpusdb.coherence import layers
from corpusdb.coherence.metrics import fingerprints
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.gate import Guard
from corpusdb.command.result import Receipt
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import DatabaseError, InputError
from corpusdb.garbage import gc_paused
from corpusdb.model import FIXED, FREE, SYSTEM, Ordering, Provenance, digest
from corpusdb.scoring import single_text
from corpusdb.scoring.batch_orders import best_of_short
from corpusdb.scoring.checkpoint import Checkpoint
from corpusdb.scoring.runners import run_all
from corpusdb.search import enumeration
from corpusdb.services.studies.order.command import one_metric_study
from corpusdb.services.studies.shared.runner import study
from corpusdb.services.studies.shared.start import settings_with_start
from corpusdb.services.studies.shared.storing import check_system_name, store_system
from corpusdb.settings import SearchOptions, Settings, Specs
from corpusdb.store import checkpoints, contents, corpora
from corpusdb.store.contents import Scorable
from corpusdb.store.selection import Purpose
from corpusdb.store.session import Session
from corpusdb.words import count, quoted

_SHORT, _CHUNK = 9, 50  # texts of up to so many units go to a thread so many at a time

# A text's ordering, whether it is proven best, and if not, its score and any bound that is known.
Answer = tuple[list[str], bool, Sequence[float], Sequence[float] | None]


@dataclass(frozen=True)
class Gap:
    """A text whose ordering is not proven best. No ordering scores below `bound`, which is `gap` below its `score`."""

    text: str
    score: list[float]
    bound: list[float] | None
    gap: list[float] | None


@dataclass(frozen=True)
class OrderedAll(Receipt):
    corpus: str
    signature: str
    orderer: str
    metric: str
    texts: int
    free_starts: int
    unproven: int
    gaps: list[Gap]
    left_out: dict[str, int]


class _Job(NamedTuple):
    text: Scorable
    first: str | None
    provenance: Provenance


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
    settings, notes = settings_with_start(workspace, corpus, options)
    with workspace.store.reading() as session:
        study = one_metric_study(session, corpus, settings)
        check_system_name(session, study.corpus, name)
        [metric] = study.metrics
        rows, jobs = corpora.text_rows(session, study.corpus), _jobs(study, metric)
        signature, left_out = study.signature("exact_up_to", "effort", "seed"), study.left_out(Purpose.ORDER)
        notes, warnings = [*study.notes(), *notes], study.warnings(Purpose.ORDER)
        # A scorer may be another function next time, so its work is never taken up again.
        checkpoint = None if dry_run or metric.call else digest("order", signature)
    if not jobs:
        what, remedy = layers.describe(layers.first_missing(metric.needs, study.layers[0]) or metric.needs[0])
        raise InputError(f"{metric.name} can order no text of {quoted(corpus)}: it needs {what}. {remedy}")
    if not dry_run:
        workspace.store.check_writable()
    answers = _search(workspace, jobs, metric, settings, checkpoint)
    made = [
        Ordering(job.text.name, name, tuple(answers[job.text.name][0]), SYSTEM, provenance=job.provenance)
        for job in jobs
    ]
    gaps = [_gap(text, score, bound) for text, (_, proven, score, bound) in sorted(answers.items()) if not proven]

    def change(session: Session, _guard: Guard) -> OrderedAll:
        now = corpora.get(session, corpus)._replace(only=study.corpus.only)
        check_system_name(session, now, name)
        if corpora.text_rows(session, now) != rows:
            raise DatabaseError("The corpus was changed while it was being ordered. Run this again.")
        store_system(session, now, name, made, update=update, command="order --all")
        if checkpoint is not None:
            checkpoints.clear(session, checkpoint)
        return OrderedAll(
            corpus=corpus,
            signature=signature,
            orderer=name,
            metric=metric.name,
            texts=len(made),
            free_starts=sum(job.first is None for job in jobs),
            unproven=len(gaps),
            gaps=gaps,
            left_out=left_out,
            notes=notes,
            warnings=warnings,
        )

    return workspace.write(change, dry_run=dry_run)


def _gap(text: str, score: Sequence[float], bound: Sequence[float] | None) -> Gap:
    if bound is None:
        return Gap(text, list(score), None, None)
    return Gap(text, list(score), list(bound), single_text.gap(score, bound))


@gc_paused()
def _jobs(study: Study, metric: Metric) -> list[_Job]:
    """A job for each text that the metric can order, the longest first."""
    ids = study.text_ids(Purpose.ORDER)
    firsts, texts = study.fixed_firsts(), contents.load_texts(study.session, ids if metric.seen else [])
    jobs = []
    for number, text in contents.load_scorable(study.session, ids, metric.needs).items():
        first = firsts.get(number)
        provenance = Provenance(
            start=FREE if first is None else FIXED,
            metric=metric.name,
            layers=metric.needs,
            inputs=layers.inputs_digest(metric.needs, text.layers),
            fitted=bool(metric.seen) and fingerprints.is_among(texts[number], metric.seen),
        )
        jobs.append(_Job(text, first, provenance))
    return sorted(jobs, key=lambda job: -len(job.text.unit_ids))


def _space(job: _Job) -> tuple[int, int | None]:
    """The number of a text's units, and that of the one which stays first."""
    units = job.text.unit_ids
    return len(units), None if job.first is None else units.index(job.first)


def _chunks(jobs: list[_Job], at_once: Callable[[int], int]) -> Iterator[list[_Job]]:
    """Texts with one search space, as many at a time as `at_once` gives for their length."""
    alike: dict[tuple[int, int | None], list[_Job]] = {}
    for job in jobs:
        alike.setdefault(_space(job), []).append(job)
    for (size, _), own in alike.items():
        yield from (own[start : start + at_once(size)] for start in range(0, len(own), at_once(size)))


@gc_paused()
def _in_a_batch(chunk: Sequence[_Job], metric: Metric, settings: Settings) -> dict[str, Answer]:
    orders = best_of_short([job.text for job in chunk], metric, _space(chunk[0])[1], settings)
    return {job.text.name: (units, True, (), None) for job, units in zip(chunk, orders, strict=True)}


def _one_by_one(chunk: Sequence[_Job], metric: Metric, settings: Settings) -> dict[str, Answer]:
    answers: dict[str, Answer] = {}
    for job in chunk:
        search = single_text.search(job.text, metric, job.first, 1, settings)
        [(score, units)] = search.orderings
        answers[job.text.name] = (units, search.proven, score, search.bound)
    return answers


def _search(
    workspace: Workspace, jobs: list[_Job], metric: Metric, settings: Settings, checkpoint_id: int | None
) -> dict[str, Answer]:
    """Each text's answer. Those that an interrupted run kept under `checkpoint_id` are not searched again.

    Texts that go in batches are not kept, since to order them again takes no longer than to store them.
    """
    checkpoint = Checkpoint(workspace, checkpoint_id)
    jobs = [job for job in jobs if job.text.name not in checkpoint.results]
    longest = enumeration.longest([metric], settings.exact_up_to)
    short = [job for job in jobs if len(job.text.unit_ids) <= longest]
    long = [job for job in jobs if len(job.text.unit_ids) > longest]
    chunks = list(_chunks(long, lambda size: _CHUNK if size <= _SHORT else 1))
    with workspace.monitor.progress(f"Ordering {count(len(jobs), 'text')}", len(jobs)) as advance:
        results = run_all(
            lambda chunk: _one_by_one(chunk, metric, settings),
            chunks,
            settings,
            workspace.monitor,
            lambda number, share: advance(share * len(chunks[number])),
        )
        with checkpoint, closing(results):
            for finished in results:
                checkpoint.add({name: answer for answers in finished.values() for name, answer in answers.items()})
            answers = dict(checkpoint.results)
            for chunk in _chunks(short, enumeration.at_once):
                answers |= _in_a_batch(chunk, metric, settings)
                advance(len(chunk))
    return answers
