"""The measures of `evaluate` on each text: for each system, for chance, and for the humans."""

from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import chance
from corpusdb.stats.orderings import ACCURACY, LCS, PERFECT, TAU, similarities

MEASURES = ("tau", "tau_best", "perfect_match", "position_accuracy", "lcs")


class Measured(NamedTuple):
    """Values indexed [text, row, measure]: against all references, and with each of them left out in turn."""

    whole: Array
    left_out: Array


def measure(references: Array, systems: Array, valid: Array, fixed: bool, seed: int) -> Measured:
    """Measure texts that have the same number of units and of references.

    `references` and `systems` are indexed [text, orderer, place]. A system scores as chance on a text where it is
    not `valid`. The rows are the systems and chance; `left_out` has the humans too, as NaN if there is only one.
    """
    among = similarities(references, references)
    random = _chance(references, among[PERFECT].sum(axis=2), fixed, seed)
    found = _summary(similarities(systems, references))
    whole = np.where(valid[:, :, None], found.whole, random.whole)
    left_out = np.where(valid[:, :, None], found.left_out, random.left_out)
    return Measured(np.hstack([whole, random.whole]), np.hstack([left_out, random.left_out, _humans(among)]))


def _summary(alike: Array) -> Measured:
    """From `similarities`. Leaving each reference out in turn changes no mean, and a maximum only once."""
    tau, accuracy, lcs = (alike[which].mean(axis=2) for which in (TAU, ACCURACY, LCS))
    best, best_of_rest = _highest(alike[TAU])
    perfect, perfect_of_rest = _highest(alike[PERFECT])
    return Measured(
        np.stack([tau, best, perfect, accuracy, lcs], axis=2),
        np.stack([tau, best_of_rest, perfect_of_rest, accuracy, lcs], axis=2),
    )


def _highest(values: Array) -> tuple[Array, Array]:
    """The maximum over the references, and its mean with each of them left out."""
    ranked, references = np.sort(values, axis=2), values.shape[2]
    best, second = ranked[:, :, -1], ranked[:, :, -min(2, references)]
    return best, best - (best - second) / references


def _humans(among: Array) -> Array:
    """Each reference against the others, and the mean of those, as one row."""
    _, texts, references, _ = among.shape
    if references == 1:
        return np.full((texts, 1, len(MEASURES)), np.nan)
    others = among[:, :, ~np.eye(references, dtype=bool)].reshape(-1, texts, references, references - 1)
    return _summary(others).whole.mean(axis=1, keepdims=True)


def _chance(references: Array, copies: Array, fixed: bool, seed: int) -> Measured:
    """One row. `copies` says how many of a text's references equal each one."""
    tau, accuracy = chance.tau(references, fixed), chance.accuracy(references, fixed)
    lcs = chance.lcs(references, fixed, seed)
    lead, second_lead = chance.lead_of_best(references, fixed, seed)
    drawn = chance.exact_match(references, fixed)
    perfect = (drawn / copies).sum(axis=1)
    each = references.shape[1]
    best_of_rest = tau + lead - (lead - second_lead) / each
    perfect_of_rest = perfect - np.where(copies == 1, drawn, 0).sum(axis=1) / each
    return Measured(
        np.stack([tau, tau + lead, perfect, accuracy, lcs], axis=1)[:, None],
        np.stack([tau, best_of_rest, perfect_of_rest, accuracy, lcs], axis=1)[:, None],
    )
