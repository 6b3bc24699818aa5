"""Where a sentence has its mentions. Only their words are stored, in the order in which they begin."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple


class Mark(NamedTuple):
    """The characters from `start` up to `end` mention an entity."""

    start: int
    end: int
    entity: str


def occurrences(sentence: str, words: str, any_case: bool = False) -> Iterator[tuple[int, int]]:
    """Where the sentence has these whole words. Spaces are ignored, since a tokeniser adds some."""
    places = [at for at, char in enumerate(sentence) if not char.isspace()]
    letters, wanted = "".join(sentence.split()), "".join(words.split())
    pattern = re.compile(f"(?=({re.escape(wanted)}))", re.IGNORECASE if any_case else 0)
    for match in pattern.finditer(letters) if wanted else ():
        start, end = places[match.start(1)], places[match.end(1) - 1] + 1
        if not _is_within_a_word(sentence, start) and not _is_within_a_word(sentence, end):
            yield start, end


def _is_within_a_word(sentence: str, at: int) -> bool:
    """Chinese and other scripts without letter case may have no spaces, so a word can begin anywhere in them."""
    return 0 < at < len(sentence) and all(c.isupper() or c.islower() or c.isdigit() for c in sentence[at - 1 : at + 1])


def marks(sentence: str, mentions: Sequence[tuple[str, str]], any_case: bool = False) -> list[Mark]:
    """Each (entity, words) at the first place that it can have, outer mentions before those within them.

    A mention is left out if its words are not there in one piece, or if it would cross another.
    """
    places = {words: list(occurrences(sentence, words, any_case)) for words in {words for _, words in mentions}}
    candidates = [[Mark(*place, entity) for place in places[words]] for entity, words in mentions]
    found: list[Mark] = []
    for own, latest in zip(candidates, _latest(candidates), strict=True):
        later = [mark for mark in own if not found or _order(mark) > _order(found[-1])]
        # In "Bertrand Russell's aide, when Russell came", the second mention is not within the first.
        apart = (mark for mark in later if _order(mark) <= latest and not _is_within_itself(mark, found))
        free = (mark for mark in chain(apart, later, own) if all(_can_stand(mark, other) for other in found))
        if best := next(free, None):
            found.append(best)
    return sorted(found, key=_order)


def _latest(candidates: list[list[Mark]]) -> list[tuple[float, float]]:
    """For each mention, the last place that leaves room for those after it."""
    bounds: list[tuple[float, float]] = [(math.inf, 0)]
    for own in reversed(candidates):
        bounds.append(max((_order(mark) for mark in own if _order(mark) < bounds[-1]), default=bounds[-1]))
    return bounds[:0:-1]


def _is_within_itself(mark: Mark, others: list[Mark]) -> bool:
    return any(other.entity == mark.entity and other.start <= mark.start < other.end for other in others)


def _order(mark: Mark) -> tuple[int, int]:
    return mark.start, -mark.end


def _can_stand(mark: Mark, other: Mark) -> bool:
    """Whether two marks are apart, or one is within the other."""
    if mark.end <= other.start or other.end <= mark.start:
        return True
    first, second = sorted([mark, other], key=_order)
    return _order(first) != _order(second) and second.end <= first.end
