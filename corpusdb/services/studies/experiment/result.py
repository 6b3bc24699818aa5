"""What `experiment` finds."""

from dataclasses import dataclass, field

from corpusdb.command.result import Result
from corpusdb.stats.verdict import PairTest

RATING, PREFERENCE = "rating", "preference"


@dataclass(frozen=True)
class Condition:
    """`rating` is the mean of its `ratings`. `strength` is the log of its Bradley-Terry strength, centred on 0.

    Each is None where it has no such judgements. So is a strength that would be infinite.
    """

    name: str
    rating: float | None
    rating_low: float | None
    rating_high: float | None
    ratings: int
    strength: float | None
    strength_low: float | None
    strength_high: float | None
    wins: int
    ties: int
    losses: int


@dataclass(frozen=True, kw_only=True)
class ConditionTest(PairTest):
    """`a` minus `b`, in mean rating or in strength.

    Where either strength is withheld, the `difference` is `a`'s share of wins over `b` minus its share of losses.
    """

    by: str


@dataclass(frozen=True)
class Experiment(Result):
    """`scales` has the scale of the ratings and that of the preferences. `failed_checks` names people."""

    corpus: str
    signature: str
    scales: dict[str, str]
    texts: int
    people: int
    ratings: int
    preferences: int
    conditions: list[Condition]
    tests: list[ConditionTest]
    clusters: dict[str, int]
    failed_checks: list[str]
    widest_gap: float = field(repr=False)  # that the scale leaves room for, between two mean ratings
