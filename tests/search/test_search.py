"""The kernels against brute force, closed forms and each other."""

import itertools
import math
import random
import threading
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from corpusdb.coherence.centering.transitions import infer_page_focus
from corpusdb.coherence.features.precedence import PRECEDENCE, Precedence
from corpusdb.coherence.metrics.built_in import BUILT_IN
from corpusdb.coherence.metrics.formulas import parse_formula
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.errors import LimitError
from corpusdb.model import BEFORE, NEXT, Evidence, PairScores
from corpusdb.search import best, counting, dense_count, heuristic, memory, sampled
from corpusdb.search.merged_space import MergedSpace
from corpusdb.search.space import Space

import brute


def space_of(cfs, roles=None, predicates=None):
    return Space(Evidence(cfs, infer_page_focus(cfs), roles, predicates))


@pytest.fixture(params=["sparse", "dense", "dense in passes"])
def kernel(request, monkeypatch):
    """Make texts short enough for brute force take each way of counting."""
    monkeypatch.setattr(dense_count, "_most_classes", lambda _: 0 if request.param == "sparse" else 20_000)
    if request.param == "dense in passes":
        monkeypatch.setattr(dense_count, "_COUNTERS", {"u2": 1, "u4": 3, "u8": 21})
        monkeypatch.setattr(memory, "SMALL", 0)
        monkeypatch.setattr(memory, "available", lambda: 1 << 32)
        monkeypatch.setattr(dense_count.DenseCount, "_split", split_on_three_kinds)


def split_on_three_kinds(plan, room, most_passes):
    split = min(3, len(plan.merged.sizes))
    return split, max(map(sum, plan._passes(split)))


def assert_equals_brute_force(space, metric, first, expected, chance):
    costs = space.costs(metric)
    exact = MergedSpace(costs, first)
    references = chance.choices(list(expected), k=chance.randint(1, 3))
    scores = costs.score(references).tolist()
    assert [costs.parts(s) for s in scores] == [expected[r] for r in references]
    assert counting.classify(exact, scores) == [brute.classify(expected, r) for r in references]
    assert {costs.parts(s): n for s, n in counting.histogram(exact).items()} == Counter(expected.values())

    winners, found = brute.best(expected), best.summary(exact)
    assert (costs.parts(found.score), found.orders) == (expected[winners[0]], len(winners))
    pairs = itertools.combinations(range(space.size), 2)
    leans = [brute.mean(1 if o.index(a) < o.index(b) else -1 for o in winners) for a, b in pairs]
    assert found.mean_signs.tolist() == pytest.approx(leans, abs=1e-12)

    number, top = best.top(exact, 30, space.by_content(), 1)
    assert number == len(winners)
    assert [expected[order] for _, order in top] == sorted(expected.values())[:30]
    assert all(costs.parts(s) == expected[order] for s, order in top)
    assert len({order for _, order in top}) == len(top)
    assert costs.parts(heuristic.lower_bound(costs, first)) <= expected[winners[0]]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(28))
def test_counts_and_best_orders_equal_brute_force(seed, kernel):
    chance = random.Random(seed)
    n = 1 + seed % 7
    cfs = brute.random_cfs(chance, n, chance.randint(3, 6))
    roles = [[chance.choice("SOX") for _ in cf] for cf in cfs]
    space = space_of(cfs, roles)
    formulas = [brute.random_formula(chance) for _ in range(3)]
    metrics = [(BUILT_IN[name], parts) for name, parts in brute.METRICS.items()]
    metrics += [(Metric("own", parse_formula(brute.spell(parts))), parts) for parts in formulas]
    for first in (chance.randrange(n), None):
        counts = {o: brute.features(cfs, o, brute.page_focus(cfs), roles) for o in brute.space(range(n), first)}
        for metric, parts in metrics:
            expected = {order: brute.score(parts, found) for order, found in counts.items()}
            assert_equals_brute_force(space, metric, first, expected, chance)


