"""A best ordering of each of many short texts."""

import math
import random
from collections.abc import Sequence
from functools import partial

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.scoring.single_text import search_seed
from corpusdb.search import content_order, enumeration
from corpusdb.search.batch import Batch
from corpusdb.settings import Settings
from corpusdb.store.contents import Scorable


def best_of_short(texts: Sequence[Scorable], metric: Metric, first: int | None, settings: Settings) -> list[list[str]]:
    """For short texts of one length, the ordering that `search` gives first. `first` is the fixed unit's number."""
    size = len(texts[0].unit_ids)
    costs = Batch.of([text.evidence for text in texts]).costs(metric, range(len(texts)))
    scores = costs.tables.scores(np.arange(len(texts)), first)
    rows = scores.argmin(axis=1)
    tied = np.flatnonzero((scores == scores.min(axis=1, keepdims=True)).sum(axis=1) > 1)
    if len(tied):
        draws = range(math.comb(size + (first is None), 2))
        by_content, chances = [], []
        for at in tied.tolist():
            chance = random.Random(search_seed(texts[at], settings))
            chances.append([chance.random() for _ in draws])
            by_content.append(content_order.by_content(texts[at].evidence, metric, partial(_table, texts[at])))
        rows[tied] = enumeration.draw_best(scores[tied], first, np.array(by_content), np.array(chances))
    orders = enumeration.all_orders(size, first)[rows].tolist()
    return [[text.unit_ids[unit] for unit in order] for text, order in zip(texts, orders, strict=True)]


def _table(text: Scorable, feature: Feature) -> Array:
    """Only a text with units that read alike needs this, so most runs never import Numba."""
    from corpusdb.search.space import Space

    return Space(text.evidence).table(feature)
