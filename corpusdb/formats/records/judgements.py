"""Numbers that a model or a person gave: scores of pairs of units, and ratings of whole texts."""

from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats.found import FoundRating, FoundScores, Pair
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.formats.records import values
from corpusdb.formats.records.gathering import ByRater
from corpusdb.formats.records.rows import Row, check, one_value
from corpusdb.model import BEFORE, NEXT
from corpusdb.words import listing, quoted

NOT_RATED = "ratings that are not filled in"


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


def ratings_in(row: Row) -> list[tuple[str, Any]]:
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


def read_ratings(row: Row, is_repeated: bool, decimal_comma: bool, intake: Intake, file: str) -> None:
    """`is_repeated` says that other rows may bring the same ratings, as those of a text's other units do."""
    check([row])
    _check_raters(row, intake, file)
    for nth, (rater, given) in enumerate(ratings_in(row)):
        try:
            rating = values.rating(given, decimal_comma)
        except InputError as error:
            column = f"under {quoted(rater)}, " if rater != row.get("rater") else ""
            raise InputError(column + error.problem) from None
        if rating is None:
            intake.left_out[NOT_RATED] += 1
        else:
            found = FoundRating(row.need("text"), rater, row.get("scale"), rating, file, row.line)
            intake.ratings.append(found._replace(nth=nth) if is_repeated else found)