@pytest.mark.parametrize("seed", range(20))
def test_counts_under_a_precedence_table_equal_brute_force(seed, kernel):
    chance = random.Random(seed)
    n = 2 + seed % 5
    cfs, predicates = brute.random_cfs(chance, n, 3), chance.choices("pqrs", k=n)
    lateness, pairs = {"p": -2, "q": 1, "r": 3}, {("p", "q"): 4, ("q", "r"): -1}
    cost = {(a, b): max(0, lateness.get(a, 0) - lateness.get(b, 0)) for a in "pqrs" for b in "pqrs"}
    cost |= {("p", "q"): 4, ("q", "p"): 0, ("q", "r"): 0, ("r", "q"): 1}
    parts = brute.random_formula(chance, brute.FEATURES[:10])
    chance.choice(parts)["precedence"] = chance.choice([1, 2, -1])
    metric = Metric("learnt", parse_formula(brute.spell(parts)), (PRECEDENCE.learnt(Precedence(lateness, pairs)),))
    space = space_of(cfs, predicates=predicates)
    for first in (chance.randrange(n), None):
        expected = {}
        for order in brute.space(range(n), first):
            counts = brute.features(cfs, order, brute.page_focus(cfs))
            counts["precedence"] = sum(cost[predicates[a], predicates[b]] for a, b in itertools.combinations(order, 2))
            expected[order] = brute.score(parts, counts)
        assert_equals_brute_force(space, metric, first, expected, chance)
        costs, reference = space.costs(metric), chance.choice(list(expected))
        drawn = [expected[tuple(order)] for order in sampled.draw(space, first, 300, 5).tolist()]
        [[counts]] = sampled.classify(space, [costs], [costs.score([reference]).tolist()], first, 300, 5)
        assert counts[:2] == (sum(s < expected[reference] for s in drawn), drawn.count(expected[reference]))
        assert expected[heuristic.search(space, costs, first, 1, 0)[0][1]] == min(expected.values())


@pytest.mark.parametrize("n", range(2, 22))
def test_counts_add_up_and_agree_with_the_sampler_at_every_length(n):
    chance = random.Random(n)
    pool = brute.random_cfs(chance, min(n, 11 if n < 15 else 7), 6)  # repeats keep the long ones quick
    space = space_of(pool + chance.choices(pool, k=n - len(pool)))
    tables = [space.costs(metric) for metric in BUILT_IN.values()]
    scores = [costs.score([range(n)]).tolist() for costs in tables]
    estimates = sampled.classify(space, tables, scores, 0, 50_000, 0)
    for costs, own, [estimate] in zip(tables, scores, estimates, strict=True):
        [counts] = counting.classify(MergedSpace(costs, 0), own)
        assert sum(counts) == math.factorial(n - 1)
        assert [c / sum(counts) for c in counts] == pytest.approx([c / 50_000 for c in estimate], abs=0.012)


@pytest.mark.slow
def test_a_chain_of_21_units_has_one_best_ordering():
    costs = space_of([[f"e{i}", f"e{i + 1}"] for i in range(21)]).costs(BUILT_IN["M.NOCB"])
    exact = MergedSpace(costs, 0)
    assert counting.classify(exact, [0]) == [(0, 1, math.factorial(20) - 1)]
    assert best.summary(exact).mean_signs.tolist() == [1.0] * 210


def test_a_chain_follows_hertzsprung_numbers():
    # Orderings with no two neighbours of the chain side by side: OEIS A002464.
    for n, expected in [(8, 5242), (10, 479306), (12, 63779034), (14, 11661506218)]:
        costs = space_of([[f"e{i}", f"e{i + 1}"] for i in range(n)]).costs(BUILT_IN["M.NOCB"])
        assert counting.histogram(MergedSpace(costs, None))[n - 1] == expected


@pytest.mark.parametrize("name", BUILT_IN)
def test_without_a_shared_entity_all_orderings_tie(name):
    costs = space_of([[f"e{i}"] for i in range(21)]).costs(BUILT_IN[name])
    exact = MergedSpace(costs, 0)
    assert counting.classify(exact, costs.score([range(21)]).tolist()) == [(0, math.factorial(20), 0)]
    assert best.summary(exact).orders == math.factorial(20)


