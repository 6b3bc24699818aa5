"""Recognising a person's name in free text, however it was typed."""

import re
import unicodedata
from collections.abc import Iterable

_DISTINCTIVE_LETTERS = 4


def is_searchable(name: str) -> bool:
    """A number or a single letter stands in most texts by chance."""
    return len(name) > 1 and any(map(str.isalpha, name))


def is_distinctive(name: str) -> bool:
    """Whether the name is unlikely to mean anything but the person. E1 and P12 are not, and 李明 is."""
    return sum(2 if _is_syllable(letter) else 1 for letter in name if letter.isalpha()) >= _DISTINCTIVE_LETTERS


def _is_syllable(letter: str) -> bool:
    """Whether it is of a script such as Chinese, where names are short and need no spaces around them."""
    return unicodedata.east_asian_width(letter) == "W" or unicodedata.name(letter, "").startswith("THAI")


def words_of(name: str) -> list[str]:
    composed = unicodedata.normalize("NFC", name)
    return re.findall(r"[^\W_]+", composed) or [composed]


class Names:
    """Matches any of some names in any case, with anything between their words: Ann Lee, ann_lee, batch2AnnLee.

    A name is never part of a longer word or number, so Ann is not in "annual" and E1 is not in E12.
    """

    def __init__(self, names: Iterable[str]) -> None:
        patterns = [_pattern(name) for name in sorted(names, key=len, reverse=True)]
        self._pattern = re.compile("|".join(patterns) or "(?!)")

    def are_in(self, text: str) -> bool:
        return bool(self._pattern.search(unicodedata.normalize("NFC", text)))


def _pattern(name: str) -> str:
    words = words_of(name)
    letter, new_word = r"[^\W\d_]", r"(?<=[a-z])(?=[A-Z])"
    start = r"(?<!\d)" if words[0][0].isdigit() else rf"(?:(?<!{letter})|(?<=\\[nrt])|{new_word})"
    end = r"(?!\d)" if words[-1][-1].isdigit() else rf"(?:(?!{letter})|{new_word})"
    start, end = "" if _is_syllable(words[0][0]) else start, "" if _is_syllable(words[-1][-1]) else end
    return start + "(?i:" + r"[\W_]*".join(map(re.escape, words)) + ")" + end
