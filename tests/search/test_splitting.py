"""Rates of long texts: splitting against exact counts and closed forms, and `--precision` from end to end."""

import math
import random

import numpy as np
import pytest

from corpusdb.coherence.metrics.built_in import BUILT_IN
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import Evidence
from corpusdb.search import counting, sampled, splitting, walkers
from corpusdb.search.costs import NO_TABLE, Costs, WholeScoring
from corpusdb.search.merged_space import MergedSpace
from corpusdb.search.space import Space

import brute
from helpers import cfs_of, jsonl, text

ANY: Metric = BUILT_IN["M.NOCB"]  # for costs that come from no formula


def costs_of(steps, ahead=NO_TABLE):
    n = len(steps)
    both = np.stack([steps, steps], axis=2).astype(np.int64)
    return Costs(
        ANY, np.ones(1, np.int64), np.zeros(1, np.int64), 1 << 40, [1], np.zeros((n, n), np.uint32), both, ahead
    )


def by_inclusion_and_exclusion(at_least):
    """The orderings with each number of breaks, from those with at least j marked joins that are no break."""
    joins = range(len(at_least))
    exactly = [sum((-1) ** (j - k) * math.comb(j, k) * at_least[j] for j in joins[k:]) for k in joins]
    return exactly[::-1]


def chain(n):
    """Units that each share an entity with their two neighbours, and all orderings by their number of NOCBs."""
    at_least = [math.factorial(n)]
    for blocks in range(n - 1, 0, -1):  # a block of several units can be turned round
        cuts = sum(math.comb(n - blocks - 1, c - 1) * math.comb(blocks, c) * 2**c for c in range(1, blocks + 1))
        at_least.append(cuts * math.factorial(blocks))
    return [[f"e{i}", f"e{i + 1}"] for i in range(n)], by_inclusion_and_exclusion(at_least)


