"""Rankings as survey tools export them: a row for each person, and a column for each unit."""

from collections.abc import Callable, Iterator

from corpusdb.errors import InputError
from corpusdb.formats.found import FoundOrdering, FoundRanks
from corpusdb.formats.intake import Intake
from corpusdb.formats.orderings.matching import Matcher
from corpusdb.formats.records import metadata, values
from corpusdb.formats.records.positions import Placed, with_positions
from corpusdb.words import listing, quoted

MatcherOf = Callable[[str], Matcher | None]  # for a text's id as the file has it
_Columns = dict[str, dict[str, str]]  # for each text, the unit of each of its columns


def _text_unit_splits(column: str) -> Iterator[tuple[str, str]]:
    """Each way to read a column's name as TEXT_UNIT. Both ids may hold underscores."""
    return ((column[:at], column[at + 1 :]) for at, char in enumerate(column) if char == "_")


def texts_named(ranks: list[FoundRanks]) -> set[str]:
    """The id of every text that the rows may be about, under any reading of the columns' names."""
    columns = {row.prefix + column for row in ranks if not row.ordering.text for column in row.cells}
    in_columns = {text for name in columns for text, _ in _text_unit_splits(name)}
    return in_columns | {row.prefix + row.ordering.text for row in ranks}


def orderings(ranks: list[FoundRanks], matcher_of: MatcherOf, intake: Intake) -> list[FoundOrdering]:
    complete: list[FoundOrdering] = []
    known: dict[tuple[str, str], _Columns] = {}  # the rows of a file share their header
    for row in ranks:
        ordering = row.ordering
        if ordering.text and matcher_of(row.prefix + ordering.text) is None:
            problem = f"there is no text {quoted(ordering.text)} for this ordering. Check the id, or ingest the text."
            intake.reject("ordering", InputError(problem, ordering.file, ordering.line))
            continue
        if (ordering.file, ordering.text) not in known:
            known[ordering.file, ordering.text] = _columns(row, matcher_of, intake)
        complete += [_ordering(row, text, units, intake) for text, units in known[ordering.file, ordering.text].items()]
    used = {(file, column) for (file, _), texts in known.items() for units in texts.values() for column in units}
    filled = {(row.ordering.file, column) for row in ranks for column, cell in row.cells.items() if cell}
    for _, column in sorted(filled - used):
        metadata.leave_out(column, intake)
    return complete


def _columns(row: FoundRanks, matcher_of: MatcherOf, intake: Intake) -> _Columns:
    text = row.ordering.text
    columns = _named_columns(row, matcher_of, Matcher.by_name)
    if intake.options.index_base is not None:  # a survey numbers its items, whatever their ids are
        for name, by_number in _named_columns(row, matcher_of, Matcher.unit).items():
            columns[name] = max(columns.get(name, {}), by_number, key=len)
    elif counted := [name for name in columns if _counts_from_one(row, name, matcher_of(row.prefix + name))]:
        problem = f"the columns count the units of {quoted(counted[0])} from 1, and their ids count from 0."
        intake.reject("table", InputError(f"{problem} Give --index-base 1.", row.ordering.file, row.ordering.line))
        return {}
    if not columns:
        form = f"a unit of the text {quoted(text)}" if text else "a text and its unit, as TEXT_UNIT"
        problem = (
            f"a column is missing: there is no `ordering`, and none of {listing(map(quoted, row.cells), 4)} names "
            f"{form}. --column ordering=THEIRS names your own column."
        )
        intake.reject("table", InputError(problem, row.ordering.file, row.ordering.line))
    return columns


def _counts_from_one(row: FoundRanks, text: str, matcher: Matcher | None) -> bool:
    if matcher is None or matcher.known != set(map(str, range(len(matcher.ids)))):
        return False
    numbers = {column.removeprefix(f"{text}_") for column in row.cells}
    return "0" not in numbers and str(len(matcher.ids)) in numbers


def _named_columns(row: FoundRanks, matcher_of: MatcherOf, unit_of: Callable[[Matcher, str], str | None]) -> _Columns:
    text = row.ordering.text
    columns: _Columns = {}
    for column in row.cells:
        for name, item in [(text, column), *_text_unit_splits(column)] if text else _text_unit_splits(column):
            matcher = matcher_of(row.prefix + name) if name == text or not text else None
            if matcher and (unit := unit_of(matcher, item)) and unit in matcher.known:
                columns.setdefault(name, {})[column] = unit
                break
    return columns


def _ordering(row: FoundRanks, text: str, columns: dict[str, str], intake: Intake) -> FoundOrdering:
    ordering = row.ordering._replace(text=row.prefix + text)
    cells = {column: "" if row.cells[column] in values.MISSING else row.cells[column] for column in columns}
    if not any(cells.values()):
        return ordering._replace(units="")
    if set(cells.values()) == set(columns):
        column, cell = next(iter(cells.items()))
        problem = f"the {cell} under {quoted(column)} was read as the rank of the unit {quoted(column)}."
        remedy = "If the columns are places, name them Rank1, Rank2 and so on."
        intake.warn("ranks", f"{problem} {remedy}", ordering.file, ordering.line)
    placed = with_positions(ordering, [Placed(columns[name], cell, ordering.line) for name, cell in cells.items()])
    return placed._replace(resolve=lambda _: tuple(placed.units))
