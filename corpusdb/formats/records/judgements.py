"""What a model or a person judged: scores of pairs of units, and the judgements that `KINDS` declares."""

from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats.found import FoundJudgement, FoundScores, FoundSide, Pair
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.formats.records import stray_ratings, values
from corpusdb.formats.records.columns import Header, cell_of
from corpusdb.formats.records.gathering import ByRater
from corpusdb.formats.records.rows import Row, check, one_value
from corpusdb.judgements import NOTE, POINTS, RATINGS, SECONDS, Judgement, Kind, SideColumns
from corpusdb.model import BEFORE, LEFT, NEXT, ORIGINAL, RIGHT, TIE, Text
from corpusdb.words import listing, quoted

_PASSED = dict.fromkeys(("passed", "pass", "true", "1"), True) | dict.fromkeys(("failed", "fail", "false", "0"), False)
_NEITHER = "neither"  # a tie, also where an orderer is called tie
_CHOICES = {LEFT: LEFT, "a": LEFT, RIGHT: RIGHT, "b": RIGHT, TIE: TIE, _NEITHER: TIE}


def read_scores(rows: list[Row], intake: Intake, file: str) -> None:
    """Read one feature's scores for one text."""
    scopes = [scope for scope in (NEXT, BEFORE) if any(row.get(scope) for row in rows)]
    if len(scopes) > 1:
        raise InputError("a feature has scores under both `next` and `before`. Give each scope a feature of its own.")
    scope = scopes[0] if scopes else NEXT if NEXT in rows[0].cells else BEFORE
    pairs = []
    for row in rows:
        a, b = row.need("a"), row.need("b")
        if a == b:  # a matrix has a diagonal, often of NaN, that no ordering uses
            intake.left_out["scores of a unit with itself"] += 1
        else:
            pairs.append(Pair(a, b, row.number(scope), row.line))
    first, made_by = rows[0], (one_value(rows, column) or None for column in ("producer", "producer_version"))
    intake.scores.append(
        FoundScores(first.get("text"), first.need("feature"), scope, pairs, file, first.line, *made_by)
    )


def _ratings_in(row: Row) -> list[tuple[str, Any]]:
    """Each rater of a row with their rating. It may have a list of ratings, or a column for each rater."""
    given, rater = row.get("rating"), row.get("rater")
    if isinstance(given, dict):
        return [(clean(name), rating) for name, rating in given.items()]
    if isinstance(given, str) and given.startswith("[") and given.endswith("]"):
        given = given[1:-1].replace(",", " ").split()
    return [(rater, rating) for rating in given or [None]] if isinstance(given, list) else [(rater, given)]


def _check_raters(row: Row, intake: Intake, file: str) -> None:
    """Several ratings in a row may well be of several qualities or texts, and not by several people."""
    given = row.get("rating")
    if not isinstance(given, dict) or not given:
        return
    names = listing(map(quoted, given), 3)
    if row.get("rater") not in ("", row.get("orderer")):
        raise InputError(
            f"{names} would be raters, and the row names the rater {quoted(row.get('rater'))}. If they are scales or "
            "texts, give each a row of its own, with --query and UNPIVOT."
        )
    if not isinstance(given, ByRater):
        remedy = "If they are qualities, give each rating its `scale`."
        intake.warn("keys of ratings", f"the keys of `rating` ({names}) were read as raters. {remedy}", file, row.line)


def read_ratings(row: Row, header: Header, is_repeated: bool, intake: Intake, file: str) -> None:
    """Read a table's row, which may hold several ratings, and may give the ordering that was rated.

    `is_repeated` says that other rows may bring the same ratings, as those of a text's other units do.
    """
    check([row])
    _check_raters(row, intake, file)
    orderer = row.get("rater" if header.rater_is_orderer else "orderer") or intake.options.orderer
    beside = None
    if orderer and (header.has_orderings or header.rater_is_orderer):
        beside = FoundSide(orderer, run=row.get("run") or intake.options.run)
    for nth, (rater, given) in enumerate(_ratings_in(row)):
        try:
            found = _found(RATINGS, row, rater, given, intake, file)
        except InputError as error:
            column = f"under {quoted(rater)}, " if rater != row.get("rater") else ""
            raise InputError(column + error.problem) from None
        if found:
            is_orderer = header.rater_is_orderer and rater == row.get("rater")
            place = nth if is_repeated else None
            intake.judgements.append(found._replace(nth=place, beside=beside, rater_is_orderer=is_orderer))


