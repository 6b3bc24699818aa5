"""Where references stand in their search space: by counting, by sampling or by splitting.

A metric's `counted_up_to` decides between the first two. It is stored with the metric, so that the named query
`text_methods` knows which stored counts to read.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import EXACT, SAMPLED
from corpusdb.search import counting, enumeration, progress, sampled, whole
from corpusdb.search.costs import Costs, Scoring
from corpusdb.search.merged_space import MergedSpace
from corpusdb.search.space import Space
from corpusdb.settings import Settings
from corpusdb.stats.intervals import rate_interval

if TYPE_CHECKING:
    from corpusdb.search.splitting import Shares

Counts = tuple[int, int, int]  # better, equal, worse


class Estimate(NamedTuple):
    """How many orderings, or samples, score better than, equal to and worse than a reference."""

    method: str
    better: int
    equal: int
    worse: int

    @property
    def rate(self) -> Fraction:
        return Fraction(50 * (2 * self.better + self.equal), self.better + self.equal + self.worse)

    @property
    def interval(self) -> tuple[float, float]:
        """The rate's 95% interval."""
        if self.method == EXACT:
            return float(self.rate), float(self.rate)
        return rate_interval(self.better, self.equal, self.better + self.equal + self.worse)


class Estimator:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def method(self, units: int, metric: Metric) -> str:
        return EXACT if units <= metric.exact_limit(self.settings.exact_up_to) else SAMPLED

    def estimate(
        self, space: Space, scorings: Sequence[Scoring], scores: Sequence[Sequence[int]], first: int | None
    ) -> list[list[Estimate]]:
        """For each metric, an estimate for each of its `scores`."""
        samples, seed = self.settings.samples, self.settings.seed
        methods = [self.method(space.size, scoring.metric) for scoring in scorings]
        counts: dict[int, list[Counts]] = {}
        together: dict[int, Costs] = {}  # one pass over the samples serves several tables
        for at, (scoring, method) in enumerate(zip(scorings, methods, strict=True)):
            if isinstance(scoring, Costs) and method == SAMPLED:
                together[at] = scoring
                continue
            with progress.part(1 / len(scorings)):
                if method == EXACT:
                    counts[at] = _count(space, scoring, scores[at], first)
                else:
                    batches = sampled.deck(space, first, seed, scoring.metric).batches(samples)
                    counts[at] = whole.tally(scoring, batches, scores[at])
        if together:
            with progress.part(len(together) / len(scorings)):
                own = [scores[at] for at in together]
                tallies = sampled.classify(space, list(together.values()), own, first, samples, seed)
            counts.update(zip(together, tallies, strict=True))
        return [[Estimate(method, *each) for each in counts[at]] for at, method in enumerate(methods)]

    def refine(self, space: Space, scoring: Scoring, score: int, first: int | None, precision: float) -> "Shares":
        """A rate that samples leave too rough, by splitting. The named query `reference_rates` says which those are."""
        from corpusdb.search import splitting

        deck = sampled.deck(space, first, self.settings.seed, scoring.metric)
        return splitting.estimate(scoring, score, deck, precision)


def _count(space: Space, scoring: Scoring, scores: Sequence[int], first: int | None) -> list[Counts]:
    if not isinstance(scoring, Costs):
        return whole.tally(scoring, [whole.every_order(space, scoring, first)], scores)
    if space.size <= enumeration.LONGEST:
        return whole.tally(scoring, [enumeration.all_orders(space.size, first)], scores)
    return counting.classify(MergedSpace(scoring, first), scores)
