"""The tests and intervals against the published tables, SciPy and statsmodels."""

import itertools
import random

import numpy as np
import pandas
import pytest
from scipy import stats
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multitest import multipletests

from corpusdb.services.studies.evaluate import measures
from corpusdb.stats import anova, chance
from corpusdb.stats.intervals import rate_interval
from corpusdb.stats.orderings import similarities
from corpusdb.stats.significance import holm, paired_t_test, sign_test

import brute


@pytest.mark.parametrize(("lower", "greater", "p"), [(18, 2, 0.0), (16, 2, 0.001), (12, 3, 0.018), (42, 31, 0.121)])
def test_the_sign_tests_of_2004(lower, greater, p):
    found = sign_test("a", "b", lower, greater, 0)
    assert round(found.p_one_sided, 3) == p
    assert found.paper_winner == ("a" if p < 0.025 else None)


def test_sign_tests_agree_with_scipy():
    for lower, greater in [(0, 1), (5, 5), (3, 9), (146, 49), (1000, 1100), (0, 3000)]:
        assert sign_test("a", "b", lower, greater, 2).p == pytest.approx(stats.binomtest(lower, lower + greater).pvalue)
    assert sign_test("a", "b", 0, 0, 9).p == 1


def test_the_smaller_tail_of_a_sign_test_agrees_with_scipy():
    assert sign_test("a", "b", 9, 3, 0).p_one_sided == pytest.approx(stats.binomtest(3, 12, alternative="less").pvalue)


@pytest.mark.parametrize("texts", [2, 7, 300])
def test_paired_t_tests_agree_with_scipy(texts):
    a, b = np.random.default_rng(texts).normal(size=(2, texts))
    assert paired_t_test(a - b) == pytest.approx(stats.ttest_rel(a, b).pvalue)


def test_holm_agrees_with_statsmodels():
    ps = np.random.default_rng(0).random(12) ** 3
    assert holm(ps.tolist()) == pytest.approx(multipletests(ps, method="holm")[1])


def published(names, means, f):
    """Cells for 16 texts that have exactly these means and this F."""
    k, means = len(means), np.array(means)
    noise = np.random.default_rng(0).normal(size=(16, k))
    noise -= noise.mean(0) + noise.mean(1, keepdims=True) - noise.mean()
    error = 16 * ((means - means.mean()) ** 2).sum() / (k - 1) / f * (k - 1) * 15
    return anova.analyse(names.split(), means + noise * np.sqrt(error / (noise**2).sum()))


PAIRS = ("01 02 03 12 13 23", [0.692, 0.717, 0.258, 0.758, 0.300, 0.192], 14.931)
MAJORITY = ("01 02 12 0R 1R 2R", [0.692, 0.717, 0.758, 0.323, 0.347, 0.352], 18.762)
LONER = ("03 13 23 3R", [0.258, 0.300, 0.192, 0.302], 1.223)
METRICS = ("EXP PF.BFP PF.NOCB PF.KP M.NOCB RB", [0.722, 0.629, 0.606, 0.571, 0.487, 0.341], 19.111)


@pytest.mark.parametrize(
    ("table", "expected"),
    [(PAIRS, [0.280, 0.335]), (MAJORITY, [0.201, 0.240]), (LONER, [0.176, 0.217]), (METRICS, [0.124, 0.149])],
)
def test_the_critical_differences_of_2005(table, expected):
    found = published(*table)
    assert found.anova.f == pytest.approx(table[2])
    assert [round(value, 3) for value in found.critical_difference.values()] == expected


def stars(table):
    return {(c.a, c.b): c.stars for c in published(*table).contrasts if c.stars}


def test_the_stars_and_the_stand_alone_expert_of_2005():
    assert stars(PAIRS) == {tuple(sorted(p)): "**" for p in itertools.product(["01", "02", "12"], ["03", "13", "23"])}
    assert anova.stand_alone(4, published(*PAIRS)) == [3]
    assert stars(MAJORITY) == dict.fromkeys(itertools.product(["01", "02", "12"], ["0R", "1R", "2R"]), "**")
    assert stars(LONER) == {} and round(published(*LONER).anova.p, 3) == 0.312
    found = stars(METRICS)
    assert all((metric, "RB") in found for metric in ("PF.BFP", "PF.NOCB", "PF.KP", "M.NOCB"))
    assert [b for a, b in found if a == "EXP"] == ["PF.KP", "M.NOCB", "RB"]


@pytest.mark.parametrize(
    ("experts", "outsiders", "expected"), [(5, {1, 4}, [1, 4]), (4, {2, 3}, []), (3, {0}, [0]), (5, set(), [])]
)
def test_the_stand_alone_rule_needs_a_majority(experts, outsiders, expected):
    pairs = list(itertools.combinations(range(experts), 2))
    means = [0.1 if len(outsiders.intersection(pair)) == 1 else 0.8 for pair in pairs]
    assert anova.stand_alone(experts, published("x " * len(pairs), means, 50 if outsiders else 1e30)) == expected


