"""The verdict: what a test may claim, and on what grounds.

A study gets its verdicts from `means.py` and the other tests here, adjusts each family with `adjusted`, and puts them
in its finding. `render/claims.py` words them. Nothing else compares a p with .05.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from corpusdb.stats import ALPHA
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.significance import holm

POWER = 0.8

# Why a verdict is withheld. A study may add reasons of its own.
TOO_FEW = "too_few"
NO_VARIANCE = "no_variance"
INFINITE = "infinite"
NOT_COMPARED = "not_compared"
LEAK = "leak"
FITTED = "fitted"
LIKE_CHANCE = "like_chance"


class Method(StrEnum):
    """Every way of reaching a verdict. Each needs a simulation in `calibration/`, and a test fails without one."""

    MEAN = "mean"
    DIFFERENCE = "difference"
    DIFFERENCE_OVER_RUNS = "difference_over_runs"
    SHARE = "share_against_chance"
    KAPPA = "kappa"
    HELD_OUT_GAIN = "held_out_gain"
    CORRELATION = "correlation"
    CORRELATION_DIFFERENCE = "correlation_difference"
    GROUPS = "groups"
    CROWD_MEAN = "crowd_mean"
    CROWD_DIFFERENCE = "crowd_difference"
    PERSON_ABOVE_CHANCE = "person_above_chance"
    PERSON_BELOW_OTHERS = "person_below_others"
    RATINGS = "ratings_of_conditions"
    STRENGTHS = "strengths"


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """An estimate with its 95% interval, and its test against 0.

    Attributes:
        independent: The units that are taken to be independent, with their numbers, such as {"text": 377} or
            {"article": 100, "system": 16}.
        holds_for: The fields by which the estimate varies, but which are too small to be clusters, with their values.
        p_holm: The p after Holm's adjustment over the verdict's family. It decides `significant`.
        detectable: The smallest true value that the test would find four times in five (Card et al. 2020). It is None
            if there is no test, or if no result at all could have been significant.
        withheld: Why nothing may be concluded. There is then no p and no interval.
        clusters: Those of `independent` that are fields.
        df: The degrees of freedom behind `detectable`.
        least_p: The lowest p that so many units allow.
    """

    method: Method
    estimate: float | None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_holm: float | None = None
    significant: bool = field(init=False)
    independent: dict[str, int]
    holds_for: dict[str, list[str]] = field(default_factory=dict)
    detectable: float | None = None
    withheld: str | None = None
    clusters: dict[str, int] = field(default_factory=dict, repr=False, compare=False)
    df: float = field(default=1e9, repr=False, compare=False)
    least_p: float = field(default=0.0, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.p_holm is None:
            object.__setattr__(self, "p_holm", self.p)
        if self.is_powerless:
            object.__setattr__(self, "detectable", None)
        object.__setattr__(self, "significant", self.p_holm is not None and self.p_holm < ALPHA)

    @property
    def is_powerless(self) -> bool:
        """Whether the units are so few that no result at all could have been significant."""
        return self.least_p >= ALPHA

    @property
    def is_lost_by_adjustment(self) -> bool:
        """Whether the test would be significant if it were the only one of its family."""
        return self.p is not None and self.p < ALPHA and not self.significant

    @property
    def is_above(self) -> bool:
        """Whether the estimate is significantly above 0."""
        return self.significant and (self.estimate or 0) > 0

    @property
    def is_below(self) -> bool:
        """Whether the estimate is significantly below 0."""
        return self.significant and (self.estimate or 0) < 0

    def winner(self, a: str, b: str) -> str | None:
        """For an estimate of `a` minus `b`, the one that is significantly higher, if either is."""
        return a if self.is_above else b if self.is_below else None

    def withhold(self, reason: str) -> "Verdict":
        """The estimate alone, with the reason why nothing may be concluded from it."""
        return replace(self, low=None, high=None, p=None, p_holm=None, detectable=None, least_p=0.0, withheld=reason)


def _from_verdict() -> Any:
    """A key that is copied from the verdict, and stands after a subclass's own keys."""
    return field(init=False, metadata={"last": True})


@dataclass(frozen=True, kw_only=True)
class Tested:
    """A row of a table of tests, with the main keys of its verdict beside it. A subclass adds what was tested."""

    low: float | None = _from_verdict()
    high: float | None = _from_verdict()
    p: float | None = _from_verdict()
    p_holm: float | None = _from_verdict()
    withheld: str | None = _from_verdict()
    verdict: Verdict = field(metadata={"last": True})

    def __post_init__(self) -> None:
        for key in ("low", "high", "p", "p_holm", "withheld"):
            object.__setattr__(self, key, getattr(self.verdict, key))


@dataclass(frozen=True, kw_only=True)
class PairTest(Tested):
    """The verdict on `a` minus `b`. `winner` is the one that is significantly higher, if either is."""

    a: str
    b: str
    difference: float | None = field(init=False)
    winner: str | None = field(init=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "difference", self.verdict.estimate)
        object.__setattr__(self, "winner", self.verdict.winner(self.a, self.b))


def estimated(method: Method, estimate: float | None, clusters: Clusters) -> Verdict:
    """A verdict that names its clusters, and has no test yet. It is withheld if there are fewer than two."""
    return Verdict(
        method=method,
        estimate=estimate,
        independent=clusters.independent,
        holds_for=clusters.holds_for,
        clusters=clusters.counts,
        withheld=TOO_FEW if clusters.fewest < 2 else None,
    )


def clusters_of(verdicts: Iterable[Verdict]) -> dict[str, int]:
    """The fields that any of these verdicts allows for, with their numbers of values: a finding's key `clusters`."""
    counts: dict[str, int] = {}
    for verdict in verdicts:
        for name, number in verdict.clusters.items():
            counts[name] = max(number, counts.get(name, 0))
    return dict(sorted(counts.items()))


def critical_value(df: float, alpha: float = ALPHA) -> float:
    """The standard errors that a two-sided interval reaches on each side."""
    from scipy.special import stdtrit

    return float(stdtrit(df, 1 - alpha / 2))


def detectable_errors(df: float, alpha: float = ALPHA) -> float:
    """The standard errors by which a true value must differ from 0 for a t-test to find it four times in five."""
    return critical_value(df, alpha) + critical_value(df, 2 * (1 - POWER))


def adjusted(family: Sequence[Verdict]) -> list[Verdict]:
    """The verdicts with Holm's adjustment over those that have a p.

    `detectable` grows too, to the value that would be found even if it were the family's only true difference.
    """
    tested = [verdict.p for verdict in family if verdict.p is not None]
    p_holms = iter(holm(tested))
    return [verdict if verdict.p is None else _one_of(verdict, len(tested), next(p_holms)) for verdict in family]


def _one_of(verdict: Verdict, tests: int, p_holm: float) -> Verdict:
    """A verdict as one of so many tests."""
    detectable = verdict.detectable
    if detectable is not None and tests > 1:
        detectable *= detectable_errors(verdict.df, ALPHA / tests) / detectable_errors(verdict.df)
    return replace(verdict, p_holm=p_holm, detectable=detectable, least_p=verdict.least_p * tests)
