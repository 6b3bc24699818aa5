"""Steps 1 to 3 of study 2: the named experts against each other and against the random baseline."""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import RB
from corpusdb.services.study import Study
from corpusdb.stats import anova
from corpusdb.stats.anova import Analysis
from corpusdb.stats.intervals import bootstrap
from corpusdb.store import taus
from corpusdb.words import natural

MOST_TESTED = 30  # experts whose pairs are still tested against each other


@dataclass(frozen=True)
class Mean:
    """A mean τ over texts, with its 95% interval."""

    name: str
    tau: float
    low: float | None
    high: float | None
    texts: int


@dataclass(frozen=True)
class PairTau:
    a: str
    b: str
    tau: float
    texts: int


def means(names: list[str], cells: Array, seed: int) -> list[Mean]:
    """Of each column. NaN is a gap."""
    sizes = (~np.isnan(cells)).sum(axis=0).tolist()
    taus = np.nanmean(cells, axis=0).round(14).tolist()
    return [
        Mean(name, tau, *ends, n) for name, tau, ends, n in zip(names, taus, bootstrap(cells, seed), sizes, strict=True)
    ]


class Panel:
    """The τ of every two named experts, and of each with RB, on the texts that take part."""

    def __init__(self, study: Study) -> None:
        rows = study.query("tau_matrix")
        self.names = sorted({row[side] for row in rows for side in "ab"}, key=natural)
        place = {name: at for at, name in enumerate(self.names)}
        matrix = [PairTau(*sorted((row["a"], row["b"]), key=natural), row["tau"], row["texts"]) for row in rows]  # type: ignore[call-arg]
        self.matrix = sorted(matrix, key=lambda pair: (place[pair.a], place[pair.b]))

        pairs = taus.expert_pairs(study, self.names)
        texts, a, b, tau = (np.asarray(pairs[column]) for column in ("text_id", "a", "b", "tau"))
        row = np.cumsum(np.diff(texts, prepend=texts[:1]) != 0)
        k, n = len(self.names), int(row.max(initial=-1)) + 1
        sums, partners = np.zeros((n, k)), np.zeros((n, k))
        for side in (a, b):
            np.add.at(sums, (row, side), tau)
            np.add.at(partners, (row, side), 1)
        self._with_others = np.divide(sums, partners, out=np.full((n, k), np.nan), where=partners > 0)

        complete = (np.count_nonzero(partners, axis=1) == k) & (k <= MOST_TESTED)
        self.incomplete = n - int(complete.sum())
        kept, at = complete[row], (np.cumsum(complete) - 1)[row]
        self._pairs = np.zeros((n - self.incomplete, k, k))
        self._pairs[at[kept], a[kept], b[kept]] = self._pairs[at[kept], b[kept], a[kept]] = tau[kept]
        self._random = np.zeros((n - self.incomplete, k))
        random = taus.with_random(study, self.names)
        at_of = dict(zip(texts[kept].tolist(), at[kept].tolist(), strict=True))
        rows_at = np.array([at_of.get(text, -1) for text in random["text_id"].tolist()], int)
        self._random[rows_at[rows_at >= 0], np.asarray(random["expert"])[rows_at >= 0]] = random["tau"][rows_at >= 0]

    def each(self, seed: int) -> list[Mean]:
        """Each expert's mean τ with the others."""
        return means(self.names, self._with_others, seed)

    def _analyse(self, pairs: list[tuple[int, int]], against_random: list[int]) -> Analysis:
        labels = [f"{self.names[a]}-{self.names[b]}" for a, b in pairs] + [
            f"{self.names[e]}-{RB}" for e in against_random
        ]
        left, right = zip(*pairs, strict=True)
        return anova.analyse(labels, np.hstack([self._pairs[:, left, right], self._random[:, against_random]]))

    def against_each_other(self) -> Analysis:
        pairs = list(itertools.combinations(range(len(self.names)), 2))
        if len(self.names) > MOST_TESTED:
            return Analysis([], [], 0, f"it takes at most {MOST_TESTED} experts; choose some with --orderer")
        if not len(self._pairs):
            return Analysis([], [], 0, "no text was ordered by all the experts; choose some with --orderer")
        if len(pairs) == 1:
            return replace(self._analyse(pairs, []), why_not="two experts make only one pair")
        return self._analyse(pairs, [])

    def against_random(self, alone: list[int]) -> dict[str, Analysis]:
        """For the majority, under the key '', and for each expert who stands alone."""
        if not len(self._pairs):
            return {}
        majority = [expert for expert in range(len(self.names)) if expert not in alone]
        steps = {"": self._analyse(list(itertools.combinations(majority, 2)), majority)}
        for expert in alone:
            pairs = [(min(other, expert), max(other, expert)) for other in majority]
            steps[self.names[expert]] = self._analyse(pairs, [expert])
        return steps