@pytest.mark.parametrize("first", [2, None])
def test_the_sampler_is_uniform(first):
    orders = sampled.draw(space_of([[c] for c in "abcde"]), first, 120_000, 3)
    seen = Counter(map(tuple, orders.tolist()))
    assert set(seen) == set(brute.space(range(5), first))
    assert stats.chisquare(list(seen.values())).pvalue > 0.001
    in_turn = Counter(zip(orders[::2, -1].tolist(), orders[1::2, -1].tolist(), strict=True))
    assert stats.chisquare(list(in_turn.values())).pvalue > 0.001


def test_long_shuffles_put_every_unit_everywhere_alike():
    orders = sampled.draw(space_of([[f"e{i}"] for i in range(40)]), None, 40_000, 0)
    table = np.array([np.bincount(column, minlength=40) for column in orders.T])
    assert stats.chi2.sf(((table - 1000) ** 2 / 1000).sum() * 39 / 40, 39 * 39) > 0.001


@pytest.mark.parametrize(("first", "automaton_cells"), [(0, 10**6), (None, 10**6), (0, 0)])
def test_all_metrics_score_the_same_samples(monkeypatch, first, automaton_cells):
    monkeypatch.setattr(sampled, "_AUTOMATON_CELLS", automaton_cells)
    cfs = brute.random_cfs(random.Random(1), 60, 9)
    space, focus = space_of(cfs), brute.page_focus(cfs)
    tables = [space.costs(metric) for metric in BUILT_IN.values()]
    found = sampled.classify(space, tables, [t.score([range(60)]).tolist() for t in tables], first, 1500, 7)
    drawn = [brute.features(cfs, order, focus) for order in sampled.draw(space, first, 1500, 7).tolist()]
    for parts, [counts] in zip(brute.METRICS.values(), found, strict=True):
        own = brute.score(parts, brute.features(cfs, range(60), focus))
        values = [brute.score(parts, features) for features in drawn]
        assert counts[:2] == (sum(v < own for v in values), values.count(own))


def test_the_first_of_the_top_is_uniform_among_the_best():
    cfs = [["a"], ["a"], ["a", "b"], ["b"], ["c"]]
    space = space_of(cfs)
    exact = MergedSpace(space.costs(BUILT_IN["M.NOCB"]), None)
    seen = Counter(best.top(exact, 1, space.by_content(), seed)[1][0][1] for seed in range(1200))
    assert set(seen) == set(brute.best(brute.scores(cfs, brute.NOCB, None)))
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


def test_the_heuristic_nearly_always_finds_the_exact_best():
    hits = []
    for seed in range(10):
        space = space_of(brute.random_cfs(random.Random(seed), 13, 8))
        for name, first in [("M.NOCB", 0), ("M.KP", None), ("PF.BFP", 0)]:
            costs = space.costs(BUILT_IN[name])
            lowest = best.summary(MergedSpace(costs, first)).score
            [(score, order)] = heuristic.search(space, costs, first, 1, 0)
            assert sorted(order) == list(range(13)) and first in (None, order[0])
            assert heuristic.lower_bound(costs, first) <= lowest <= score
            hits.append(score == lowest)
    assert sum(hits) >= 28


def space_with_real_tables(n, seed):
    chance = random.Random(seed)
    scores = {
        name: PairScores("t", name, scope, tuple(chance.gauss(0, 1) for _ in range(n * n)))
        for name, scope in [("near", NEXT), ("early", BEFORE)]
    }
    return Space(Evidence(brute.random_cfs(chance, n, 8), scores=scores))


REAL_FORMULAS = ["near", "early", "3*near + early + 2*coherence", "nocb + coherence, early"]


