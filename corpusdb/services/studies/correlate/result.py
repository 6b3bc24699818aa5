"""What `correlate` finds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from corpusdb.command.result import Result
from corpusdb.stats.verdict import PairTest, Tested


@dataclass(frozen=True, kw_only=True)
class Correlation(Tested):
    """Positive values mean agreement. They are None where the metric or the ratings never vary.

    `low` and `high` are the 95% interval of Kendall's τ-b, and `p_holm` is that τ's against 0. `n` counts the texts,
    or the groups, that have a say. Within groups, `weighted` is the mean τ if each counts by its number of texts.
    """

    metric: str
    by: str
    kendall: float | None
    spearman: float | None
    pearson: float | None
    spearman_low: float | None
    spearman_high: float | None
    pearson_low: float | None
    pearson_high: float | None
    n: int
    weighted: float | None


@dataclass(frozen=True, kw_only=True)
class CorrelationTest(PairTest):
    """`a`'s Kendall's τ minus `b`'s, over the `n` texts or groups that both cover. They judge `by` and `b_by`."""

    by: str
    b_by: str
    n: int


class Points(NamedTuple):
    """The texts, or the groups of `mean_by`. `values` has a list for each correlation, with None where it has no value.

    A lower rate or score is better, and a higher field or prediction.
    """

    names: list[str]
    ratings: list[float]
    values: list[list[float | None]]


@dataclass(frozen=True)
class Correlations(Result):
    """`bound` is the mean over `raters` of each one's correlation with the mean of the others.

    `alpha` is Krippendorff's, and `between_raters` the mean τ-b of two raters. Both are over all rated texts, whether
    or not a metric can score them. `length` is the correlation of shortness alone. `clusters` counts the values of each
    field that the tests allow for. `group_sizes` are the least and the most texts in a group.
    `orderings` counts those that were rated, and is None if all ratings are of texts as written.
    """

    corpus: str
    signature: str
    scale: str
    texts: int
    orderings: int | None
    left_out: dict[str, int]
    within: str | None
    mean_by: str | None
    groups: int | None
    raters: int
    correlations: list[Correlation]
    bound: Correlation | None
    tests: list[CorrelationTest]
    length: Correlation | None
    alpha: float | None
    between_raters: float | None
    clusters: dict[str, int]
    group_sizes: list[int] | None
    points: Points = field(repr=False)
