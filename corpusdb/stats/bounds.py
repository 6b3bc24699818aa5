"""Each metric between the experts and chance. The conditions are EXP, then the metrics, and then RB."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from corpusdb.arrays import Array
from corpusdb.model import EXP, RB
from corpusdb.stats import means
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.crossed import Crowd
from corpusdb.stats.verdict import FITTED, LEAK, PairTest, Verdict, adjusted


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


class Advantages(NamedTuple):
    """No lead by or over a `leaky` metric counts, and none by one that was `fitted` on the texts."""

    leaky: Collection[str] = ()
    fitted: Collection[str] = ()

    def judge(self, verdict: Verdict, a: str, b: str) -> Verdict:
        """The verdict on `a` minus `b`, withheld if an advantage could explain it."""
        if a in self.leaky or b in self.leaky:
            return verdict.withhold(LEAK)
        higher = a if (verdict.estimate or 0) > 0 else b
        return verdict.withhold(FITTED) if higher in self.fitted else verdict


def against_bounds(people: IndependentTexts | Crowd, metrics: Sequence[str], unfair: Advantages) -> list[Between]:
    """Holm's adjustment runs over the metrics, once for each bound."""
    places, chance = list(enumerate(metrics, 1)), len(metrics) + 1
    above = adjusted([unfair.judge(people.difference(at, chance), name, RB) for at, name in places])
    below = adjusted([unfair.judge(people.difference(0, at), EXP, name) for at, name in places])
    return list(map(Between, metrics, above, below))


def against_each_other(people: IndependentTexts | Crowd, metrics: Sequence[str], unfair: Advantages) -> list[PairTest]:
    """Every pair of metrics, with Holm's adjustment."""
    pairs = list(itertools.combinations(enumerate(metrics, 1), 2))
    verdicts = adjusted([unfair.judge(people.difference(x, y), a, b) for (x, a), (y, b) in pairs])
    return [PairTest(a=a, b=b, verdict=verdict) for ((_, a), (_, b)), verdict in zip(pairs, verdicts, strict=True)]


def best(verdicts: Sequence[Between], leads: Sequence[PairTest]) -> list[str]:
    """The metric that is significantly above chance and above every other, if there is one."""
    wins = [test.winner for test in leads]
    return [
        each.metric for each in verdicts if each.above_chance.is_above and wins.count(each.metric) == len(verdicts) - 1
    ]
