"""The functions that need no database, against the papers' worked examples and other libraries."""

import random

import pytest
from scipy import stats

import corpusdb
from corpusdb.coherence.centering.transitions import infer_page_focus
from corpusdb.coherence.metrics.formulas import parse_formula
from corpusdb.coherence.metrics.metric import Metric

import brute
from helpers import AMPHORA, TORC


def marks(cfs):
    return [step.name + "*" * ("cheapness" in step.violations) for step in corpusdb.transitions(cfs)]


def test_the_papers_transitions():
    assert marks(TORC) == ["retain", "continue*", "nocb"]
    assert marks(AMPHORA) == ["continue", "smooth_shift*", "nocb", "continue", "smooth_shift*"]


@pytest.mark.parametrize(
    ("metric", "torc", "amphora"),
    [
        ("M.NOCB", (0, 2, 4), (0, 16, 104)),
        ("M.CHEAP", (4, 2, 0), (114, 6, 0)),
        ("M.KP", (2, 4, 0), (98, 20, 2)),
        ("M.BFP", (0, 2, 4), (24, 2, 94)),
    ],
)
def test_the_worked_counts(metric, torc, amphora):
    for cfs, expected in ((TORC, torc), (AMPHORA, amphora)):
        found = corpusdb.classify(cfs, metric)
        assert (found.better, found.equal, found.worse, found.method) == (*expected, "exact")
        assert found.rate == float(brute.rate(expected))


@pytest.mark.parametrize(
    ("metric", "number", "tau"),
    [
        ("M.NOCB", 16, 0.4),
        ("M.KP", 8, 0.467),
        ("M.BFP", 6, 0.467),
        ("PF.NOCB", 4, 0.467),
        ("PF.KP", 2, 0.467),
        ("PF.BFP", 2, 0.467),
    ],
)
def test_the_worked_best_orders(metric, number, tau):
    found = corpusdb.best_orders(AMPHORA, metric)
    assert (found.count, round(found.tau, 3)) == (number, tau)
    assert found.orders == brute.best(brute.scores(AMPHORA, brute.METRICS[metric], 0))
    assert found.before[3][1] == pytest.approx(brute.mean(order.index(3) < order.index(1) for order in found.orders))


def test_tau_takes_orderings_and_not_positions():
    assert corpusdb.kendall_tau((0, 2, 3, 1), (1, 2, 3, 0)) == -2 / 3
    chance = random.Random(0)
    for n in range(2, 12):
        a, b = chance.sample(range(n), n), chance.sample(range(n), n)
        expected = stats.kendalltau([a.index(u) for u in range(n)], [b.index(u) for u in range(n)]).statistic
        assert corpusdb.kendall_tau(a, b) == pytest.approx(expected)


def test_the_page_focus_ignores_the_order_of_units():
    for seed in range(200):
        cfs = brute.random_cfs(random.Random(seed), 5)
        assert infer_page_focus(cfs) == infer_page_focus(cfs[::-1]) == brute.page_focus(cfs)


@pytest.mark.slow
def test_sampled_intervals_cover_the_exact_rate_as_often_as_they_claim():
    covered, widths = [], []
    for seed in range(600):
        cfs = brute.random_cfs(random.Random(seed % 30), 8)
        metric = ("M.NOCB", "M.KP", "M.BFP")[seed % 3]
        found = corpusdb.classify(cfs, metric, exact_up_to=0, samples=400, seed=seed)
        covered.append(found.rate_low <= corpusdb.classify(cfs, metric).rate <= found.rate_high)
        widths.append(found.rate_high - found.rate_low)
    assert brute.mean(covered) >= 0.95
    assert max(widths) < 12


def test_samples_depend_on_the_seed_and_the_cf_lists_alone():
    cfs = brute.random_cfs(random.Random(3), 30, 12)
    first, again, other = (corpusdb.classify(cfs, samples=5000, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    # M.NOCB scores an ordering and its reverse alike, so listing the units backwards must change nothing.
    assert corpusdb.classify(cfs, start="free", samples=5000) == corpusdb.classify(
        cfs[::-1], start="free", samples=5000
    )


@pytest.mark.parametrize(
    ("typed", "spelt"),
    [
        ("9 * nocb-5*shared", "9*nocb - 5*shared"),
        ("-continue,+2retain", "-continue, 2*retain"),
        ("NOCB + nocb", "2*nocb"),
    ],
)
def test_formulas_have_one_spelling(typed, spelt):
    assert Metric("m", parse_formula(typed)).formula == spelt


@pytest.mark.parametrize(
    "formula", ["", "nocb,", "nocb shared", "1.5.1*nocb", "nocb*2", "3", "nocbs", "precedence", "9999999*nocb"]
)
def test_bad_formulas_are_refused(formula):
    with pytest.raises(corpusdb.InputError, match="formula"):
        corpusdb.classify(TORC, formula)


def test_bad_arguments_are_refused():
    for call in (
        lambda: corpusdb.kendall_tau("ab", "ac"),
        lambda: corpusdb.kendall_tau("a", "a"),
        lambda: corpusdb.classify(["ab", "bc"]),
        lambda: corpusdb.classify(TORC, "grid_ss"),
        lambda: corpusdb.classify(TORC, "M.NOBC"),
        lambda: corpusdb.best_orders([["a"]] * 22),
    ):
        with pytest.raises(corpusdb.CorpusDBError):
            call()


def test_a_metric_is_read_as_in_the_studies():
    assert (
        corpusdb.classify(TORC, "M.MINE=nocb") == corpusdb.classify(TORC, "m.nocb") == corpusdb.classify(TORC, "nocb")
    )
    assert corpusdb.classify(TORC, "0.5*nocb - .25*shared").score == (0.5 - 0.25 * 2,)
