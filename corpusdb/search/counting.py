"""How many orderings of a search space have each score, exactly.

Two kernels can count. The dense one is many times faster, but only while few scores need telling apart;
the sparse one takes formulas with many different scores.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from corpusdb.search import dense_count, sparse_count
from corpusdb.search.merged_space import Forecast, MergedSpace


def classify(merged: MergedSpace, scores: Sequence[int]) -> list[tuple[int, int, int]]:
    """For each score, how many orderings are better, equal and worse."""
    found = _count(merged, sorted(set(scores)))
    return [split(found, own) for own in scores]


def split(found: Mapping[int, int], own: int) -> tuple[int, int, int]:
    """The orderings of a histogram that are better than, equal to and worse than a score."""
    better, equal = sum(ways for score, ways in found.items() if score < own), found.get(own, 0)
    return better, equal, sum(found.values()) - better - equal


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
    found = (plan.count() if plan else None) or sparse_count.count(merged, marks)
    return Counter({score: ways * merged.twins for score, ways in found.items() if ways})
