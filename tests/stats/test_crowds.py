"""Flags and crossed differences, in seeded simulations of people who each ordered some texts."""

import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from corpusdb.stats.crossed import Crowd
from corpusdb.stats.crowds import Answers, standings


def holm(ps):
    return sm.stats.multipletests(ps, method="holm")[1]


def deal(chance, people, each, cover):
    """Who orders each text, as [text, slot]: rounds in which everyone gets one text."""
    return np.concatenate([chance.permutation(people) for _ in range(each)]).reshape(-1, cover)


def signs_of(places):
    a, b = np.triu_indices(places.shape[-1], 1)
    return np.sign(places[..., b] - places[..., a])


def with_others(signs):
    taus = signs @ signs.transpose(0, 2, 1) / signs.shape[2]
    return (taus.sum(axis=2) - 1) / (signs.shape[1] - 1)


def answers(chance, dealt, noise, fixed=True):
    """Six units, whose true places each answer blurs by its `noise`."""
    places = np.arange(6) + np.broadcast_to(noise, dealt.shape)[..., None] * chance.normal(size=(*dealt.shape, 6))
    if fixed:
        places[..., 0] = -np.inf
    return answers_of(places.argsort(axis=2).argsort(axis=2), dealt)


def answers_of(places, dealt):
    text, units = np.repeat(np.arange(len(dealt)), dealt.shape[1]), np.full(dealt.size, places.shape[2])
    rho = with_others(stats.zscore(places, axis=2))
    return Answers(text, dealt.ravel(), with_others(signs_of(places)).ravel(), rho.ravel(), units)


def flags(found, people, fixed=True):
    return np.array([standing.below_others.significant for standing in standings(found, people, fixed)])


@pytest.mark.parametrize(("people", "each", "cover", "power"), [(40, 10, 4, 0.9), (42, 6, 3, 0.7), (40, 10, 2, 0.7)])
def test_random_answerers_are_flagged(people, each, cover, power):
    chance, found = np.random.default_rng(0), []
    for _ in range(10):
        dealt = deal(chance, people, each, cover)
        found.append(flags(answers(chance, dealt, np.where(dealt < 3, 1e6, 0.8)), people))
    assert np.mean(found, axis=0)[:3].mean() >= power
    assert np.sum(found, axis=0)[3:].sum() <= 1


def test_many_random_answerers_do_not_hide_each_other():
    chance, found = np.random.default_rng(0), []
    for _ in range(10):
        dealt = deal(chance, 40, 10, 4)
        found.append(flags(answers(chance, dealt, np.where(dealt < 8, 1e6, 0.8)), 40))
    assert np.mean(found, axis=0)[:8].mean() >= 0.75 and np.sum(found, axis=0)[8:].sum() <= 1


@pytest.mark.slow
@pytest.mark.parametrize("design", ["random", "pairs", "teams with hard texts"])
def test_honest_crowds_raise_false_alarms_no_more_often_than_claimed(design):
    chance, alarms = np.random.default_rng(1), 0
    for _ in range(120):
        dealt = deal(chance, 12, 8, 2 if design == "pairs" else 3)
        noise = 0.8 * np.exp(0.6 * chance.normal(size=(len(dealt), 1)))
        if design == "teams with hard texts":
            dealt = np.tile(np.arange(12), 8).reshape(-1, 3)
            noise = np.where(dealt < 3, 1e6, 0.6)
        alarms += flags(answers(chance, dealt, noise), 12).any()
    assert alarms <= stats.binom.ppf(0.95, 120, 0.05)


@pytest.mark.parametrize("fixed", [True, False])
def test_random_answerers_are_seldom_above_chance_and_careful_ones_are(fixed):
    chance, above = np.random.default_rng(2), []
    for _ in range(100):
        dealt = np.tile(np.arange(3), 8).reshape(-1, 3)
        found = standings(answers(chance, dealt, np.where(dealt == 0, 1e6, 0.1), fixed), 3, fixed)
        above.append([standing.above_chance.p_holm < 0.05 for standing in found])
    assert found[0].chance == pytest.approx(1 / 3 if fixed else 0)
    assert np.sum(above, axis=0)[0] <= stats.binom.ppf(0.95, 100, 0.05) and np.mean(above, axis=0)[1:].min() > 0.9


@pytest.mark.parametrize("fixed", [True, False])
def test_the_p_against_chance_has_the_variance_of_the_whole_space(fixed):
    space = np.array([order for order in itertools.permutations(range(5)) if not fixed or order[0] == 0])
    places = space[np.array([[0, 1, 2, 7], [3, 3, 5, 20], [9, 8, 9, 13]])]
    found, ps = answers_of(places, np.tile(range(4), (3, 1))), []
    for person in range(4):
        others = signs_of(np.delete(places, person, axis=1)).mean(axis=1)
        by_chance = others @ signs_of(space).T / 10
        excess = found.tau[person::4].sum() - by_chance.mean(axis=1).sum() - 1 / 10
        ps.append(stats.norm.sf(excess / by_chance.var(axis=1).sum() ** 0.5))
    assert [standing.above_chance.p_holm for standing in standings(found, 4, fixed)] == pytest.approx(holm(ps))


