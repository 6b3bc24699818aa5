"""Telling which units an ordering names: by id, by a sheet's code, by number, or by wording."""

import random
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from corpusdb.errors import InputError
from corpusdb.formats import blanks, sentences
from corpusdb.formats.found import FoundOrdering, Listed
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import parse_list, parse_loosely, parse_ordering, without_decimals
from corpusdb.model import Text, digest, permutation_fault
from corpusdb.words import quoted

_LIST_MARK = re.compile(r"^\s*(?:[0-9]+[.)]|[-*•])\s+", re.MULTILINE)
_NUMBER = re.compile(r"[0-9]{1,9}")


class Matcher:
    """Finds the units of one text. An item that names none is returned as it is, to be reported with the rest."""

    def __init__(self, text: Text, former_ids: Sequence[str], intake: Intake) -> None:
        self.text, self.former_ids, self.intake = text, former_ids, intake
        self.ids = text.unit_ids
        self.known = frozenset(self.ids)

    def ordering(self, found: FoundOrdering) -> tuple[str, ...]:
        if found.resolve:
            return found.resolve(self.text)
        if found.shown is None and self.intake.options.index_base is None:
            items = parse_ordering(found.units) if isinstance(found.units, str) else found.units
            if self.known.issuperset(items) and self.intake.options.separator is None:
                return items  # the usual case, and the quick one
        shown = None if found.shown is None else self._shown(found.shown, found)
        return self._best_reading(found.units, found, shown)

    def unit(self, item: str) -> str:
        """The unit that an id, a code or, under --index-base, a number names."""
        if self.intake.options.index_base is not None and _is_number(item):
            return self._by_number(item, self._ids_by_number)
        return item if item in self.known else self.by_name(item) or item

    def by_name(self, item: str) -> str | None:
        plain = without_decimals(item)
        return item if item in self.known else self._ids_without_decimals.get(plain) or self._codes.get(plain.lower())

    def index_hint(self, found: FoundOrdering) -> str:
        """Advice to give --index-base, if with it a failed ordering would name each unit once. Otherwise ''."""
        for items in self._readings(found.units):
            if len(items) == len(self.ids) and all(map(_is_number, items)):
                numbers = sorted(int(without_decimals(item)) for item in items)
                base = numbers[0]
                if base in (0, 1) and numbers == list(range(base, base + len(items))):
                    return f"Its numbers count from {base}: give --index-base {base}."
        return ""

    def _shown(self, given: Listed, found: FoundOrdering) -> Sequence[str]:
        for items in self._readings(given):
            if permutation_fault(items, self.ids) is None:  # ids, which --index-base must not shift
                return items
        shown = self._best_reading(given, found, None)
        if fault := permutation_fault(shown, self.ids):
            raise InputError(f"`shown` for the text {quoted(self.text.id)} {fault}. List each of its units once.")
        return shown

    def _best_reading(self, given: Listed, found: FoundOrdering, shown: Sequence[str] | None) -> tuple[str, ...]:
        """Of the ways to read a cell, the first that names each unit once, or else the one that names most."""
        tried = []
        for items in self._readings(given):
            units, doubt = self._units(items, found, shown)
            tried.append((units, doubt))
            if len(units) == len(self.ids) and self.known == set(units):
                break
        else:
            units, doubt = max(tried, key=lambda reading: self._coverage(reading[0]))
        if doubt:
            self.intake.warn("equal sentences", doubt, found.file, found.line)
        return units

    def _coverage(self, units: Sequence[str]) -> tuple[int, bool]:
        """A sort key: how many units a reading names. An empty reading comes last, since it hides what a cell held."""
        return len(self.known.intersection(units)), bool(units)

    def _readings(self, given: Listed) -> Iterator[Sequence[str]]:
        if not isinstance(given, str):
            yield given
            return
        if (items := parse_list(given)) is not None:
            yield items
            return
        separator = self.intake.options.separator
        if separator is not None and separator in given:
            self.intake.used.add("separator")
            yield sentences.by_separator(given, separator)
        yield parse_ordering(given)
        yield parse_loosely(given)
        if self._wordings:
            unnumbered = _LIST_MARK.sub("", given)
            yield sentences.by_separator(given, "\n")
            yield sentences.by_separator(unnumbered, "\n")
            yield self._split_at_known_sentences(unnumbered)
            yield sentences.by_splitter(given)

    def _split_at_known_sentences(self, given: str) -> list[str]:
        """The text's own sentences, if a cell consists of them. A splitter may cut them otherwise in a new order."""
        letters = _letters(given)
        longest_first = sorted(self._loose_wordings, key=len, reverse=True)
        pieces, at = [], 0
        while at < len(letters):
            sentence = next((known for known in longest_first if letters.startswith(known, at)), None)
            if sentence is None:
                return []
            pieces.append(self._loose_wordings[sentence])
            at += len(sentence)
        return pieces

    def _units(
        self, items: Sequence[str], found: FoundOrdering, shown: Sequence[str] | None
    ) -> tuple[tuple[str, ...], str | None]:
        """The units that the items name, and a warning if equal sentences had to be told apart by lot."""
        if shown is not None and any(map(_is_number, items)):
            return tuple(self._by_number(item, shown) if _is_number(item) else item for item in items), None
        if self.intake.options.index_base is None and self.known.issuperset(items):
            return tuple(items), None
        units = tuple(map(self.unit, items))
        if self.known.issuperset(units) or not self._wordings:
            return units, None
        worded, doubt = self._by_wording(items, found)
        if len(self.known.intersection(worded)) > len(self.known.intersection(units)):
            return worded, doubt
        return units, None

    def _by_number(self, item: str, units: Sequence[str]) -> str:
        place = int(without_decimals(item)) - (self.intake.option("index_base") or 0)
        if 0 <= place < len(units):
            return units[place]
        return self._mark_unknown(item)

    def _mark_unknown(self, item: str) -> str:
        """Mark a number or a sentence that names no unit, if it would otherwise pass for an id."""
        return f"#{item}" if item in self.known else item

    def _by_wording(self, items: Sequence[str], found: FoundOrdering) -> tuple[tuple[str, ...], str | None]:
        """The units with these sentences. Equal ones are drawn by lot, since the listed order is usually the answer."""
        units = []
        doubt = None
        times: Counter[str] = Counter()
        for item in items:
            wording = _single_spaced(item)
            if wording not in self._wordings:
                wording = self._loose_wordings.get(_letters(item), wording)
            equal = list(self._wordings.get(wording, [self._mark_unknown(item)]))
            if len(equal) > 1:
                random.Random(digest(found.text, found.orderer, list(items), wording)).shuffle(equal)
                doubt = (
                    f"the text {quoted(self.text.id)} has the sentence {quoted(wording)} {len(equal)} times. "
                    "Which of them an ordering means was drawn by lot."
                )
            units.append(equal[times[wording] % len(equal)])
            times[wording] += 1
        return tuple(units), doubt

    @cached_property
    def _ids_by_number(self) -> Sequence[str]:
        """The units as numbers count them: by their ids where those are a run of numbers, else as listed."""
        for base in (0, 1):
            run = [str(number) for number in range(base, base + len(self.ids))]
            if self.known == set(run):
                return run
        return self.ids

    @cached_property
    def _ids_without_decimals(self) -> dict[str, str]:
        return {without_decimals(unit): unit for unit in self.ids}

    @cached_property
    def _codes(self) -> dict[str, str]:
        codes = {blanks.id_code(name, unit): unit for name in (*self.former_ids, self.text.id) for unit in self.ids}
        return codes | {spelt: unit for unit, spelt in blanks.codes(self.text).items()}

    @cached_property
    def _wordings(self) -> dict[str, list[str]]:
        units: dict[str, list[str]] = {}
        for unit in self.text.units:
            if unit.sentence:
                units.setdefault(_single_spaced(unit.sentence), []).append(unit.id)
        return units

    @cached_property
    def _loose_wordings(self) -> dict[str, str]:
        """Each sentence by its letters and digits alone, where those tell it from the others."""
        times = Counter(map(_letters, self._wordings))
        return {
            letters: wording for wording in self._wordings if (letters := _letters(wording)) and times[letters] == 1
        }


def _is_number(item: str) -> bool:
    return bool(_NUMBER.fullmatch(without_decimals(item)))


def _single_spaced(sentence: str) -> str:
    return " ".join(unicodedata.normalize("NFC", sentence).split())


def _letters(sentence: str) -> str:
    """A sentence's letters and digits in lower case, which stay the same when a model retypes it."""
    kept = (char for char in unicodedata.normalize("NFKC", sentence) if unicodedata.category(char)[0] in "LMN")
    return "".join(kept).casefold()