@pytest.mark.parametrize("formula", REAL_FORMULAS)
def test_the_heuristic_finds_the_exact_best_of_real_tables(formula):
    for seed, first in enumerate([0, None, 5]):
        space = space_with_real_tables(13, seed)
        costs = space.costs(Metric("real", parse_formula(formula)))
        [(score, order)] = heuristic.search(space, costs, first, 1, 0)
        assert sorted(order) == list(range(13)) and first in (None, order[0])
        assert score == best.summary(MergedSpace(costs, first)).score


@pytest.mark.parametrize("formula", REAL_FORMULAS)
def test_samples_of_real_tables_score_as_the_orderings_that_are_drawn(formula, monkeypatch):
    monkeypatch.setattr(sampled, "_SLICE_STEPS", 1)
    space = space_with_real_tables(23, 0)
    costs = space.costs(Metric("real", parse_formula(formula)))
    drawn = costs.score(sampled.draw(space, 4, 700, 1, costs.metric)).tolist()
    [found] = sampled.classify(space, [costs], [drawn[:3]], 4, 700, 1)
    assert found == [counting.split(Counter(drawn), own) for own in drawn[:3]]


def test_short_memory_names_the_option(monkeypatch):
    monkeypatch.setenv("CORPUSDB_MEMORY", "0.01")
    costs = space_of([[f"e{i}", f"e{i + 1}"] for i in range(21)]).costs(BUILT_IN["M.NOCB"])
    for ask in (lambda exact: counting.classify(exact, [0]), best.summary):
        with pytest.raises(LimitError, match="--exact-up-to 20"):
            ask(MergedSpace(costs, 0))


def test_layers_that_outgrow_a_share_get_all_the_memory_or_stop(monkeypatch):
    chance = random.Random(0)
    costs = space_of([chance.sample("abcdefgh", 3) for _ in range(14)]).costs(BUILT_IN["M.BFP"])
    own = costs.score([range(14)]).tolist()
    expected = counting.classify(MergedSpace(costs, 0), own)
    monkeypatch.setattr(memory, "CORES", 1000)
    monkeypatch.setattr(dense_count, "MOST_CLASSES", 0)
    monkeypatch.setenv("CORPUSDB_MEMORY", "1")
    assert counting.classify(MergedSpace(costs, 0), own) == expected
    monkeypatch.setenv("CORPUSDB_MEMORY", "0.006")
    with pytest.raises(LimitError, match="--exact-up-to 13"):
        counting.classify(MergedSpace(costs, 0), own)


def test_the_pool_runs_fewer_texts_at_once(monkeypatch):
    monkeypatch.setenv("CORPUSDB_MEMORY", "1")
    pool, events = memory.MemoryPool(), []

    def second():
        with pool.reserve(21, 600_000_000, 600_000_000, 1):
            events.append("second")

    with pool.reserve(21, 600_000_000, 600_000_000, 1):
        thread = threading.Thread(target=second)
        thread.start()
        thread.join(0.2)
        events.append("first")
    thread.join()
    assert events == ["first", "second"]


def test_scores_too_wide_for_a_word_are_refused():
    metric = Metric("wide", parse_formula(", ".join(["1000000*nocb + shared"] * 4)))
    with pytest.raises(LimitError, match="smaller weights"):
        space_of([["a"], ["a"], ["b"]]).costs(metric)


@pytest.mark.slow
def test_short_memory_takes_more_passes_and_changes_no_count(monkeypatch):
    chance = random.Random(0)
    costs = space_of([chance.sample("abcdefghijkl", 3) for _ in range(16)]).costs(BUILT_IN["M.BFP"])
    own = costs.score([range(16)]).tolist()
    expected, splits, split = counting.classify(MergedSpace(costs, 0), own), [], dense_count.DenseCount._split
    monkeypatch.setattr(dense_count.DenseCount, "_split", lambda *given: splits.append(split(*given)) or splits[-1])
    monkeypatch.setenv("CORPUSDB_MEMORY", "0.05")
    assert counting.classify(MergedSpace(costs, 0), own) == expected
    assert splits[0][0] > 1 and splits[0][1] <= 50_000_000
