"""The kinds of judgement that people make of a text, each declared once.

A kind's table in `store/schema.py`, its columns in files, and how it is read, merged, stored, exported and counted all
follow from its entry in `KINDS`. A new kind needs that entry, and a migration that creates its table and its view.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple


class JudgementColumn(NamedTuple):
    """What files call a column, what the database calls it, and the type of its values. A tuple lists unit ids."""

    heading: str
    name: str
    type: type = str


class SideColumns(NamedTuple):
    """The columns that say whose ordering a person saw, how it went, and which of a system's runs it was."""

    orderer: JudgementColumn
    units: JudgementColumn
    run: JudgementColumn | None = None


class Side(NamedTuple):
    """An ordering that a person saw. `units` keeps it, since its orderer may later give another.

    The orderer is `original` for the text as written, and RB for a random ordering. `units` is None if nobody knows it.
    """

    orderer: str
    units: tuple[str, ...] | None = None
    run: str | None = None


RATER = JudgementColumn("rater", "rater")
# The details that a kind may have. Each is a field of `Judgement`. `points` is how many the rating's scale had.
NOTE, SECONDS = JudgementColumn("note", "note"), JudgementColumn("seconds", "seconds", float)
POINTS = JudgementColumn("points", "points", int)


@dataclass(frozen=True, eq=False)
class Kind:
    """`name` is that of the view, of the table in an export, and of the key in JSON. `noun` is for messages.

    `topic` names the column that tells apart one person's judgements of the same thing. Where a kind has two `sides`,
    its answer is LEFT, RIGHT or TIE.
    """

    name: str
    noun: str
    topic: str
    answer: JudgementColumn
    sides: tuple[SideColumns, ...] = ()
    details: tuple[JudgementColumn, ...] = ()
    needs_rater: bool = True

    @property
    def table(self) -> str:
        return f"base_{self.name}"

    @property
    def is_choice(self) -> bool:
        return len(self.sides) == 2

    @cached_property
    def slot(self) -> tuple[JudgementColumn, ...]:
        """The columns that say who judged what, within one text."""
        return (RATER, JudgementColumn(self.topic, self.topic), *(side.orderer for side in self.sides))

    @cached_property
    def key(self) -> tuple[JudgementColumn, ...]:
        """Only judgements without a rater may share a text and these values."""
        return (*self.slot, *(side.run for side in self.sides if side.run))

    @cached_property
    def columns(self) -> tuple[JudgementColumn, ...]:
        return (*self.key, self.answer, *(side.units for side in self.sides), *self.details)

    @cached_property
    def needed(self) -> frozenset[str]:
        """The headings by which a file shows that it holds this kind."""
        raters = [RATER] if self.needs_rater else []
        orderers = [side.orderer for side in self.sides] if self.is_choice else []
        return frozenset(column.heading for column in (self.answer, *raters, *orderers))

    def judgement(self, text: str, values: Sequence[Any]) -> "Judgement":
        """The judgement that has these values in `columns`."""
        row = dict(zip(self.columns, values, strict=True))
        sides = tuple(
            Side(row[side.orderer], row[side.units] and tuple(row[side.units]), side.run and row[side.run])
            for side in self.sides
        )
        details = {column.name: row[column] for column in self.details}
        return Judgement(self, text, values[0], values[1], row[self.answer], sides, **details)


class Judgement(NamedTuple):
    """What one person said of one text. `rater` and `topic` are empty where the data names none."""

    kind: Kind
    text: str
    rater: str
    topic: str
    answer: Any
    sides: tuple[Side, ...] = ()
    note: str | None = None
    seconds: float | None = None
    points: int | None = None

    @property
    def key(self) -> tuple[str | None, ...]:
        """The text, and the values in `Kind.key`."""
        runs = (side.run for side, columns in zip(self.sides, self.kind.sides, strict=True) if columns.run)
        return (self.text, self.rater, self.topic, *(side.orderer for side in self.sides), *runs)

    @property
    def values(self) -> tuple[Any, ...]:
        """The values in `Kind.columns`."""
        details = (getattr(self, column.name) for column in self.kind.details)
        return (*self.key[1:], self.answer, *(side.units for side in self.sides), *details)


RATINGS = Kind(
    name="ratings",
    noun="rating",
    topic="scale",
    answer=JudgementColumn("rating", "rating", float),
    sides=(
        SideColumns(
            JudgementColumn("of", "orderer"), JudgementColumn("ordering", "units", tuple), JudgementColumn("run", "run")
        ),
    ),
    details=(NOTE, SECONDS, POINTS),
    needs_rater=False,
)

PREFERENCES = Kind(
    name="preferences",
    noun="preference",
    topic="scale",
    answer=JudgementColumn("preferred", "choice"),
    sides=(
        SideColumns(JudgementColumn("left", "left_orderer"), JudgementColumn("left_ordering", "left_units", tuple)),
        SideColumns(JudgementColumn("right", "right_orderer"), JudgementColumn("right_ordering", "right_units", tuple)),
    ),
    details=(NOTE, SECONDS),
)

# Whether a person passed the check that came with a text. They may meet the text again in another study.
ATTENTION_CHECKS = Kind(
    name="attention_checks",
    noun="attention check",
    topic="study",
    answer=JudgementColumn("attention_check", "passed", bool),
)

KINDS = [RATINGS, PREFERENCES, ATTENTION_CHECKS]
