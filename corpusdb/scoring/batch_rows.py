"""The rows that a batch of short texts needs, as Arrow tables with the columns that `store.scores` expects."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute as pc

from corpusdb.arrays import Array, distinct
from corpusdb.coherence.features.feature import real_value
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import EXACT
from corpusdb.scoring.planning import BatchTask
from corpusdb.search import enumeration
from corpusdb.search.batch import Batch, BatchCosts
from corpusdb.settings import Settings
from corpusdb.stats import orderings
from corpusdb.store.scores import BASELINES, BEST, COUNTS, PERMUTATIONS

Columns = dict[str, Any]


class BatchSearch:
    def __init__(self, task: BatchTask, metrics: Mapping[int, Metric], settings: Settings) -> None:
        self.texts, self.needs, self.metrics, self.settings = task.texts, task.needs, metrics, settings
        self.size = task.texts.size
        self.batch = Batch(len(task.texts.ids), self.size, task.texts.entries, task.evidence)
        # For each need: its text's place in the batch, the number of its first unit or -1, its metric and its table.
        self.text = np.searchsorted(task.texts.ids, task.needs["text_id"].to_numpy())
        self.first = task.texts.numbers(self.text, task.needs["first"])
        self.metric = task.needs["metric_id"].fill_null(-1).to_numpy()
        self.is_for = {kind: pc.equal(task.needs["kind"], kind).to_numpy() for kind in (COUNTS, BEST, PERMUTATIONS)}

    def rows(self) -> Iterator[tuple[str, pyarrow.Table]]:
        makers = {COUNTS: self._counts, BEST: self._best, PERMUTATIONS: self._permutations}
        for metric_id in distinct(self.metric[self.metric >= 0]).tolist():
            metric = self.metrics[metric_id]
            costs = self.batch.costs(metric, set(self.text[self.metric == metric_id].tolist()))
            for number in distinct(self.first[self.metric == metric_id]).tolist():
                first = None if number < 0 else number
                is_chosen = (self.metric == metric_id) & (self.first == number)
                texts = distinct(self.text[is_chosen])
                scores = costs.tables.scores(texts, first)
                for kind, make in makers.items():
                    if len(needs := np.flatnonzero(is_chosen & self.is_for[kind])):
                        own = scores[np.searchsorted(texts, self.text[needs])]
                        yield kind, self._table(needs, make(needs, own, metric, costs, first))
        if len(needs := np.flatnonzero(self.metric < 0)):
            yield BASELINES, self._table(needs, self._baselines(needs))

    @cached_property
    def _references(self) -> Array:
        """For each need of a count, its reference as the numbers of its units."""
        return self.texts.orders(self.text, self.needs["orderer_id"].fill_null(-1).to_numpy())

    def _table(self, needs: Array, columns: Columns) -> pyarrow.Table:
        table = self.needs.drop_columns("kind").take(needs)
        for name, values in columns.items():
            table = table.append_column(name, _as_arrow(values, len(needs)))
        return table

    def _counts(self, needs: Array, scores: Array, metric: Metric, costs: BatchCosts, first: int | None) -> Columns:
        texts = self.text[needs]
        own = scores[np.arange(len(needs)), enumeration.rows_of(self._references[needs], first)]
        better, equal = (compare(scores, own[:, None]).sum(axis=1, dtype=np.int16) for compare in (np.less, np.equal))
        worse, parts = scores.shape[1] - better - equal, _real_parts(metric, costs, texts, own)
        return {"method": EXACT, "better": better, "equal": equal, "worse": worse, "score": parts}

    def _best(self, needs: Array, scores: Array, metric: Metric, costs: BatchCosts, first: int | None) -> Columns:
        texts = self.text[needs]
        lowest, number, mean_signs = enumeration.best(scores, self.size, first)
        real = {"real_score": _real_parts(metric, costs, texts, lowest)} if any(metric.any_scale) else {}
        return {"score": costs.whole_parts(texts, lowest), "orders": number, "mean_signs": mean_signs, **real}

    def _permutations(self, needs: Array, scores: Array, metric: Metric, costs: BatchCosts, _: int | None) -> Columns:
        texts = self.text[needs]
        words, bits = _packed(scores)
        columns = {"scores": words, "bits": bits, "scales": costs.scales[texts], "floors": costs.floors[texts]}
        if any(metric.any_scale):
            real = _real_parts(metric, costs, np.repeat(texts, scores.shape[1]), scores.ravel())
            columns["real_scores"] = real.reshape(len(needs), -1)
        return columns

    def _baselines(self, needs: Array) -> Columns:
        draws, seed = self.settings.draws, self.settings.seed
        texts, firsts = self.text[needs], self.first[needs]
        if draws:
            from corpusdb.search import sampled

            names = self.texts.names
            units = self.texts.baseline_orders[texts]
            mean_signs = sampled.baseline_signs([names[text] for text in texts.tolist()], units, firsts, seed, draws)
        else:
            by_first = [orderings.chance_signs(self.size, first) for first in (None, *range(self.size))]
            mean_signs = np.array(by_first, float)[firsts + 1]
        return {"random_orders": draws, "seed": seed if draws else 0, "mean_signs": mean_signs}


def _packed(scores: Array) -> tuple[Array, int]:
    """Each row's scores side by side in words of 63 bits, the first one lowest, and how many bits each takes."""
    bits = max(1, int(scores.max()).bit_length())
    per_word = 63 // bits
    padded = np.pad(scores, [(0, 0), (0, -scores.shape[1] % per_word)])
    return padded.reshape(len(scores), -1, per_word) @ (1 << bits * np.arange(per_word)), bits


def _real_parts(metric: Metric, costs: BatchCosts, texts: Array, scores: Array) -> Array:
    parts = costs.parts(texts, scores)
    for at in np.flatnonzero(metric.any_scale):
        parts[:, at] = [real_value(part, 1) for part in parts[:, at].tolist()]
    return parts


def _as_arrow(values: Any, rows: int) -> pyarrow.Array:
    """A column from one value for all rows, a value for each, or a list for each."""
    if not isinstance(values, np.ndarray):
        return pyarrow.repeat(values, rows)
    if values.ndim == 1:
        return pyarrow.array(values)
    return pyarrow.ListArray.from_arrays(np.arange(rows + 1, dtype=np.int32) * values.shape[1], values.ravel())
