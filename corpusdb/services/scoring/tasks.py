"""The search on one text, as a task that needs no database and can run anywhere."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from corpusdb.errors import UsageError
from corpusdb.metrics.formulas import Metric
from corpusdb.settings import Settings
from corpusdb.store.corpora import Scorable
from corpusdb.store.scores import BASELINES, BEST, COUNTS, PERMUTATIONS
from corpusdb.version import __version__

Rows = dict[str, list[tuple[Any, ...]]]  # by table

_ONE_LIGHT = threading.Lock()  # threads that take turns at the GIL every few microseconds only slow each other


class Need(NamedTuple):
    """One missing row. `ordering` is the reference, for a count."""

    table: str
    metric_id: int
    first: str | None
    orderer_id: int
    ordering: list[str]
    basis: int


class Task(NamedTuple):
    text_id: int
    text: Scorable
    needs: list[Need]

    def seconds(self, settings: Settings) -> float:
        """A rough cost, for putting long tasks first and for the progress bar."""
        n, spaces = len(self.text.unit_ids), len({need[:3] for need in self.needs})
        if n > settings.exact_up_to:
            return 2e-9 * n * settings.samples * len({need.first for need in self.needs}) + 1e-7 * n * n * spaces
        return spaces * (2e-5 + 1e-8 * n * n * 2**n)


def run(tasks: Sequence[Task], metrics: Mapping[int, Metric], settings: Settings, version: str) -> Rows:
    if version != __version__:
        raise UsageError(f"A worker has corpusdb {__version__} and the client {version}. Install the same on all.")
    rows: Rows = {}
    with _ONE_LIGHT if len(tasks[0].text.unit_ids) <= min(8, settings.exact_up_to) else nullcontext():
        for task in tasks:
            for table, row in _answers(task, metrics, settings):
                rows.setdefault(table, []).append(row)
    return rows


def _answers(task: Task, metrics: Mapping[int, Metric], settings: Settings) -> Iterator[tuple[str, tuple[Any, ...]]]:
    from corpusdb.search import best, estimators, sampled
    from corpusdb.search.merged_space import MergedSpace
    from corpusdb.search.space import Space, all_orders
    from corpusdb.stats import orderings
    from corpusdb.stats.intervals import rate_interval

    text_id, (name, unit_ids, annotation), needs = task
    number = {unit: at for at, unit in enumerate(unit_ids)}
    size, space = len(unit_ids), Space(annotation)
    costs = {m: space.costs(metrics[m]) for m in {need.metric_id for need in needs if need.table != BASELINES}}
    references: dict[str | None, dict[int, list[Need]]] = {}  # by first unit and metric

    for need in needs:
        first = None if need.first is None else number[need.first]
        if need.table == COUNTS:
            references.setdefault(need.first, {}).setdefault(need.metric_id, []).append(need)
        elif need.table == BEST:
            score, orders, mean_signs = best.summary(MergedSpace(costs[need.metric_id], first))
            parts = costs[need.metric_id].parts(score)
            yield BEST, (text_id, need.metric_id, need.first, parts, orders, mean_signs, need.basis)
        elif need.table == PERMUTATIONS:
            table = costs[need.metric_id]
            scores = table.score(all_orders(size, first))
            yield (PERMUTATIONS, (text_id, need.metric_id, need.first, scores, table.scales, table.floors, need.basis))
        elif settings.draws:
            mean_signs = orderings.mean_signs(sampled.random_orders(name, size, first, settings.draws, settings.seed))
            yield BASELINES, (text_id, need.first, settings.draws, settings.seed, mean_signs, need.basis)
        else:
            yield BASELINES, (text_id, need.first, 0, 0, orderings.chance_signs(size, first), need.basis)

    for first_id, by_metric in references.items():
        first = None if first_id is None else number[first_id]
        tables = [costs[metric] for metric in by_metric]
        own = [
            table.score([[number[unit] for unit in need.ordering] for need in group]).tolist()
            for table, group in zip(tables, by_metric.values(), strict=True)
        ]
        found = estimators.classify(space, tables, own, first, settings.exact_up_to, settings.samples, settings.seed)
        is_exact = size <= settings.exact_up_to
        method = (0, 0) if is_exact else (settings.samples, settings.seed)
        for group, all_counts in zip(by_metric.values(), found, strict=True):
            for need, counts in zip(group, all_counts, strict=True):
                interval = (None, None) if is_exact else rate_interval(*counts[:2], settings.samples)
                yield (
                    COUNTS,
                    (text_id, need.metric_id, need.orderer_id, first_id, *method, *counts, *interval, need.basis),
                )
