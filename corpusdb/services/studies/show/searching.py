"""Working out where one ordering stands under some metrics. Importing this loads Numba."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features.feature import real_value
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import EXACT, FIXED
from corpusdb.scoring.single_text import search_seed
from corpusdb.search import best_orders, counting, progress, sampled, whole
from corpusdb.search.costs import Costs, Scoring
from corpusdb.search.estimators import Estimate, Estimator
from corpusdb.search.merged_space import MergedSpace
from corpusdb.search.space import Space
from corpusdb.services.studies.show.standing import Bar, Contribution, Rival, Standing
from corpusdb.settings import Settings
from corpusdb.store.contents import Scorable

HISTOGRAM_SAMPLES = 20_000
_HISTOGRAM_UNITS = 1_000_000  # in those samples, at most
_REAL_BARS = 60


def standings(text: Scorable, units: Sequence[str], metrics: Sequence[Metric], settings: Settings) -> list[Standing]:
    explainer = _Explainer(text, units, settings)
    scorings = [explainer.space.scoring(metric) for metric in metrics]
    with progress.part(0.5):
        estimates = explainer.estimate([scoring for scoring in scorings if not explainer.has_exact_histogram(scoring)])
    by_metric = []
    for scoring in scorings:
        with progress.part(0.5 / len(scorings)):
            by_metric.append(explainer.standing(scoring, estimates.get(scoring.metric.name)))
    return by_metric


class _Explainer:
    def __init__(self, text: Scorable, units: Sequence[str], settings: Settings) -> None:
        self.text, self.settings, self.estimator = text, settings, Estimator(settings)
        self.space = Space(text.evidence)
        numbers = {unit: at for at, unit in enumerate(text.unit_ids)}
        self.order = [numbers[unit] for unit in units]
        self.first = self.order[0] if settings.start == FIXED else None

    def has_exact_histogram(self, scoring: Scoring) -> bool:
        """Whether the histogram is of the whole search space, and so gives the counts too."""
        return not scoring.metric.is_real and self.estimator.method(self.space.size, scoring.metric) == EXACT

    def estimate(self, scorings: list[Scoring]) -> dict[str, Estimate]:
        scores = [scoring.score([self.order]).tolist() for scoring in scorings]
        estimates = self.estimator.estimate(self.space, scorings, scores, self.first)
        return {scoring.metric.name: estimate for scoring, [estimate] in zip(scorings, estimates, strict=True)}

    def standing(self, scoring: Scoring, estimate: Estimate | None) -> Standing:
        metric, [own] = scoring.metric, scoring.score([self.order]).tolist()
        rivals: list[tuple[int, Sequence[int]]] = []
        if estimate is None and isinstance(scoring, Costs):
            histogram = counting.histogram(MergedSpace(scoring, self.first))
            estimate = Estimate(EXACT, *counting.split(histogram, own))
        else:
            orders = self._some_orders(scoring)
            scores = scoring.score(orders)
            histogram = dict(sorted(Counter(scores.tolist()).items()))
            rivals.append((int(scores.min()), orders[scores.argmin()].tolist()))
        if estimate is None:
            estimate = Estimate(EXACT, *counting.split(histogram, own))
        bound: int | None = own
        if estimate.better or estimate.method != EXACT:
            search = self._search(scoring)
            rivals.append(search.orderings[0])
            bound = search.orderings[0][0] if search.proven else search.bound
        lowest, order = min(rivals, key=lambda rival: rival[0], default=(own, ()))
        rival = Rival([self.text.unit_ids[unit] for unit in order], list(scoring.parts(lowest)))
        totals = {name: self.space.totals(f, np.array([self.order]))[0] for name, f in metric.features.items()}
        return Standing(
            metric=metric.name,
            formula=metric.formula,
            score=list(scoring.parts(own)),
            method=estimate.method,
            better=estimate.better,
            equal=estimate.equal,
            worse=estimate.worse,
            rate=float(estimate.rate),
            histogram=_bars(scoring, histogram, own),
            beaten_by=rival if lowest < own else None,
            proven=bound == min(lowest, own),
            bound=None if bound is None else list(scoring.parts(bound)),
            rate_low=estimate.interval[0],
            rate_high=estimate.interval[1],
            features={name: real_value(total, metric.features[name].resolution) for name, total in totals.items()},
            is_whole=metric.is_whole,
            steps=self._contributions(scoring),
        )

    def _some_orders(self, scoring: Scoring) -> Array:
        """The orderings for a histogram: the whole search space if it is small, and else the first samples."""
        size = self.space.size
        is_exact = self.estimator.method(size, scoring.metric) == EXACT
        if is_exact and math.factorial(size - (self.first is not None)) <= math.factorial(8):
            return whole.every_order(self.space, scoring, self.first)
        samples = min(self.settings.samples, HISTOGRAM_SAMPLES, max(1000, _HISTOGRAM_UNITS // size))
        return sampled.draw(self.space, self.first, samples, self.settings.seed, scoring.metric)

    def _search(self, scoring: Scoring) -> best_orders.Lowest:
        seed, longest, effort = search_seed(self.text, self.settings), self.settings.exact_up_to, self.settings.effort
        return best_orders.lowest(
            self.space, scoring, self.first, limit=1, exact_up_to=longest, seed=seed, effort=effort, quick=True
        )

    def _contributions(self, scoring: Scoring) -> list[Contribution]:
        metric = scoring.metric
        values = {name: self._by_place(metric, name).tolist() for name in metric.features}
        explained = [
            feature.model.explain(self.text.evidence)
            for feature in metric.own
            if feature.model and hasattr(feature.model, "explain")
        ]
        contributions = []
        for place, unit in enumerate(self.order):
            adds = [
                real_value(sum(weight * values[name][place] for name, weight in weights.items()), divisor)
                for weights, divisor in zip(metric.whole_weights, metric.divisors, strict=True)
            ]
            own = {name: real_value(values[name][place], f.resolution) for name, f in metric.features.items()}
            reasons = [phrases[unit] for phrases in explained if phrases and phrases[unit]]
            contributions.append(
                Contribution(self.text.unit_ids[unit], adds, {k: v for k, v in own.items() if v}, reasons)
            )
        return contributions

    def _by_place(self, metric: Metric, name: str) -> Array:
        feature = metric.features[name]
        if not metric.is_whole:
            return self.space.by_place(feature, self.order)
        orders = np.tile(self.order, (self.space.size, 1))  # row 0 stays as it is
        for place in range(1, self.space.size):
            orders[place, [place - 1, place]] = orders[place, [place, place - 1]]
        totals = self.space.totals(feature, orders)
        return totals[0] - totals


def _bars(scoring: Scoring, histogram: dict[int, int], own: int) -> list[Bar]:
    """A bar for each score; or, for many real values, for each narrow range on either side of `own`."""
    scores = list(histogram)
    width = 1
    if scoring.metric.is_real and len(scores) > _REAL_BARS:
        width = (scores[-1] - scores[0]) // _REAL_BARS + 1
    ranges: dict[tuple[int, int], list[int]] = {}
    for score in scores:
        side = (score > own) - (score < own)
        ranges.setdefault((side, (score - scores[0]) // width), []).append(score)
    return [
        Bar(list(scoring.parts(within[0])), sum(histogram[score] for score in within), list(scoring.parts(within[-1])))
        for within in ranges.values()
    ]
