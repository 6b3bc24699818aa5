"""What `evaluate` finds."""

from dataclasses import dataclass, field

from corpusdb.command.result import Result
from corpusdb.services.studies.evaluate.fairness import FormatLead, System
from corpusdb.services.studies.evaluate.rankings import Scope
from corpusdb.services.studies.evaluate.systems import Failure
from corpusdb.services.studies.shared.groups.by_field import TextMeasure


@dataclass(frozen=True)
class AtPosition:
    """How often a reference's unit at a `position`, counted from 1, stands there, on the `texts` that reach it."""

    name: str
    position: int
    accuracy: float
    texts: int


@dataclass(frozen=True)
class WorstOrdering:
    """`tau` is the mean over the system's valid orderings of the text."""

    system: str
    text: str
    units: int
    tau: float


@dataclass(frozen=True)
class RunMean:
    """One run's mean of each measure, over all texts."""

    system: str
    run: str | None
    valid_share: float
    means: dict[str, float]


@dataclass(frozen=True)
class Evaluation(Result):
    """`valid` has the texts that all systems ordered validly, and `all` scores the rest by the `failure_rule`.

    `leave_one_out` is like `all`, on texts with several references, each left out in turn. `leader` is the
    system whose τ is significantly above chance and every rival's, if there is one. `highest` has those with each
    measure's highest mean. `clusters` counts the values of each field that the tests of τ allow for.
    """

    corpus: str
    signature: str
    start: str
    references: list[str]
    texts: int
    left_out: dict[str, int]
    systems: list[System]
    valid: Scope | None
    all: Scope | None
    leave_one_out: Scope | None
    leader: str | None
    format_leads: list[FormatLead]
    clusters: dict[str, int]
    highest: dict[str, list[str]]
    failure_rule: str
    failures: list[Failure]
    runs: list[RunMean]
    by_position: list[AtPosition]
    worst: list[WorstOrdering]
    text_values: dict[str, list[float]] = field(default_factory=dict, repr=False)  # each text's τ in `all`
    text_ids: list[int] = field(default_factory=list, repr=False, compare=False)
    text_chance: list[float] = field(default_factory=list, repr=False)

    _measure = TextMeasure("τ with the references", (-1, 1))
