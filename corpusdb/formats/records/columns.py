"""The names of our columns, and what a header says that a table holds."""

import functools
import re
from collections.abc import Iterable, Sequence

from corpusdb.errors import InputError
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.model import BEFORE, NEXT
from corpusdb.words import listing, quoted

UNIT_COLUMNS = ("text", "unit", "fact", "cf", "sentence", "page_focus", "first", "ordered")
ORDERING_COLUMNS = ("text", "orderer", "kind", "anonymous", "ordering")
SHEET_COLUMNS = ("text", "orderer", "unit", "sentence", "position", "note")
EMPTY_CF, UNKNOWN_CF, STAYS_FIRST = "[]", "?", "stays first"

_OF_TEXTS = {"sentences", "page_focus", "first", "ordered"}
_OF_ORDERERS = {"orderer", "kind", "anonymous", "note", "seconds"}
_OF_ORDERINGS = _OF_ORDERERS | {"ordering", "shown", "unit", "sentence", "position"}
_OF_SCORES = {"feature", "a", "b", NEXT, BEFORE, "producer"}
_OF_RELATIONS = {"a", "b", "relation"}
_OF_RATINGS = {"rating", "rater", "scale"}
ALL = frozenset({"id", *UNIT_COLUMNS}.union(_OF_TEXTS, _OF_ORDERINGS, _OF_SCORES, _OF_RELATIONS, _OF_RATINGS))
_TELLING = ALL - {"a", "b", NEXT, BEFORE}  # a title, or a line of prose, may well hold those
_PLACE = re.compile(r"(?:rank|place|position|pos|choice|slot)_?([0-9]{1,4})")

NEEDED = (
    "A table needs a header with `sentences`, or with `text` and one of these: `unit` (units); `orderer` and either "
    "`ordering` or `unit` and `position` (orderings); `feature`, `a`, `b` and `next` or `before` (scores of pairs); "
    "`rating`; `a`, `b` and `relation`. --column OURS=THEIRS names your own columns."
)


@functools.lru_cache(maxsize=256)
def plain(column: str) -> str:
    """A column's name without regard to case, and to how its words are joined."""
    return re.sub(r"[\s_-]+", "_", clean(column).lower())


def is_header(cells: Sequence[str], theirs: Iterable[str] = ()) -> bool:
    """Whether a row names two of our columns, or of those that --column names."""
    return len(_TELLING.union(map(plain, theirs)).intersection(map(plain, cells[:200]))) >= 2


def may_be_header(cells: Sequence[str], theirs: Iterable[str] = ()) -> bool:
    """Whether a row names the one column of ours that a table of sentences, metadata or ranks can do with."""
    filled = {plain(cell) for cell in cells if cell.strip()}
    if filled & {"sentences", *map(plain, theirs)}:
        return True
    return len(filled) > 1 and bool(filled & {"id", "text", "orderer"})


