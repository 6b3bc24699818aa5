"""Verdicts on means, against SciPy and statsmodels."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import TTestPower

from corpusdb.stats import means
from corpusdb.stats.clusters import CandidateField, Clusters
from corpusdb.stats.verdict import TOO_FEW, adjusted


def normal(size, seed=0):
    return np.random.default_rng(seed).normal(0.3, 1, size)


def test_many_independent_differences_get_the_t_test():
    values = normal(40)
    verdict, expected = means.difference(values), stats.ttest_1samp(values, 0)
    assert (verdict.p, verdict.low, verdict.high) == pytest.approx((expected.pvalue, *expected.confidence_interval()))
    assert verdict.independent == {"text": 40}
    assert TTestPower().power(verdict.detectable / values.std(ddof=1), 40, 0.05) == pytest.approx(0.8, abs=0.005)


@pytest.mark.parametrize("values", [normal(9), np.array([1, 1, 2, 2, 2, -1, 0, 0, 3, 1, -2, 1, 1]) / 3])
def test_few_or_tied_differences_get_the_exact_test(values):
    exact = stats.permutation_test([values], np.sum, permutation_type="samples", vectorized=True)
    assert means.difference(values).p == pytest.approx(exact.pvalue)


def test_signs_get_the_sign_test():
    assert means.difference(np.repeat([1.0, -1, 0], [107, 75, 14])).p == pytest.approx(stats.binomtest(107, 182).pvalue)


def test_three_values_that_agree_are_no_evidence():
    verdict = means.difference(np.ones(3))
    assert (verdict.p, verdict.significant, verdict.detectable) == (0.25, False, None)
    assert means.difference(np.ones(1)).withheld == TOO_FEW


def test_copies_within_a_cluster_count_once():
    values = normal(20)
    copied = means.difference(np.repeat(values, 5), Clusters(100, {"article": np.repeat(np.arange(20), 5)}))
    plain = means.difference(values)
    assert (copied.p, copied.low, copied.independent) == (
        pytest.approx(plain.p),
        pytest.approx(plain.low),
        {"article": 20},
    )


def test_two_fields_add_their_variances_less_that_of_the_cells():
    table = normal((15, 20)) + normal((15, 1), 1) + normal((1, 20), 2)
    system, article = np.indices(table.shape).reshape(2, -1)
    error = Clusters(300, {"system": system, "article": article}).error(table.ravel())
    variance = stats.sem(table.mean(axis=0)) ** 2 + stats.sem(table.mean(axis=1)) ** 2 - stats.sem(table.ravel()) ** 2
    assert error == pytest.approx((variance**0.5, 14))


def test_a_field_that_joins_nothing_new_is_dropped():
    fields = {"genre": list("aaaabbbb"), "document": list("ccddeeff"), "id": list("12345678")}
    assert Clusters(8, fields).independent == {"genre": 2}
    assert Clusters(8, fields).keep(np.array([0, 4])).independent == {"text": 2}


@pytest.mark.parametrize("hits", [0, 1, 12, 30])
def test_a_share_gets_the_exact_interval_and_test(hits):
    values = (np.arange(30) < hits).astype(float)
    verdict = means.mean(values, bounds=means.SHARE)
    assert (verdict.low, verdict.high) == pytest.approx(tuple(stats.binomtest(hits, 30).proportion_ci()))
    tails = [stats.binomtest(hits, 30, 0.2, alternative=side).pvalue for side in ("less", "greater")]
    against = means.share_against_chance(values, np.full(30, 0.2))
    assert against.p == pytest.approx(min(1, 2 * min(tails)))
    assert stats.binom.sf(stats.binom.isf(0.025, 30, 0.2), 30, 0.2 + against.detectable) == pytest.approx(0.8)


def test_never_matching_long_texts_is_not_below_chance():
    assert means.share_against_chance(np.zeros(200), np.geomspace(1e-9, 1e-6, 200)).p == 1


def test_rare_hits_are_taken_to_be_clustered_since_they_cannot_show_it():
    articles = Clusters(100, candidates={"article": CandidateField(np.arange(100) // 5, list(map(str, range(20))))})
    assert means.share_against_chance(np.zeros(100), np.full(100, 1 / 24)).is_below
    verdict = means.share_against_chance(np.zeros(100), np.full(100, 1 / 24), articles)
    assert (verdict.significant, verdict.independent) == (False, {"article": 20})


def test_signs_in_large_clusters_get_the_interval_of_the_clusters_means():
    wins = np.array([52, 55, 58, 50, 57, 54, 56, 53])
    signs = np.where(np.arange(100) < wins[:, None], 1.0, -1.0)
    verdict = means.difference(signs.ravel(), Clusters(800, {"system": np.arange(800) // 100}), means.SHARE)
    students = stats.ttest_1samp(signs.mean(axis=1), 0).confidence_interval()
    assert (verdict.low, verdict.high) == pytest.approx(students, abs=0.001)


def test_holm_passes_over_withheld_verdicts_and_raises_the_detectable_difference():
    verdict = means.difference(normal(40, 3) + 0.2)
    first, withheld, _ = adjusted([verdict, verdict.withhold("unfair"), means.difference(normal(40) - 0.2)])
    assert first.p_holm == pytest.approx(2 * verdict.p) and first.detectable > verdict.detectable
    assert (withheld.p_holm, withheld.low, withheld.significant) == (None, None, False)


def test_found_clusters_come_in_one_order_whichever_is_the_stronger():
    system, article = np.indices((8, 12)).reshape(2, -1)
    fields = {
        "article": CandidateField(article, list("abcdefghijkl")),
        "system": CandidateField(system, list("abcdefgh")),
    }
    for values in (1.0 * system + article, 2.0 * system + article):
        assert list(Clusters(96, candidates=fields).found_in(values).counts.items()) == [("article", 12), ("system", 8)]
