"""The names of our columns, and what a header says that a table holds."""

import re
from collections.abc import Iterable, Mapping, Sequence

from corpusdb.errors import InputError
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import plain as plain
from corpusdb.formats.records import gathering
from corpusdb.judgements import KINDS, RATINGS, JudgementColumn, Kind
from corpusdb.model import BEFORE, NEXT
from corpusdb.words import listing, quoted

UNIT_COLUMNS = ("text", "unit", "fact", "cf", "sentence", "page_focus", "first", "ordered")
ORDERING_COLUMNS = ("text", "orderer", "kind", "anonymous", "ordering")
ORDERING_DETAILS = ("kind", "anonymous", "note", "seconds", "sentence_sizes")  # what may stand beside any ordering
ANSWER_COLUMNS = ("partial", "raw_answer", "failure_cause")
OUTPUT_COLUMNS = ("run", "custom_id", "finish_reason", *ANSWER_COLUMNS)  # ours only in rows that bring no text
RATED_COLUMNS = ("of", "run", "ordering", "points")  # ours only where `rating` and `of` stand together
JUDGEMENT_COLUMNS = frozenset(column.heading for kind in KINDS for column in kind.columns)
SHEET_COLUMNS = ("text", "orderer", "unit", "sentence", "position", "note")
CF_LABELS = "cf_labels"  # `export` writes it for people to read
EMPTY_CF, UNKNOWN_CF, STAYS_FIRST = "[]", "?", "stays first"

_TEXT_NAMES = {"sentences", "page_focus", "first", "ordered"}
_ORDERER_NAMES = {"orderer", *ORDERING_DETAILS}
_ORDERING_NAMES = _ORDERER_NAMES | {"ordering", "shown", "unit", "sentence", "position", "positions"}
_SCORE_NAMES = {"feature", "a", "b", NEXT, BEFORE, "producer", "producer_version"}
_RELATION_NAMES = {"a", "b", "relation"}
_RATING_NAMES = {"rating", "rater", "scale", "note", "seconds"}
_UNIT_NAMES = {*UNIT_COLUMNS, CF_LABELS, "position"}
ALL = frozenset({"id"}.union(_UNIT_NAMES, _TEXT_NAMES, _ORDERING_NAMES, _SCORE_NAMES, _RELATION_NAMES, _RATING_NAMES))
_DISTINCTIVE = ALL - {"a", "b", NEXT, BEFORE} | {"custom_id"}  # those four are common words, and no sign of a header
_PLACE = re.compile(r"(?:rank|place|position|pos|choice|slot)_?([0-9]{1,4})")

OTHER_LAYOUTS = (
    "A pattern such as --column 'sentences=sentence*' gathers numbered columns, and --query reshapes nested data; see "
    "Other layouts in docs/formats.md."
)
NEEDED = (
    "A table needs a header with `sentences`, or with `text` and one of these: `unit` (units); `orderer` and either "
    "`ordering` or `unit` and `position` (orderings); `feature`, `a`, `b` and `next` or `before` (scores of pairs); "
    "`rating`; `rater`, `left`, `right` and `preferred`; `a`, `b` and `relation`. --column OURS=THEIRS names your own "
    f"columns. {OTHER_LAYOUTS}"
)


def cell_of(column: JudgementColumn) -> str:
    """What a `Row` calls a column of judgements. A row may have a new `ordering` beside the one that was seen."""
    return "seen" if column.heading == "ordering" else column.heading


def is_header(cells: Sequence[str], theirs: Iterable[str] = ()) -> bool:
    """Whether a row names two of our columns, or of those that --column names."""
    named = _DISTINCTIVE.union(map(plain, theirs)).intersection(map(plain, cells[:200]))
    return len(named) + _patterns_in(cells[:200], theirs) >= 2


def _patterns_in(cells: Sequence[str], theirs: Iterable[str]) -> int:
    """How many of the patterns fit a cell that is short enough for a column's name."""
    names = [cell for cell in cells if len(cell) <= 60] if theirs else []
    return sum(any(gathering.fits(name, pattern) for name in names) for pattern in theirs if "*" in pattern)