def test_the_p_against_the_others_equals_enumeration():
    # Four texts of three people. On three texts the first person is the odd one out, and on the last all agree.
    tau = np.array([0, 0.5, 0.5] * 3 + [1, 1, 1])
    given = Answers(np.repeat(range(4), 3), np.tile(range(3), 4), tau, tau, np.full(12, 5))
    found = standings(given, 3, False)
    gaps = [-1, 0.5, 0.5] * 3 + [0, 0, 0]
    expected = np.mean([sum(drawn) <= -3 for drawn in itertools.product(gaps, repeat=4)])
    assert found[0].below_others.p_holm == pytest.approx(3 * expected)
    assert [standing.others for standing in found] == pytest.approx([1, 0.25, 0.25])


def test_fixed_pairs_get_no_verdict_however_hard_their_batches_are():
    dealt = np.tile(np.arange(12), 10).reshape(-1, 2)
    found = standings(answers(np.random.default_rng(0), dealt, np.where(dealt < 2, 1e6, 0.3)), 12, True)
    assert {standing.below_others.withheld for standing in found} == {"too_few"}


def test_two_people_alone_cannot_be_told_apart():
    found = standings(answers(np.random.default_rng(0), np.tile([0, 1], 9).reshape(-1, 2), 1.0), 2, True)
    assert [(standing.below_others.p_holm, standing.below_others.significant) for standing in found] == [
        (None, False)
    ] * 2


def two_tastes(chance, cover):
    """Each person leans to one of two orders of every text. Over all people, neither is better liked."""
    dealt = deal(chance, 24, 12, cover)
    orders = chance.random((2, len(dealt), 1, 6))
    likes_first = chance.random(dealt.shape) < chance.random(24)[dealt]
    signs = signs_of(np.where(likes_first[..., None], *orders))
    values = np.stack([with_others(signs), *((signs * signs_of(order)).mean(axis=2) for order in orders)], axis=2)
    return values, np.repeat(np.arange(len(dealt)), cover), dealt.ravel()


@pytest.mark.parametrize("cover", [2, 4])
def test_crossed_differences_keep_their_error_rate_where_a_test_over_texts_does_not(cover):
    chance, ours, over_texts = np.random.default_rng(3), 0, 0
    for _ in range(200):
        values, text, person = two_tastes(chance, cover)
        ours += Crowd(values.reshape(-1, 3), text, person).difference(1, 2).p < 0.05
        cells = values.mean(axis=1)
        gaps = cells[:, 1] - cells[:, 2]
        over_texts += abs(gaps.mean()) > 2 * gaps.std(ddof=1) / len(gaps) ** 0.5
    assert ours <= stats.binom.ppf(0.95, 200, 0.05) and over_texts > 40


def test_crossed_errors_agree_with_two_way_clustering_in_statsmodels():
    values, text, person = two_tastes(np.random.default_rng(4), 4)
    values = values.reshape(-1, 3)
    everything = Crowd(values, text, person).every_pair("EAB")
    found = everything.differences[2]
    model = sm.OLS(values[:, 1] - values[:, 2], np.ones(len(text)))
    expected = model.fit(cov_type="cluster", cov_kwds={"groups": np.column_stack([text, person])})
    assert found.difference == pytest.approx(expected.params[0])
    df = found.verdict.df
    assert 23 <= df < 30  # the people's, and a little more for the part of the variance that is the texts'
    error = (found.high - found.low) / 2 / stats.t.ppf(0.975, df)
    assert error == pytest.approx(expected.bse[0], rel=0.01)
    assert found.p == pytest.approx(2 * stats.t.sf(abs(found.difference) / error, df))
    assert [d.p_holm for d in everything.differences] == pytest.approx(holm([d.p for d in everything.differences]))


@pytest.mark.parametrize("cover", [2, 3])
def test_the_error_of_the_experts_own_tau_allows_for_both_people_of_a_pair(cover):
    chance, means, errors = np.random.default_rng(5), [], []
    for _ in range(100):
        dealt = deal(chance, 30, 12, cover)
        care = chance.normal(size=30)[dealt]
        tau = care + (care.sum(axis=1, keepdims=True) - care) / (cover - 1)
        text = np.repeat(np.arange(len(dealt)), cover)
        [found] = Crowd(np.column_stack([tau.ravel(), 0 * text]), text, dealt.ravel()).every_pair("ER").differences
        means.append(found.difference)
        errors.append((found.high - found.low) / 2 / stats.t.ppf(0.975, 29))
    assert np.mean(errors) == pytest.approx(np.std(means), rel=0.2)
