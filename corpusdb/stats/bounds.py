"""Each metric between the experts and chance. The conditions are EXP, then the metrics, and then RB."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from corpusdb.arrays import Array
from corpusdb.stats import means
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.crossed import Crowd
from corpusdb.stats.verdict import Verdict, adjusted


class Panel(NamedTuple):
    """τ as [text, condition], where the same people ordered every text or nobody ordered two. Compare `Crowd`."""

    cells: Array
    clusters: Clusters

    def mean(self, condition: int) -> Verdict:
        values = self.cells[:, condition]
        is_known = condition == self.cells.shape[1] - 1 and values.min() == values.max()  # chance, from the whole space
        return means.mean(values, self.clusters, None if is_known else means.TAU)

    def difference(self, a: int, b: int) -> Verdict:
        return means.difference(self.cells[:, a] - self.cells[:, b], self.clusters, means.TAU)


@dataclass(frozen=True)
class Between:
    """The verdicts on a metric minus RB, and on EXP minus the metric."""

    metric: str
    above_chance: Verdict
    below_experts: Verdict


def against_bounds(people: Panel | Crowd, metrics: Sequence[str]) -> list[Between]:
    """Holm's adjustment runs over the metrics, once for each bound."""
    chance = len(metrics) + 1
    above = adjusted([people.difference(metric, chance) for metric in range(1, chance)])
    below = adjusted([people.difference(0, metric) for metric in range(1, chance)])
    return list(map(Between, metrics, above, below))


def best(verdicts: Sequence[Between]) -> list[str]:
    """The metrics above chance and not below the experts. Unless some metric is below them, nothing is told apart."""
    if not any(each.below_experts.is_above for each in verdicts):
        return []
    near = [each for each in verdicts if each.below_experts.p is not None and not each.below_experts.is_above]
    return [each.metric for each in near if each.above_chance.is_above]