@pytest.mark.parametrize(("texts", "conditions"), [(2, 2), (16, 6), (40, 3)])
def test_anova_agrees_with_statsmodels(texts, conditions):
    cells = np.random.default_rng(texts).normal(size=(texts, conditions)) * np.arange(1, conditions + 1)
    found = anova.analyse(list(map(str, range(conditions))), cells)
    frame = pandas.DataFrame([(t, c, value) for (t, c), value in np.ndenumerate(cells)], columns=["t", "c", "tau"])
    expected = AnovaRM(frame, "tau", "t", ["c"]).fit().anova_table.iloc[0].tolist()
    f, df1, df2, p = found.anova.f, found.anova.df1, found.anova.df2, found.anova.p
    assert [f, df1, df2, p] == pytest.approx(expected)
    assert found.anova.partial_eta_squared == pytest.approx(f * df1 / (f * df1 + df2))

    centring = np.eye(conditions) - 1 / conditions
    roots = np.linalg.eigvalsh(centring @ np.cov(cells.T) @ centring)
    epsilon = roots.sum() ** 2 / (df1 * (roots**2).sum())
    assert found.anova.epsilon == pytest.approx(epsilon)
    assert found.anova.p_greenhouse_geisser == pytest.approx(stats.f.sf(f, df1 * epsilon, df2 * epsilon))
    ps = [stats.ttest_rel(a, b).pvalue for a, b in itertools.combinations(cells.T, 2)]
    assert [c.p for c in found.contrasts] == pytest.approx(ps)
    assert [c.p_holm for c in found.contrasts] == pytest.approx(multipletests(ps, method="holm")[1])


def test_data_without_variance_gets_a_reason_and_no_f():
    found = anova.analyse("abc", np.array([[0.1, 0.2, 1 / 3]]) + np.arange(5)[:, None] / 7)
    assert found.anova is None and "no variance" in found.why_not


@pytest.mark.parametrize(("better", "equal"), [(0, 0), (10, 25), (0, 200), (199, 1)])
def test_a_rate_interval_is_the_mean_of_two_clopper_pearson_intervals(better, equal):
    ends = [stats.binomtest(k, 200).proportion_ci(0.975) for k in (better, better + equal)]
    assert rate_interval(better, equal, 200) == pytest.approx(100 * np.mean(ends, axis=0))


FUNCTIONS = [measures.kendall_tau, measures.perfect_match, measures.position_accuracy, measures.lcs]


def measured(orders, references):
    return np.array(list(similarities(np.array([orders]), np.array([references]), FUNCTIONS).values()))[:, 0]


def test_the_ordering_measures_match_cases_worked_by_hand():
    reference = np.array([[0, 1, 2, 3, 4]])
    orders = np.array([[0, 1, 2, 3, 4], [4, 3, 2, 1, 0], [1, 2, 3, 4, 0], [0, 2, 1, 4, 3]])
    tau, perfect, accuracy, lcs = measured(orders, reference)[:, :, 0].tolist()
    assert tau == pytest.approx([1, -1, 0.2, 0.6])
    assert (perfect, accuracy, lcs) == ([1, 0, 0, 0], [1, 0.2, 0, 0.2], [1, 0.2, 0.8, 0.6])


def test_the_ordering_measures_equal_brute_force():
    draw = random.Random(0)
    orders = [draw.sample(range(7), 7) for _ in range(12)]
    found = measured(orders[:8], orders[8:])
    for (i, a), (j, b) in itertools.product(enumerate(orders[:8]), enumerate(orders[8:])):
        assert found[:, i, j].tolist() == pytest.approx(brute.measures(a, b))


@pytest.mark.parametrize("fixed", [True, False])
def test_a_measure_without_a_formula_gets_its_chance_value_by_enumeration(fixed):
    def last_is_right(places):
        return places[-1] == len(places) - 1

    last = {"last": measures.Measure("Last", last_is_right)}
    references, system = [(0, 1, 2, 3, 4), (4, 0, 1, 3, 2), (0, 2, 1, 3, 4)], (1, 0, 2, 3, 4)
    texts = np.array([references])
    spaces = [brute.space(first, first[0] if fixed else None) for first in references]
    by_chance = brute.mean(brute.mean(a[-1] == b[-1] for a in space for b in references) for space in spaces)
    assert measures.of_orderings(np.array([[system]]), texts, last).values.ravel() == pytest.approx([2 / 3] * 2)
    assert measures.by_chance(texts, last, fixed, 0).values.ravel() == pytest.approx([by_chance] * 2)
    assert measures.of_humans(texts, last).item() == pytest.approx(1 / 3)
    assert last["last"].applies(has_partial=False, repairs=False)
    assert not last["last"].applies(has_partial=True, repairs=False)


def test_sampled_chance_values_are_near_the_formulas():
    references = np.argsort(np.random.default_rng(0).random((3, 2, 12)), axis=2)
    sampled = chance.expected(measures.kendall_tau, references, True, 0)
    assert sampled == pytest.approx(chance.tau(references, True), abs=0.01)
