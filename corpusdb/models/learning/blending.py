"""How much to weigh a fine-tuned encoder against a formula of the other features, judged on held-out texts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.metrics.formulas import simplest
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.models.learning import held_out
from corpusdb.models.learning.candidates import RATE
from corpusdb.models.learning.examples import Example
from corpusdb.search import sampled
from corpusdb.search.space import Space
from corpusdb.settings import Settings

_RATIOS = (0.25, 0.5, 1, 2, 4, 8)  # of how far the encoder moves the score to how far all the rest does
_SAMPLES = 20_000  # orderings of a long text, which are enough to rank the blends
_SPREAD_SAMPLES = 200
_ENOUGH_TEXTS = 20  # with fewer, a gain must be more standard errors than one


def blend(
    rest: Metric,
    encoder: Metric,
    texts: Sequence[Example],
    objective: str,
    settings: Settings,
    advance: Callable[[float], None],
) -> Metric:
    """`rest`, `encoder`, or a sum of the two. The encoder gets no weight unless it clearly gains on these texts."""
    scale = _spread(rest, texts, settings) / max(_spread(encoder, texts, settings), 1e-9)
    blends = [rest, *(_sum(rest, encoder, scale * ratio) for ratio in _RATIOS), encoder]
    quick = replace(settings, samples=min(settings.samples, _SAMPLES))
    figures = []
    for text in texts:
        figures.append(held_out.figures(text, blends, objective, quick))
        advance(1 / len(texts))
    gains = np.array(figures, float) * (-1 if objective == RATE else 1)
    gains -= gains[:, :1]
    best = _near_the_peak(gains.mean(axis=0))
    error = gains[:, best].std(ddof=1) / math.sqrt(len(texts))
    return blends[best] if gains[:, best].mean() > error * max(1, _ENOUGH_TEXTS / len(texts)) else rest


def _near_the_peak(means: Array) -> int:
    """The best after averaging each with its neighbours, since the very best of a few texts is partly luck."""
    return int(np.convolve(np.pad(means, 1, "edge"), [1, 2, 1], "valid").argmax())


def _spread(metric: Metric, texts: Sequence[Example], settings: Settings) -> float:
    """The mean standard deviation of a text's scores."""
    spreads = []
    for text in texts:
        space = Space(text.evidence)
        orders = sampled.draw(space, None, _SPREAD_SAMPLES, settings.seed, metric)
        scoring = space.scoring(metric)
        spreads.append(np.std([scoring.parts(score)[0] for score in scoring.score(orders).tolist()]))
    return float(np.mean(spreads))


def _sum(rest: Metric, encoder: Metric, weight: float) -> Metric:
    [[(feature, sign)]] = encoder.parts
    term = feature, sign * simplest(Fraction(f"{weight:.1e}"))
    return replace(rest, parts=((term, *rest.parts[0]),))
