"""How strongly people put one fact before another.

A pair's *preference* runs from -1 (a never comes before b) to 1 (always). It is explained in three steps, each of
which takes what the last left over: by the cues that any fact has, by a lateness for each predicate, and by the pair of
predicates itself. The cues come first, since they are all that a fact with an unseen predicate has.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features.fact_cues import FOLLOWS_UP, fact_cues, follows_up
from corpusdb.coherence.features.precedence import Precedence
from corpusdb.models.learning.examples import Example

_COST = 30  # of going against a preference of 1. Small whole costs keep the counts exact
_PAIRS_PER_UNIT = 20
# How many observations' worth each step is drawn toward zero
_CUE_RIDGE, _PREDICATE_RIDGE, _PAIR_RIDGE = 50.0, 1.0, 1.0


class PrecedenceLearner:
    """An observation is a pair of one text's facts, with the mean preference of that text's references."""

    def __init__(self, examples: Iterable[Example]) -> None:
        from scipy import sparse
        from sklearn.feature_extraction import DictVectorizer

        predicates: list[str] = []
        cues, observations = [], []
        for number, example in enumerate(examples):
            own, arguments = list(map(str, example.evidence.predicates or ())), example.evidence.arguments or ()
            a, b, a_first = example.pairs(_PAIRS_PER_UNIT)
            text, start = np.full(len(a), number), len(predicates)
            observations.append((text, a + start, b + start, 2 * a_first - 1, follows_up(arguments)[b, a]))
            predicates += own
            cues += fact_cues(own, arguments)
        self._texts, a, b, self._observed, b_follows_up = map(np.concatenate, zip(*observations, strict=True))

        vectoriser = DictVectorizer()
        by_fact = vectoriser.fit_transform(cues)
        self._cues = sparse.hstack([by_fact[b] - by_fact[a], b_follows_up[:, None]], format="csr")
        self._cue_names = [*vectoriser.feature_names_, FOLLOWS_UP]
        self._predicates = sorted(set(predicates))
        numbers = {predicate: at for at, predicate in enumerate(self._predicates)}
        of_fact = np.array([numbers[predicate] for predicate in predicates])
        self._a, self._b = of_fact[a], of_fact[b]

    def learn(self, texts: Sequence[int]) -> Precedence:
        from scipy import sparse

        rows = np.flatnonzero(np.isin(self._texts, texts))
        if not len(rows):
            return Precedence({}, {})
        a, b, observed, cues = self._a[rows], self._b[rows], self._observed[rows], self._cues[rows]
        weights = _ridge(cues, observed, _CUE_RIDGE)
        one_hot = sparse.eye_array(len(self._predicates), format="csr")
        lateness = _ridge(one_hot[b] - one_hot[a], observed - cues @ weights, _PREDICATE_RIDGE)
        expected = np.clip(cues @ weights + lateness[b] - lateness[a], -1, 1)
        return Precedence(
            _by_name(self._predicates, np.rint(_COST * lateness).astype(int)),
            self._pair_costs(a, b, observed, expected),
            _by_name(self._cue_names, (_COST * weights).round(2)),
        )

    def _pair_costs(self, a: Array, b: Array, observed: Array, expected: Array) -> dict[tuple[str, str], int]:
        """Each pair of different predicates moves from what was expected toward what was observed."""
        a, b, observed, expected = (values[a != b] for values in (a, b, observed, expected))
        size, direction = len(self._predicates), np.sign(b - a)
        pairs, which, times = np.unique(
            np.minimum(a, b) * size + np.maximum(a, b), return_inverse=True, return_counts=True
        )
        prior = np.bincount(which, direction * expected) / times
        preference = (np.bincount(which, direction * observed) + _PAIR_RIDGE * prior) / (times + _PAIR_RIDGE)
        costs = np.rint(-_COST * preference).astype(int).tolist()
        names = self._predicates
        return {
            (names[pair // size], names[pair % size]): cost for pair, cost in zip(pairs.tolist(), costs, strict=True)
        }


def _ridge(design: Any, target: Array, strength: float) -> Array:
    from sklearn.linear_model import Ridge

    return np.atleast_1d(Ridge(strength, fit_intercept=False, solver="lsqr", tol=1e-6).fit(design, target).coef_)


def _by_name(names: Sequence[str], values: Array) -> dict[str, Any]:
    return {name: value for name, value in zip(names, values.tolist(), strict=True) if value}
