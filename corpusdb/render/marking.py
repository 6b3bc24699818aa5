"""Where a sentence has its mentions."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from corpusdb.coherence.centering.ranking import letters
from corpusdb.model import Mention

# What joins two parts of a word, as in Jean-Paul, O'Brien and U.S.A. The 's of a possessive is not one.
_JOINT = re.compile(r"\w(?:[-\u2010\u2011\u05be.·&]|['\u2019](?!s\b))\w")


class Mark(NamedTuple):
    """The characters from `start` up to `end` mention an entity."""

    start: int
    end: int
    entity: str


def occurrences(sentence: str, words: str) -> Iterator[tuple[int, int]]:
    """Where the sentence has these whole words. Spaces are ignored, since a tokeniser adds some."""
    places = [at for at, char in enumerate(sentence) if not char.isspace()]
    unspaced, wanted = "".join(sentence.split()), "".join(words.split())
    pattern = re.compile(f"(?=({re.escape(wanted)}))")
    for match in pattern.finditer(unspaced) if wanted else ():
        start, end = places[match.start(1)], places[match.end(1) - 1] + 1
        if not _is_within_a_word(sentence, start) and not _is_within_a_word(sentence, end):
            yield start, end


def _is_within_a_word(sentence: str, at: int) -> bool:
    """Chinese and other scripts without letter case may have no spaces, so a word can begin anywhere in them."""
    around = sentence[at - 1 : at + 1]
    if 0 < at < len(sentence) and unicodedata.combining(sentence[at]):
        return True
    return len(around) == 2 and all(c.isupper() or c.islower() or c.isdigit() or c == "_" for c in around)


def _may_join(sentence: str, at: int) -> bool:
    """Whether a word of any script could run on across this place. Vowel signs and joiners count as its letters."""
    if not 0 < at < len(sentence):
        return False
    kinds = map(unicodedata.category, sentence[at - 1 : at + 1])
    if all(kind[0] in "LMN" or kind in ("Pc", "Cf") for kind in kinds):
        return True
    return any(_JOINT.match(sentence, start) for start in (at - 2, at - 1) if start >= 0)


def _spelt(sentence: str, name: str) -> set[tuple[int, int]]:
    """Where the sentence has a name as whole words, letter for letter. A space may stand for its underscores."""
    spellings = name, name.replace("_", " ")
    places = {match.span() for words in spellings for match in re.finditer(re.escape(words), sentence)}
    return {place for place in places if not any(_may_join(sentence, end) for end in place)}


def names(sentence: str, entities: Sequence[str], known: Collection[str]) -> list[Mark]:
    """The places of entities that have no mentions. A CF list says nothing of words, but people name entities by them.

    A name is marked only where that is certain: it stands there once, and not as part of another of those `known`.
    """
    spaced = sentence.replace("_", " ")
    present = [name for name in known if name.replace("_", " ") in spaced and not name.isdecimal()]
    spelt = [Mark(*place, name) for name in present for place in _spelt(sentence, name)]
    clear = [mark for mark in spelt if all(other == mark or _is_clear_of(mark, other) for other in spelt)]
    times = Counter(mark.entity for mark in clear)
    return sorted(mark for mark in clear if mark.entity in entities and times[mark.entity] == 1)


def _is_clear_of(mark: Mark, other: Mark) -> bool:
    """Whether two marks are apart, or the first is around the second."""
    return other.end <= mark.start or (_can_stand(mark, other) and _order(mark) < _order(other))


def marks(sentence: str, mentions: Sequence[Mention]) -> list[Mark]:
    """The place of each mention, outer mentions before those within them.

    A mention takes the occurrence of its words that is nearest to its `start`, since a correction may have shifted it.
    Mentions without a `start` take the occurrences in order, unless there are too many to be sure. A mention is also
    left out if its words are not there in one piece, or if it would cross another.
    """
    times = Counter(mention.form for mention in mentions)
    places = {form: list(occurrences(sentence, form or "")) for form in times}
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
