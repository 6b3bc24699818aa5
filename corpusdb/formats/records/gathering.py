"""--column with a pattern: a column for each sentence, place or rater is gathered into one value."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import plain, without_decimals
from corpusdb.formats.records import values
from corpusdb.formats.tables import cells
from corpusdb.words import listing, quoted

GATHERED = ("sentences", "ordering", "rating")

# What a star may stand for in a numbered column. The first that fits any column decides, so that `sentence*` takes
# `sentence1` and leaves `sentence1_length`.
_NUMBERS = (re.compile(r"[\W_]*([0-9]{1,6})\W*"), re.compile(r"\D*([0-9]{1,6})\D*"))
_SUMMARY = re.compile(r"(?<![a-z])(?:mean|avg|average|median|sum|total|sd|std|var)(?![a-z])|_(?:min|max)$")
_NEVER_GATHERED = frozenset({"id", "text", "sentences", "scale", "rater", "orderer", "ordering", "kind", "of", "meta"})


def patterns(columns: Mapping[str, str]) -> dict[str, str]:
    """Those values of --column that are patterns."""
    return {ours: theirs for ours, theirs in columns.items() if ours in GATHERED and "*" in theirs}


@functools.lru_cache(maxsize=16)
def _compiled(pattern: str) -> re.Pattern[str]:
    before, _, after = plain(pattern).partition("*")
    return re.compile(f"{re.escape(before)}(.+){re.escape(after)}")


def fits(name: str, pattern: str) -> bool:
    return "*" in pattern and _compiled(pattern).fullmatch(plain(name)) is not None


class ByRater(dict[str, Any]):
    """A text's ratings, each under the name of its rater's column."""


class Gatherer:
    """Replaces the columns that fit each pattern by one that is named as the pattern is, which --column then finds.

    `from_cells` says that the values come from a table, where an apostrophe may guard them.
    """

    def __init__(self, names: Sequence[str], intake: Intake, file: str, line: int, from_cells: bool) -> None:
        self._intake, self._from_cells = intake, from_cells
        self._patterns = patterns(intake.options.columns)
        self._columns: dict[str, list[str]] = {}
        named = set(map(plain, intake.options.columns.values()))
        free = [name for name in names if plain(name) not in named and plain(name) not in _NEVER_GATHERED]
        for ours, pattern in self._patterns.items():
            if plain(pattern) in map(plain, names):  # the star is part of a column's name
                continue
            starred = {name: fit[1] for name in free if (fit := _compiled(pattern).fullmatch(plain(name)))}
            columns = _raters(starred) if ours == "rating" else _by_number(starred, intake, file, line)
            if columns:
                self._columns[ours] = columns
                free = [name for name in free if name not in columns]
        taken = {name for columns in self._columns.values() for name in columns}
        self._kept = [name for name in names if name not in taken]
        self.names = [*self._kept, *(self._patterns[ours] for ours in self._columns)]

    def row(self, given: dict[str, Any]) -> tuple[dict[str, Any], str | None]:
        """The row with its columns gathered, and what is wrong with them, if anything."""
        row, fault = {name: given[name] for name in self._kept}, None
        for ours, columns in self._columns.items():
            if ours == "sentences" and (plain_cells := _plain_cells(given, columns)):
                row[self._patterns[ours]] = plain_cells
                continue
            items = {name: self._cell(given[name]) for name in columns}
            for name, item in items.items():
                if isinstance(item, cells.Unreadable):
                    fault = cells.unreadable(name, item)
            gathered: Any
            if ours == "rating":
                gathered = ByRater(items)
            elif ours == "ordering":
                places = [item for item in self._without_padding(items).values() if _is_filled(item)]
                gathered = [without_decimals(item) for item in values.listed(places)]
            else:
                items = self._without_padding(items)
                gathered = [values.as_text(item) if type(item) in (int, float) else item for item in items.values()]
                if gap := next((name for name, item in items.items() if _is_blank(item)), None):
                    fault = f"the cell {quoted(gap)} is empty, and a later one is not. Fill it in, or close the gap."
            row[self._patterns[ours]] = gathered or ""
        return row, fault

    def _without_padding(self, items: dict[str, Any]) -> dict[str, Any]:
        """A shorter text leaves the last cells empty, or has NA in them."""
        kept = list(items.items())
        while kept and _is_blank(kept[-1][1]):
            _, item = kept.pop()
            if _is_filled(item):
                self._intake.left_out[f"cells that say {item} at the end of a text"] += 1
        return dict(kept)

    def _cell(self, value: Any) -> Any:
        if type(value) is not str:
            return value
        return cells.unguard(value.strip()) if self._from_cells else value.strip()


def _plain_cells(given: dict[str, Any], columns: list[str]) -> list[str] | None:
    """The cells, in the usual case that each is filled with text that no apostrophe guards."""
    items = [cell.strip() for name in columns if type(cell := given[name]) is str]
    is_plain = len(items) == len(columns) and all(items) and values.MISSING.isdisjoint(items)
    return items if is_plain and not cells.may_be_guarded("\n".join(items)) else None


def _is_filled(item: Any) -> bool:
    return item is not None and item != "" and item == item  # NaN is not equal to itself


def _is_blank(item: Any) -> bool:
    return not _is_filled(item) or (type(item) is str and item in values.MISSING)


def _by_number(starred: dict[str, str], intake: Intake, file: str, line: int) -> list[str]:
    """The numbered columns, in the order of their numbers. `starred` has what the star stands for in each."""
    for form in _NUMBERS:
        by_number: dict[int, str] = {}
        for name, star in starred.items():
            if (number := form.fullmatch(star)) and (other := by_number.setdefault(int(number[1]), name)) != name:
                problem = f"the columns {quoted(other)} and {quoted(name)} have the same number."
                raise InputError(f"{problem} Give --column a pattern that fits only one of them.", file, line)
        if numbers := sorted(by_number):
            if numbers[0] > 1 or numbers[-1] - numbers[0] >= len(numbers):
                problem = f"the gathered columns have the numbers {listing(map(str, numbers), 8)}."
                intake.warn("gathered numbers", f"{problem} Check that none is missing.", file, line)
            return [by_number[number] for number in numbers]
    return []


def _raters(starred: dict[str, str]) -> list[str]:
    """The columns that are raters'. A mean is none, and nor is `rating_final` beside `rating_1` and `rating_2`."""
    numbered = [name for name, star in starred.items() if any(map(str.isdecimal, star))]
    is_by_number = sum(bool(_NUMBERS[0].fullmatch(star)) for star in starred.values()) > 1
    return [name for name in (numbered if is_by_number else starred) if not _SUMMARY.search(starred[name])]
