"""Branch and cut against brute force and the dynamic programme. It gets no help from the local search."""

import itertools
import random

import numpy as np
import pytest

from corpusdb.coherence.centering.transitions import infer_page_focus
from corpusdb.coherence.metrics.built_in import BUILT_IN
from corpusdb.coherence.metrics.formulas import parse_formula
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import BEFORE, NEXT, Evidence, PairScores
from corpusdb.search import best, best_orders, heuristic, sampled
from corpusdb.search.merged_space import MergedSpace
from corpusdb.search.proving import branch_and_cut, relaxation
from corpusdb.search.proving.programme import Programme
from corpusdb.search.space import Space

import brute

FORMULAS = [
    "M.NOCB", "M.CHEAP", "M.KP", "M.BFP", "PF.BFP", "near", "alike", "early", "nocb, alike", "nocb, early",
    "early, coherence", "3*near + early + 2*coherence", "-continue", "1000000*nocb + alike", "2*nocb + 6*salience",
    "rough, early",
]  # fmt: skip


def metric(formula):
    return BUILT_IN.get(formula) or Metric("own", parse_formula(formula))


def random_text(n, seed, size=1):
    """CF lists, and tables of scope `next`, of scope `next` that is the same both ways, and of scope `before`."""
    near, alike, early = size * np.random.default_rng(seed).uniform(-1, 1, (3, n, n))
    tables = {"near": near, "alike": (alike + alike.T) / 2, "early": early, "rough": np.trunc(1.5 * near) / 1000}
    return brute.random_cfs(random.Random(seed), n, max(4, 2 * n // 3)), tables


def space_of(cfs, tables):
    scopes = {"near": NEXT, "alike": NEXT, "early": BEFORE, "rough": BEFORE}
    scores = {name: PairScores("t", name, scopes[name], tuple(table.ravel())) for name, table in tables.items()}
    return Space(Evidence(cfs, infer_page_focus(cfs), scores=scores))


@pytest.fixture
def unaided(monkeypatch):
    """Solve from a random ordering, so that a bound that is too high would stop the search at a wrong one."""
    monkeypatch.setattr(heuristic, "polish", lambda costs, order, fixed, seed: order)

    def solve(space, costs, first, work=10**10):
        units, start = sampled.draw(space, first, 2, 0)
        known = (int(costs.score([start])[0]), tuple(start.tolist()))
        (score, order), bound = branch_and_cut.solve(costs, units, first is not None, known, work)
        assert sorted(order) == list(range(space.size)) and first in (None, order[0])
        assert costs.score([order]).tolist() == [score]
        return score, bound

    return solve


@pytest.mark.parametrize("seed", range(12))
def test_the_proven_score_equals_brute_force(unaided, seed):
    chance, n = random.Random(seed), 2 + seed % 6
    cfs, parts = brute.random_cfs(chance, n, 4), brute.random_formula(chance, brute.FEATURES[:10])
    space = space_of(cfs, {})
    costs = space.costs(metric(brute.spell(parts)))
    for first in (chance.randrange(n), None):
        score, bound = unaided(space, costs, first)
        assert costs.parts(score) == costs.parts(bound) == min(brute.scores(cfs, parts, first).values())


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("n", [9, pytest.param(11, marks=pytest.mark.slow)])
def test_the_proven_score_equals_the_dynamic_programme(unaided, formula, n):
    for seed, first in enumerate([3, None]):
        space = space_of(*random_text(n, seed + n))
        costs = space.costs(metric(formula))
        assert unaided(space, costs, first) == (best.summary(MergedSpace(costs, first)).score,) * 2


@pytest.mark.parametrize("name", ["near", "alike", "early"])
def test_the_last_decimal_counts_beside_the_largest_values(unaided, name):
    cfs, coarse = random_text(9, 0)
    fine = random_text(9, 1, size=0.001)[1]
    space = space_of(cfs, {name: 9e8 * np.sign(coarse[name]) + fine[name]})
    costs = space.costs(metric(name))
    assert unaided(space, costs, None) == (best.summary(MergedSpace(costs, None)).score,) * 2


@pytest.mark.parametrize("formula", ["M.BFP", "near", "alike", "early", "near + early"])
def test_a_bound_is_true_however_early_the_work_ends(unaided, formula):
    space = space_of(*random_text(11, 5))
    costs = space.costs(metric(formula))
    lowest = best.summary(MergedSpace(costs, None)).score
    results = [unaided(space, costs, None, work) for work in (1, 1_500_000, 3_000_000, 8_000_000)]
    assert all(bound <= lowest <= score for score, bound in results) and results[0][1] < lowest
    assert [bound for _, bound in results] == sorted(bound for _, bound in results)


@pytest.mark.parametrize("formula", ["M.KP", "alike", "early"])
@pytest.mark.parametrize("lie", ["multipliers", "infeasible", "failure"])
def test_no_answer_of_highs_makes_a_false_proof(unaided, monkeypatch, formula, lie):
    highs, chance = relaxation._highs, np.random.default_rng(0)

    def lying(*programme):
        status, values, multipliers = highs(*programme)
        if lie == "multipliers":
            return status, values, multipliers * chance.uniform(0.8, 1.5, len(multipliers))
        return (2 if lie == "infeasible" else 4) if chance.random() < 0.4 else status, values, multipliers

    monkeypatch.setattr(relaxation, "_highs", lying)
    space = space_of(*random_text(10, 2))
    costs = space.costs(metric(formula))
    score, bound = unaided(space, costs, None, 15_000_000)
    assert bound <= best.summary(MergedSpace(costs, None)).score <= score


def variables(programme, costs, order):
    """An ordering as a programme's zeros and ones."""
    tours, pairs, values = programme.tours, programme.pairs, np.zeros(programme.width, int)
    if tours:
        old = 0
        for a, b in itertools.pairwise([tours.depot, *order, tours.depot]):
            new = costs.cbs[a, b] if tours.turns and tours.depot not in (a, b) else 0
            tail, head = (a, b) if tours.is_directed else sorted((a, b))
            shift = bool(old and new and old != new)
            values[: tours.arcs] += (tours.tails == tail) & (tours.heads == head) & (tours.shifts == shift)
            if turns := tours.turns:
                values[tours.arcs : tours.width] += (turns.units == a) & (turns.olds == old) & (turns.news == new)
            old = new
    if pairs:
        values[pairs.start : -1] = np.argsort(order)[pairs.earlier] < np.argsort(order)[pairs.later]
    values[-1] = 1
    return values


@pytest.mark.parametrize("formula", ["M.BFP", "near", "alike", "early", "near + early + coherence", "rough, early"])
def test_every_ordering_keeps_every_constraint_and_costs_its_score(formula):
    costs = space_of(*random_text(5, 3)).costs(metric(formula))
    programme, chance = Programme(costs, False), np.random.default_rng(0)
    orders = list(itertools.permutations(range(5)))
    solutions = np.array([variables(programme, costs, order) for order in orders])
    scores = sum(place_value * solutions @ digits for place_value, digits in programme.parts())
    assert (scores == costs.score(orders)).all()
    assert (programme.equations.matrix @ solutions.T == programme.equations.limits[:, None]).all()
    guesses = chance.choice([0, 0, 0, 0.5, 0.5, 1], (30, programme.width))
    cuts = relaxation.Constraints.stack([programme.cuts(values, np.arange(5)) for values in guesses], programme.width)
    assert len(cuts.limits) and (cuts.matrix @ solutions.T <= cuts.limits[:, None]).all()


@pytest.mark.parametrize("formula", ["M.NOCB", "M.BFP", "alike", "nocb, early"])
def test_listing_the_units_differently_changes_nothing(monkeypatch, formula):
    monkeypatch.setattr(heuristic, "_MOST_MOVES", 10)  # so that it is the solver that finds the ordering
    cfs, tables = random_text(14, 7)
    cfs = [[*cf, f"only in {unit}"] for unit, cf in enumerate(cfs)]
    results = []
    for listed in (list(range(14)), random.Random(0).sample(range(14), 14)):
        space = space_of([cfs[unit] for unit in listed], {k: v[np.ix_(listed, listed)] for k, v in tables.items()})
        costs = space.costs(metric(formula))
        lowest = best_orders.lowest(space, costs, listed.index(2), limit=1, exact_up_to=0, seed=3, effort=0.05)
        results.append(([listed[unit] for unit in lowest.orderings[0][1]], lowest.bound))
    assert results[0] == results[1]


def test_among_ties_the_listed_order_has_no_advantage(monkeypatch):
    """A chain is as good backwards, and its units all look alike but for the two at its ends."""
    monkeypatch.setattr(heuristic, "_MOST_MOVES", 1)
    space = space_of([[]] * 12, {"alike": -np.eye(12, k=1) - np.eye(12, k=-1)})
    costs = space.costs(metric("alike"))
    found = [best_orders.lowest(space, costs, None, limit=1, exact_up_to=0, seed=seed) for seed in range(40)]
    forwards = sum(lowest.orderings[0][1] == tuple(range(12)) for lowest in found)
    assert all(lowest.proven for lowest in found) and 10 <= forwards <= 30
