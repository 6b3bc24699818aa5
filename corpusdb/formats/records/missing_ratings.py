"""Codes such as -99, with which survey programs mark a rating that was not given."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats.found import FoundJudgement
from corpusdb.formats.intake import Intake
from corpusdb.formats.records import values
from corpusdb.judgements import RATINGS
from corpusdb.words import listing

NONE = "none"  # the value of --missing which says that every other number is a rating
_CODE = re.compile(r"-[1789]|-?(?:([6-9])\1+|9+[6-8])")  # -1, -9, 77, -999, 998


def unless_missing(given: Any, decimal_comma: bool, intake: Intake) -> float | None:
    """A rating, or None if it is blank or is a value that --missing names."""
    for code in intake.options.missing:
        is_code = str(given).strip() == code
        with suppress(InputError):  # either may be no number
            is_code = is_code or values.number(given, "", decimal_comma) == values.number(code, "")
        if is_code:
            return None
    return values.rating(given, decimal_comma)


def refuse_codes(intake: Intake) -> None:
    """Refuse ratings that look like codes beside the others on their scale, since they would count in every mean."""
    if NONE in intake.options.missing:
        return
    by_scale: dict[str, list[FoundJudgement]] = defaultdict(list)
    for found in intake.judgements:
        if found.kind is RATINGS and not found.is_exported:
            by_scale[found.topic].append(found)
    for ratings in by_scale.values():
        if codes := _codes({found.answer for found in ratings}):
            first = next(found for found in ratings if found.answer in codes)
            spelt = [f"{code:g}" for code in sorted(codes, key=abs)]
            problem = (
                f"{listing(spelt)} {'look like codes' if codes[1:] else 'looks like a code'} for a missing rating. "
                f"Give {' '.join(f'--missing {code}' for code in spelt)} to leave those out, or --missing none to "
                "take them as ratings."
            )
            raise InputError(problem, first.file, first.line)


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
