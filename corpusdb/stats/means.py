"""Verdicts on means: of one measure, of paired differences, and of a share against chance.

Each function takes a value for each observation, and their `Clusters`. Without those, the values are independent texts.
Each looks among the candidate fields for further clusters, and its verdict names those that it used.
"""

import math
from dataclasses import replace

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import ALPHA, NOISE
from corpusdb.stats.clusters import Clusters, Error
from corpusdb.stats.intervals import clopper_pearson
from corpusdb.stats.significance import sign_flip_test, t_test
from corpusdb.stats.verdict import LIKE_CHANCE, POWER, Method, Verdict, critical_value, detectable_errors, estimated

Bounds = tuple[float, float]
TAU: Bounds = (-1.0, 1.0)
SHARE: Bounds = (0.0, 1.0)

_FEW_VALUES = 3  # distinct ones, up to which differences are too coarse to show their own spread
_SKEWED_LEAD = 0.5  # of the texts; skew alone gives about a tenth, to which a small corpus adds luck
_FEW_HITS = 10  # which are too few to show by which fields they vary


def mean(values: Array, clusters: Clusters | None = None, bounds: Bounds | None = None) -> Verdict:
    """A mean and its interval, without a test. Give `bounds` if the values have any, and else it is Student's."""
    clusters = (clusters or Clusters(len(values))).found_in(values)
    verdict = _estimate(Method.MEAN, values, clusters)
    if verdict.withheld:
        return verdict
    centre, error = float(values.mean()), clusters.error(values)
    if bounds is None:
        return with_interval(verdict, centre, error)
    is_binary = bool(((values == bounds[0]) | (values == bounds[1])).all())
    low, high = bounded_interval(centre, error, clusters, bounds, is_binary)
    return replace(verdict, low=low, high=high)


def difference(differences: Array, clusters: Clusters | None = None, bounds: Bounds | None = None) -> Verdict:
    """The mean of paired differences, against 0. `bounds` are those of the two values that were subtracted.

    The test flips the signs of texts, or of whole clusters. So for differences of -1, 0 and 1 between independent
    texts, it is the sign test. Two crossed fields have no signs to flip, and get a t-test on the cluster jackknife.
    """
    differences = np.where(abs(differences) <= NOISE, 0.0, differences)
    clusters = (clusters or Clusters(len(differences))).found_in(differences)
    verdict = _estimate(Method.DIFFERENCE, differences, clusters)
    if verdict.withheld:
        return verdict
    centre, error = float(differences.mean()), clusters.error(differences)
    if len(clusters.ways) > 1 and error.size > NOISE:
        verdict = replace(verdict, p=t_test(centre, *error), df=error.df)
    else:
        p = sign_flip_test(np.bincount(min(clusters.ways, key=np.max), differences))
        verdict = replace(verdict, p=p, least_p=2.0 ** (1 - clusters.fewest), df=error.df)

    error = error._replace(size=math.hypot(error.size, _unseen(differences, clusters, error, bounds)))
    if error.size <= NOISE:
        return verdict
    verdict = replace(verdict, detectable=detectable_errors(error.df) * error.size)
    return with_interval(verdict, centre, error, math.inf if bounds is None else bounds[1] - bounds[0])


def unless_like_chance(lead: Verdict, a: Array, b: Array, clusters: Clusters, family: int = 1) -> Verdict:
    """A verdict on wins less losses, withheld if shuffled texts could give it.

    `a` and `b` are the two rivals' values above chance, so on shuffled texts both have a mean of 0. But ties skew
    them, so one can still be the better on most texts, and with enough texts the sign test finds that. So a small
    lead counts only if their means differ from 0 or from each other, by t-tests with Bonferroni's adjustment over
    the `family` of leads.
    """
    if not lead.significant or abs(lead.estimate or 0) >= _SKEWED_LEAD:
        return lead
    for values in (a, b, a - b):
        error = clusters.found_in(values).error(values)
        if abs(values.mean()) > critical_value(error.df, ALPHA / 3 / family) * error.size + NOISE:
            return lead
    return lead.withhold(LIKE_CHANCE)


def share_against_chance(values: Array, chance: Array, clusters: Clusters | None = None) -> Verdict:
    """The mean of values from 0 to 1, minus that of their known expectations by `chance`.

    Such values are skewed: a random system never matches a long text, and is not below chance for that. So the test is
    the binomial one, with as many trials as would give the mean its standard error.
    """
    from scipy.special import betainc, betaincinv

    is_binary = bool(((values == 0) | (values == 1) | (values == chance)).all())
    is_rare = is_binary and np.sum(values == 1) < _FEW_HITS
    clusters = (clusters or Clusters(len(values))).found_in(values - chance, presume=bool(is_rare))
    verdict = _estimate(Method.SHARE, values - chance, clusters)
    if verdict.withheld:
        return verdict
    share, expected = (float(np.clip(each.mean(), 0, 1)) for each in (values, chance))
    trials = _trials(share, clusters.error(values - chance), clusters, is_binary)
    hits = share * trials
    as_many = betainc(hits, trials - hits + 1, expected) if hits else 1.0
    as_few = betainc(trials - hits, hits + 1, 1 - expected) if hits < trials else 1.0
    low, high = clopper_pearson(hits, trials)

    needed = _hits_needed(trials, expected)
    detectable = float(betaincinv(needed, trials - needed + 1, POWER)) - expected if needed <= trials else None
    p = min(1.0, 2 * float(min(as_many, as_few)))
    return replace(verdict, low=low - expected, high=high - expected, p=p, detectable=detectable)


