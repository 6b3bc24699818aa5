"""Steps 1 to 3 of study 2: the named experts against each other and against the random baseline."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from corpusdb.arrays import Array
from corpusdb.errors import LimitError
from corpusdb.model import RB
from corpusdb.search import memory
from corpusdb.stats import anova, crowds
from corpusdb.stats.anova import Analysis
from corpusdb.stats.intervals import bootstrap
from corpusdb.stats.orderings import tau_matrices
from corpusdb.store.places import Places
from corpusdb.words import advice

MOST_TESTED = 30  # experts whose pairs are still tested against each other
_PAIR_BYTES = 1500  # for a pair of the τ matrix, up to when it is printed
_CELL_BYTES = 40  # for a pair's τ on one text, with the copies that the ANOVA makes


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
    """One person's mean τ with the others. `stats.crowds.Standing` explains the rest."""

    chance: float
    p_chance: float
    others: float | None
    p_others: float | None
    same_texts: bool
    flagged: bool


@dataclass(frozen=True)
class PairTau:
    a: str
    b: str
    tau: float
    texts: int


def means(names: Sequence[str], cells: Array, seed: int) -> list[Mean]:
    """Of each column. NaN is a gap."""
    sizes = (~np.isnan(cells)).sum(axis=0).tolist()
    taus = np.nanmean(cells, axis=0).round(14).tolist()
    return [
        Mean(name, tau, low, high, texts)
        for name, tau, (low, high), texts in zip(names, taus, bootstrap(cells, seed), sizes, strict=True)
    ]


def with_others(orderings: Places) -> Array:
    """Each ordering's mean τ with the others of its text, of which there must be some."""
    found = np.empty(len(orderings))
    for batch in orderings.batches():
        found[batch.entries] = (tau_matrices(batch.places).sum(axis=2) - 1) / (batch.entries.shape[1] - 1)
    return found


def renumbered(numbers: Array) -> Array:
    """From 0 and without gaps, in the same order."""
    return np.unique(numbers, return_inverse=True)[1]


def _check_memory(need: int, what: str) -> None:
    if need > memory.SMALL and need > (free := memory.available()):
        raise LimitError(
            f"{what} needs about {need / 1e9:.2f} GB of memory, and {free / 1e9:.2f} GB is free. Choose fewer people "
            "with --orderer or fewer texts with --where, or free some memory."
        )


class Panel:
    """Named experts' orderings of texts that at least two of them ordered.

    `orderers` has the names that the orderings count in, and `with_random` each ordering's τ with RB.
    """

    def __init__(self, orderings: Places, orderers: Sequence[str], with_random: Array) -> None:
        self.names = [orderers[number] for number in np.unique(orderings.orderer).tolist()]
        self._orderings = replace(orderings, text=renumbered(orderings.text), orderer=renumbered(orderings.orderer))
        self.texts = int(self._orderings.text.max(initial=-1)) + 1

        experts = len(self.names)
        is_complete = (orderings.cover == experts) & (experts <= MOST_TESTED)
        self._random = with_random[is_complete].reshape(-1, max(experts, 1))
        _check_memory(len(self._random) * experts**2 // 2 * _CELL_BYTES, "The test of the pairs of experts")
        complete = self._orderings.keep(is_complete)
        self._pairs = np.empty((len(self._random), experts, experts))
        for batch in complete.batches():
            self._pairs[batch.entries[:, 0] // experts] = tau_matrices(batch.places)

    def matrix(self) -> list[PairTau]:
        """The mean τ of every two experts, over the texts that both ordered."""
        experts = len(self.names)
        keys: Array = np.zeros(0, int)  # the pairs met so far, each as one number
        sums: Array = np.zeros(0)
        texts: Array = np.zeros(0)
        for batch in self._orderings.batches():
            a, b = np.triu_indices(batch.entries.shape[1], 1)
            people = self._orderings.orderer[batch.entries]
            keys, rows = np.unique(np.append(keys, people[:, a] * experts + people[:, b]), return_inverse=True)
            taus = tau_matrices(batch.places)[:, a, b]
            sums = np.bincount(rows, np.append(sums, taus))
            texts = np.bincount(rows, np.append(texts, np.ones(taus.size)))
            _check_memory(len(keys) * _PAIR_BYTES, f"The τ matrix of {experts:,} people")
        pairs = zip(keys.tolist(), (sums / texts).round(14).tolist(), texts.astype(int).tolist(), strict=True)
        return [PairTau(self.names[key // experts], self.names[key % experts], tau, n) for key, tau, n in pairs]

    def each(self, fixed_start: bool, seed: int) -> list[Expert]:
        """Each expert's mean τ with the others, and how that stands against chance and against them."""
        orderings = self._orderings
        separation = np.empty(len(orderings))
        for batch in orderings.batches():
            separation[batch.entries] = crowds.separation(batch.places)
        answers = crowds.Answers(orderings.text, orderings.orderer, with_others(orderings), orderings.units, separation)
        standings = crowds.standings(answers, len(self.names), fixed_start)
        return [
            Expert(**vars(mean), **standing._asdict(), flagged=standing.flagged)
            for mean, standing in zip(self._means(answers, seed), standings, strict=True)
        ]

    def _means(self, answers: crowds.Answers, seed: int) -> list[Mean]:
        if len(self.names) <= MOST_TESTED:
            cells = np.full((self.texts, len(self.names)), np.nan)
            cells[answers.text, answers.person] = answers.tau
            return means(self.names, cells, seed)
        # That table would be mostly gaps. People with equally many texts share one, each with their own texts.
        sizes, by_person = np.bincount(answers.person), np.argsort(answers.person, kind="stable")
        found: dict[str, Mean] = {}
        for size in np.unique(sizes).tolist():
            names = [self.names[person] for person in np.flatnonzero(sizes == size).tolist()]
            own = answers.tau[by_person][sizes[answers.person[by_person]] == size]
            found.update(zip(names, means(names, own.reshape(-1, size).T, seed), strict=True))
        return [found[name] for name in self.names]

    def _analyse(self, pairs: list[tuple[int, int]], against_random: list[int]) -> Analysis:
        labels = [f"{self.names[a]}-{self.names[b]}" for a, b in pairs]
        labels += [f"{self.names[expert]}-{RB}" for expert in against_random]
        left, right = zip(*pairs, strict=True)
        return anova.analyse(labels, np.hstack([self._pairs[:, left, right], self._random[:, against_random]]))

    def against_each_other(self) -> Analysis:
        if len(self.names) > MOST_TESTED:
            return Analysis(
                [], [], 0, f"it takes at most {MOST_TESTED} experts" + advice("; choose some with --orderer")
            )
        if not len(self._pairs):
            return Analysis(
                [], [], 0, "no text was ordered by all the experts" + advice("; choose some with --orderer")
            )
        pairs = list(itertools.combinations(range(len(self.names)), 2))
        if len(pairs) == 1:
            return replace(self._analyse(pairs, []), why_not="two experts make only one pair")
        return self._analyse(pairs, [])

    def against_random(self, alone: list[int]) -> dict[str | None, Analysis]:
        """For the majority, under the key None, and for each expert who stands alone."""
        if not len(self._pairs):
            return {}
        majority = [expert for expert in range(len(self.names)) if expert not in alone]
        steps: dict[str | None, Analysis] = {None: self._analyse(list(itertools.combinations(majority, 2)), majority)}
        for expert in alone:
            pairs = [(min(other, expert), max(other, expert)) for other in majority]
            steps[self.names[expert]] = self._analyse(pairs, [expert])
        return steps
