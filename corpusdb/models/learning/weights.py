"""The weights of a formula, with the amount of regularisation chosen by cross-validation.

1. The weights put the references as many standard deviations below their search spaces as possible, under an L1
   penalty.
2. Five-fold cross-validation chooses the penalty, and the emphasis on features of scope `before`. It takes the simplest
   setting that is close to the best. With a learnt feature, it adds the share of perfect matches to τ, because τ hardly
   notices whether the right units are neighbours.
3. If the best single feature is a real-valued score that is not learnt here, such as `surprisal`, step 1 scales each
   text by that score's spread in it. The score then stays alone, unless a sum gains significantly (one-sided 5%, by
   Bonferroni over the settings) or adds a tenth to its lead over chance.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features import FUSED, grid
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.metrics.formulas import MAX_PLACES, MAX_WEIGHT, Part, simplest
from corpusdb.model import BEFORE
from corpusdb.models.learning import lasso
from corpusdb.models.learning.candidates import RATE, Candidates
from corpusdb.models.learning.examples import Example
from corpusdb.stats.significance import bonferroni_z

_PENALTIES = [0.95, 0.7, 0.5, 0.3, 0.15, 0.07, 0.03, 0.01]  # shares of the one that leaves no feature
_EMPHASES = (1, 2, 4, 8)  # on features of scope `before`, relative to their fitted weights
_SLACK = 0.5  # standard errors by which a simpler setting may trail the best
_TEXTS_FOR_UNITS = 20  # of each fold
_SLIGHT = 0.1  # of what a given score alone gains over chance
_LEAST_VARIANCE = 0.25  # added to a text's, so that one in which a score hardly varies is not blown up
_USUAL_VARIANCE = 0.2  # of one of Centering's features in one step; others are scaled to it, whatever their units
# How hard each feature is penalised, if not by 1. Early and late words or facts are the easiest account to read,
# `nocb` is known to work, and the role features only refine `shared`.
_PRIORS = {"words": 0.25, "precedence": 0.25, "nocb": 0.5} | {feature.name: 3.0 for feature in grid.ROLE_FEATURES}


class Weigher:
    """Chooses weights for some features. `candidates` gives their values on a text."""

    def __init__(
        self, features: Sequence[Feature], candidates: Callable[[Example], list[Candidates]], objective: str
    ) -> None:
        self._features, self._candidates, self._objective = features, candidates, objective
        self._penalties = np.array([_PRIORS.get(feature.name, 1.0) for feature in features])
        self._is_fused = np.array([feature.name in FUSED for feature in features])
        self._is_learnt = np.array([feature.load is not None for feature in features])
        self._is_real = np.array([feature.real for feature in features])
        self._is_before = np.array([feature.scope == BEFORE for feature in features])
        self._units = np.ones(len(features))

    def weigh(self, folds: Sequence[Sequence[Example]]) -> Part:
        """The sum for the simplest setting that does about as well on held-out texts as the best.

        If the best single feature is a given score, such as a language model's, that score alone is the simplest.
        """
        sizes = np.array([len(fold) for fold in folds])
        self._units = self._units_of([example for fold in folds for example in fold[:_TEXTS_FOR_UNITS]])
        gaps, covariances = self._moments_by_fold(folds)
        alone = self._leading_score(folds, gaps.sum(axis=0))
        if alone is not None:
            usual = max(alone @ covariances.sum(axis=0) @ alone / sizes.sum(), 1e-12)  # samples may all score alike
            gaps, covariances = self._moments_by_fold(folds, alone / math.sqrt(usual))

        def settings(chosen: Array) -> Array:
            texts = sizes[chosen].sum()
            fitted = self._settings(gaps[chosen].sum(axis=0) / texts, covariances[chosen].sum(axis=0) / texts)
            return fitted if alone is None else np.column_stack([alone, fitted])

        weights = settings(np.arange(len(folds)))
        usable = weights.any(axis=0)
        if len(folds) > 1:
            losses = []
            for number, held_out in enumerate(folds):
                without = settings(np.arange(len(folds)) != number)
                losses += [self._losses(example, without) for example in held_out]
            close = self._close_to_best(np.array(losses), first_is_score=alone is not None)
            if (usable & close).any():
                usable &= close
        return self._part(weights[:, usable.argmax()], covariances.sum(axis=0))

    def _units_of(self, examples: Sequence[Example]) -> Array:
        """What each feature's values are divided by: 1, or for a user's score of an unusual size, a power of ten."""
        units = np.ones(len(self._features))
        for at, feature in enumerate(self._features):
            if feature.any_scale:
                spread = np.mean([each.values[:, at].std() for text in examples for each in self._candidates(text)])
                if spread and not 0.05 < spread < 100:
                    units[at] = 10.0 ** round(math.log10(spread))
        return units

    def _leading_score(self, folds: Sequence[Sequence[Example]], gap: Array) -> Array | None:
        """The weights that give the best single feature, if it has real values and needs no learning."""
        is_score = self._is_real & ~self._is_learnt & (abs(gap) > 1e-9)
        if not is_score.any():
            return None
        singles = np.diag(np.where(self._is_learnt, 1, -np.sign(gap)))
        best = np.argmin(sum(self._losses(example, singles) for fold in folds for example in fold))
        return singles[best] if is_score[best] else None

    def _moments_by_fold(self, folds: Sequence[Sequence[Example]], even: Array | None = None) -> tuple[Array, Array]:
        gaps, covariances = zip(*(self._moments(fold, even) for fold in folds), strict=True)
        return np.array(gaps), np.array(covariances)

    def _moments(self, examples: Sequence[Example], even: Array | None) -> tuple[Array, Array]:
        """Sums of the gaps and covariances that `lasso` takes, scaled so that long texts count no more than others.

        A model's score varies far more in a few texts than in the rest, which makes it look noisier than it is. So
        each text is also scaled by the spread of the sum with the weights `even`, whose mean variance must be 1.
        """
        size = len(self._features)
        gap, covariance = np.zeros(size), np.zeros((size, size))
        for example in examples:
            steps = example.size - 1
            for candidates in self._candidates(example):
                values = candidates.values / self._units
                if even is not None:
                    values /= math.sqrt(np.var(candidates.split(values @ even)[1]) / steps + _LEAST_VARIANCE)
                own, others = candidates.split(values)
                share, middle = candidates.references / len(example.references), others.mean(axis=0)
                others -= middle
                gap += share * (own.mean(axis=0) - middle) / math.sqrt(steps)
                covariance += share * (others.T @ others) / (len(others) * steps)
        return gap, covariance

    def _settings(self, gap: Array, covariance: Array) -> Array:
        """A column of weights for each setting, the simplest first."""
        variances = np.diag(covariance)
        scaled = ~self._is_fused & (variances > 1e-12)
        scales = np.ones(len(gap))
        scales[scaled] = np.sqrt(_USUAL_VARIANCE / variances[scaled])
        path = lasso.path(gap * scales, covariance * np.outer(scales, scales), self._penalties, _PENALTIES)

        is_mixed = self._is_before.any() and not self._is_before.all()
        columns = []
        for emphasis in _EMPHASES if is_mixed else (1,):
            for solution in path:
                weights = solution * scales * np.where(self._is_before, emphasis, 1)
                weights[self._is_learnt & (weights < 0)] = 0  # the opposite of what was learnt can only fit by chance
                columns.append(self._rounded(weights, covariance))
        return np.array(columns).T

    def _rounded(self, weights: Array, covariance: Array) -> Array:
        """Weights that a person can read: whole ones, unless a feature is real, so that counts stay exact."""
        used = weights != 0
        is_real = (used & self._is_real).any()
        if not is_real and not (used & self._is_learnt).any():
            return lasso.whole_numbers(weights, covariance)
        if is_real:
            return _two_digits(weights / abs(weights[_effects(weights, covariance).argmax()]))
        return np.rint(weights / weights[used & self._is_learnt].max())

    def _losses(self, example: Example, weights: Array) -> Array:
        """For each column of `weights`, the text's rate or minus its τ, as far as the candidates tell."""
        total = np.zeros(weights.shape[1])
        for candidates in self._candidates(example):
            own, others = candidates.split((candidates.values / self._units @ weights).round(4))
            if self._objective == RATE:
                for scores in own:
                    total += (np.sign(scores - others).mean(axis=0) + 1) / 2
                continue
            lowest = others.min(axis=0)
            best = others == lowest
            total -= candidates.taus @ best / best.sum(axis=0)
            # Beside a learnt table, τ hardly feels whether the right units are neighbours. Perfect matches do.
            if self._is_learnt.any():
                matches = (own <= lowest).sum(axis=0) / best.sum(axis=0)
                total -= candidates.references * np.minimum(matches, 1)
        return total / len(example.references)

    def _close_to_best(self, losses: Array, first_is_score: bool) -> Array:
        """Which settings, the columns of `losses`, are within the slack of the best.

        A given score alone may also trail by a gap that is slight and not significant, since such a gain seldom lasts.
        The best of many settings gains by luck alone, so that test has Bonferroni's adjustment.
        """
        behind = losses - losses[:, [losses.mean(axis=0).argmin()]]
        errors = behind.std(axis=0) / math.sqrt(len(behind))
        slack = _SLACK * errors + 1e-12
        if first_is_score:
            by_luck = errors[0] * bonferroni_z(len(errors) - 1)
            chance = 0.5 if self._objective == RATE else 0
            slight = _SLIGHT * (chance - losses[:, 0].mean())
            slack[0] = max(slack[0], min(by_luck, slight))
        return behind.mean(axis=0) <= slack

    def _part(self, weights: Array, covariance: Array) -> Part:
        """The sum, with the largest weights first; or the largest effects, where features have units of their own."""
        sizes = abs(weights)
        if weights[self._is_real].any():
            sizes = _effects(weights, covariance)
        terms = []
        for at in np.argsort(-sizes, kind="stable"):
            if weight := Fraction(f"{weights[at]:.{MAX_PLACES}f}"):
                if np.count_nonzero(weights) > 1:  # alone, a score orders alike under any weight
                    weight /= Fraction(f"{self._units[at]:.0e}")
                terms.append((self._features[at].name, simplest(weight)))
        return tuple(terms) or ((self._features[0].name, 0),)


def _effects(weights: Array, covariance: Array) -> Array:
    """How far each feature moves the score from one ordering to another."""
    return abs(weights) * np.sqrt(np.diag(covariance))


def _two_digits(weights: Array) -> Array:
    """Each to two significant digits. Features of very different sizes may need all times ten to fit in a formula."""
    sizes = abs(weights[weights != 0])
    factor = 1
    while sizes.min() * factor < 10.0 ** (1 - MAX_PLACES) and sizes.max() * factor * 10 <= MAX_WEIGHT:
        factor *= 10
    rounded = np.array([float(f"{weight * factor:.1e}") for weight in weights])
    return rounded.round(MAX_PLACES).clip(-MAX_WEIGHT, MAX_WEIGHT)