def may_be_header(cells: Sequence[str], theirs: Iterable[str] = ()) -> bool:
    """Whether a row could head a table of sentences, metadata or ranks, which needs only one of our columns."""
    filled = {plain(cell) for cell in cells if cell.strip()}
    if filled & {"sentences", *map(plain, theirs)} or (len(filled) > 1 and _patterns_in(cells, theirs)):
        return True
    return len(filled) > 1 and bool(filled & {"id", "text", "orderer"})


class Header:
    """What a table holds.

    `ours` maps the columns that we read to their names in the file; the one with a text's id is always `text`.
    `places` are the columns for the first unit, the second and so on, and `others` are all the rest. Among those,
    the `shared` are metadata in a row that brings a text, and ours in any other. `kinds` are those of its judgements,
    apart from ratings, which can be laid out in more ways.
    """

    def __init__(self, names: Sequence[str], intake: Intake) -> None:
        present = _recognised(names, intake)
        has_orderer = "orderer" in present or intake.options.orderer is not None
        has = present.keys()
        custom_id = present.get("custom_id") or next((name for name in names if plain(name) == "custom_id"), None)
        if custom_id and "ordering" in has and has.isdisjoint({"id", "text", "sentences"}):
            present["text"] = present["custom_id"] = custom_id
        self.kinds, judging = _judging_columns(names, present, has_orderer)
        if "seen" in judging:
            del present["ordering"]
        if has_orderer and has >= {"sentence", "position"} and has.isdisjoint({"unit", "fact", "cf"}):
            present["unit"] = present.pop("sentence")  # the ordering names its units by their wording
        self.places = _places(names, present) if has_orderer else []

        self.has_sentences = "sentences" in present
        self.has_units = _has_units(present, has_orderer)
        by_position = has_orderer and has >= {"unit", "position"} and ("orderer" in present or not self.has_units)
        self.has_orderings = "ordering" in present or by_position or bool(self.places)
        self.has_scores = bool(has & {"feature", NEXT, BEFORE} and has & {"a", "b"})
        self.has_relations = bool("relation" in present and has & {"a", "b"})
        self.has_ratings = "rating" in present
        self.has_ranks = "orderer" in present and "unit" not in present and not self._has_records()
        self._check(present, names, has_orderer)

        self.ours = {column: name for column, name in present.items() if column in self._columns_in_use()}
        if key := self._id_column(present):
            self.ours["text"] = key
        if self.has_ratings and "rater" not in present and "orderer" in present:
            self.ours["rater"] = present["orderer"]  # those who order texts often rate them too
        self.rater_is_orderer = self.has_ratings and "rater" not in present and "orderer" in present
        self.shared: dict[str, str] = {}
        if self.has_orderings or self.has_ranks:
            self.ours |= {column: present[column] for column in OUTPUT_COLUMNS if column in present}  # by --column
            free = [name for name in names if plain(name) not in present and name not in present.values()]
            by_row = self.shared if self.has_sentences or self.has_units else self.ours
            by_row |= {plain(name): name for name in free if plain(name) in OUTPUT_COLUMNS}
        self._add_judging(judging, intake)
        self.others = [name for name in names if name not in self.ours.values() and name not in self.places]

    def _add_judging(self, judging: dict[str, str], intake: Intake) -> None:
        """In a row that brings a text, `of` is metadata, unless --column names it."""
        may_bring_texts = self.has_sentences or self.has_units
        if may_bring_texts and "of" not in intake.options.columns and not any(kind.sides for kind in self.kinds):
            self.shared |= judging
        else:
            self.ours |= judging

    def ours_in(self, cells: Mapping[str, object]) -> dict[str, str]:
        """`ours`, for one row."""
        if not self.shared:
            return self.ours
        of_texts = (self.ours.get(column, "") for column in ("sentences", "unit", "sentence"))
        brings_text = any(cells.get(name) not in (None, "") for name in of_texts)
        return self.ours if brings_text else self.ours | self.shared

    @property
    def has_judgements(self) -> bool:
        return self.has_ratings or bool(self.kinds)

    def _has_records(self) -> bool:
        of_texts = self.has_sentences or self.has_units or self.has_relations
        return of_texts or self.has_orderings or self.has_scores or self.has_judgements

    def _id_column(self, present: dict[str, str]) -> str | None:
        """The column with a text's id. Beside `id`, a column `text` may well hold the text itself."""
        if self.has_sentences or not (self._has_records() or self.has_ranks):
            return present.get("id") or present.get("text")
        return present.get("text") or present.get("id")

    def _columns_in_use(self) -> set[str]:
        """The columns of the kinds of record that this table has. Elsewhere `kind` or `scale`, say, is metadata."""
        kinds = [
            (self.has_sentences, _TEXT_NAMES),
            (self.has_units, _UNIT_NAMES),
            (self.has_orderings, _ORDERING_NAMES),
            (self.has_ranks, _ORDERER_NAMES),
            (self.has_scores, _SCORE_NAMES),
            (self.has_relations, _RELATION_NAMES),
            (self.has_ratings, _RATING_NAMES),
        ]
        return {column for present, columns in kinds if present for column in columns}

    def _check(self, present: dict[str, str], names: Sequence[str], has_orderer: bool) -> None:
        has = present.keys()
        if not has_orderer and ("ordering" in has or has - {"id", "text"} == {"unit", "position"}):
            raise InputError("a column is missing: nothing names the orderer. Add `orderer`, or give --as NAME.")
        if self.has_sentences and self.has_units:
            raise InputError("both `sentences` and `unit` give the texts' units. Keep one; a unit has a `sentence`.")
        is_metadata = not self._has_records() and not self.has_ranks
        lacks = (
            not self._id_column(present) and not self.has_sentences and not self.has_ranks,
            self.has_scores and not (has >= {"feature", "a", "b"} and has & {NEXT, BEFORE}),
            self.has_relations and not has >= _RELATION_NAMES,
            is_metadata and (has & {"unit", "fact", "cf", "sentence", "orderer", "rater"} or has >= {"a", "b"}),
        )
        if any(lacks):
            raise InputError(f"a column is missing. The columns are {listing(map(quoted, names))}. {NEEDED}")


