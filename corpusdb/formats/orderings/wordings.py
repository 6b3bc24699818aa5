"""Knowing a unit by its content: its sentence, retyped or slightly reworded, or its fact in any notation."""

import re
import unicodedata
from collections import Counter
from functools import cached_property, lru_cache
from typing import NamedTuple

from corpusdb.model import Text

# A reworded sentence shares this much of its letter trigrams with one unit (Dice's coefficient), and less with all
# the others by the margin.
NEAR, MARGIN = 0.65, 0.15

_FACT_TAG = re.compile(r"</?[A-Za-z]{1,9}>|\[(?:[SPOHRT]|SEP)\]")  # as in <S> Aarhus <P> leader <O> Jacob


class Match(NamedTuple):
    """The units that an item names. There are several if their content is the same, or it is their predicate."""

    units: tuple[str, ...]
    is_reworded: bool = False


class Wordings:
    """The content of one text's units. It is false if they have neither sentences nor facts."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self.has_facts = any(unit.fact for unit in text.units)
        self._exact: dict[str, tuple[str, ...]] = {}
        for unit in text.units:
            if unit.sentence:
                sentence = _single_spaced(unit.sentence)
                self._exact[sentence] = (*self._exact.get(sentence, ()), unit.id)

    def __bool__(self) -> bool:
        return bool(self._exact) or self.has_facts

    def find(self, item: str) -> Match | None:
        units = self._exact.get(_single_spaced(item)) or self._by_letters.get(_letters(self._untagged(item)))
        return Match(units) if units else self._nearest(item)

    def split(self, cell: str) -> list[str]:
        """The text's own sentences or facts, if a cell consists of them. A splitter might cut them otherwise."""
        letters = _letters(self._untagged(cell))
        pieces, at = [], 0
        while at < len(letters):
            piece = next((known for known in self._longest_first if letters.startswith(known, at)), None)
            if piece is None:
                return []
            pieces.append(self._sentences.get(piece, piece))
            at += len(piece)
        return pieces

    def count_in(self, line: str) -> int:
        """How often a line has the letters of a sentence, a fact or a predicate."""
        return sum(map(_letters(self._untagged(line)).count, self._by_letters))

    def without_sentences(self, answer: str) -> str:
        """An answer with the text's own sentences blanked, so that their words are not taken for the system's."""
        for words in self._quotable:
            answer = answer.replace(words, "_" * len(words))
        return answer

    def _untagged(self, item: str) -> str:
        return _FACT_TAG.sub(" ", item) if self.has_facts else item

    @cached_property
    def _by_letters(self) -> dict[str, tuple[str, ...]]:
        """Each sentence, fact and predicate by its letters and digits alone, where those tell it from the others."""
        spellings = {(_letters(sentence), units) for sentence, units in self._exact.items()}
        facts: dict[str, tuple[str, ...]] = {}
        for unit in self._text.units:
            if unit.fact:
                predicate, args = unit.fact.predicate, unit.fact.args
                forms = ([predicate], [predicate, *args], [*args[:1], predicate, *args[1:]])
                for letters in {_letters(" ".join(form)) for form in forms}:
                    facts[letters] = (*facts.get(letters, ()), unit.id)
        spellings |= facts.items()
        times = Counter(letters for letters, _ in spellings)
        return {letters: units for letters, units in spellings if letters and times[letters] == 1}

    @cached_property
    def _quotable(self) -> list[str]:
        """The sentences that could not pass for an id, longest first. A dollar sign may have been taken for markup."""
        bare = [sentence.rstrip(".!?") for sentence in self._exact if re.search(r"[^\W\d]{3}", sentence)]
        return sorted(dict.fromkeys([*bare, *(words.replace("$", "") for words in bare)]), key=len, reverse=True)

    @cached_property
    def _sentences(self) -> dict[str, str]:
        return {_letters(sentence): sentence for sentence in self._exact}

    @cached_property
    def _longest_first(self) -> list[str]:
        return sorted(self._by_letters, key=len, reverse=True)

    @cached_property
    def _trigrams(self) -> list[tuple[set[str], tuple[str, ...]]]:
        return [(_trigrams(sentence), units) for sentence, units in self._exact.items()]

    def _nearest(self, item: str) -> Match | None:
        """Facts are never matched this way: one with another object is another fact."""
        own = _trigrams(item)
        if not own or not self._exact:
            return None
        scores = sorted((2 * len(own & other) / (len(own) + len(other)), units) for other, units in self._trigrams)
        best, units = scores.pop()
        if best < NEAR or (scores and best - scores[-1][0] < MARGIN):
            return None
        # Two sentences run together are near to the longer one, and the shorter would be lost.
        letters = _letters(item)
        inside = [known for known in self._by_letters if known in letters]
        if any(self._by_letters[known] != units and len(known) > len(letters) / 8 for known in inside):
            return None
        return Match(units, is_reworded=True)


def nearness(a: str, b: str) -> float:
    """How alike two sentences are, from 0 to 1, by the measure that `NEAR` bounds."""
    (letters, own), (other_letters, other) = _profile(a), _profile(b)
    return 1 if letters == other_letters else 2 * len(own & other) / (len(own) + len(other))


@lru_cache(maxsize=4096)
def _profile(sentence: str) -> tuple[str, set[str]]:
    return _letters(sentence), _trigrams(sentence)


def _single_spaced(sentence: str) -> str:
    return " ".join(unicodedata.normalize("NFC", sentence).split())


def _letters(sentence: str) -> str:
    """A sentence's letters and digits in lower case, which stay the same when a model retypes it."""
    if sentence.isascii():
        return re.sub("[^a-z0-9]+", "", sentence.lower())
    kept = (char for char in unicodedata.normalize("NFKC", sentence) if unicodedata.category(char)[0] in "LMN")
    return "".join(kept).casefold()


def _trigrams(sentence: str) -> set[str]:
    return set().union(*map(_trigrams_of_word, sentence.split()))


@lru_cache(maxsize=16384)
def _trigrams_of_word(word: str) -> tuple[str, ...]:
    padded = f" {_letters(word)} "
    return tuple(padded[at : at + 3] for at in range(len(padded) - 2))
