"""What keeps a comparison of systems from being fair, and the start that is fair to them.

A figure is always printed. A verdict, that one row is significantly above another, is given only where nothing but
the quality of the orderings can explain it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from corpusdb.command.study import FAIR_TEST, MOST_FITTED
from corpusdb.model import FIXED, FREE, RB
from corpusdb.services.studies.shared.storing import CONSENSUS, GIVEN_ORDER
from corpusdb.stats.verdict import FITTED, LEAK
from corpusdb.words import count, listing

MOSTLY = 0.5  # the share of valid orderings below which a system's figure is more chance's than its own
NEARLY_ALWAYS = 0.9  # the share of right first units from which a system may have been given them


# Why a verdict is withheld.
NO_ORDERINGS = "no_valid_ordering"
SAW_REFERENCES = "saw_references"
GIVEN_FIRST = "given_first_unit"
MOSTLY_CHANCE = "mostly_scored_as_chance"
LOWER_RECALL = "lower_recall"


@dataclass(frozen=True)
class System:
    """What a system did. The counts are of orderings, over all its `runs`, and `partial` ones are among the `valid`.

    `metric` is known only where corpusdb made the orderings. Then `given_first` were given their first unit,
    `changed` are of texts that have changed since, and `fitted` are of texts that the metric had learnt from.
    `fitted_cuts` were cut into sentences by a model that had.
    `leaky` says that the original order has leaked into the metric.
    """

    name: str
    valid: int
    failed: int
    missing: int
    valid_share: float
    start: str | None
    metric: str | None
    begins_like_reference: int
    given_first: int
    changed: int
    fitted: int
    fitted_cuts: int
    leaky: bool
    partial: int
    runs: int
    failure_causes: dict[str, int]

    @property
    def saw_references(self) -> bool:
        return self.metric in (CONSENSUS, GIVEN_ORDER)

    @property
    def may_have_been_given_first(self) -> bool:
        return self.metric is None and self.begins_like_reference >= NEARLY_ALWAYS * self.valid > 0


@dataclass(frozen=True)
class FormatLead:
    """A significant lead in τ that vanishes on the `texts` that both systems ordered validly.

    It is `difference` there. `by_missing` says that the loser's gaps are mostly missing orderings, and not failures.
    """

    winner: str
    loser: str
    texts: int
    difference: float
    by_missing: bool


def start_of(valid: int, begins_like_reference: int, given_first: int, metric: str | None) -> str | None:
    """A system's own start: as recorded, else fixed if it always begins like a reference."""
    if not valid or metric == CONSENSUS:
        return None
    if metric is None:
        return FIXED if begins_like_reference == valid else FREE
    return FIXED if given_first else FREE


def choose_start(systems: Sequence[System]) -> tuple[str, list[str]]:
    """The start that the systems had, and a note that says why.

    Where systems differ it is free, since a fixed start would reward each failure with the right first unit.
    """
    free = [system.name for system in systems if system.start == FREE]
    fixed = [system for system in systems if system.start == FIXED]
    if free:
        return FREE, [f"The start is free, because the first unit was not given to {listing(free, 4)}."]
    if not fixed:
        return FIXED, []
    reasons = [
        f"{system.name} {'was given the first unit' if system.metric else 'always begins like a reference'}"
        for system in fixed
    ]
    return FIXED, [f"The start is fixed, because {listing(reasons, 4)}."]