def _judging_columns(
    names: Sequence[str], present: dict[str, str], has_orderer: bool
) -> tuple[list[Kind], dict[str, str]]:
    """The further kinds of judgement in a table, and the columns that are ours only because they stand together."""
    free = {plain(name): name for name in names if name not in present.values()} | present
    if "ordering" in free and not has_orderer:  # it is nobody's new ordering, but the one that was seen
        free["seen"] = free["ordering"]
    kinds = [kind for kind in KINDS if kind is not RATINGS and free.keys() >= kind.needed]
    wanted = [cell_of(column) for kind in kinds for column in kind.columns]
    if free.keys() >= {"rating", "of"}:
        wanted += [cell_of(column) for column in RATINGS.columns if column.heading in RATED_COLUMNS]
    return kinds, {column: free[column] for column in wanted if column in free}


def _has_units(present: dict[str, str], has_orderer: bool) -> bool:
    """Whether the rows give units, and do not just name them for an ordering."""
    if "unit" in present and ("fact" in present or "cf" in present):
        return True
    if "unit" in present and "ordering" in present and present.keys().isdisjoint({"position", "sentences"}):
        return True  # an ordering in one cell has no use for `unit`
    if "orderer" in present or "ordering" in present or (has_orderer and "position" in present):
        return False
    return "unit" in present or ("sentence" in present and "sentences" not in present)


def _places(names: Sequence[str], present: dict[str, str]) -> list[str]:
    if "ordering" in present or "unit" in present:
        return []
    places = {int(place[1]): name for name in names if (place := _PLACE.fullmatch(plain(name)))}
    return [places[at] for at in sorted(places)] if len(places) > 1 else []


def _recognised(names: Sequence[str], intake: Intake) -> dict[str, str]:
    """Our name for each column that has one. What --column names comes before a column that has our name."""
    present: dict[str, str] = {}
    intake.columns_seen.update(dict.fromkeys(names))
    for column, theirs in intake.options.columns.items():
        matches = [name for name in names if name == theirs] or [name for name in names if plain(name) == plain(theirs)]
        if matches:
            present[column] = matches[0]
            intake.columns_found.add(column)
    chosen = dict(present)
    if chosen.keys() & {"id", "text"}:
        chosen = {"id": "", "text": ""} | chosen
    for name in names:
        column = plain(name)
        if column in ALL and column not in chosen and name not in chosen.values():
            if column in present:
                raise InputError(f"the header has the column `{column}` twice. Keep one.")
            present[column] = name
    return present
