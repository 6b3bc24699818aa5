"""Numbers that a model or a person gave: scores of pairs of units, and ratings of whole texts."""

from corpusdb.errors import InputError
from corpusdb.formats.found import FoundRating, FoundScores, Pair
from corpusdb.formats.intake import Intake
from corpusdb.formats.records.rows import Row, check, one_value
from corpusdb.model import BEFORE, NEXT


def read_scores(rows: list[Row], decimal_comma: bool, intake: Intake, file: str) -> None:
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
            pairs.append(Pair(a, b, row.number(scope, decimal_comma), row.line))
    first, producer = rows[0], one_value(rows, "producer") or None
    intake.scores.append(
        FoundScores(first.get("text"), first.need("feature"), scope, pairs, file, first.line, producer)
    )


def read_rating(row: Row, decimal_comma: bool, intake: Intake, file: str) -> None:
    check([row])
    if row.get("rating") in ("", "NA"):
        intake.left_out["ratings that are not filled in"] += 1
        return
    rating = row.number("rating", decimal_comma)
    intake.ratings.append(FoundRating(row.need("text"), row.get("rater"), row.get("scale"), rating, file, row.line))
