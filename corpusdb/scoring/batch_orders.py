"""A best ordering of each of many short texts."""

import math
import random
from collections.abc import Sequence

import numpy as np

from corpusdb.coherence.metrics.metric import Metric
from corpusdb.scoring.single_text import search_seed
from corpusdb.search import enumeration
from corpusdb.search.batch import Batch
from corpusdb.settings import Settings
from corpusdb.store.contents import Scorable


def best_of_short(texts: Sequence[Scorable], metric: Metric, first: int | None, settings: Settings) -> list[list[str]]:
    """For short texts of one length, the ordering that `search` gives first. `first` is the fixed unit's number."""
    from corpusdb.search.space import Space

    size = len(texts[0].unit_ids)
    scores = Batch.of([text.evidence for text in texts]).costs(metric).tables.scores(np.arange(len(texts)), first)
    rows = scores.argmin(axis=1)
    tied = np.flatnonzero((scores == scores.min(axis=1, keepdims=True)).sum(axis=1) > 1)
    if len(tied):
        draws = range(math.comb(size + (first is None), 2))
        by_content, chances = [], []
        for at in tied.tolist():
            chance = random.Random(search_seed(texts[at], settings))
            chances.append([chance.random() for _ in draws])
            by_content.append(Space(texts[at].evidence).by_content(metric))
        rows[tied] = enumeration.draw_best(scores[tied], first, np.array(by_content), np.array(chances))
    orders = enumeration.all_orders(size, first)[rows].tolist()
    return [[text.unit_ids[unit] for unit in order] for text, order in zip(texts, orders, strict=True)]
