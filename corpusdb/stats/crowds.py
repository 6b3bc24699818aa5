"""People who each ordered some texts: who is above chance, and who is below the others.

The test against chance is a z-test with the exact variance of a random ordering's τ (Kendall 1938).

The test against the others is ours. On each text, a person's *gap* is their τ with the others minus the others' τ among
themselves, divided by the standard deviation of τ for that length. The p is the chance that as many gaps, drawn from
the whole crowd's, have so low a sum. A gap needs three people on a text; `_Partners` serves those who lack such texts.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import ALPHA, NOISE
from corpusdb.stats.groups import share_above
from corpusdb.stats.significance import holm
from corpusdb.stats.verdict import TOO_FEW, Method, Verdict, detectable_errors

ENOUGH_SHARED = 5  # texts with two other people, from which a person is judged on those texts alone
FEWEST_PARTNERS = 3  # with which someone who has only one on each text can be told from their texts
HARD_TEXTS = "hard_texts"  # why a verdict is withheld
_LIKE_CHANCE = 0.3  # the p against chance above which answers look random; chosen by simulation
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


class PersonTests(NamedTuple):
    """One person among the others. Both verdicts are one-sided, and adjusted over people by Holm's method.

    `others` is the others' τ among themselves: on the person's own texts if `same_texts`, else on the other texts.
    """

    chance: float | None
    above_chance: Verdict
    others: float | None
    below_others: Verdict
    same_texts: bool


UNTESTED = PersonTests(
    chance=None,
    above_chance=Verdict(method=Method.PERSON_ABOVE_CHANCE, estimate=None, independent={"text": 0}, withheld=TOO_FEW),
    others=None,
    below_others=Verdict(method=Method.PERSON_BELOW_OTHERS, estimate=None, independent={"text": 0}, withheld=TOO_FEW),
    same_texts=False,
)


class _Gaps(NamedTuple):
    """The sum of `values` is tested. They come from the `rows` of a pool, which are entries or pairs of partners.

    `gap` is their mean as a difference in τ, and `scale` is the τ that a value of 1 stands for.
    """

    others: float | None
    same_texts: bool
    rows: Array
    values: Array
    gap: float | None = None
    scale: float = 1.0
    withheld: str | None = None


def standings(answers: Answers, people: int, fixed_start: bool) -> list[PersonTests]:
    crowd = _Everyone(answers, fixed_start)
    own_rows = rows_of_each(answers.person, people)
    p_chance = [crowd.against_chance(rows) for rows in own_rows]
    comparisons = [crowd.comparison(person, rows) for person, rows in enumerate(own_rows)]
    p_others = _step_down(answers, crowd, comparisons)
    reach = detectable_errors(math.inf, 2 * ALPHA / people)
    spreads = {True: crowd.gaps[crowd.is_shared], False: crowd.partners.gaps}
    sds = {same_texts: float(gaps.std()) if len(gaps) else 0.0 for same_texts, gaps in spreads.items()}

    each = []
    for person, (rows, own, p_holm) in enumerate(zip(own_rows, comparisons, holm(p_chance), strict=True)):
        against_chance = Verdict(
            method=Method.PERSON_ABOVE_CHANCE,
            estimate=round(float(np.mean(crowd.tau[rows] - crowd.chance[rows])), 14),
            p=p_chance[person],
            p_holm=p_holm,
            independent={"text": len(rows)},
            detectable=reach * math.sqrt(crowd.random_variance[rows].sum()) / len(rows),
        )
        below_others = Verdict(
            method=Method.PERSON_BELOW_OTHERS,
            estimate=own.gap,
            independent={"text" if own.same_texts else "partner": len(own.rows)},
            withheld=own.withheld,
        )
        if not own.withheld:
            detectable = reach * sds[own.same_texts] * own.scale / math.sqrt(len(own.rows))
            below_others = replace(
                below_others, p=p_others[person][0], p_holm=p_others[person][1], detectable=detectable
            )
        if below_others.significant and not own.same_texts:
            # Someone with a hard batch of their own is low with every partner, but still leans above chance.
            is_like_chance = p_chance[person] > _LIKE_CHANCE and crowd.partners.is_nearer_chance(own.rows)
            if not is_like_chance:
                below_others = below_others.withhold(HARD_TEXTS)
        chance = round(float(crowd.chance[rows].mean()), 14)
        each.append(PersonTests(chance, against_chance, own.others, below_others, own.same_texts))
    return each


def rows_of_each(person: Array, people: int) -> list[Array]:
    in_order = np.argsort(person, kind="stable")
    return np.split(in_order, np.searchsorted(person[in_order], np.arange(1, people)))


def _step_down(answers: Answers, crowd: "_Everyone", comparisons: list[_Gaps]) -> dict[int, tuple[float, float]]:
    """The p of everyone who can be compared, before and after its adjustment.

    Careless people widen the pool and so hide each other. Once some are flagged, the rest are tested again
    against a pool without their texts, for as long as that keeps enough entries.
    """
    adjusted: dict[int, tuple[float, float]] = {}
    waiting = [person for person, comparison in enumerate(comparisons) if not comparison.withheld]
    in_pool = np.ones(len(answers.text), bool)
    while waiting:
        pools = {
            same_texts: crowd.pool(same_texts, in_pool) for same_texts in {comparisons[p].same_texts for p in waiting}
        }
        ps = [pools[comparisons[person].same_texts].p_value(comparisons[person]) for person in waiting]
        adjusted.update(zip(waiting, zip(ps, holm(ps), strict=True), strict=True))
        flagged = [person for person in waiting if adjusted[person][1] < ALPHA]
        waiting = [person for person in waiting if adjusted[person][1] >= ALPHA]
        in_pool &= ~np.isin(answers.text, answers.text[np.isin(answers.person, flagged)])
        if not flagged or in_pool.sum() < _LEAST_POOL:
            break
    return adjusted


class _Everyone:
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
        self.partners = _Partners(answers, ~self.is_shared, share_above(self.tau, self.chance))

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

    def comparison(self, person: int, rows: Array) -> _Gaps:
        shared = rows[self.is_shared[rows]]
        if len(shared) >= min(ENOUGH_SHARED, len(rows) / 2):
            return self._on_the_same_texts(shared)
        return self._with_partners(person, rows)

    def _on_the_same_texts(self, rows: Array) -> _Gaps:
        others = float(self.others[rows].mean())
        # Gaps are wider on texts that divide people, so whoever was dealt such texts is allowed wider ones.
        allowance = 1.0
        if self.usual_disagreement > NOISE:
            allowance = math.sqrt(max(1.0, (1 - others) / self.usual_disagreement))
        gap, scale = round(float(self.tau[rows].mean()) - others, 14), allowance * float(self.chance_sd[rows].mean())
        return _Gaps(round(others, 14), True, rows, self.gaps[rows] / allowance, gap, scale)

    def _with_partners(self, person: int, rows: Array) -> _Gaps:
        """Where a text has just one other person, the others' τ among themselves has to come from elsewhere."""
        others = None
        if other_texts := round(self.texts) - len(rows):
            others = round(float(self.total_tau - np.sum(self.text_tau[rows])) / other_texts, 14)
        pairs = self.partners.of_each[person]
        gaps, scale = self.partners.gaps[pairs], 1 - float(self.chance[rows].mean())
        if len(pairs) < FEWEST_PARTNERS:
            return _Gaps(others, False, pairs, gaps, withheld=TOO_FEW)
        allowance = self.partners.allowance(pairs)
        return _Gaps(others, False, pairs, gaps / allowance, scale * float(gaps.mean()), scale * allowance)

    def pool(self, same_texts: bool, in_pool: Array) -> "_GapPool":
        if not same_texts:
            return _GapPool(self.partners.gaps, np.ones(len(self.partners.gaps), bool))
        chosen = in_pool & self.is_shared
        if chosen.sum() < _LEAST_POOL:
            chosen = self.is_shared
        return _GapPool(self.gaps, chosen)


