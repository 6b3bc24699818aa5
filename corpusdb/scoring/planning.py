"""Turning what a study lacks into chunks of tasks that keep the cores busy and fit in memory."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpusdb.coherence import layers
from corpusdb.command.study import Study
from corpusdb.model import Evidence
from corpusdb.search import enumeration, memory
from corpusdb.settings import Settings
from corpusdb.store import contents, scores, short_texts
from corpusdb.store.contents import Scorable
from corpusdb.store.scores import BASELINES, COUNTS, PERMUTATIONS, Need
from corpusdb.store.selection import Purpose
from corpusdb.store.short_texts import ShortTexts

if TYPE_CHECKING:
    import pyarrow

CHUNK_SECONDS = 0.02
PAGE = 250_000  # the most texts in memory at a time; each page costs a pass over the whole corpus
_BATCH_SECONDS = 3e-6  # for each need
_SPLIT_FROM = 13  # units from which each metric of a text is a task of its own
# What a page takes in memory: for each text, each of its units, and each pair score.
_TEXT_BYTES, _UNIT_BYTES, _SCORE_BYTES = 6000, 1000, 40
# The texts that each job takes, and whether it needs their rates and their BestOrders.
_JOBS = {
    "compare": (Purpose.COMPARE, True, False),
    "agreement": (Purpose.EXPERTS, False, True),
    "score": (Purpose.SCORE, True, True),
}


class TextTask(NamedTuple):
    """One text, and some of the rows that it lacks."""

    text_id: int
    text: Scorable
    needs: list[Need]


class BatchTask(NamedTuple):
    """Short texts of one length, and the rows that they lack. `evidence` is there if CF lists are not enough."""

    texts: ShortTexts
    evidence: list[Evidence]
    needs: "pyarrow.Table"


class Chunk(NamedTuple):
    tasks: list[TextTask] | BatchTask
    seconds: float  # roughly, for the progress bar


class Plan(NamedTuple):
    """`left` texts lack something. The chunks, the longest first, serve `texts` of them."""

    verb: str
    left: int
    texts: int
    chunks: list[Chunk]

    @property
    def single_tasks(self) -> list[TextTask]:
        return [task for chunk in self.chunks if isinstance(chunk.tasks, list) for task in chunk.tasks]


def plan(study: Study, job: str, subjects: Sequence[str]) -> Plan:
    """The next page of work. Rates are refined last, since the samples tell which need it."""
    purpose, counts, best = _JOBS[job]
    room = memory.available() // 4
    page = max(1, min(PAGE, room // (2 * _TEXT_BYTES)))
    verb = "Scoring"
    rows = scores.missing(study, purpose, counts=counts, best=best, page=page)
    longest = enumeration.longest(study.metrics, study.settings.exact_up_to)
    if not len(rows) and counts and study.settings.precision:
        verb, longest = "Refining the rates of", 0
        rows = scores.unrefined(study, subjects, page)
    if not len(rows):
        return Plan(verb, 0, 0, [])
    units, left = rows["units"].to_numpy(), rows["texts_left"][0].as_py()
    needs = scores.by_text(study.session, rows.filter(units > longest))
    texts = contents.load_scorable(study.session, _fitting(study, list(needs), room), study.parameters["layers"])
    tasks = [
        TextTask(text_id, text, group)
        for text_id, text in texts.items()
        for group in _groups(needs[text_id], len(text.unit_ids), study.settings)
    ]
    sizes = np.unique(units[units <= longest]).tolist()
    rows = rows.combine_chunks()  # or taking each batch's rows would join the chunks again
    batches = [batch for size in sizes for batch in _batches(study, size, rows)]
    chunks = [*_chunks(tasks, study.settings), *(Chunk(each, _BATCH_SECONDS * len(each.needs)) for each in batches)]
    served = len(texts) + sum(len(batch.texts.ids) for batch in batches)
    return Plan(verb, left, served, chunks)


def _batches(study: Study, size: int, rows: "pyarrow.Table") -> Iterator[BatchTask]:
    """The needs of the texts of one length, in batches."""
    needs, owners = rows.drop_columns(["texts_left", "units", "aim"]), rows["text_id"].to_numpy()
    chosen = np.flatnonzero(rows["units"].to_numpy() == size)
    chosen = chosen[np.argsort(owners[chosen], kind="stable")]
    ids, starts = np.unique(owners[chosen], return_index=True)
    tables = needs["kind"].unique().to_pylist()
    texts = short_texts.load(study.session, ids.tolist(), size, study.parameters["layers"], tables)
    evidence = _evidence(study, texts)
    at_once = enumeration.at_once(size)
    starts = np.append(starts, len(chosen))
    for start in range(0, len(ids), at_once):
        stop = min(start + at_once, len(ids))
        yield BatchTask(texts.part(start, stop), evidence[start:stop], needs.take(chosen[starts[start] : starts[stop]]))


def _evidence(study: Study, texts: ShortTexts) -> list[Evidence]:
    """What the features that are not Centering's need of each text. Plain text's are in the arrays already."""
    if not any(feature.values for metric in study.metrics for feature in metric.features.values()):
        return []
    needs = study.parameters["layers"]
    if needs == [layers.SENTENCES] and not any(metric.call for metric in study.metrics):
        return [Evidence([()] * texts.size, sentences=own) for own in texts.sentences]
    return [text.evidence for text in contents.load_scorable(study.session, texts.ids.tolist(), needs).values()]


def _fitting(study: Study, ids: list[int], room: int) -> list[int]:
    """The first few of these texts, and at least one, that fit in `room` bytes together."""
    sizes = scores.sizes(study.session, ids)
    for number, text_id in enumerate(ids):
        units, pair_scores = sizes[text_id]
        room -= _TEXT_BYTES + _UNIT_BYTES * units + _SCORE_BYTES * pair_scores
        if room < 0:
            return ids[: max(number, 1)]
    return ids


def _groups(needs: list[Need], units: int, settings: Settings) -> list[list[Need]]:
    """A text's needs as tasks. Slow ones that share no work are kept apart, so that several cores can take them."""
    if needs[0].precision:
        return [[need] for need in needs]
    if not _SPLIT_FROM <= units <= settings.exact_up_to:
        return [needs]
    by_metric: dict[int, list[Need]] = {}
    for need in needs:
        by_metric.setdefault(need.metric_id, []).append(need)
    return list(by_metric.values())


