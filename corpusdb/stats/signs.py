"""The sign test and Holm's adjustment, in plain arithmetic so that a repeated `compare` imports nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from corpusdb.stats import ALPHA


@dataclass(frozen=True)
class SignTest:
    """On how many texts `a` is lower than, greater than and equal to `b`. `winner` is None unless p < 0.05."""

    a: str
    b: str
    lower: int
    greater: int
    ties: int
    p: float
    p_one_sided: float
    winner: str | None


def sign_test(a: str, b: str, lower: int, greater: int, ties: int, lower_wins: bool = True) -> SignTest:
    """The exact binomial test without the ties. The one-sided p is the smaller tail."""
    n, ways, tail = lower + greater, 1, 1
    for k in range(min(lower, greater)):
        ways = ways * (n - k) // (k + 1)
        tail += ways
    one_sided = tail / 2**n
    p = min(1.0, 2 * one_sided)
    winner = (a if (lower > greater) == lower_wins else b) if p < ALPHA else None
    return SignTest(a, b, lower, greater, ties, p, one_sided, winner)


def holm(ps: Sequence[float]) -> list[float]:
    adjusted, floor = [1.0] * len(ps), 0.0
    for rank, at in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[at] = floor = max(floor, min(1.0, (len(ps) - rank) * ps[at]))
    return adjusted
