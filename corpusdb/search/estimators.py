"""Where references stand in their search space: counted if the text is short enough, and sampled if not."""

from collections.abc import Sequence
from fractions import Fraction

from corpusdb.search import counting, sampled
from corpusdb.search.merged_space import MergedSpace
from corpusdb.search.space import Costs, Space

Counts = tuple[int, int, int]  # better, equal, worse


def classify(
    space: Space,
    tables: Sequence[Costs],
    scores: Sequence[Sequence[int]],
    first: int | None,
    exact_up_to: int,
    samples: int,
    seed: int,
) -> list[list[Counts]]:
    """For each metric's table, the counts of each of its `scores`."""
    if space.size > exact_up_to:
        return sampled.classify(space, tables, scores, first, samples, seed)
    return [counting.classify(MergedSpace(costs, first), own) for costs, own in zip(tables, scores, strict=True)]


def rate(counts: Counts) -> Fraction:
    return Fraction(50 * (2 * counts[0] + counts[1]), sum(counts))
