"""Where a sentence has its mentions. Only their words are stored, in the order in which they begin."""

import re
from collections.abc import Iterator, Sequence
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
    found: list[Mark] = []
    for entity, words in mentions:
        free = [
            Mark(start, end, entity)
            for start, end in occurrences(sentence, words, any_case)
            if all(_can_stand(start, end, entity, other) for other in found)
        ]
        in_order = [mark for mark in free if not found or _order(mark) > _order(found[-1])]
        found += (in_order or free)[:1]
    return sorted(found, key=_order)


def _order(mark: Mark) -> tuple[int, int]:
    return mark.start, -mark.end


def _can_stand(start: int, end: int, entity: str, other: Mark) -> bool:
    if end <= other.start or other.end <= start:
        return True
    if (start, end) == (other.start, other.end) or (start == other.start and entity == other.entity):
        return False
    return (other.start <= start and end <= other.end) or (start <= other.start and other.end <= end)
