"""Learning a formula from references, with the amount of regularisation chosen by cross-validation."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.features import FUSED as FEATURES
from corpusdb.features import grid
from corpusdb.features import precedence as precedence_feature
from corpusdb.features.precedence import Precedence
from corpusdb.learning import lasso
from corpusdb.learning.precedence import Leans
from corpusdb.metrics.metric import Metric
from corpusdb.model import FIXED
from corpusdb.search import sampled
from corpusdb.search.space import Space, all_orders
from corpusdb.stats import orderings
from corpusdb.store.contents import Scorable

PRECEDENCE = "precedence"
GRID_FEATURES = [feature.name for feature in grid.ROLE_FEATURES]
FOLDS = 5
_PENALTIES = [0.95, 0.7, 0.5, 0.3, 0.15, 0.07, 0.03, 0.01]  # shares of the one that leaves no feature
# How hard each feature is penalised, if not by 1. `nocb` is known to work, and the role features only refine `shared`.
_PRIORS = {"nocb": 0.5, **dict.fromkeys(GRID_FEATURES, 3.0), PRECEDENCE: 0.0}
_SLACK = 0.5  # standard errors by which a more regularised setting may trail the best
_EMPHASES = (0, 1, 2, 4)  # on precedence, relative to its fitted weight
_CANDIDATES = 2000
_LARGEST_COST = 30


class Contest(NamedTuple):
    """The references that share one search space, and orderings that stand for it: all, or a sample.

    The references are the first `references` rows of `features` and `signs`. `signs` has a column per pair of
    units, and is empty where nothing needs it.
    """

    references: int
    features: Array
    signs: Array


class Example:
    """One text, ready to learn from. Texts of one `group` are never parted by a fold."""

    def __init__(
        self, text: Scorable, references: Sequence[Sequence[str]], group: int, start: str, seed: int, pairs: bool
    ) -> None:
        self.text, self.group, self.space = text, group, Space(text.evidence)
        self.references = np.array([[text.unit_ids.index(unit) for unit in order] for order in references])
        self.by_first: dict[int | None, Array] = {None: self.references}
        if start == FIXED:
            firsts = self.references[:, 0]
            self.by_first = {first: self.references[firsts == first] for first in sorted(set(firsts.tolist()))}
        self.contests = []
        for first, chosen in self.by_first.items():
            few = math.factorial(min(self.space.size - (first is not None), 10)) <= _CANDIDATES
            others = all_orders(self.space.size, first) if few else sampled.draw(self.space, first, _CANDIDATES, seed)
            orders = np.vstack([chosen, others])
            features = self.space.count_fused(orders).astype(np.float32)
            self.contests.append(Contest(len(chosen), features, orderings.signs(orders if pairs else orders[:0])))
        self.moments = self.measure(None)

    def columns(self, contest: Contest, leans: Array | None) -> Array:
        """The features, and then the cost of going against `leans`, up to a constant."""
        against = np.zeros(len(contest.features), np.float32) if leans is None else contest.signs @ leans / -2
        return np.column_stack([contest.features, against])

    def measure(self, leans: Array | None) -> tuple[Array, Array]:
        """The gap and the spread that `lasso` takes, scaled so that long texts count no more than short ones."""
        gap, spread, steps = (np.zeros(len(FEATURES) + 1), np.zeros((len(FEATURES) + 1,) * 2), self.space.size - 1)
        for contest in self.contests:
            own, others = np.split(self.columns(contest, leans).astype(float), [contest.references])
            share, middle = contest.references / len(self.references), others.mean(axis=0)
            others -= middle
            gap += share * (own.mean(axis=0) - middle) / math.sqrt(steps)
            spread += share * (others.T @ others) / (len(others) * steps)
        return gap, spread

    def losses(self, weights: Array, leans: Array | None, objective: str) -> Array:
        """For each column of `weights`, the rate or minus τ, as far as the candidates tell."""
        total = np.zeros(weights.shape[1])
        for contest in self.contests:
            own, others = np.split((self.columns(contest, leans) @ weights).round(4), [contest.references])
            if objective == "rate":
                total += (np.sign(own[:, None] - others).mean(axis=1) + 1).sum(axis=0) / 2
            else:
                mine, theirs = np.split(contest.signs, [contest.references])
                best = others == others.min(axis=0)
                total -= (theirs @ mine.sum(axis=0).astype(np.float32) / mine.shape[1]) @ best / best.sum(axis=0)
        return total / len(self.references)


def folds(examples: Sequence[Example]) -> list[tuple[list[Example], list[Example]]]:
    """Each fold's training and held-out texts. Groups go, the largest first, to the fold that has fewest."""
    groups: dict[int, list[Example]] = {}
    for example in examples:
        groups.setdefault(example.group, []).append(example)
    held: list[list[Example]] = [[] for _ in range(FOLDS)]
    for group in sorted(groups, key=lambda group: (-len(groups[group]), group)):
        min(held, key=len).extend(groups[group])
    return [([e for other in held if other is not fold for e in other], fold) for fold in held]


