"""What a model or a person judged: scores of pairs of units, ratings, preferences and attention checks."""

from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats.found import FoundAttentionCheck, FoundPreference, FoundRating, FoundScores, FoundSide, Pair
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.formats.records import values
from corpusdb.formats.records.columns import ATTENTION_CHECK, Header
from corpusdb.formats.records.gathering import ByRater
from corpusdb.formats.records.rows import Row, check, one_value
from corpusdb.model import BEFORE, LEFT, NEXT, ORIGINAL, RIGHT, TIE, AttentionCheck, Preference, Rating
from corpusdb.words import listing, quoted

NOT_RATED = "ratings that are not filled in"
_PASSED = dict.fromkeys(("passed", "pass", "true", "1"), True) | dict.fromkeys(("failed", "fail", "false", "0"), False)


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
    first, made_by = rows[0], (one_value(rows, column) or None for column in ("producer", "producer_version"))
    intake.scores.append(
        FoundScores(first.get("text"), first.need("feature"), scope, pairs, file, first.line, *made_by)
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


def read_ratings(row: Row, header: Header, is_repeated: bool, decimal_comma: bool, intake: Intake, file: str) -> None:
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
            if row.get("of") or header.has_orderings or header.rater_is_orderer:
                found = _with_ordering(found, row, header, intake)
            intake.ratings.append(found._replace(nth=nth) if is_repeated else found)


def _with_ordering(found: FoundRating, row: Row, header: Header, intake: Intake) -> FoundRating:
    """A rating with what its row says of the ordering that was rated."""
    found = found._replace(rater_is_orderer=header.rater_is_orderer and found.rater == row.get("rater"))
    if row.get("of"):
        return of_ordering(found, row, row.get("seen"))
    orderer = row.get("orderer") or intake.options.orderer
    if orderer and header.has_orderings:
        return found._replace(beside=FoundSide(orderer, run=row.get("run") or intake.options.run))
    return found


def of_ordering(found: FoundRating, row: Row, seen: Any) -> FoundRating:
    """A rating whose row has `of`."""
    rated = _side(row.get("of"), seen, row.get("run") or None)
    return found._replace(of=rated, note=row.get("note") or None, seconds=values.seconds(row.get("seconds")))


def _side(orderer: str, seen: Any, run: str | None = None) -> FoundSide:
    """`seen` is a cell or a list, which may be empty."""
    units = values.ordering(seen) if isinstance(seen, list) else seen
    return FoundSide(orderer, units or None, run)


def read_preference(row: Row, intake: Intake, file: str) -> None:
    check([row])
    text, left, right, preferred = row.need("text"), row.need("left"), row.need("right"), row.get("preferred")
    if not preferred or (preferred in values.MISSING and preferred not in (left, right)):
        intake.left_out["preferences that are not filled in"] += 1
        return
    intake.preferences.append(
        FoundPreference(
            text=text,
            rater=row.need("rater"),
            scale=row.get("scale"),
            left=_side(left, row.get("left_ordering")),
            right=_side(right, row.get("right_ordering")),
            choice=_choice(preferred, left, right),
            file=file,
            line=row.line,
            note=row.get("note") or None,
            seconds=values.seconds(row.get("seconds")),
        )
    )


def _choice(preferred: str, left: str, right: str) -> str:
    """The side that `preferred` names. The words left and right are taken too, if they are nobody's name."""
    if TIE in (left, right):
        raise InputError(f"an orderer is called {quoted(TIE)}, which in `preferred` means neither. Rename the orderer.")
    if preferred in (left, right):
        return LEFT if preferred == left else RIGHT
    meant = [choice for choice, name in ((LEFT, left), (RIGHT, right)) if name.casefold() == preferred.casefold()]
    meant = meant or [choice for choice in (LEFT, RIGHT, TIE) if choice == preferred.casefold()]
    if len(meant) != 1:
        raise InputError(f"`preferred` is {quoted(preferred)}. Write {quoted(left)}, {quoted(right)} or {quoted(TIE)}.")
    return meant[0]


def read_attention_check(row: Row, intake: Intake, file: str) -> None:
    check([row])
    given = row.get(ATTENTION_CHECK)
    if given.lower() not in _PASSED:
        raise InputError(f"`{ATTENTION_CHECK}` is {quoted(given)}. Write passed or failed.")
    whose = row.need("text"), row.need("rater"), row.get("study")
    intake.attention_checks.append(FoundAttentionCheck(*whose, _PASSED[given.lower()], file, row.line))


def rating_record(rating: Rating) -> dict[str, Any]:
    """The keys that `export` writes, besides the text. Notes and times are ours only beside `of`."""
    is_plain = rating.of == ORIGINAL and rating.note is None and rating.seconds is None
    return {
        "rating": rating.rating,
        "rater": rating.rater or None,
        "scale": rating.scale or None,
        "of": None if is_plain else rating.of,
        "run": rating.run,
        "ordering": rating.units,
        "note": rating.note,
        "seconds": rating.seconds,
    }


def preference_record(preference: Preference) -> dict[str, Any]:
    return {
        "rater": preference.rater,
        "scale": preference.scale or None,
        "left": preference.left,
        "right": preference.right,
        "preferred": preference.preferred,
        "left_ordering": preference.left_units,
        "right_ordering": preference.right_units,
        "note": preference.note,
        "seconds": preference.seconds,
    }


def attention_check_record(check: AttentionCheck) -> dict[str, Any]:
    return {"rater": check.rater, ATTENTION_CHECK: "passed" if check.passed else "failed", "study": check.study or None}
