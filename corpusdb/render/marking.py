"""Where a sentence has its mentions."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpusdb.coherence.centering.ranking import letters
from corpusdb.model import Mention


class Mark(NamedTuple):
    """The characters from `start` up to `end` mention an entity."""

    start: int
    end: int
    entity: str


def occurrences(sentence: str, words: str, any_case: bool = False) -> Iterator[tuple[int, int]]:
    """Where the sentence has these whole words. Spaces are ignored, since a tokeniser adds some."""
    places = [at for at, char in enumerate(sentence) if not char.isspace()]
    unspaced, wanted = "".join(sentence.split()), "".join(words.split())
    pattern = re.compile(f"(?=({re.escape(wanted)}))", re.IGNORECASE if any_case else 0)
    for match in pattern.finditer(unspaced) if wanted else ():
        start, end = places[match.start(1)], places[match.end(1) - 1] + 1
        if not _is_within_a_word(sentence, start) and not _is_within_a_word(sentence, end):
            yield start, end


def _is_within_a_word(sentence: str, at: int) -> bool:
    """Chinese and other scripts without letter case may have no spaces, so a word can begin anywhere in them."""
    return 0 < at < len(sentence) and all(c.isupper() or c.islower() or c.isdigit() for c in sentence[at - 1 : at + 1])


def marks(sentence: str, mentions: Sequence[Mention], any_case: bool = False) -> list[Mark]:
    """The place of each mention, outer mentions before those within them.

    A mention takes the occurrence of its words that is nearest to its `start`, since a correction may have shifted it.
    Mentions without a `start` take the occurrences in order, unless there are too many to be sure. A mention is also
    left out if its words are not there in one piece, or if it would cross another.
    """
    times = Counter(mention.form for mention in mentions)
    places = {form: list(occurrences(sentence, form or "", any_case)) for form in times}
    in_order = {form: iter(own) for form, own in places.items() if len(own) == times[form]}
    found: list[Mark] = []
    for entity, _, form, start in mentions:
        if start is not None and places[form]:
            _, place = min((abs(letters([sentence[: each[0]]]) - start), each) for each in places[form])
        elif form in in_order:
            place = next(in_order[form])
        else:
            continue
        mark = Mark(*place, entity)
        if all(_can_stand(mark, other) for other in found):
            found.append(mark)
    return sorted(found, key=_order)


def _order(mark: Mark) -> tuple[int, int]:
    return mark.start, -mark.end


def _can_stand(mark: Mark, other: Mark) -> bool:
    """Whether two marks are apart, or one is within the other."""
    if mark.end <= other.start or other.end <= mark.start:
        return True
    first, second = sorted([mark, other], key=_order)
    return _order(first) != _order(second) and second.end <= first.end
