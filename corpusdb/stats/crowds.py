"""People who each ordered some texts: who is above chance, and who is below the others.

The variance of a random ordering's τ is Kendall's (1938). The test against the others is ours.
"""

import math
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import ALPHA, NOISE
from corpusdb.stats.significance import holm

ENOUGH_SHARED = 5  # texts with two other people, from which a person is judged on those texts alone
_LEAST_POOL = 100  # entries that a pool must keep when flagged people's texts are taken out
_STEPS = 200  # of the grid on which sums are added up
_SMALLEST_P = 1e-12  # the Fourier transform's rounding hides anything below


class Answers(NamedTuple):
    """An entry for each person's ordering of a text that someone else ordered too.

    `text` and `person` number these from 0. `tau` and `rho` are the means of Kendall's τ and Spearman's ρ with
    the text's other orderings, and `units` is the text's length.
    """

    text: Array
    person: Array
    tau: Array
    rho: Array
    units: Array


class Standing(NamedTuple):
    """One person among the others. Both p values are one-sided, and adjusted over people by Holm's method.

    `others` is the others' τ among themselves: on the person's own texts if `same_texts`, else on the other texts.
    """

    chance: float | None
    p_chance: float | None
    others: float | None
    p_others: float | None
    same_texts: bool

    @property
    def flagged(self) -> bool:
        return self.p_others is not None and self.p_others < ALPHA


UNTESTED = Standing(None, None, None, None, same_texts=False)


class _Comparison(NamedTuple):
    """`values` come from the person's entries `rows`, and their sum is tested."""

    others: float | None
    rows: Array
    values: Array
    same_texts: bool


def standings(answers: Answers, people: int, fixed_start: bool) -> list[Standing]:
    crowd = _Crowd(answers, fixed_start)
    in_order = np.argsort(answers.person, kind="stable")
    own_rows = np.split(in_order, np.searchsorted(answers.person[in_order], np.arange(1, people)))
    p_chance = holm([crowd.against_chance(rows) for rows in own_rows])
    comparisons = [crowd.comparison(rows) for rows in own_rows]
    p_others = _step_down(answers, crowd, comparisons)
    return [
        Standing(
            chance=round(float(crowd.chance[rows].mean()), 14),
            p_chance=p_chance[person],
            others=comparisons[person].others,
            p_others=p_others.get(person),
            same_texts=comparisons[person].same_texts,
        )
        for person, rows in enumerate(own_rows)
    ]


def _step_down(answers: Answers, crowd: "_Crowd", comparisons: list[_Comparison]) -> dict[int, float]:
    """The adjusted p of everyone who can be compared.

    Careless people widen the pool and so hide each other. Once some are flagged, the rest are tested again
    against a pool without their texts, for as long as that keeps enough entries.
    """
    adjusted: dict[int, float] = {}
    waiting = [person for person, comparison in enumerate(comparisons) if comparison.others is not None]
    in_pool = np.ones(len(answers.text), bool)
    while waiting:
        pools = {same_texts: crowd.pool(same_texts, in_pool) for same_texts in (True, False)}
        ps = [pools[comparisons[person].same_texts].p_value(comparisons[person]) for person in waiting]
        adjusted.update(zip(waiting, holm(ps), strict=True))
        flagged = [person for person in waiting if adjusted[person] < ALPHA]
        waiting = [person for person in waiting if adjusted[person] >= ALPHA]
        in_pool &= ~np.isin(answers.text, answers.text[np.isin(answers.person, flagged)])
        if not flagged or in_pool.sum() < _LEAST_POOL:
            break
    return adjusted


