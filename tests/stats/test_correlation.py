"""Correlations and the verdicts on them, against SciPy and brute force."""

import itertools

import numpy as np
import pytest
from scipy import stats

from corpusdb.stats.clusters import Clusters
from corpusdb.stats.correlation import Paired
from corpusdb.stats.correlation_tests import CorrelationDesign
from corpusdb.stats.reliability import kendall_w, krippendorff_alpha, mean_pairwise_tau


def scipys(x, y):
    return [test(x, y).statistic for test in (stats.kendalltau, stats.spearmanr, stats.pearsonr)]


@pytest.mark.parametrize(("x_levels", "y_levels"), [(2, 2), (3, 13), (1000, 5), (10**6, 10**6)])
def test_leaving_out_a_block_gives_what_scipy_gives_on_the_rest(x_levels, y_levels):
    chance = np.random.default_rng(x_levels)
    x, y, block = chance.integers(x_levels, size=70) / 7, chance.integers(y_levels, size=70) * 1e-20, np.arange(70) % 5
    paired = Paired(x, y, np.arange(70))
    assert paired.observed == pytest.approx(scipys(x, y), abs=1e-10)
    expected = [scipys(x[block != out], y[block != out]) for out in range(5)]
    assert paired.without(block, 5) == pytest.approx(np.array(expected), abs=1e-10)


def plain(x, y):
    return CorrelationDesign(Clusters(len(x))).correlate(np.array(x, float), np.array(y, float))


def within(x, y, groups):
    return CorrelationDesign(Clusters(len(x)), ("g", np.array(groups)), within=True).correlate(np.array(x), np.array(y))


def test_constant_values_have_no_correlation_and_such_groups_are_skipped():
    x, y = [1, 2, 3, 5, 5, 5, 3, 1, 2, 4, 9.0], [1, 3, 2, 1, 2, 3, 1, 2, 3, 0, 1.0]
    found = within(x, y, [0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 3])
    each = np.array([scipys(x[:3], y[:3]), scipys(x[6:10], y[6:10])])
    assert found.size == 2 and [found.value(which) for which in range(3)] == pytest.approx(each.mean(axis=0))
    assert found.weighted_by_size() == pytest.approx(each[:, 0] @ [3, 4] / 7)
    constant = plain(x[3:6], y[3:6])
    assert (constant.value(), constant.interval(), constant.verdict().withheld) == (None, (None, None), "no_variance")


def test_intervals_agree_with_scipys_bootstrap():
    chance = np.random.default_rng(0)
    x = chance.normal(size=80)
    y = (x + chance.normal(size=80)).round()
    expected = stats.bootstrap(
        (x, y), lambda a, b: stats.kendalltau(a, b).statistic, n_resamples=600, paired=True, method="percentile",
        random_state=np.random.RandomState(0),
    )  # fmt: skip
    assert plain(x, y).interval() == pytest.approx(tuple(expected.confidence_interval), abs=0.035)


@pytest.mark.parametrize("size", [7, 15, 400])
def test_the_p_of_independent_texts_is_scipys(size):
    x, noise = np.random.default_rng(1).normal(size=(2, size))
    y = 2 / np.sqrt(size) * x + noise
    assert plain(x, y).verdict().p == pytest.approx(stats.kendalltau(x, y).pvalue)


def test_one_coincidence_of_two_rare_values_gets_no_verdict():
    x, y = np.arange(30) < 2, np.isin(np.arange(30), [1, 2])
    assert stats.kendalltau(x, y).pvalue < 0.05 < stats.fisher_exact([[1, 1], [1, 27]]).pvalue
    assert plain(x, y).verdict().withheld == "too_few"


