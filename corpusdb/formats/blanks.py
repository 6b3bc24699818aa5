"""A text as it is handed to a person: shuffled, and with codes in place of its unit ids.

Codes and shuffles are hashes of the wording, which the person sees anyway. Unit ids are usually 0, 1, 2, so a hash of
them could give the order away. A code also stays valid if the ids change while the person is at work.
"""

import hashlib
import re
from collections import Counter
from typing import NamedTuple

from corpusdb.formats.names import spell_cf, spell_fact
from corpusdb.model import Text, Unit, digest
from corpusdb.words import quoted

BLANKS = ("csv", "tsv", "xlsx", "html")

_CONSONANTS = "bcdfghjkmnpqrstvwxz"  # so that no code looks like a word or a number
_CODE_LENGTH, _ID_CODE_LENGTH = 10, 8


class Card(NamedTuple):
    code: str
    wording: str


class Blank(NamedTuple):
    """One text for one person. If `pinned`, the first card stays first."""

    text: str
    cards: list[Card]
    pinned: bool


def wording(unit: Unit) -> str:
    """What a person is shown of a unit: its sentence, or else its fact, or else its CF list."""
    if unit.sentence:
        return unit.sentence
    return spell_fact(unit.fact) if unit.fact else spell_cf(unit.cf or ())


def _letters(content: str, length: int) -> str:
    return "".join(_CONSONANTS[byte % 19] for byte in hashlib.blake2b(content.encode()).digest()[:length])


def codes(text: Text) -> dict[str, str]:
    """Each unit's code, by its id. Sheets and pages may be out for months, so this must never change."""
    code_of = {}
    copies: Counter[str] = Counter()
    for unit in sorted(text.units, key=lambda unit: digest(unit.id)):  # decides only between equal wordings
        words = " ".join(wording(unit).split())
        code_of[unit.id] = _letters(f"{copies[words]}\n{words}", _CODE_LENGTH)
        copies[words] += 1
    return code_of


def id_code(text: str, unit: str) -> str:
    """A shorter code, made from the ids. Nothing writes it, but people may still hold sheets that have it."""
    return _letters(f"{text}\n{unit}", _ID_CODE_LENGTH)


def is_code(name: str) -> bool:
    """Whether `codes` could have made this."""
    return re.fullmatch(f"[{_CONSONANTS}]{{{_CODE_LENGTH}}}", name.lower()) is not None


def mismatch_message(text: str) -> str:
    """The message for answers whose codes are not those of the text."""
    return (
        f"the text {quoted(text)} does not have the units that this person saw: it has changed since it was handed "
        "out, or is another corpus's. Hand it out again, or `undo` the change and ingest the answers first."
    )


def shuffled(text: Text, first: str | None, orderer: str, seed: int) -> Blank:
    """A text's units in an order of the orderer's own, after the unit `first`."""
    code_of = codes(text)

    def place(unit: Unit) -> tuple[bool, int]:
        return unit.id != first, digest(seed, orderer, text.id, code_of[unit.id])

    cards = [Card(code_of[unit.id], wording(unit)) for unit in sorted(text.units, key=place)]
    return Blank(text.id, cards, pinned=first is not None)
