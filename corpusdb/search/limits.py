"""How large a score may be."""

from corpusdb.coherence.metrics.metric import Metric
from corpusdb.errors import LimitError

SCORE_BITS = 53  # the dynamic programme keeps a score and a slot in one signed word
LARGEST_SCORE = 2**62  # of one part, before the least that it can be is taken off


def too_large(metric: Metric, units: int) -> LimitError:
    return LimitError(
        f"The scores of {metric.name} on a text of {units} units do not fit in {SCORE_BITS} bits. Use "
        "smaller weights, fewer decimals or fewer parts, or shorter texts."
    )