class _Crowd:
    """All the answers, against which one person's are set. `rows` are that person's entries."""

    def __init__(self, answers: Answers, fixed_start: bool) -> None:
        self.tau = answers.tau
        units = answers.units.astype(float)
        movable = units - 1 if fixed_start else units
        self.pairs = units * (units - 1) / 2
        # The mean and the standard deviation of a random ordering's τ with any one ordering.
        self.chance = 2 / units if fixed_start else np.zeros(len(units))
        self.chance_sd = np.sqrt(movable * (movable - 1) * (2 * movable + 5) / 18) / self.pairs

        self.orderings = np.bincount(answers.text)[answers.text]
        self.text_tau = self._of_text(answers.text, answers.tau)
        self.texts, self.total_tau = np.sum(1 / self.orderings), np.sum(self.text_tau / self.orderings)
        self.is_shared = self.orderings > 2
        self.others = self._among_others(answers.text, answers.tau)
        self.usual_disagreement = float(np.mean(1 - self.others[self.is_shared])) if self.is_shared.any() else 0.0

        self.random_variance = self._random_variance(self._among_others(answers.text, answers.rho), units, fixed_start)

        # Both are scaled so that texts of all lengths can share one pool.
        self.gaps = (self.tau - self.others) / self.chance_sd
        self.gains = (self.tau - self.chance) / (1 - self.chance)

    def _of_text(self, text: Array, values: Array) -> Array:
        """For each entry, the mean of the values on its text."""
        return np.bincount(text, values)[text] / self.orderings

    def _among_others(self, text: Array, values: Array) -> Array:
        """For each entry, the mean correlation of the text's pairs of people, without the pairs that it is in."""
        return (self.orderings * self._of_text(text, values) - 2 * values) / np.maximum(self.orderings - 2, 1)

    def _random_variance(self, others_rho: Array, units: Array, fixed_start: bool) -> Array:
        """The variance of a random ordering's mean τ with the others.

        With m[a, b] the others' mean sign of a pair, it is a third of Σ m[a, b]² + Σ (Σ_b m[a, b])², over pairs².
        The first sum follows from the others' τ, and the second from their ρ.
        """
        of_pairs = self.pairs * (1 + (self.orderings - 2) * self.others)
        of_units = (units**3 - units) / 3 * (1 + (self.orderings - 2) * others_rho)
        squares = (of_pairs + of_units) / (self.orderings - 1)
        if fixed_start:
            squares -= units**2 - 1  # what the first unit adds to both
        return squares.clip(min=0) / 3 / self.pairs**2

    def against_chance(self, rows: Array) -> float:
        """A z-test with a correction for continuity. The variance is known, so a few texts are enough."""
        excess = np.sum(self.tau[rows] - self.chance[rows]) - np.mean(1 / self.pairs[rows])
        variance = np.sum(self.random_variance[rows])
        return math.erfc(excess / math.sqrt(2 * variance)) / 2 if variance > NOISE else 1.0

    def comparison(self, rows: Array) -> _Comparison:
        shared = rows[self.is_shared[rows]]
        if len(shared) >= min(ENOUGH_SHARED, len(rows) / 2):
            return self._on_the_same_texts(shared)
        return self._on_other_texts(rows)

    def _on_the_same_texts(self, rows: Array) -> _Comparison:
        others = float(self.others[rows].mean())
        # Gaps are wider on texts that divide people, so whoever was dealt such texts is allowed wider ones.
        allowance = 1.0
        if self.usual_disagreement > NOISE:
            allowance = math.sqrt(max(1.0, (1 - others) / self.usual_disagreement))
        return _Comparison(round(others, 14), rows, self.gaps[rows] / allowance, same_texts=True)

    def _on_other_texts(self, rows: Array) -> _Comparison:
        """Where a text has just one other person, the others' τ among themselves has to come from elsewhere."""
        other_texts = round(self.texts) - len(rows)
        if not other_texts:
            return _Comparison(None, rows, self.gains[rows], same_texts=False)
        others = (self.total_tau - np.sum(self.text_tau[rows])) / other_texts
        return _Comparison(round(float(others), 14), rows, self.gains[rows], same_texts=False)

    def pool(self, same_texts: bool, in_pool: Array) -> "_Pool":
        if not same_texts:
            # A careless person lowers their partners' gains too, so the pool must keep such texts.
            return _Pool(self.gains, np.ones_like(in_pool))
        chosen = in_pool & self.is_shared
        if chosen.sum() < _LEAST_POOL:
            chosen = self.is_shared
        return _Pool(self.gaps, chosen)


class _Pool:
    """The `chosen` values, and the exact distribution of a sum of values drawn from them with replacement."""

    def __init__(self, values: Array, chosen: Array) -> None:
        self.values, self.chosen = values, chosen
        self.lowest, self.step = values.min(), max(np.ptp(values), 1e-6) / _STEPS
        self.counts = self._counts(values[chosen])

    def _counts(self, values: Array) -> Array:
        points = ((values - self.lowest) / self.step).round(6)  # so that rounding errors tip no value that is halfway
        return np.bincount(np.rint(points).astype(int), minlength=_STEPS + 1)

    def p_value(self, person: _Comparison) -> float:
        """The chance that as many draws have a sum no higher than the person's, whose entries can be drawn too."""
        counts = self.counts + self._counts(self.values[person.rows[~self.chosen[person.rows]]])
        shares, grid, draws = counts / counts.sum(), np.arange(_STEPS + 1), len(person.rows)
        # By Hoeffding's inequality the sum stays within `reach` of its mean, so a window of that size holds it all.
        reach = math.ceil(4 * _STEPS * math.sqrt(draws))
        start = max(0, round(draws * float(shares @ grid)) - reach)
        size = 1 << (2 * reach).bit_length()
        window = np.roll(np.fft.irfft(np.fft.rfft(shares, size) ** draws, size), -start)
        end = max(0, int(self._counts(person.values) @ grid) - start + 1)
        return float(np.clip(window[:end].sum(), _SMALLEST_P, 1))
