"""Warning of ratings far outside the rest, which are mostly a code for a missing answer, such as -99."""

import re
import statistics
from collections.abc import Sequence

from corpusdb.errors import InputError
from corpusdb.formats.found import FoundRating
from corpusdb.words import count, listing, quoted

_NARROWEST = 4.5  # the least width that a scale is taken to have, since a few ratings may all agree
_CODE = re.compile(r"-9|-[6-9]{2,}|9{2,}")


def warnings(ratings: Sequence[FoundRating]) -> list[str]:
    by_scale: dict[str, list[FoundRating]] = {}
    for found in ratings:
        by_scale.setdefault(found.scale, []).append(found)
    messages = []
    for scale, given in by_scale.items():
        low, high = usual_range([found.rating for found in given])
        if far := [found for found in given if not low <= found.rating <= high]:
            file = far[0].file
            places = (
                f"{found.rating:g} on line {found.line}" + (f" of {found.file}" if found.file != file else "")
                for found in far
            )
            problem = (
                f"{count(len(far), 'rating')}{f' on the scale {quoted(scale)}' if scale else ''} "
                f"{'lies' if len(far) == 1 else 'lie'} far outside the rest, which run from {low:g} to {high:g}: "
                f"{listing(places, 5)}. They count in every mean. If they mark missing answers, `undo` this, empty "
                "them and ingest again."
            )
            messages.append(str(InputError(problem, file)))
    return messages


def usual_range(ratings: Sequence[float]) -> tuple[float, float]:
    """The lowest and highest rating that are not far out.

    The range begins as the half that is nearest to the median. It takes in each next rating that is within twice its
    width, so it grows along a skewed scale, and stops at a gap.
    """
    ratings = _without_codes(ratings)
    median = statistics.median(ratings)
    by_distance = sorted(ratings, key=lambda rating: abs(rating - median))
    half = by_distance[: len(ratings) // 2 + 1]
    low, high = min(half), max(half)
    for rating in dict.fromkeys(by_distance[len(half) :]):
        reach = 2 * max(high - low, abs(median), _NARROWEST)
        if low - reach <= rating <= high + reach:
            low, high = min(low, rating), max(high, rating)
    return low, high


def _without_codes(ratings: Sequence[float]) -> Sequence[float]:
    """Codes are no ratings even if they are most of them, or are not far out, as -99 on a scale from 0 to 100."""
    codes = {rating for rating in set(ratings) if _CODE.fullmatch(f"{rating:g}")}
    others = set(ratings) - codes
    if not others:
        return ratings
    lowest, highest = min(others), max(others)
    codes = {code for code in codes if code < 0 <= lowest or (len(others) > 1 and code > 9 * max(highest, 1))}
    return [rating for rating in ratings if rating not in codes]
