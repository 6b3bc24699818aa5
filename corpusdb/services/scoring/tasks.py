"""The search on one text, as a task that needs no database and can run anywhere."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from corpusdb import layers
from corpusdb.errors import UsageError
from corpusdb.metrics.metric import Metric
from corpusdb.model import EXACT
from corpusdb.settings import Settings
from corpusdb.store.contents import Scorable
from corpusdb.store.scores import BASELINES, BEST, COUNTS, PERMUTATIONS, Need
from corpusdb.version import __version__

Row = tuple[Any, ...]
Rows = dict[str, list[Row]]  # by table

_ONE_LIGHT = threading.Lock()  # threads that take turns at the GIL every few microseconds only slow each other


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
            for table, row in _Search(task, metrics, settings).rows():
                rows.setdefault(table, []).append(row)
    return rows


class _Search:
    """Gives the rows that one task needs, with the columns that `store.scores` expects."""

    def __init__(self, task: Task, metrics: Mapping[int, Metric], settings: Settings) -> None:
        from corpusdb.search.space import Space

        self.text_id, self.text, self.needs = task
        self.settings = settings
        self.space = Space(self.text.evidence)
        self.numbers = {unit: at for at, unit in enumerate(self.text.unit_ids)}
        wanted = {need.metric_id for need in self.needs if need.table != BASELINES}
        self.scorings = {metric_id: self.space.scoring(metrics[metric_id]) for metric_id in wanted}

    def rows(self) -> Iterator[tuple[str, Row]]:
        makers = {BEST: self._best, PERMUTATIONS: self._permutations, BASELINES: self._baseline}
        references: dict[str | None, dict[int, list[Need]]] = {}  # by first unit and metric
        for need in self.needs:
            if need.table == COUNTS:
                references.setdefault(need.first, {}).setdefault(need.metric_id, []).append(need)
            else:
                yield need.table, (self.text_id, *makers[need.table](need, self._number(need.first)), need.inputs)
        for first, by_metric in references.items():
            for row in self._counts(by_metric, self._number(first)):
                yield COUNTS, row

    def _number(self, unit: str | None) -> int | None:
        return None if unit is None else self.numbers[unit]

    def _best(self, need: Need, first: int | None) -> Row:
        from corpusdb.search import best_orders

        scoring = self.scorings[need.metric_id]
        best = best_orders.summary(self.space, scoring, first)
        return need.metric_id, need.first, scoring.whole_parts(best.score), best.orders, best.mean_signs

    def _permutations(self, need: Need, first: int | None) -> Row:
        from corpusdb.search import whole
        from corpusdb.search.space import all_orders

        scoring = self.scorings[need.metric_id]
        if scoring.metric.is_whole:
            scores = whole.scores_in_listed_order(self.space, scoring, first)
        else:
            scores = scoring.score(all_orders(self.space.size, first))
        return need.metric_id, need.first, scores, scoring.scales, scoring.floors

    def _baseline(self, need: Need, first: int | None) -> Row:
        from corpusdb.search import sampled
        from corpusdb.stats import orderings

        size, draws, seed = self.space.size, self.settings.draws, self.settings.seed
        if not draws:
            return need.first, 0, 0, orderings.chance_signs(size, first)
        sentences, units = self.text.evidence.sentences, None
        if sentences and layers.CF not in self.text.layers:
            units = sorted(range(size), key=sentences.__getitem__)
        orders = sampled.random_orders(self.text.name, size, first, draws, seed, units)
        return need.first, draws, seed, orderings.mean_signs(orders)

    def _counts(self, by_metric: dict[int, list[Need]], first: int | None) -> Iterator[Row]:
        from corpusdb.search.estimators import Estimator

        scorings = [self.scorings[metric_id] for metric_id in by_metric]
        scores = [
            scoring.score([[self.numbers[unit] for unit in need.ordering] for need in needs]).tolist()
            for scoring, needs in zip(scorings, by_metric.values(), strict=True)
        ]
        found = Estimator(self.settings).estimate(self.space, scorings, scores, first)
        for at, needs in enumerate(by_metric.values()):
            for need, score, estimate in zip(needs, scores[at], found[at], strict=True):
                is_exact = estimate.method == EXACT
                key = (self.text_id, need.metric_id, need.orderer_id, need.first, estimate.method)
                drawn = (None, None) if is_exact else (self.settings.samples, self.settings.seed)
                counts = (estimate.better, estimate.equal, estimate.worse)
                interval = (None, None) if is_exact else estimate.interval
                yield *key, *drawn, *counts, *interval, list(map(float, scorings[at].parts(score))), need.inputs