class _Partners:
    """People who are the only two on some texts, which are the `chosen` entries. `gains` are τ above chance.

    Two people who disagree may only have been dealt a hard batch. So all their texts count as one, and are set against
    what the partner gains with other people. There is a gap for each person and each partner who has such others.
    """

    def __init__(self, answers: Answers, chosen: Array, gains: Array) -> None:
        people = int(answers.person.max()) + 1
        partner = np.bincount(answers.text, answers.person).astype(int)[answers.text] - answers.person
        pairs, pair = np.unique((answers.person * people + partner)[chosen], return_inverse=True)
        person, partner = np.divmod(pairs, people)
        own = np.bincount(pair, gains[chosen]) / np.bincount(pair)
        totals, others = np.bincount(person, own, people)[partner], np.bincount(person, minlength=people)[partner] - 1
        kept = others > 0
        self._own, self._partners = own[kept], (totals - own)[kept] / others[kept]
        self.gaps, self.of_each = self._own - self._partners, rows_of_each(person[kept], people)
        self._usual_disagreement = float(np.mean(1 - self._partners)) if kept.any() else 0.0

    def allowance(self, pairs: Array) -> float:
        """How much wider than usual a person's gaps may be, since their partners disagree more with everyone."""
        if self._usual_disagreement <= NOISE:
            return 1.0
        return math.sqrt(max(1.0, float(np.mean(1 - self._partners[pairs])) / self._usual_disagreement))

    def is_nearer_chance(self, pairs: Array) -> bool:
        """Whether a person is nearer to chance than to their partners. If not, hard texts may explain the gap."""
        return bool(self._own[pairs].mean() < self._partners[pairs].mean() / 2)


class _GapPool:
    """The `chosen` values, and the exact distribution of a sum of values drawn from them with replacement."""

    def __init__(self, values: Array, chosen: Array) -> None:
        self.values, self.chosen = values, chosen
        self.lowest, self.step = values.min(), max(np.ptp(values), 1e-6) / _STEPS
        self.counts = self._counts(values[chosen])

    def _counts(self, values: Array) -> Array:
        points = ((values - self.lowest) / self.step).round(6)  # so that rounding errors tip no value that is halfway
        return np.bincount(np.rint(points).astype(int), minlength=_STEPS + 1)

    def p_value(self, person: _Gaps) -> float:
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