def groups(number, size):
    """The same for groups of units that share one entity."""
    ways = np.array([1], object)  # by the number of marked joins
    for _ in range(number):
        lah = [math.comb(size - 1, j) * math.factorial(size) // math.factorial(size - j) for j in range(size)]
        ways = np.convolve(ways, np.array(lah, object))
    n = number * size
    at_least = [int(each) * math.factorial(n - j) for j, each in enumerate(ways)] + [0] * (number - 1)
    return [[f"g{at // size}"] for at in range(n)], by_inclusion_and_exclusion(at_least)


def by_inversions(n):
    counts = np.array([1], object)
    for k in range(2, n + 1):
        counts = np.convolve(counts, np.ones(k, int).astype(object))
    return counts.tolist()


def true_rate(counts, own):
    return 50 * (2 * sum(counts[:own]) + counts[own]) / sum(counts)


def split(scoring, own, n, first=None, seed=0, precision=0.1):
    return splitting.estimate(scoring, own, sampled.Deck.of(range(n), first, seed), precision)


def assert_close(found, rate, precision=0.1):
    assert found.error <= precision
    assert abs(math.log(found.rate / rate)) < 3.5 * found.error
    assert found.low < found.rate < found.high


@pytest.mark.parametrize(("made", "nocbs"), [(chain(60), 42), (groups(12, 5), 33), (groups(3, 22), 16)])
def test_rates_equal_closed_forms(made, nocbs):
    cfs, counts = made
    assert sum(counts) == math.factorial(len(cfs))
    found = split(Space(Evidence(cfs)).costs(BUILT_IN["M.NOCB"]), nocbs, len(cfs))
    assert true_rate(counts, nocbs) < 1e-8
    assert_close(found, true_rate(counts, nocbs))
    assert found.tied == pytest.approx(100 * counts[nocbs] / sum(counts), rel=4 * found.error)


@pytest.mark.slow
@pytest.mark.parametrize("first", [None, 0])
def test_a_table_of_scope_before_equals_the_count_of_inversions(first):
    costs = costs_of(np.zeros((60, 60)), np.tri(60, k=-1, dtype=np.int64))
    assert_close(split(costs, 450, 60, first), true_rate(by_inversions(60 - (first is not None)), 450))


def test_real_costs_of_both_scopes_equal_the_exact_count():
    chance = np.random.default_rng(0)
    costs = costs_of(
        chance.integers(0, 10**5, (11, 11)), chance.integers(0, 10**4, (11, 11)) * (1 - np.eye(11, dtype=int))
    )
    own = int(costs.score(sampled.Deck.of(range(11), 3, 1).draw(20_000)).min())
    [(better, equal, worse)] = counting.classify(MergedSpace(costs, 3), [own])
    assert_close(split(costs, own, 11, 3, precision=0.03), true_rate([better, equal, worse], 1), 0.03)


@pytest.mark.parametrize(("n", "name", "first"), [(16, "M.BFP", 0), (18, "M.KP", None), (21, "M.BFP", 2)])
def test_centering_metrics_equal_the_exact_count(n, name, first):
    chance = random.Random(n)
    pool = [chance.sample("abcdefg", 2) for _ in range(6)]  # repeats keep the count quick
    costs = Space(Evidence(pool + chance.choices(pool, k=n - 6))).costs(BUILT_IN[name])
    histogram = counting.histogram(MergedSpace(costs, first))
    own = list(histogram)[1]
    rate = true_rate(counting.split(histogram, own), 1)
    assert rate < 0.1
    assert_close(split(costs, own, n, first, precision=0.05), rate, 0.05)


@pytest.mark.slow
def test_a_metric_of_whole_orderings_is_split_too():
    def inversions(orders):
        return [np.triu(orders[:, :, None] > orders[:, None, :]).sum(axis=(1, 2))]

    scoring = WholeScoring.of(ANY, inversions, np.arange(10)[None])
    own = 5 - int(scoring.floors[0])
    assert_close(split(scoring, own, 10, precision=0.2), true_rate(by_inversions(10), 5), 0.2)


@pytest.mark.slow
def test_intervals_cover_as_often_as_they_claim():
    cfs, counts = chain(16)
    costs, rate = Space(Evidence(cfs)).costs(BUILT_IN["M.NOCB"]), true_rate(counts, 6)
    found = [split(costs, 6, 16, seed=seed) for seed in range(40)]
    assert sum(each.low <= rate <= each.high for each in found) >= 34  # fewer has a chance of 0.3%
    errors = [(each.rate / rate - 1) / each.error for each in found]
    assert 0.7 < np.std(errors) < 1.4 and abs(np.mean(errors)) < 0.5


def test_a_failure_gives_a_bound_and_no_estimate(monkeypatch):
    monkeypatch.setattr(walkers.TableWalker, "moves_per_unit", 100_000)
    cfs, counts = chain(60)
    found = split(Space(Evidence(cfs)).costs(BUILT_IN["M.NOCB"]), 0, 60)
    assert (found.rate, found.tied, found.error) == (None, None, None)
    assert found.low <= true_rate(counts, 0) <= found.high < 1e-3


def broken_chain(name, n, joins):
    """A text whose original order keeps the chain's first `joins` joins and no others."""
    cfs, rest = chain(n)[0], range(joins + 1, n)
    return text(name, [cfs[at] for at in (*range(joins + 1), *rest[1::2], *rest[::2])])


RATES = "SELECT text, metric, method, rate, rate_low, rate_high FROM classification WHERE corpus = $c ORDER BY ALL"
FEW = {"samples": 2000, "start": "free", "exact_up_to": 8}


@pytest.mark.slow
def test_precision_refines_only_the_rough_rates_whatever_the_jobs_and_the_listing(db):
    records = [broken_chain("rare", 24, 12), broken_chain("usual", 24, 2), broken_chain("short", 7, 2)]
    db.ingest(jsonl(*records), "c")
    plain = db.compare("c", metrics="M.NOCB", **FEW)
    assert (plain.metrics[0].bounded, plain.metrics[0].imprecise) == (1, 1) and "--precision" in str(plain)
    refined = db.compare("c", metrics="M.NOCB", precision=0.1, jobs=1, **FEW)
    rows = db.sql(RATES, {"c": "c"}).rows
    assert [row["method"] for row in rows] == ["splitting", "exact", "sampled"]
    assert rows[0]["rate"] == pytest.approx(true_rate(chain(24)[1], 11), rel=0.3)
    assert refined.metrics[0].mean_log_rate == pytest.approx(brute.mean(math.log10(row["rate"]) for row in rows))
    assert refined.metrics[0].imprecise == 0 and "precision:0.1" in refined.signature
    assert db.compare("c", metrics="M.NOCB", **FEW).metrics == plain.metrics

    for record in records:  # the same texts under other unit ids
        for unit in record["units"]:
            unit["id"] = f"u{int(unit['id']) * 7 % 29}"
    db.ingest(jsonl(*records), "other")
    db.compare("other", metrics="M.NOCB", precision=0.1, jobs=3, **FEW)
    assert db.sql(RATES, {"c": "other"}).rows == rows
    assert db.check().ok


@pytest.mark.slow
def test_a_pair_is_refined_only_until_its_sign_is_sure(db):
    db.ingest(jsonl(broken_chain("t", 20, 11)), "c")
    stages = "SELECT list(DISTINCT relative_error ORDER BY relative_error DESC) AS aims FROM base_counts WHERE rate > 0"
    # M.BFP prefers the chain's other direction, so its rate is far from M.NOCB's.
    [far] = db.compare("c", metrics=["M.NOCB", "M.BFP"], precision=0.2, **FEW).sign_tests
    assert (far.lower, far.overlapping, db.sql(stages).rows[0]["aims"]) == (1, 0, [0.2])
    [same] = db.compare("c", metrics=["M.NOCB", "x=-shared"], precision=0.2, **FEW).sign_tests
    assert (same.ties, db.sql(stages).rows[0]["aims"]) == (1, [0.2])
    # Other names give other samples of the same rate, and no refinement can part those.
    twin = [[entity.upper() for entity in cf] for cf in cfs_of(broken_chain("t", 20, 11))]
    db.ingest(jsonl(text("t", twin)), "twin")
    [near] = db.compare("c", against="twin", metrics="M.NOCB", precision=0.2, **FEW).sign_tests
    assert (near.overlapping, db.sql(stages).rows[0]["aims"]) == (1, [0.2, 0.1, 0.05])


@pytest.mark.slow
def test_a_bound_is_reported_as_one_and_decides_no_sign(db, monkeypatch):
    monkeypatch.setattr(walkers.TableWalker, "moves_per_unit", 100_000)
    db.ingest(jsonl(text("t", chain(60)[0])), "c")
    found = db.compare("c", metrics=["M.NOCB", "x=nocb, salience"], precision=0.1, full=True, **FEW)
    assert [(row["method"], row["rate"]) for row in db.sql(RATES, {"c": "c"}).rows] == [("splitting", None)] * 2
    assert (found.sign_tests[0].ties, found.metrics[0].bounded) == (1, 1)
    assert 0 < found.metrics[0].at_most < 1e-3
    said = " ".join(str(found).split())
    assert "only bounded from above" in said and "too small to tell which is the lowest" in said