def read(kind: Kind, row: Row, intake: Intake, file: str) -> None:
    """Read a row that holds one judgement."""
    check([row])
    if found := _found(kind, row, row.get("rater"), row.get(kind.answer.heading), intake, file):
        intake.judgements.append(found)


def _found(kind: Kind, row: Row, rater: str, given: Any, intake: Intake, file: str) -> FoundJudgement | None:
    """The judgement whose answer is `given`, or None if that is not filled in."""
    sides = tuple(_side(columns, row, kind) for columns in kind.sides)
    answer = _answer(kind, given, [side.orderer for side in sides], intake)
    note = row.get("note") or None if NOTE in kind.details else None
    if answer is None:
        intake.left_out[f"{kind.noun}s that are not filled in"] += 1
        if note:
            intake.left_out[f"notes beside {kind.noun}s that are not filled in"] += 1
        return None
    return FoundJudgement(
        kind=kind,
        text=row.need("text"),
        rater=row.need("rater") if kind.needs_rater else rater,
        topic=row.get(kind.topic),
        answer=answer,
        sides=sides,
        file=file,
        line=row.line,
        note=note,
        seconds=values.seconds(row.get("seconds")) if SECONDS in kind.details else None,
        points=_points(row.get("points")) if POINTS in kind.details else None,
        chosen_as=given if kind.is_choice and answer != TIE else None,
    )


def _side(columns: SideColumns, row: Row, kind: Kind) -> FoundSide:
    orderer = row.need(columns.orderer.heading) if kind.is_choice else row.get(columns.orderer.heading)
    if not orderer:
        return FoundSide()
    seen = row.get(cell_of(columns.units))
    units = values.ordering(seen) if isinstance(seen, list) else seen
    return FoundSide(orderer, units or None, (columns.run and row.get(columns.run.heading)) or None)


def _points(cell: str) -> int | None:
    if cell and not (cell.isdecimal() and len(cell) < 7):
        raise InputError(f"`points` is {quoted(cell)}. Write how many points the rating's scale had.")
    return int(cell) if cell else None


def _answer(kind: Kind, given: Any, orderers: list[str], intake: Intake) -> Any:
    if kind.answer.type is float:
        return stray_ratings.unless_missing(given, intake)
    if not given or (given in values.MISSING and given not in orderers):
        return None
    if kind.is_choice:
        return _choice(kind.answer.heading, given, *orderers)
    if kind.answer.type is not bool:
        return given
    if given.lower() not in _PASSED:
        raise InputError(f"`{kind.answer.heading}` is {quoted(given)}. Write passed or failed.")
    return _PASSED[given.lower()]


def _choice(heading: str, given: str, left: str, right: str) -> str:
    """The side that a cell names, or TIE. An orderer's name comes before A, B, left and right."""
    names = [(left, LEFT), (right, RIGHT), (TIE, TIE)]
    meant = [choice for name, choice in names if name == given]
    meant = meant or [choice for name, choice in names if name.casefold() == given.casefold()]
    if len(meant) == 1:
        return meant[0]
    if meant:
        raise InputError(f"`{heading}` is {quoted(given)}, which has two meanings here. Write left, right or neither.")
    if given.casefold() not in _CHOICES:
        raise InputError(f"`{heading}` is {quoted(given)}. Write {quoted(left)}, {quoted(right)} or {quoted(TIE)}.")
    return _CHOICES[given.casefold()]


def record(judgement: Judgement, text: Text) -> dict[str, Any]:
    """The cells that `export` writes besides the text's id, by their headings. The order as listed goes unsaid."""
    kind = judgement.kind
    cells = {c.heading: None if value == "" else value for c, value in zip(kind.columns, judgement.values, strict=True)}
    for side, columns in zip(judgement.sides, kind.sides, strict=True):
        if side.orderer == ORIGINAL and side.units == text.unit_ids:
            cells[columns.units.heading] = None
            if not kind.is_choice and judgement.points is None:
                cells[columns.orderer.heading] = None
    return cells | {kind.answer.heading: _spelt(judgement)}


def _spelt(judgement: Judgement) -> Any:
    """The answer, as `_answer` reads it back."""
    if judgement.kind.answer.type is bool:
        return "passed" if judgement.answer else "failed"
    if not judgement.kind.is_choice:
        return judgement.answer
    left, right = (side.orderer for side in judgement.sides)
    name = {LEFT: left, RIGHT: right, TIE: TIE}[judgement.answer]
    if name == TIE and TIE in (left, right):
        return _NEITHER if judgement.answer == TIE else judgement.answer
    return name
