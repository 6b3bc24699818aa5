"""Recognising a person's name in free text, however it was typed."""

import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

ERASED = "(erased)"
_DISTINCTIVE_LETTERS = 4


def is_searchable(name: str) -> bool:
    """A number or a single letter stands in most texts by chance."""
    return len(name) > 1 and any(map(str.isalpha, name))


def is_distinctive(name: str) -> bool:
    """Whether the name is unlikely to mean anything but the person. E1 and P12 are not."""
    return sum(map(str.isalpha, name)) >= _DISTINCTIVE_LETTERS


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

    def erased_from(self, text: str) -> str:
        return self._pattern.sub(ERASED, unicodedata.normalize("NFC", text)) if self.are_in(text) else text

    def erased_from_json(self, text: str) -> str:
        """The same for each string of a JSON value, which is spelt as a text's metadata is."""

        def erased(value: Any) -> Any:
            if isinstance(value, dict):
                return {self.erased_from(key): erased(item) for key, item in value.items()}
            if isinstance(value, list):
                return [erased(item) for item in value]
            return self.erased_from(value) if isinstance(value, str) else value

        return json.dumps(erased(json.loads(text)), sort_keys=True, ensure_ascii=False)


def _pattern(name: str) -> str:
    words = words_of(name)
    letter, new_word = r"[^\W\d_]", r"(?<=[a-z])(?=[A-Z])"
    start = r"(?<!\d)" if words[0][0].isdigit() else rf"(?:(?<!{letter})|(?<=\\[nrt])|{new_word})"
    end = r"(?!\d)" if words[-1][-1].isdigit() else rf"(?:(?!{letter})|{new_word})"
    return start + "(?i:" + r"[\W_]*".join(map(re.escape, words)) + ")" + end
