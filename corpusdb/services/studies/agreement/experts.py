"""Steps 1 to 3 of `agreement`: the named experts against each other and against the random baseline."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import RB
from corpusdb.search import memory
from corpusdb.stats import anova, crowds, means
from corpusdb.stats.anova import Analysis
from corpusdb.stats.clusters import Clusters, renumbered
from corpusdb.stats.verdict import Verdict
from corpusdb.store.taus import References

MOST_TESTED = 30  # experts whose pairs are still tested against each other
_PAIR_BYTES = 1500  # for a pair of the τ matrix, up to when it is printed
_CELL_BYTES = 40  # for a pair's τ on one text, with the copies that the ANOVA makes
_SIGN_BYTES = 8  # for a pair of units and a pair of references
_REMEDY = "Choose fewer people with --orderer or fewer texts with --where, or free some memory."


@dataclass(frozen=True)
class Mean:
    """A mean τ over texts, with its 95% interval."""

    name: str
    tau: float
    low: float | None
    high: float | None
    texts: int


@dataclass(frozen=True)
class Expert(Mean):
    """One person's mean τ with the others. `stats.crowds.PersonTests` explains the rest.

    `p_chance` and `p_others` are the adjusted p of the two verdicts, and `flagged` says that the second is significant.
    """

    chance: float | None
    p_chance: float | None
    others: float | None
    p_others: float | None
    same_texts: bool
    flagged: bool
    above_chance: Verdict
    below_others: Verdict


@dataclass(frozen=True)
class PairTau:
    a: str
    b: str
    tau: float
    texts: int


def shared(text: Array, chosen: Array) -> Array:
    """Those of the `chosen` entries whose text has another chosen one."""
    return chosen & (np.bincount(text, chosen)[text] > 1)


class Panel:
    """Named experts' orderings of texts that at least two of them ordered. It runs the queries, and keeps `taus`."""

    def __init__(self, references: References) -> None:
        self._references = references
        self._entries = shared(references.text, references.is_compared & references.is_named)
        self._text = renumbered(references.text[self._entries])
        people, self._person = np.unique(references.person[self._entries], return_inverse=True)
        self.names = [references.names[person] for person in people.tolist()]
        self.texts = int(self._text.max(initial=-1)) + 1

        # The tests take the texts that all experts ordered. `tested` has their entries, as [text, expert].
        experts = len(self.names)
        is_tested = (np.bincount(self._text)[self._text] == experts) & (experts <= MOST_TESTED)
        tested = np.flatnonzero(self._entries)[is_tested].reshape(-1, max(experts, 1))
        memory.require(len(tested) * experts**2 // 2 * _CELL_BYTES, "The test of the pairs of experts", _REMEDY)

        # A batch is at least one text, and DuckDB's join copies its signs for every pair of references.
        sizes = (np.bincount(references.text)[references.text] * references.units.astype(float)) ** 2 / 4
        memory.require(int(sizes.max(initial=0)) * _SIGN_BYTES, "Comparing the references of the largest text", _REMEDY)

        def check_matrix(pairs: int) -> None:
            memory.require(pairs * _PAIR_BYTES, f"The τ matrix of {experts:,} people", _REMEDY)

        self.taus = references.taus(experts if len(tested) else 0, check_matrix if experts else None)
        self._random = self.taus.by_entry[tested, -1]
        self._pairs = np.full((len(tested), experts, experts), np.nan)
        a, b, tau = self.taus.pairs
        text, first = np.divmod(np.searchsorted(tested.ravel(), a), tested.shape[1])
        second = np.searchsorted(tested.ravel(), b) % tested.shape[1]
        self._pairs[text, first, second] = tau
        has_every_tau = np.bincount(text, minlength=len(tested)) == experts * (experts - 1) // 2  # partial ones may not
        self._pairs, self._random = self._pairs[has_every_tau], self._random[has_every_tau]

    def matrix(self) -> list[PairTau]:
        """The mean τ of every two experts, over the texts that both ordered."""
        first, second, taus, texts = self.taus.matrix
        rows = zip(first.tolist(), second.tolist(), taus.round(14).tolist(), texts.tolist(), strict=True)
        return [PairTau(self._references.names[a], self._references.names[b], tau, n) for a, b, tau, n in rows]

    def each(self, fixed_start: bool, clusters: Clusters) -> list[Expert]:
        """Each expert's mean τ with the others, and how that stands against chance and against them.

        `clusters` are those of all the references' texts.
        """
        own = self._entries
        answers = crowds.Answers(
            self._text, self._person, self.taus.named_tau[own], self.taus.named_rho[own], self._references.units[own]
        )
        standings = self._standings(answers, fixed_start)
        return [
            Expert(
                **vars(mean),
                **standing._asdict(),
                p_chance=standing.above_chance.p_holm,
                p_others=standing.below_others.p_holm,
                flagged=standing.below_others.significant,
            )
            for mean, standing in zip(self._means(answers, clusters), standings, strict=True)
        ]

    def _standings(self, answers: crowds.Answers, fixed_start: bool) -> list[crowds.PersonTests]:
        """These tests know the variance of complete orderings, so they leave out the texts that have a partial one."""
        kept = crowds.Answers(*(column[self._references.is_complete[self._entries]] for column in answers))
        people, person = np.unique(kept.person, return_inverse=True)
        kept = kept._replace(text=renumbered(kept.text), person=person)
        tested = crowds.standings(kept, len(people), fixed_start) if len(people) else []
        by_person = dict(zip(people.tolist(), tested, strict=True))
        return [by_person.get(person, crowds.UNTESTED) for person in range(len(self.names))]

    def _means(self, answers: crowds.Answers, clusters: Clusters) -> Iterator[Mean]:
        text = self._references.text[self._entries]
        for name, rows in zip(self.names, crowds.rows_of_each(answers.person, len(self.names)), strict=True):
            verdict = means.mean(answers.tau[rows], clusters.keep(text[rows]), means.TAU)
            yield Mean(name, verdict.estimate or 0.0, verdict.low, verdict.high, len(rows))

    def _analyse(self, pairs: list[tuple[int, int]], against_random: list[int]) -> Analysis:
        labels = [f"{self.names[a]}-{self.names[b]}" for a, b in pairs]
        labels += [f"{self.names[expert]}-{RB}" for expert in against_random]
        left, right = zip(*pairs, strict=True)
        return anova.analyse(labels, np.hstack([self._pairs[:, left, right], self._random[:, against_random]]))

    def against_each_other(self) -> Analysis:
        if len(self.names) > MOST_TESTED:
            return Analysis([], [], 0, f"it takes at most {MOST_TESTED} experts")
        if not len(self._pairs):
            return Analysis([], [], 0, "no text was ordered by all the experts")
        pairs = list(itertools.combinations(range(len(self.names)), 2))
        if len(pairs) == 1:
            return replace(self._analyse(pairs, []), why_not="two experts make only one pair")
        return self._analyse(pairs, [])

    def against_random(self, alone: list[int]) -> dict[str | None, Analysis]:
        """The tests against RB for the majority, under the key None, and for each expert who stands alone."""
        if not len(self._pairs):
            return {}
        majority = [expert for expert in range(len(self.names)) if expert not in alone]
        steps: dict[str | None, Analysis] = {None: self._analyse(list(itertools.combinations(majority, 2)), majority)}
        for expert in alone:
            pairs = [(min(other, expert), max(other, expert)) for other in majority]
            steps[self.names[expert]] = self._analyse(pairs, [expert])
        return steps
