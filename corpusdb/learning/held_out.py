"""A metric's figure on a text that it was not fitted on, by the same machinery as the two studies."""

from collections.abc import Sequence
from fractions import Fraction

from corpusdb.learning.candidates import TAU
from corpusdb.learning.examples import Example
from corpusdb.metrics.metric import Metric
from corpusdb.search import best_orders
from corpusdb.search.estimators import Estimator
from corpusdb.search.space import Space
from corpusdb.settings import Settings
from corpusdb.stats import orderings


def figures(example: Example, metrics: Sequence[Metric], objective: str, settings: Settings) -> list[Fraction]:
    """For each metric, the text's rate or its BestOrders' τ: a mean over the references, each in its own space."""
    space = Space(example.evidence)
    scorings = [space.scoring(metric) for metric in metrics]
    sums = [Fraction()] * len(metrics)
    for first, references in example.search_spaces(settings.start).items():
        if objective == TAU:
            signs = orderings.signs(references).sum(axis=0)
            for at, scoring in enumerate(scorings):
                tau = signs @ best_orders.summary(space, scoring, first).mean_signs / len(signs)
                sums[at] += Fraction(round(float(tau), 12))  # so that rounding errors break no tie
        else:
            scores = [scoring.score(references).tolist() for scoring in scorings]
            for at, estimates in enumerate(Estimator(settings).estimate(space, scorings, scores, first)):
                sums[at] += sum(estimate.rate for estimate in estimates)
    return [total / len(example.references) for total in sums]
