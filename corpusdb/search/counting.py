"""How many orderings of a search space have each score, exactly.

This is the dynamic programme of Held & Karp (1962), with counts by score in place of the one best score.
Two kernels can count. The dense one is many times faster, but only while few scores need telling apart;
the sparse one takes formulas with many different scores.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from corpusdb.search import dense_count, sparse_count
from corpusdb.search.merged_space import Forecast, MergedSpace


def classify(merged: MergedSpace, scores: Sequence[int]) -> list[tuple[int, int, int]]:
    """For each score, how many orderings are better, equal and worse."""
    counts = _count(merged, sorted(set(scores)))
    return [split(counts, own) for own in scores]


def split(counts: Mapping[int, int], own: int) -> tuple[int, int, int]:
    """The orderings of a histogram that are better than, equal to and worse than a score."""
    better, equal = sum(ways for score, ways in counts.items() if score < own), counts.get(own, 0)
    return better, equal, sum(counts.values()) - better - equal


def histogram(merged: MergedSpace) -> dict[int, int]:
    return dict(sorted(_count(merged, []).items()))


def forecast(merged: MergedSpace, scores: Sequence[int]) -> Forecast:
    """What `classify` would take. It is quick to work out."""
    plan = dense_count.plan(merged, sorted(set(scores)))
    return plan.forecast() if plan else sparse_count.forecast(merged)


def _count(merged: MergedSpace, marks: list[int]) -> Counter[int]:
    """Orderings by score. Given marks, a score may stand for others that compare alike with every mark."""
    if not merged.movable:
        return Counter({0: 1})
    plan = dense_count.plan(merged, marks)
    counts = (plan.count() if plan else None) or sparse_count.count(merged, marks)
    return Counter({score: ways * merged.twins for score, ways in counts.items() if ways})