class Learner:
    def __init__(self, examples: Sequence[Example], features: Sequence[str], objective: str) -> None:
        self.objective = objective
        self.has_table = PRECEDENCE in features
        self.chosen = np.array([name in features for name in (*FEATURES, PRECEDENCE)])
        self.priors = np.array([_PRIORS.get(name, 1.0) for name in (*FEATURES, PRECEDENCE)])
        self.predicates = sorted({str(p) for e in examples for p in e.text.evidence.predicates or ()})
        number = {predicate: at for at, predicate in enumerate(self.predicates)}
        self._observed: dict[Example, tuple[Array, Array, Array]] = {}
        for example in examples if self.has_table else ():
            own = np.array([number[str(predicate)] for predicate in example.text.evidence.predicates or ()])
            a, b = orderings.pairs(len(own))
            self._observed[example] = own[a], own[b], orderings.mean_signs(example.references)

    def _table(self, examples: Sequence[Example]) -> Leans | None:
        if not self.has_table:
            return None
        columns = zip(*(self._observed[example] for example in examples), strict=True)
        return Leans(len(self.predicates), *map(np.concatenate, columns))

    def _leans(self, table: Leans | None, examples: Sequence[Example], unseen: bool) -> Sequence[Array | None]:
        """Each text's pairs under the table. Its own evidence is taken away, unless the text is `unseen`."""
        if table is None:
            return [None] * len(examples)
        a, b, observed = map(np.concatenate, zip(*(self._observed[example] for example in examples), strict=True))
        ends = np.cumsum([len(self._observed[example][0]) for example in examples])
        return np.split(table.of(a, b, None if unseen else observed).astype(np.float32), ends[:-1])

    def _candidates(self, examples: Sequence[Example]) -> tuple[Array, Leans | None]:
        """A column of weights for each setting, the most regularised first. The last row weighs precedence."""
        table = self._table(examples)
        leans = self._leans(table, examples, unseen=False)
        moments = [e.measure(own) if table else e.moments for e, own in zip(examples, leans, strict=True)]
        gap, spread = (np.mean(values, axis=0) for values in zip(*moments, strict=True))
        columns = []
        for emphasis in _EMPHASES if table else (0,):
            chosen = self.chosen & np.append(np.ones(len(FEATURES), bool), emphasis > 0)
            found = np.zeros((len(_PENALTIES), len(chosen)))
            if chosen.any():
                found[:, chosen] = lasso.path(gap[chosen], spread[chosen][:, chosen], self.priors[chosen], _PENALTIES)
            columns += [self._rounded(weights, spread, emphasis) for weights in found]
        return np.array(columns, np.float32).T, table

    @staticmethod
    def _rounded(weights: Array, spread: Array, emphasis: int) -> Array:
        """Whole weights for the features, and what a lean of 1 then costs."""
        largest, precedence = abs(weights[:-1]).max(), max(0.0, weights[-1]) * emphasis
        if not precedence:
            return np.append(lasso.whole_numbers(weights[:-1], spread[:-1, :-1]), 0)
        scale = min(lasso.LARGEST / max(largest, 1e-12), _LARGEST_COST / precedence)
        return np.append(np.rint(weights[:-1] * scale), precedence * scale)

    def learn(self, examples: Sequence[Example], name: str) -> Metric:
        losses = []
        for training, held in folds(examples):
            if training and held:
                weights, table = self._candidates(training)
                leans = self._leans(table, held, unseen=True)
                losses += [e.losses(weights, own, self.objective) for e, own in zip(held, leans, strict=True)]
        weights, table = self._candidates(examples)
        behind = np.array(losses) - np.array(losses)[:, [np.mean(losses, axis=0).argmin()]]
        close = behind.mean(axis=0) <= _SLACK * behind.std(axis=0) / math.sqrt(len(behind)) + 1e-12
        usable = close & weights.any(axis=0)
        return self._metric(name, weights[:, (usable if usable.any() else weights.any(axis=0)).argmax()], table)

    def _metric(self, name: str, weights: Array, table: Leans | None) -> Metric:
        terms = [(feature, int(weight)) for feature, weight in zip(FEATURES, weights, strict=False) if weight]
        terms.sort(key=lambda term: -abs(term[1]))
        if table is None or not weights[-1]:
            return Metric(name, (tuple(terms) or ((FEATURES[self.chosen.argmax() % len(FEATURES)], 0),),))
        lateness = np.rint(table.lateness * weights[-1]).astype(int)
        a, b = table.pairs
        costs = np.rint(-table.of(a, b) * weights[-1]).astype(int)
        own = costs != lateness[a] - lateness[b]
        names = self.predicates
        precedence = Precedence(
            {names[at]: int(lateness[at]) for at in np.flatnonzero(lateness)},
            {(names[x], names[y]): int(cost) for x, y, cost in zip(a[own], b[own], costs[own], strict=True)},
        )
        return Metric(name, ((*terms, (PRECEDENCE, 1)),), (precedence_feature.PRECEDENCE.learnt(precedence),))
