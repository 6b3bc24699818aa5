"""Weights for cues, from contrasts between two things of which one should score higher than the other."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features.cues import Cues

_FEWEST_USES = 2  # a cue that was seen once tells nothing about other texts
_MOST_CUES = 30_000  # the weakest beyond these change no ordering, and only swell the metric's file
_PLACES = 3


class Contrasts(NamedTuple):
    """One text's things, as cues, and its contrasts: thing `higher[i]` should outscore `lower[i]`, by `weights[i]`."""

    things: Sequence[Cues]
    higher: Array
    lower: Array
    weights: Array


class Ranker:
    """Pairwise ranking: logistic regression on the differences of cues, a linear RankNet (Burges et al. 2005).

    The texts are vectorised once, and `learn` takes any subset of them. `data_weight` is the weight of the contrasts
    against the L2 penalty, which is often called C.
    """

    def __init__(self, texts: Iterable[Contrasts], data_weight: float) -> None:
        from sklearn.feature_extraction import DictVectorizer

        self._data_weight = data_weight
        self._rows: list[range] = []
        self._contrasts: list[tuple[Array, Array, Array]] = []
        vectoriser = DictVectorizer(dtype=np.float32)
        self._cues = vectoriser.fit_transform(self._things(texts))
        self._names = vectoriser.feature_names_

    def _things(self, texts: Iterable[Contrasts]) -> Iterable[Cues]:
        """The things of all texts, one text at a time, noting each one's rows on the way."""
        start = 0
        for text in texts:
            self._rows.append(range(start, start + len(text.things)))
            self._contrasts.append((text.higher + start, text.lower + start, text.weights))
            start += len(text.things)
            yield from text.things

    def learn(self, texts: Sequence[int]) -> dict[str, float]:
        """Each cue's weight, from the texts with these numbers alone."""
        from sklearn.linear_model import LogisticRegression

        if not texts:
            return {}
        rows = np.concatenate([self._rows[text] for text in texts])
        uses = np.bincount(self._cues[rows].indices, minlength=len(self._names))
        common = np.flatnonzero(uses >= _FEWEST_USES)
        higher, lower, weights = map(np.concatenate, zip(*(self._contrasts[text] for text in texts), strict=True))
        if len(higher) < 2 or not len(common):
            return {}

        is_swapped = np.arange(len(higher)) % 2 == 0  # a classifier needs both classes
        cues = self._cues[:, common]
        differences = cues[np.where(is_swapped, lower, higher)] - cues[np.where(is_swapped, higher, lower)]
        # The penalty keeps its default and the samples' weights are scaled, since releases of scikit-learn name the
        # penalty's parameter differently. In single precision the line search fails before it reaches the tolerance.
        model = LogisticRegression(solver="newton-cg", tol=1e-6, fit_intercept=False)
        model.fit(differences.astype(float), ~is_swapped, sample_weight=self._data_weight * weights)
        coefficients = model.coef_[0].round(_PLACES)
        strongest = np.sort(np.argsort(-abs(coefficients), kind="stable")[:_MOST_CUES])
        return {self._names[common[at]]: float(coefficients[at]) for at in strongest if coefficients[at]}