def held_out_gain(gains: Array, clusters: Clusters) -> Verdict:
    """Whether a learner's mean gain in cross-validation is above 0. The test is one-sided.

    Each fold was learnt from the others, so two folds that happen to be alike both gain. That can double the variance
    of the mean, and cannot be estimated from one run (Bengio & Grandvalet 2004). So it is taken to be doubled.
    """
    from scipy.special import ndtr, ndtri

    plain = replace(difference(gains, clusters), method=Method.HELD_OUT_GAIN)
    if plain.p is None or plain.estimate is None:
        return plain
    tail, least_p = (float(ndtr(ndtri(p / 2) / math.sqrt(2))) for p in (plain.p, plain.least_p))
    p = tail if plain.estimate > 0 else 1 - tail
    verdict = replace(plain, p=p, p_holm=p, least_p=least_p)
    if plain.high is None:
        return verdict
    error = Error(math.sqrt(2) * (plain.high - plain.estimate) / critical_value(plain.df), plain.df)
    verdict = replace(verdict, detectable=detectable_errors(error.df, 2 * ALPHA) * error.size)
    return with_interval(verdict, plain.estimate, error)


def with_interval(verdict: Verdict, centre: float, error: Error, limit: float = math.inf) -> Verdict:
    """The verdict with Student's interval, cut off at ± `limit`."""
    reach = critical_value(error.df) * error.size
    return replace(verdict, low=round(max(centre - reach, -limit), 12), high=round(min(centre + reach, limit), 12))


def bounded_interval(
    centre: float, error: Error, clusters: Clusters, bounds: Bounds, is_binary: bool = False
) -> tuple[float, float]:
    """The interval of Korn & Graubard (1998): Clopper and Pearson's, for as many trials as would give this error.

    It is lopsided near a bound, as the mean's distribution is, and has a width even if all the values are equal.
    """
    lowest, span = bounds[0], bounds[1] - bounds[0]
    share = min(max((centre - lowest) / span, 0.0), 1.0)
    trials = _trials(share, Error(error.size / span, error.df), clusters, is_binary)
    low, high = clopper_pearson(round(share, 12) * trials, trials)
    return round(lowest + span * low, 12), round(lowest + span * high, 12)


def _estimate(method: Method, values: Array, clusters: Clusters) -> Verdict:
    return estimated(method, round(float(values.mean()), 14) if len(values) else None, clusters)


def _unseen(differences: Array, clusters: Clusters, error: Error, bounds: Bounds | None) -> float:
    """What to add to the error of differences that are mostly ties or take few values.

    A sample of those may well lack the rare ones. So it is taken to have one more large difference of each sign, as in
    the interval of Bonett & Price (2012).
    """
    if error.size <= NOISE:
        return math.sqrt(2) * (bounds[1] - bounds[0] if bounds else abs(differences).max()) / clusters.fewest
    if not _is_coarse(differences):
        return 0.0
    largest = float(abs(differences).max())
    # Totals that vary freely show their own spread, but less so the nearer the mean is to its bound.
    nearness = abs(differences.mean()) / largest
    for totals in (np.bincount(labels, differences) for labels in clusters.labels.values()):
        largest = max(largest, float(abs(totals).max()) * (1 if _is_coarse(totals) else nearness))
    return math.sqrt(2) * largest / len(differences)


def _is_coarse(values: Array) -> bool:
    return len(np.unique(values.round(12))) <= _FEW_VALUES or 2 * int(np.count_nonzero(values)) <= len(values)


def _trials(share: float, error: Error, clusters: Clusters, is_binary: bool) -> float:
    """The number of independent trials whose share of hits would be as uncertain as this mean."""
    if is_binary and not clusters.labels:
        return clusters.size
    if error.size <= NOISE or min(share, 1 - share) <= NOISE:
        return clusters.fewest
    trials = share * (1 - share) / error.size**2
    if is_binary:
        trials = min(trials, clusters.size)
    # No values between the bounds vary more than if each cluster were one trial.
    return max(trials * (critical_value(math.inf) / critical_value(error.df)) ** 2, min(error.df + 1, trials))


def _hits_needed(trials: float, chance: float) -> int:
    """The fewest hits that are significantly above chance. It is over `trials` if none are."""
    from scipy.special import betainc

    too_few, enough = 0, math.floor(trials) + 1
    while enough - too_few > 1:
        hits = (too_few + enough) // 2
        if betainc(hits, trials - hits + 1, chance) < ALPHA / 2:
            enough = hits
        else:
            too_few = hits
    return enough
