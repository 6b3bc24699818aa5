"""What `diff` finds."""

from dataclasses import dataclass

from corpusdb.command.result import Result
from corpusdb.stats.verdict import Verdict


@dataclass(frozen=True)
class Kappas:
    """κ on the five transitions, and on whether a unit is a NOCB, each with its 95% interval."""

    transition: float | None
    transition_low: float | None
    transition_high: float | None
    nocb: float | None
    nocb_low: float | None
    nocb_high: float | None


@dataclass(frozen=True)
class ChangedUnit:
    """A unit whose CF list or transition differs. Entities go by their labels, each in its own corpus."""

    text: str
    unit: str
    transition: str | None
    other_transition: str | None
    cb: str | None
    other_cb: str | None
    cf: list[str]
    other_cf: list[str]
    cf_differs: bool
    sentence: str | None


@dataclass(frozen=True)
class Diff(Result):
    """`transitions` counts the `units` that follow another. `agreement` has the shares of those that are alike.

    `confusion` counts them by their transition in `corpus`, and then in `other`.
    """

    corpus: str
    other: str
    signature: str
    texts: int
    left_out: dict[str, int]
    units: int
    transitions: int
    changed_units: int
    changed_transitions: int
    changed_cf_lists: int
    agreement: dict[str, float | None]
    kappa: Kappas
    verdicts: dict[str, Verdict]
    confusion: dict[str, dict[str, int]]
    changes: list[ChangedUnit]
