"""Correlations, their resamples and the test between them, against SciPy."""

import numpy as np
import pytest
from scipy import stats

from corpusdb.stats import correlation
from corpusdb.stats.correlation import KENDALL, Paired, Resampled, WithinGroups


def scipys(x, y):
    return [test(x, y).statistic for test in (stats.kendalltau, stats.spearmanr, stats.pearsonr)]


@pytest.mark.parametrize(("x_levels", "y_levels"), [(2, 2), (3, 13), (1000, 5), (10**6, 10**6)])
def test_a_row_of_weights_gives_what_scipy_gives_on_the_repeated_items(x_levels, y_levels):
    chance = np.random.default_rng(x_levels)
    x, y = chance.integers(x_levels, size=70) / 7, chance.integers(y_levels, size=70) * 1e-20
    weights = np.vstack([np.ones(70, int), chance.poisson(1, (5, 70))])
    found = Paired(x, y, np.arange(70)).coefficients(weights.astype(float))
    assert found == pytest.approx(np.array([scipys(x.repeat(row), y.repeat(row)) for row in weights]), abs=1e-10)


def test_constant_values_have_no_correlation_and_such_groups_are_skipped():
    x, y = np.array([1, 2, 3, 5, 5, 5, 3, 1, 2, 9.0]), np.array([1, 3, 2, 1, 2, 3, 1, 2, 3, 1.0])
    within = WithinGroups(x, y, np.array([0, 0, 0, 1, 1, 1, 2, 2, 2, 3]))
    assert within.size == 2
    assert within.coefficients(np.ones((1, 4)))[0] == pytest.approx(
        np.mean([scipys(x[:3], y[:3]), scipys(x[6:9], y[6:9])], axis=0)
    )
    [constant] = correlation.resample([Paired(x[3:6], y[3:6], np.arange(3))], 3, 0)
    assert (constant.value(KENDALL), constant.interval(KENDALL)) == (None, (None, None))


def test_intervals_agree_with_scipys_bootstrap():
    chance = np.random.default_rng(0)
    x = chance.normal(size=80)
    y = (x + chance.normal(size=80)).round()
    [found] = correlation.resample([Paired(x, y, np.arange(80))], 80, 0)
    expected = stats.bootstrap(
        (x, y), lambda a, b: stats.kendalltau(a, b).statistic, n_resamples=600, paired=True, method="percentile",
        random_state=np.random.RandomState(0),
    )  # fmt: skip
    assert found.interval(KENDALL) == pytest.approx(tuple(expected.confidence_interval), abs=0.025)


def test_the_p_of_groups_is_that_of_scipys_t_test_on_their_taus(monkeypatch):
    # The bootstrap's standard error of a mean tends to the t-test's.
    monkeypatch.setattr(correlation, "RESAMPLES", 20_000)
    x, noise = np.random.default_rng(2).normal(size=(2, 8, 10))
    y = 0.3 * x + noise
    [found] = correlation.resample([WithinGroups(x.ravel(), y.ravel(), np.repeat(range(8), 10))], 8, 0)
    taus = [stats.kendalltau(a, b).statistic for a, b in zip(x, y, strict=True)]
    assert correlation.p_value(found) == pytest.approx(stats.ttest_1samp(taus, 0).pvalue, rel=0.05)


def test_the_p_of_many_texts_is_near_scipys_for_kendalls_tau():
    x, noise = np.random.default_rng(1).normal(size=(2, 400))
    y = 0.05 * x + noise
    [found] = correlation.resample([Paired(x, y, np.arange(400))], 400, 0)
    assert correlation.p_value(found) == pytest.approx(stats.kendalltau(x, y).pvalue, rel=0.2)


@pytest.mark.parametrize(("second_noise", "least", "most"), [(1, 0, 7), (5, 40, 60)])
def test_the_paired_test_keeps_its_error_rate_and_finds_a_real_difference(monkeypatch, second_noise, least, most):
    monkeypatch.setattr(correlation, "RESAMPLES", 200)
    chance, significant = np.random.default_rng(1), 0
    for _ in range(60):
        truth, noise = chance.normal(size=60), chance.normal(size=(2, 60))
        both = [
            Paired(truth + scale * row, truth.round(), np.arange(60))
            for scale, row in zip((1, second_noise), noise, strict=True)
        ]
        significant += correlation.p_value(Resampled.minus(*correlation.resample(both, 60, 0))) < 0.05
    assert least <= significant <= most
