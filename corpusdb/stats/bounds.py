"""Each metric between the experts and chance. The conditions are EXP, then the metrics, and then RB."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from corpusdb.arrays import Array
from corpusdb.stats import means
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.crossed import Crowd
from corpusdb.stats.verdict import LEAK, PairTest, Verdict, adjusted


class IndependentTexts(NamedTuple):
    """τ as [text, condition], where nobody is known to have ordered two texts. Otherwise a `Crowd` is needed."""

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


def against_bounds(
    people: IndependentTexts | Crowd, metrics: Sequence[str], leaky: Collection[str] = ()
) -> list[Between]:
    """Holm's adjustment runs over the metrics, once for each bound. The `leaky` ones get no verdict."""
    places, chance = dict(enumerate(metrics, 1)), len(metrics) + 1
    above = adjusted([_unless(name in leaky, people.difference(at, chance)) for at, name in places.items()])
    below = adjusted([_unless(name in leaky, people.difference(0, at)) for at, name in places.items()])
    return list(map(Between, metrics, above, below))


def against_each_other(
    people: IndependentTexts | Crowd, metrics: Sequence[str], leaky: Collection[str] = ()
) -> list[PairTest]:
    """Every pair of metrics, with Holm's adjustment. A pair with a `leaky` one gets no verdict."""
    pairs = list(itertools.combinations(enumerate(metrics, 1), 2))
    verdicts = adjusted([_unless(a in leaky or b in leaky, people.difference(x, y)) for (x, a), (y, b) in pairs])
    return [PairTest(a=a, b=b, verdict=verdict) for ((_, a), (_, b)), verdict in zip(pairs, verdicts, strict=True)]


def _unless(leaks: bool, verdict: Verdict) -> Verdict:
    return verdict.withhold(LEAK) if leaks else verdict


def best(verdicts: Sequence[Between], leads: Sequence[PairTest]) -> list[str]:
    """The metric that is significantly above chance and above every other, if there is one."""
    wins = [test.winner for test in leads]
    return [
        each.metric for each in verdicts if each.above_chance.is_above and wins.count(each.metric) == len(verdicts) - 1
    ]