def _chunks(tasks: list[TextTask], settings: Settings) -> list[Chunk]:
    costs = [_seconds(task, settings) for task in tasks]
    chunks: list[Chunk] = []
    together, seconds = [], 0.0
    for at in sorted(range(len(tasks)), key=costs.__getitem__, reverse=True):
        together.append(tasks[at])
        seconds += costs[at]
        if seconds >= CHUNK_SECONDS:
            chunks.append(Chunk(together, seconds))
            together, seconds = [], 0.0
    return [*chunks, Chunk(together, seconds)] if together else chunks


def _seconds(task: TextTask, settings: Settings) -> float:
    """A rough cost, for putting long tasks first and for the progress bar."""
    n = len(task.text.unit_ids)
    if precision := task.needs[0].precision:
        return 4e-5 * n * n * max(1, (0.1 / precision) ** 2)
    seconds, sampled_starts = 0.0, set()
    for table, _, first in {need[:3] for need in task.needs}:
        if table == BASELINES:
            seconds += 2e-5 + 3e-10 * n * n * (settings.draws + 100)
        elif table == PERMUTATIONS:
            seconds += 1e-5 + 2e-8 * n * math.factorial(n - (first is not None))
        elif table == COUNTS and n > settings.exact_up_to:
            seconds += 1e-7 * n * n
            sampled_starts.add(first)
        else:
            seconds += 3e-5 + 2e-9 * n * n * 2**n
    return seconds + 2e-9 * n * settings.samples * len(sampled_starts)
