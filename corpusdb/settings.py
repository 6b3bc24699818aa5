"""The options that commands share, with their defaults and their limits."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypedDict

from corpusdb.arguments import Flag, flag_name, flag_of
from corpusdb.coherence.features.scorer import Scorer
from corpusdb.errors import UsageError
from corpusdb.model import FIXED, FREE
from corpusdb.words import listing, quoted

COMPARE_METRICS = ("M.NOCB", "M.CHEAP", "M.KP", "M.BFP")
AGREEMENT_METRICS = ("PF.BFP", "PF.NOCB", "PF.KP", "M.NOCB")
TASKS = ("classification", "discrimination", "insertion")
NO_CLUSTERS = "none"
EXACT_LIMITS = {FIXED: 21, FREE: 20}  # 20! is the last factorial that fits in 64 bits
STORED_LIMITS = {FIXED: 10, FREE: 9}  # units, up to which every ordering's score may be stored
SOLVED_UP_TO = 500  # units, for which a proof of the best ordering is tried

Names = str | Sequence[str] | None
Specs = str | Scorer | Sequence[str | Scorer] | None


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


def new_call() -> str:
    return os.urandom(8).hex()


def _option(meaning: str, metavar: str | None = None, name: str | None = None) -> Flag:
    return Flag(name, metavar, help=meaning)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each field with a `Flag` declares a shared option: its keyword, type, default, flag and help.

    `call` is not an option. It tells one call's scorers from those of another.
    """

    metrics: Annotated[Specs, _option("A metric's name, a formula, NAME=FORMULA, @FILE or all.", name="--metric")] = (
        None
    )
    start: Annotated[str, Flag(choices=(FIXED, FREE), help="Whether the first unit stays first.")] = FIXED
    orderers: Annotated[Names, _option("Take this orderer as a reference.", name="--orderer")] = None
    without: Annotated[Names, _option("Leave this orderer out.")] = None
    where: Annotated[
        str | None, _option("Only the texts for which this holds, such as \"genre = 'bio' and units <= 10\".", "SQL")
    ] = None
    cluster: Annotated[
        Names, _option("Texts that share a value of this field are not independent. Give up to two, or none.", "FIELD")
    ] = None
    exact_up_to: Annotated[int, _option("Search texts of up to this many units exactly; at most 21.")] = 16
    effort: Annotated[float, _option("Multiplies the work allowed for proving the best ordering of a longer text.")] = 1
    samples: Annotated[int, _option("How many orderings of each longer text to sample.")] = 1_000_000
    precision: Annotated[float | None, _option("Refine sampled rates to this relative standard error.", "P")] = None
    seed: Annotated[int, _option("The seed of everything random.")] = 0
    random_orders: Annotated[int | Literal["all"], _option("The random baseline's orderings per text.", "N|all")] = 10
    store_permutations: Annotated[int, _option("Store every ordering's score for texts of up to this many units.")] = 6
    jobs: Annotated[int | None, _option("How many texts to work on at once. By default, one for each core.")] = None
    scheduler: Annotated[str | None, _option("Send the work to this Dask scheduler.", "ADDRESS")] = None
    full: Annotated[bool, _option("Print every table and row, and not only the answer.")] = field(
        default=False, repr=False
    )
    call: str = field(default_factory=new_call, compare=False, repr=False)

    def __post_init__(self) -> None:
        check_choice("start", self.start, EXACT_LIMITS)
        check_range("exact-up-to", self.exact_up_to, 0, EXACT_LIMITS[self.start], f" with a {self.start} start")
        if not 0 <= self.effort <= 10_000:
            raise UsageError(f"--effort is {self.effort}. Give a number from 0 to 10,000.")
        check_range("samples", self.samples, 1, 10**12)
        check_range("seed", self.seed, 0, 10**18 - 1)
        check_range("store-permutations", self.store_permutations, 0, STORED_LIMITS[self.start])
        if self.random_orders != "all":
            check_range("random-orders", self.random_orders, 1, 1_000_000, ", or all")
        if self.precision is not None and not 0.01 <= self.precision <= 0.5:
            raise UsageError(f"--precision is {self.precision}. Give a relative standard error from 0.01 to 0.5.")
        if self.where is not None and not self.where.strip():
            raise UsageError('--where is empty. Give a condition such as "units <= 10", or leave it out.')
        if both := set(as_list(self.orderers)) & set(as_list(self.without)):
            raise UsageError(f"--orderer and --without both name {quoted(min(both))}. Keep one.")
        if len(cluster := as_list(self.cluster)) > 2:
            raise UsageError(f"--cluster names {len(cluster)} fields. Give at most two.")
        if NO_CLUSTERS in cluster and len(cluster) > 1:
            raise UsageError("--cluster none declares that all texts are independent. Give no field beside it.")
        if self.jobs is not None:
            check_range("jobs", self.jobs, 1, 4096)

    @property
    def draws(self) -> int:
        """RB's orderings per text; 0 stands for the whole space."""
        return 0 if self.random_orders == "all" else self.random_orders


OPTIONS = {name: hint for name, hint in Settings.__annotations__.items() if flag_of(hint).help}


class StudyOptions(TypedDict, total=False):
    """A command lists the shared options that it takes in a TypedDict, so that editors know them."""

    full: bool


class SearchOptions(StudyOptions, total=False):
    """The options of the studies that search a text's orderings."""

    start: str
    orderers: Names
    without: Names
    exact_up_to: int
    seed: int


class ScoringOptions(SearchOptions, total=False):
    """The options of the commands that store scores."""

    metrics: Specs
    where: str | None
    store_permutations: int
    jobs: int | None
    scheduler: str | None


def flags_given(options: Mapping[str, Any], names: Iterable[str]) -> list[str]:
    """The flags of those of the named options that a call gives."""
    return [flag_name(name, OPTIONS[name]) for name in names if options.get(name) not in (None, (), [])]