class Referee:
    """Says which comparisons get no verdict. `suspects` are taken to have been given the first unit."""

    def __init__(self, systems: Sequence[System], start: str, suspects: Sequence[str]) -> None:
        self.systems, self.start = {system.name: system for system in systems}, start
        self.suspects = suspects

    def of_groupings(self, shares: Sequence[float]) -> "Referee":
        """The referee of the systems' cuts into sentences. `shares` of their orderings have any."""
        systems = [
            replace(system, valid_share=share, fitted=max(system.fitted, system.fitted_cuts))
            for system, share in zip(self.systems.values(), shares, strict=True)
        ]
        return Referee(systems, self.start, self.suspects)

    def objection(self, higher: str, lower: str, fills_gaps: bool = True) -> str | None:
        """Why nothing may be concluded from two rows. `fills_gaps` says that failures were scored as chance."""
        if cause := self._advantage(higher, lower) or self._advantage(lower, higher):
            return cause
        if any(name in self.systems and not self.systems[name].valid for name in (higher, lower)):
            return NO_ORDERINGS
        if any(name in self.systems and self.systems[name].leaky for name in (higher, lower)):
            return LEAK
        if higher in self.systems and self.systems[higher].fitted > MOST_FITTED * self.systems[higher].valid:
            return FITTED
        between_systems = higher in self.systems and lower in self.systems
        if fills_gaps and between_systems and self.systems[higher].valid_share < MOSTLY:
            return MOSTLY_CHANCE
        return None

    def _advantage(self, name: str, over: str) -> str | None:
        if name not in self.systems:
            return None
        if self.systems[name].saw_references:
            return SAW_REFERENCES
        if over not in self.systems:
            is_level = self.start == FIXED
        elif self.start == FREE:
            is_level = self._was_given_first(over)
        else:
            is_level = self.systems[over].start != FREE
        if self._was_given_first(name) and not is_level:
            return GIVEN_FIRST
        return None

    def _was_given_first(self, name: str) -> bool:
        return self.systems[name].given_first > 0 or name in self.suspects

    def contenders(self) -> list[str]:
        """The systems that can be set against chance. One that mostly failed may lead only if all such did."""
        judged = [system for system in self.systems.values() if not self.objection(system.name, RB)]
        return [system.name for system in [each for each in judged if each.valid_share >= MOSTLY] or judged]

    def notes(self) -> list[str]:
        if self.start == FREE:
            return []
        notes = []
        if strays := self._strays():
            notes.append(
                f"In {count(strays, 'ordering')} a system begins unlike every reference, while RB is given a "
                "reference's first unit."
            )
        notes += [
            f"{system.name} was given the first unit of only {system.given_first:,} of its "
            f"{count(system.valid, 'text')}, and RB of all, so RB is too high a bar for it."
            for system in self.systems.values()
            if 0 < system.given_first < system.valid
        ]
        return notes

    def _strays(self) -> int:
        """The orderings that begin unlike every reference."""
        return sum(each.valid - each.begins_like_reference for each in self.systems.values() if not each.saw_references)

    def advice(self) -> list[str]:
        """The remedies for what `notes` and `warnings` say."""
        systems = self.systems.values()
        if not systems:
            return ["Add a system with `ingest --kind system` or `order --all`."]
        advice = []
        if self.start != FREE and self._strays():
            advice.append("If the systems were not told the first unit, give --start free.")
        if self.start == FREE and any(system.given_first for system in systems):
            advice.append("Give --start fixed, or make the system again with --start free.")
        if self.start == FREE and any(system.may_have_been_given_first for system in systems):
            advice.append("If a system was given the first unit, give --start fixed.")
        if any(system.metric == CONSENSUS for system in systems):
            advice.append("`consensus` scores a consensus with each reference left out.")
        if changed := [system.name for system in systems if system.changed]:
            advice.append(f"Make {listing(changed)} again with --update.")
        return advice

    def warnings(self) -> list[str]:
        return [warning for system in self.systems.values() for warning in self._warnings(system)]

    def _warnings(self, system: System) -> list[str]:
        name, texts, warnings = system.name, count(system.valid, "text" if system.runs == 1 else "ordering"), []
        if self.start == FREE and system.given_first:
            warnings.append(
                f"{name} was given the first unit of {system.given_first:,} of its {texts}, and chance with a free "
                "start is not, so it gets no verdict."
            )
        if self.start == FREE and system.may_have_been_given_first:
            outcome = "It is above the chance of a fixed start too."
            if name in self.suspects:
                outcome = "It is not above the chance of a fixed start, so it gets no verdict."
            warnings.append(
                f"{name} begins like a reference on {system.begins_like_reference:,} of its {texts}, as if it had "
                f"been given the first unit. {outcome}"
            )
        if system.metric == GIVEN_ORDER:
            warnings.append(f"{name} was given a person's order, so only its cuts are its own and it gets no verdict.")
        elif system.saw_references:
            warnings.append(
                f"{name} is a consensus: it saw the references, so its figures are too good and it gets no verdict."
            )
        elif system.fitted:
            warnings.append(
                f"{name} was made by {system.metric}, which was fitted on {system.fitted:,} of these {texts}, so its "
                f"figures are too good. {FAIR_TEST}"
            )
        if system.fitted_cuts:
            warnings.append(
                f"{name} was cut into sentences by a model that was fitted on {system.fitted_cuts:,} of these {texts}, "
                f"so its figures for grouping are too good. {FAIR_TEST}"
            )
        if system.changed:
            warnings.append(f"The content of {system.changed:,} of {name}'s {texts} has changed since it ordered them.")
        return warnings