class Header:
    """What a table holds.

    `ours` maps the columns that we read to their names in the file; the one with a text's id is always `text`.
    `places` are the columns for the first unit, the second and so on, and `others` are all the rest.
    """

    def __init__(self, names: Sequence[str], intake: Intake) -> None:
        found = _recognised(names, intake)
        is_named = "orderer" in found or intake.options.orderer is not None
        if is_named and found.keys() >= {"sentence", "position"} and found.keys().isdisjoint({"unit", "fact", "cf"}):
            found["unit"] = found.pop("sentence")  # the ordering names its units by their wording
        self.places = _places(names, found) if is_named else []

        self.has_sentences = "sentences" in found
        self.has_units = _has_units(found, is_named)
        by_position = is_named and found.keys() >= {"unit", "position"} and ("orderer" in found or not self.has_units)
        self.has_orderings = "ordering" in found or by_position or bool(self.places)
        self.has_scores = bool(found.keys() & {"feature", NEXT, BEFORE}) and bool(found.keys() & {"a", "b"})
        self.has_relations = "relation" in found and bool(found.keys() & {"a", "b"})
        self.has_ratings = "rating" in found
        self.has_ranks = "orderer" in found and "unit" not in found and not self._has_any()
        self._check(found, names, is_named)

        self.ours = {column: name for column, name in found.items() if column in self._columns_in_use()}
        if key := self._key(found):
            self.ours["text"] = key
        if self.has_ratings and "rater" not in found and "orderer" in found:
            self.ours["rater"] = found["orderer"]  # those who order texts often rate them too
        self.others = [name for name in names if name not in self.ours.values() and name not in self.places]

    def _has_any(self) -> bool:
        of_texts = self.has_sentences or self.has_units or self.has_relations
        return of_texts or self.has_orderings or self.has_scores or self.has_ratings

    def _key(self, found: dict[str, str]) -> str | None:
        """The column with a text's id. Beside `id`, a column `text` may well hold the text itself."""
        if self.has_sentences or not (self._has_any() or self.has_ranks):
            return found.get("id") or found.get("text")
        return found.get("text") or found.get("id")

    def _columns_in_use(self) -> set[str]:
        """A name such as `kind` or `scale` is ours only in a table of its sort. Elsewhere it is metadata."""
        sorts = [
            (self.has_sentences, _OF_TEXTS),
            (self.has_units, {*UNIT_COLUMNS, "position"}),
            (self.has_orderings, _OF_ORDERINGS),
            (self.has_ranks, _OF_ORDERERS),
            (self.has_scores, _OF_SCORES),
            (self.has_relations, _OF_RELATIONS),
            (self.has_ratings, _OF_RATINGS),
        ]
        return {column for present, columns in sorts if present for column in columns}

    def _check(self, found: dict[str, str], names: Sequence[str], is_named: bool) -> None:
        has = found.keys()
        if not is_named and ("ordering" in has or has - {"id", "text"} == {"unit", "position"}):
            raise InputError("a column is missing: nothing names the orderer. Add `orderer`, or give --as NAME.")
        if self.has_sentences and self.has_units:
            raise InputError("both `sentences` and `unit` give the texts' units. Keep one; a unit has a `sentence`.")
        is_metadata = not self._has_any() and not self.has_ranks
        lacks = (
            not self._key(found) and not self.has_sentences and not self.has_ranks,
            self.has_scores and not (has >= {"feature", "a", "b"} and has & {NEXT, BEFORE}),
            self.has_relations and not has >= _OF_RELATIONS,
            is_metadata and (has & {"unit", "fact", "cf", "sentence", "orderer", "rater"} or has >= {"a", "b"}),
        )
        if any(lacks):
            raise InputError(f"a column is missing. The columns are {listing(map(quoted, names))}. {NEEDED}")


def _has_units(found: dict[str, str], is_named: bool) -> bool:
    """Whether the rows give units, and do not just name them for an ordering."""
    if "unit" in found and ("fact" in found or "cf" in found):
        return True
    if "orderer" in found or "ordering" in found or (is_named and "position" in found):
        return False
    return "unit" in found or ("sentence" in found and "sentences" not in found)


def _places(names: Sequence[str], found: dict[str, str]) -> list[str]:
    if "ordering" in found or "unit" in found:
        return []
    places = {int(place[1]): name for name in names if (place := _PLACE.fullmatch(plain(name)))}
    return [places[at] for at in sorted(places)] if len(places) > 1 else []


def _recognised(names: Sequence[str], intake: Intake) -> dict[str, str]:
    """Our name for each column that has one. What --column names comes before a column that has our name."""
    found: dict[str, str] = {}
    intake.columns_seen.update(dict.fromkeys(names))
    for column, theirs in intake.options.columns.items():
        matches = [name for name in names if name == theirs] or [name for name in names if plain(name) == plain(theirs)]
        if matches:
            found[column] = matches[0]
            intake.used.add(f"column {column}")
    chosen = dict(found)
    if chosen.keys() & {"id", "text"}:
        chosen = {"id": "", "text": ""} | chosen
    for name in names:
        column = plain(name)
        if column in ALL and column not in chosen and name not in chosen.values():
            if column in found:
                raise InputError(f"the header has the column `{column}` twice. Keep one.")
            found[column] = name
    return found
