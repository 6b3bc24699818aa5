"""The rows that one task needs, with the columns that `store.scores` expects. Importing this loads Numba."""

from collections.abc import Iterator, Mapping

from corpusdb.coherence import layers
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import EXACT, SPLITTING
from corpusdb.scoring.planning import TextTask
from corpusdb.search import best_orders, counting, progress, sampled, whole
from corpusdb.search.costs import Costs
from corpusdb.search.enumeration import all_orders
from corpusdb.search.estimators import Estimator
from corpusdb.search.merged_space import Forecast, MergedSpace
from corpusdb.search.space import Space
from corpusdb.settings import Settings
from corpusdb.stats import orderings
from corpusdb.store.scores import BASELINES, BEST, COUNTS, PERMUTATIONS, Need
from corpusdb.store.session import Row


class TextSearch:
    def __init__(self, task: TextTask, metrics: Mapping[int, Metric], settings: Settings) -> None:
        self.text_id, self.text, self.needs = task
        self.settings = settings
        self.space = Space(self.text.evidence)
        self.numbers: dict[str | None, int] = {unit: at for at, unit in enumerate(self.text.unit_ids)}
        wanted = {need.metric_id for need in self.needs if need.table != BASELINES}
        self.scorings = {metric_id: self.space.scoring(metrics[metric_id]) for metric_id in wanted}

    def rows(self) -> Iterator[tuple[str, Row]]:
        makers = {BEST: self._best, PERMUTATIONS: self._permutations, BASELINES: self._baseline, COUNTS: self._refined}
        references: dict[str | None, list[Need]] = {}  # by first unit; they share their counts
        for need in self.needs:
            if need.table == COUNTS and need.precision is None:
                references.setdefault(need.first, []).append(need)
                continue
            with progress.part(1 / len(self.needs)):
                row = makers[need.table](need, self.numbers.get(need.first))
            yield need.table, (self.text_id, *row, need.inputs)
        for first, needs in references.items():
            with progress.part(len(needs) / len(self.needs)):
                rows = self._counts(needs, self.numbers.get(first))
            yield from ((COUNTS, row) for row in rows)

    def forecast(self) -> Forecast:
        """What the exact counts that it needs would take, if they are all of one metric with tables."""
        by_first: dict[str | None, list[Need]] = {}
        for need in self.needs:
            if need.table == COUNTS:
                by_first.setdefault(need.first, []).append(need)
        seconds, most = 0.0, 0
        for first, needs in by_first.items():
            costs = self.scorings[needs[0].metric_id]
            assert isinstance(costs, Costs)
            forecast = counting.forecast(MergedSpace(costs, self.numbers.get(first)), self._own_scores(needs))
            seconds, most = seconds + forecast.seconds, max(most, forecast.bytes)
        return Forecast(seconds, most)

    def _best(self, need: Need, first: int | None) -> Row:
        scoring = self.scorings[need.metric_id]
        best = best_orders.summary(self.space, scoring, first)
        real = self._parts(need, best.score) if any(scoring.metric.any_scale) else None
        return need.metric_id, need.first, scoring.whole_parts(best.score), real, best.orders, best.mean_signs

    def _permutations(self, need: Need, first: int | None) -> Row:
        scoring = self.scorings[need.metric_id]
        if scoring.metric.is_whole:
            scores = whole.scores_in_listed_order(self.space, scoring, first)
        else:
            scores = scoring.score(all_orders(self.space.size, first))
        real = None
        if any(scoring.metric.any_scale):
            real = [part for score in scores.tolist() for part in self._parts(need, score)]
        return need.metric_id, need.first, scores, None, real, scoring.scales, scoring.floors

    def _baseline(self, need: Need, first: int | None) -> Row:
        size, draws, seed = self.space.size, self.settings.draws, self.settings.seed
        if not draws:
            return need.first, 0, 0, orderings.chance_signs(size, first)
        sentences, units = self.text.evidence.sentences, list(range(size))
        if sentences and layers.CF not in self.text.layers:
            units.sort(key=sentences.__getitem__)
        deck = sampled.baseline_deck(self.text.name, units, first, seed)
        return need.first, draws, seed, sampled.mean_signs(deck, draws)

    def _own_scores(self, needs: list[Need]) -> list[int]:
        """The references' scores under their one metric."""
        orders = [[self.numbers[unit] for unit in need.ordering] for need in needs]
        return self.scorings[needs[0].metric_id].score(orders).tolist()

    def _parts(self, need: Need, score: int) -> list[float]:
        return [float(part) for part in self.scorings[need.metric_id].parts(score)]

    def _counts(self, needs: list[Need], first: int | None) -> list[Row]:
        by_metric: dict[int, list[Need]] = {}
        for need in needs:
            by_metric.setdefault(need.metric_id, []).append(need)
        scores = [self._own_scores(group) for group in by_metric.values()]
        scorings = [self.scorings[metric_id] for metric_id in by_metric]
        estimates = Estimator(self.settings).estimate(self.space, scorings, scores, first)
        rows = []
        for at, group in enumerate(by_metric.values()):
            for need, score, estimate in zip(group, scores[at], estimates[at], strict=True):
                is_exact = estimate.method == EXACT
                key = (self.text_id, need.metric_id, need.orderer_id, need.first, estimate.method)
                drawn = (None, None, None) if is_exact else (self.settings.samples, self.settings.seed, None)
                counts = (estimate.better, estimate.equal, estimate.worse, None, None, None)
                interval = (None, None) if is_exact else estimate.interval
                rows.append((*key, *drawn, *counts, *interval, self._parts(need, score), need.inputs))
        return rows

    def _refined(self, need: Need, first: int | None) -> Row:
        assert need.precision is not None
        [score] = self._own_scores([need])
        shares = Estimator(self.settings).refine(
            self.space, self.scorings[need.metric_id], score, first, need.precision
        )
        key = (need.metric_id, need.orderer_id, need.first, SPLITTING, None, self.settings.seed, need.precision)
        rates = (shares.rate, shares.tied, shares.error, shares.low, shares.high)
        return *key, None, None, None, *rates, self._parts(need, score)
