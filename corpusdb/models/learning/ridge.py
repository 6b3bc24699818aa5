"""Ridge regression on standardised measures, and its predictions for clusters that it has not seen.

A table of measures has a row for each text. NaN stands for a value that is undefined, and counts as the mean.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.errors import InputError
from corpusdb.models.learning.folds import FOLDS, numbers
from corpusdb.stats import NOISE
from corpusdb.stats.clusters import renumbered

_CROSSED_FOLDS = 4  # under each of several fields
_PENALTIES = np.logspace(2, -4, 13)  # for each text. The strongest comes first, and so wins a tie.
_FEWEST_TRAINING = 5  # texts
# With few clusters, which of them share a fold moves τ by several hundredths. So they are dealt several times.
_DEALS, _MANY_TEXTS = 5, 10_000


class Ridge(NamedTuple):
    """`weights` are per standard deviation. With several penalties, they have a column for each."""

    means: Array
    deviations: Array
    weights: Array
    intercept: float

    def predict(self, table: Array) -> Array:
        return self.intercept + np.nan_to_num((table - self.means) / self.deviations) @ self.weights


class Units(NamedTuple):
    """What is held out together: for each text, its label under each of the `fields`, and that of its `source`.

    Texts of one source are copies or versions of each other.
    """

    fields: list[Array]
    sources: Array

    def keep(self, chosen: Array) -> "Units":
        return Units([labels[chosen] for labels in self.fields], self.sources[chosen])

    def shuffled(self, random: np.random.Generator) -> "Units":
        """The same units under other labels, and so in other folds."""
        *fields, sources = (random.permutation(len(own))[renumbered(own)] for own in (*self.fields, self.sources))
        return Units(fields, sources)

    def blocks(self) -> Iterator[tuple[Array, Array]]:
        """The training and test texts of each block, as masks. They share no source, and no value of any field."""
        ways = [labels for labels in self.fields if np.ptp(labels)] or [self.sources]
        most = FOLDS if len(ways) == 1 else _CROSSED_FOLDS
        folds = [np.array(numbers(labels.tolist(), most)) for labels in ways]
        for block in itertools.product(*map(np.unique, folds)):
            is_held = np.array([own == fold for own, fold in zip(folds, block, strict=True)])
            if (test := np.logical_and.reduce(is_held)).any():
                yield ~is_held.any(axis=0) & ~np.isin(self.sources, self.sources[test]), test


def _solve(table: Array, ratings: Array) -> Ridge:
    """With each of the penalties."""
    known = np.maximum((~np.isnan(table)).sum(axis=0), 1)
    means = np.nansum(table, axis=0) / known
    centred = np.nan_to_num(table - means)
    deviations = np.sqrt((centred**2).sum(axis=0) / known)
    varies = deviations > NOISE * np.abs(means)
    deviations[~varies] = 1
    standard = centred / deviations * varies
    variances, axes = np.linalg.eigh(standard.T @ standard / len(table))
    along = axes.T @ standard.T @ (ratings - ratings.mean()) / len(table)
    weights = axes @ (along[:, None] / (variances[:, None] + _PENALTIES))
    return Ridge(means, deviations, weights * varies[:, None], float(ratings.mean()))


def learn(table: Array, ratings: Array, units: Units) -> Ridge:
    """The penalty is the one that best predicts held-out blocks of these texts."""
    errors = np.zeros(len(_PENALTIES))
    for train, test in units.blocks():
        if train.any():
            errors += ((_solve(table[train], ratings[train]).predict(table[test]).T - ratings[test]) ** 2).sum(axis=1)
    model = _solve(table, ratings)
    return model._replace(weights=model.weights[:, errors.argmin()])


def held_out(table: Array, ratings: Array, units: Units, random: np.random.Generator) -> Array:
    """Each text's predicted rating, less that of the average text, by models that were learnt without its block.

    A model's own intercept is low just where its test texts are rated high, and would make noise correlate negatively.
    """
    predictions, average = np.zeros(len(table)), _solve(table, np.zeros(len(table))).means
    deals = [units.shuffled(random) for _ in range(_DEALS if len(table) < _MANY_TEXTS else 1)]
    for dealt, train, test in ((deal, *block) for deal in deals for block in deal.blocks()):
        if train.sum() < _FEWEST_TRAINING:
            raise InputError(
                f"Holding out clusters leaves {train.sum()} texts to learn from, and that needs {_FEWEST_TRAINING}. "
                "Add texts, or name one field with --cluster."
            )
        model = learn(table[train], ratings[train], dealt.keep(train))
        predictions[test] += model.predict(table[test]) - model.predict(average)
    return predictions / len(deals)
