"""Numbers that are nobody's rating: codes such as -99 for a missing answer, slips of the finger, and means."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats.found import FoundJudgement
from corpusdb.formats.intake import Intake
from corpusdb.formats.records import values
from corpusdb.judgements import RATINGS
from corpusdb.words import listing, quoted

NONE = "none"  # the value of --missing which says that every other number is a rating
_SUMMARIES = frozenset({"mean", "average", "avg", "median", "sum", "total"})
_CODE = re.compile(r"-[1789]|-?(?:([6-9])\1+|9+[6-8])")  # -1, -9, 77, -999, 998


def unless_missing(given: Any, intake: Intake) -> float | None:
    """A rating, or None if it is blank or is a value that --missing names."""
    for code in intake.options.missing:
        is_code = str(given).strip() == code
        with suppress(InputError):  # either may be no number
            is_code = is_code or values.number(given, "") == values.number(code, "")
        if is_code:
            return None
    return values.rating(given)


def refuse(intake: Intake) -> None:
    """Refuse the numbers that stand out from the others on their scale, since they would count in every mean."""
    by_scale: dict[str, list[FoundJudgement]] = defaultdict(list)
    for found in intake.judgements:
        if found.kind is RATINGS and found.file not in intake.exports:
            by_scale[found.topic].append(found)
    for ratings in by_scale.values():
        _refuse_means(ratings)
        given = [found.answer for found in ratings]
        if NONE not in intake.options.missing and (codes := _codes(set(given)) or _slips(given)):
            first = next(found for found in ratings if found.answer in codes)
            spelt = [f"{code:g}" for code in sorted(codes, key=abs)]
            problem = (
                f"{listing(spelt)} {'look like codes' if codes[1:] else 'looks like a code'} for a missing rating, or "
                f"a slip. Correct that, give {' '.join(f'--missing {code}' for code in spelt)} to leave those out, or "
                "give --missing none to take them as ratings."
            )
            raise InputError(problem, first.file, first.line)


def _refuse_means(ratings: list[FoundJudgement]) -> None:
    """A row of means below the raters' rows would count as one more rater, who agrees with them all."""
    means = [found for found in ratings if found.rater.lower() in _SUMMARIES]
    if 0 < len(means) < len(ratings):
        first = means[0]
        problem = f"the rater {quoted(first.rater)} seems to sum up the others."
        raise InputError(f"{problem} Delete these rows, or give them a `scale` of their own.", first.file, first.line)


def _codes(ratings: set[float]) -> list[float]:
    """The ratings that are spelt like a code, and lie off the scale that the others suggest."""
    suspects = {rating for rating in ratings if _CODE.fullmatch(f"{rating:g}")}
    others = ratings - suspects
    if not others:
        return [rating for rating in suspects if rating < -9 or rating > 99]
    size = max(1, *map(abs, others))
    far = {rating for rating in suspects if abs(rating) >= 9 * size and (rating < 0 or len(others) > 1)}
    # On a short scale that is centred on 0, -1 may well be the only negative rating.
    negative = {rating for rating in suspects if rating < 0 <= min(others) and (rating < -1 or size > 3)}
    return list(far | negative)


def _slips(ratings: list[float]) -> list[float]:
    """The few ratings far above a short scale of whole numbers, as when a key is pressed twice."""
    on_scale = [rating for rating in ratings if abs(rating) <= 10]
    points = set(on_scale)
    if len(points) < 3 or len(on_scale) < 0.8 * len(ratings) or not all(map(float.is_integer, points)):
        return []
    others = set(ratings) - points
    return list(others) if others and min(others) > 2 * max(points) else []
