"""The scoring options, with their defaults and their limits."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from corpusdb.errors import UsageError
from corpusdb.model import FIXED, FREE
from corpusdb.words import listing, quoted

COMPARE_METRICS = ("M.NOCB", "M.CHEAP", "M.KP", "M.BFP")
AGREEMENT_METRICS = ("PF.BFP", "PF.NOCB", "PF.KP", "M.NOCB")
TASKS = ("classification", "discrimination", "insertion")
EXACT_LIMITS = {FIXED: 21, FREE: 20}  # 20! is the last factorial that fits in 64 bits


def as_list(given: Any) -> list[Any]:
    """None, one name or several, each once."""
    if given is None:
        return []
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    return list(dict.fromkeys(given))


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"--{option} is {quoted(value)}. Give {listing(choices, last='or')}.")


def check_range(option: str, value: object, low: int, high: int, why: str = "") -> None:
    if not isinstance(value, int) or isinstance(value, bool) or not low <= value <= high:
        raise UsageError(f"--{option} is {quoted(value)}. Give a whole number from {low:,} to {high:,}{why}.")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`metrics` holds specs. `call` is no option: it tells one call's scorers from those of another."""

    metrics: Any = None
    start: str = FIXED
    orderers: str | Sequence[str] | None = None
    without: str | Sequence[str] | None = None
    where: str | None = None
    exact_up_to: int = 16
    samples: int = 1_000_000
    precision: float | None = None
    seed: int = 0
    random_orders: int | Literal["all"] = 10
    store_permutations: int = 6
    jobs: int | None = None
    scheduler: str | None = None
    call: str = field(default_factory=lambda: os.urandom(8).hex(), compare=False, repr=False)

    def __post_init__(self) -> None:
        check_choice("start", self.start, EXACT_LIMITS)
        check_range("exact-up-to", self.exact_up_to, 0, EXACT_LIMITS[self.start], f" with a {self.start} start")
        check_range("samples", self.samples, 1, 10**12)
        check_range("seed", self.seed, 0, 10**18 - 1)
        check_range("store-permutations", self.store_permutations, 0, 10 if self.start == FIXED else 9)
        if self.random_orders != "all":
            check_range("random-orders", self.random_orders, 1, 1_000_000, ", or all")
        if self.precision is not None and not 0.01 <= self.precision <= 0.5:
            raise UsageError(f"--precision is {self.precision}. Give a relative standard error from 0.01 to 0.5.")
        if self.where is not None and not self.where.strip():
            raise UsageError('--where is empty. Give a condition such as "units <= 10", or leave it out.')
        if both := set(as_list(self.orderers)) & set(as_list(self.without)):
            raise UsageError(f"--orderer and --without both name {quoted(min(both))}. Keep one.")
        if self.jobs is not None:
            check_range("jobs", self.jobs, 1, 4096)

    @property
    def draws(self) -> int:
        """RB's orderings per text; 0 stands for the whole space."""
        return 0 if self.random_orders == "all" else self.random_orders
