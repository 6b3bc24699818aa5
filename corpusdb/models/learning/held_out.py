"""A metric's figure on a text that it was not fitted on, as `compare` or `agreement` would give it."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from corpusdb.arrays import Array
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.models.learning.candidates import TAU
from corpusdb.models.learning.examples import Example
from corpusdb.search import best_orders
from corpusdb.search.costs import Scoring
from corpusdb.search.estimators import Estimator
from corpusdb.search.space import Space
from corpusdb.settings import Settings
from corpusdb.stats import orderings


def figures(example: Example, metrics: Sequence[Metric], objective: str, settings: Settings) -> list[Fraction]:
    """For each metric, the text's rate or its BestOrders' τ: a mean over the references, each in its own space."""
    space, spaces = Space(example.evidence), example.search_spaces(settings.start)
    scorings = [space.scoring(metric) for metric in metrics]
    if objective == TAU:
        sums = [_summed_taus(space, scoring, spaces) for scoring in scorings]
    else:
        sums = _summed_rates(space, scorings, spaces, Estimator(settings))
    return [total / len(example.references) for total in sums]


def _summed_taus(space: Space, scoring: Scoring, spaces: Mapping[int | None, Array]) -> Fraction:
    total = 0.0
    for first, references in spaces.items():
        signs = orderings.signs(references).sum(axis=0)
        total += float(signs @ best_orders.summary(space, scoring, first).mean_signs) / len(signs)
    return Fraction(round(total, 12))  # so that rounding errors break no tie


def _summed_rates(
    space: Space, scorings: Sequence[Scoring], spaces: Mapping[int | None, Array], estimator: Estimator
) -> list[Fraction]:
    sums = [Fraction()] * len(scorings)
    for first, references in spaces.items():
        scores = [scoring.score(references).tolist() for scoring in scorings]
        for at, estimates in enumerate(estimator.estimate(space, scorings, scores, first)):
            sums[at] += sum(estimate.rate for estimate in estimates)
    return sums
