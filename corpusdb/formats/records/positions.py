"""Putting units in the order of the positions that someone gave them."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats.found import FoundOrdering
from corpusdb.formats.records.values import MISSING
from corpusdb.words import listing, quoted


class Placed(NamedTuple):
    """A unit with the position in its cell. Its `sentence` helps a person find it."""

    unit: str
    position: str
    line: int | None
    sentence: str = ""

    def __str__(self) -> str:
        return f"{quoted(self.unit)} ({quoted(self.sentence)})" if self.sentence else quoted(self.unit)


def by_position(text: str, units: Iterable[Placed]) -> tuple[list[Placed], list[InputError]]:
    """The units that have a position of their own, in order, and what is wrong with each of the others."""
    at_position: dict[int, list[Placed]] = {}
    faults = []
    for placed in units:
        position = _whole_number(placed.position)
        if position is not None and placed.unit:
            at_position.setdefault(position, []).append(placed)
        else:
            faults.append(InputError(_why_unplaced(text, placed), line=placed.line))
    for position, tied in at_position.items():
        if len(tied) > 1:
            again = "given twice" if tied[0].line == tied[1].line else f"also given on line {tied[0].line}"
            problem = f"position {position} is {again}: in the text {quoted(text)}, the units {listing(tied)} are tied."
            faults.append(InputError(f"{problem} Give each unit its own.", line=tied[1].line))
    return [at_position[position][0] for position in sorted(at_position)], faults


def with_positions(found: FoundOrdering, units: list[Placed]) -> FoundOrdering:
    """An ordering with the units that have a position, tied or not, and with what is wrong with the rest."""
    filled = [placed for placed in units if not placed.unit or placed.position not in {"", *MISSING}]
    numbered = [(_number(placed.position), placed.unit) for placed in filled]
    ranked = sorted((position, unit) for position, unit in numbered if position is not None and unit)
    # Tied units may have their mean rank, as in 1, 2.5, 2.5, 4.
    times = Counter(position for position, _ in ranked)
    is_readable = len(ranked) == len(filled) and all(at.is_integer() or n > 1 for at, n in times.items())
    faults = tuple(by_position(found.text, units)[1])
    number = {position: at for at, position in enumerate(times, 1)}
    return found._replace(
        units=tuple(unit for _, unit in ranked),
        positions=tuple(number[position] for position, _ in ranked),
        faults=() if is_readable else faults,
        gaps=faults if is_readable else (),
    )


def _number(cell: str) -> float | None:
    with suppress(ValueError):
        number = float(cell.replace(",", "."))
        if math.isfinite(number) and not re.search("[.,][0-9]{3}$", cell):  # 1.000 may be a thousand
            return number
    return None


def _whole_number(cell: str) -> int | None:
    number = _number(cell)
    return int(number) if number is not None and number.is_integer() else None


def _why_unplaced(text: str, placed: Placed) -> str:
    if not placed.unit:
        return "the `unit` cell is empty. Fill it in on every row."
    which = f"the unit {placed} of the text {quoted(text)}"
    if not placed.position:
        return f"the `position` cell is empty for {which}. Give each unit a position."
    return f"the position {quoted(placed.position)} of {which} is no whole number. Write one."