def test_two_crossed_fields_get_the_largest_of_the_one_way_and_two_way_errors():
    chance, (system, article) = np.random.default_rng(4), np.indices((7, 9)).reshape(2, -1)
    ratings, a, b = (
        chance.normal(size=7)[system] + chance.normal(size=9)[article] + chance.normal(size=63) for _ in "rab"
    )

    def gap(kept):
        return stats.kendalltau(a[kept], ratings[kept]).statistic - stats.kendalltau(b[kept], ratings[kept]).statistic

    def variance(labels):
        shifts = np.array([gap(labels != out) for out in set(labels)]) - gap(slice(None))
        return shifts @ shifts * (len(shifts) - 1) / len(shifts)

    one_way = variance(system), variance(article)
    error = max(sum(one_way) - variance(np.arange(63)), *one_way) ** 0.5
    design = CorrelationDesign(Clusters(63, {"system": system, "article": article}))
    verdict = design.correlate(a, ratings).minus(design.correlate(b, ratings))
    assert verdict.p == pytest.approx(2 * stats.t.sf(abs(gap(slice(None))) / error, 6))


def test_three_groups_of_two_that_all_agree_are_no_evidence():
    verdict = within([1.0, 2] * 3, [1.0, 2] * 3, [0, 0, 1, 1, 2, 2]).verdict()
    assert (verdict.estimate, verdict.p, verdict.is_powerless) == (1, 0.25, True)


def test_the_p_of_large_groups_is_that_of_scipys_t_test_on_their_taus():
    x, noise = np.random.default_rng(2).normal(size=(2, 4, 30))
    y = x + noise * [[0.3], [0.6], [1], [1.5]]
    taus = [stats.kendalltau(a, b).statistic for a, b in zip(x, y, strict=True)]
    verdict = within(x.ravel(), y.ravel(), np.repeat(range(4), 30)).verdict()
    assert verdict.significant and verdict.p == pytest.approx(stats.ttest_1samp(taus, 0).pvalue)


def test_the_p_of_a_difference_is_that_of_the_plain_jackknife():
    ratings, a, b = np.random.default_rng(3).normal(size=(3, 40))
    a, b = a + ratings, b + ratings / 2

    def gap(kept):
        return stats.kendalltau(a[kept], ratings[kept]).statistic - stats.kendalltau(b[kept], ratings[kept]).statistic

    error = np.std([gap(np.arange(40) != out) for out in range(40)]) * np.sqrt(39)
    design = CorrelationDesign(Clusters(40))
    verdict = design.correlate(a, ratings).minus(design.correlate(b, ratings))
    assert verdict.p == pytest.approx(2 * stats.t.sf(abs(gap(slice(None))) / error, 39))


# The example of Krippendorff's "Computing Krippendorff's alpha-reliability", a row for each rater. 0 is missing.
RATINGS = np.array(
    [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, 0, 0, 0],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, 0, 3],
        [0, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, 0],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, 0],
    ],
    float,
)


def test_alpha_is_the_published_one():
    rater, text = np.nonzero(RATINGS)
    assert krippendorff_alpha(RATINGS[rater, text], text) == pytest.approx(0.849, abs=0.0005)
    assert krippendorff_alpha(RATINGS[0], np.arange(12)) is None


def test_the_mean_tau_between_raters_is_scipys_on_the_texts_that_they_share():
    shared = [(a[a * b > 0], b[a * b > 0]) for a, b in itertools.combinations(RATINGS, 2)]
    expected = np.average([stats.kendalltau(a, b).statistic for a, b in shared], weights=[len(a) for a, _ in shared])
    rater, text = np.nonzero(RATINGS)
    assert mean_pairwise_tau(RATINGS[rater, text], text, rater) == pytest.approx(expected)
    assert mean_pairwise_tau(RATINGS[rater, text], text, np.full(len(text), -1)) is None


@pytest.mark.parametrize("fixed", [0, 1])
def test_kendalls_w_is_friedmans_statistic_over_the_units_that_may_move(fixed):
    chance = np.random.default_rng(0)
    places = np.array([[*range(fixed), *(fixed + chance.permutation(5))] for _ in range(4)])
    rho = np.mean([stats.spearmanr(a, b).statistic for a, b in itertools.combinations(places, 2)])
    expected = stats.friedmanchisquare(*places.T[fixed:]).statistic / (4 * (5 - 1))
    assert kendall_w(rho, 4, 5 + fixed, fixed) == pytest.approx(expected)
