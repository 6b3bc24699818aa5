"""Telling which units an ordering names: by id, by a sheet's code, by number or letter, or by content."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from string import ascii_uppercase
from typing import NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats import blanks
from corpusdb.formats.found import FoundOrdering, Listed
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import parse_loosely, parse_ordering, without_decimals
from corpusdb.formats.orderings import plans, ties
from corpusdb.formats.orderings.answer_lists import JOINED, LABEL, LIST_MARK, Lister
from corpusdb.formats.orderings.raw_answers import PAIRS, Answer, final_answer
from corpusdb.formats.orderings.wordings import Wordings
from corpusdb.formats.prose import sentences
from corpusdb.model import (
    FAILURE_CAUSES,
    NO_ORDERING,
    OMITTED_UNIT,
    SYSTEM,
    TIED_UNITS,
    UNKNOWN_UNIT,
    Text,
    digest,
    failure_cause,
    permutation_fault,
)
from corpusdb.words import quoted

_NUMBER = re.compile(r"[0-9]{1,9}")
_LETTER = re.compile(r"[A-Za-z]")
_WRITTEN_FACT = re.compile(r"[^\s,;|()\[\]]++\((?:[^()]|\([^()]*+\))*+\)")


class Reading(NamedTuple):
    """What an ordering says. `positions` and `cause` are as in `Ordering`, once `Matcher.read` has judged it."""

    units: tuple[str, ...]
    positions: tuple[int, ...] | None = None
    cause: str | None = None
    is_extracted: bool = False  # from a longer answer
    reworded: int = 0
    doubt: str | None = None  # a warning, if equal units had to be told apart by lot
    sentence_sizes: tuple[int, ...] | None = None  # if it is written as a plan
    line_sizes: tuple[int, ...] | None = None  # how many units each line has, whether or not it is a plan


class _Items(NamedTuple):
    """One way to cut a cell. `positions` are given if it has ties."""

    names: Sequence[str]
    positions: tuple[int, ...] | None = None


class Matcher:
    """Finds the units of one text. An item that names none is returned as it is, to be reported with the rest."""

    def __init__(self, text: Text, former_ids: Sequence[str], intake: Intake) -> None:
        self.text, self.former_ids, self.intake = text, former_ids, intake
        self.ids = text.unit_ids
        self.known = frozenset(self.ids)

    def read(self, found: FoundOrdering, may_be_partial: bool) -> Reading:
        if found.failure_cause in FAILURE_CAUSES:  # an exported failure, whose units must not be read a second time
            units = parse_ordering(found.units) if isinstance(found.units, str) else found.units
            return Reading(units, cause=found.failure_cause)
        is_tagged = plans.has_tags(found.units)
        bare = found._replace(units=plans.without_tags(self._unwrapped(found.units))) if is_tagged else found
        reading = self._read(bare, may_be_partial)
        if reading.doubt:
            self.intake.warn("equal sentences", reading.doubt, found.file, found.line)
        if found.positions is not None:
            reading = reading._replace(positions=found.positions)
        reading = self._judged(reading, may_be_partial and not found.faults)
        may_be_plan = is_tagged or (isinstance(found.units, str) and ("\n" in found.units or ":" in found.units))
        if may_be_plan and reading.cause is None and not found.resolve:
            return self._as_plan(found, reading, is_tagged)
        return reading

    def _as_plan(self, found: FoundOrdering, reading: Reading, is_tagged: bool) -> Reading:
        shown = None if found.shown is None else self._shown(found.shown, found)
        cuts = plans.cuts_of(
            self._unwrapped(found.units),
            reading.units,
            self.text,
            lambda sentence: self._best_reading(sentence, found, shown, may_tie=False).units,
        )
        if is_tagged and not cuts.sentence_sizes:
            problem = "the <SNT> tags of this plan do not enclose its units, so it has no `sentence_sizes`."
            self.intake.warn("plan", problem, found.file, found.line)
        return reading._replace(**cuts._asdict())

    def unit(self, item: str) -> str:
        """The unit that an id, a code or, under --index-base, a number names."""
        if self.intake.options.index_base is not None and _is_number(item):
            return self._at(int(without_decimals(item)) - self.intake.options.index_base, self._ids_by_number, item)
        return item if item in self.known else self.by_name(item) or item

    def by_name(self, item: str) -> str | None:
        plain = without_decimals(item)
        return item if item in self.known else self._ids_without_decimals.get(plain) or self._codes.get(plain.lower())

    def index_hint(self, found: FoundOrdering) -> str:
        """Advice to give --index-base, if with it a failed ordering would name each unit once. Otherwise ''."""
        if found.prompt or found.failure_cause:
            return ""
        given = self._unwrapped(found.units)
        if isinstance(given, str):
            given = self._answer(given, found, None).passage or given
        for items, _ in self._cuts(given, may_tie=False):
            base = _base_of(list(map(without_decimals, items))) if len(items) == len(self.ids) else None
            if base not in (None, self.intake.options.index_base):
                return f"Its numbers count from {base}: give --index-base {base}."
        return ""

    def _read(self, found: FoundOrdering, may_tie: bool) -> Reading:
        if found.resolve:
            return Reading(found.resolve(self.text))
        given, options = self._unwrapped(found.units), self.intake.options
        if found.shown is None and options.index_base is None and options.separator is None:
            items = parse_ordering(given) if isinstance(given, str) else given
            if self.known.issuperset(items):
                return Reading(items)  # the usual case, and the quick one
        shown = None if found.shown is None else self._shown(found.shown, found)
        whole = self._best_reading(given, found, shown, may_tie)
        if not isinstance(given, str) or not given:
            return whole
        # A cell that is nothing but units is no longer answer. A reworded sentence may have swallowed a preamble.
        is_plain = failure_cause(whole.units, self.ids) in (None, OMITTED_UNIT)
        may_be_ranks = "\n" in given and (whole.units == tuple(shown or ()) or PAIRS.fullmatch(given.strip()))
        if is_plain and not whole.reworded and not may_be_ranks:
            return whole
        passage, cause = self._answer(given, found, shown)
        if passage is not None:
            reading = self._best_reading(passage, found, shown, may_tie)
            if is_plain and len(whole.units) > len(reading.units):
                return whole
            return reading._replace(is_extracted=reading.units != whole.units)
        value = ties.parse_value(given)
        if isinstance(value, dict) and ties.answer_in(value) is None:
            return Reading((), cause=cause)
        is_list = not re.search(r"\w\s+[^\W\d]|: ", given) or isinstance(value, list)
        if cause == NO_ORDERING and (is_plain or (is_list and len(whole.units) > 1 and "<" not in given)):
            return whole  # a list with unknown items, which a message can name
        return Reading((), cause=cause)

    def _unwrapped(self, given: Listed) -> Listed:
        """The string in a list of one, which is how evaluation harnesses store an answer."""
        value: object = ties.parse_value(given) if isinstance(given, str) and given.startswith("[") else given
        while isinstance(value, list | tuple) and len(value) == 1:
            value = value[0]
        return value if isinstance(value, str) and value not in self.known else given

    def _judged(self, reading: Reading, may_be_partial: bool) -> Reading:
        """A reading with its cause if it is a failure, and with positions only if it is partial."""
        if reading.positions is None and len(reading.units) == len(self.ids) and self.known == set(reading.units):
            return reading  # the usual case
        units, positions = reading.units, reading.positions or tuple(range(1, len(reading.units) + 1))
        cause = reading.cause or failure_cause(units, self.ids)
        has_ties = len(set(positions)) < len(positions)
        if has_ties and cause in (None, OMITTED_UNIT):
            cause = TIED_UNITS
        if may_be_partial and cause in (OMITTED_UNIT, TIED_UNITS):
            in_order = tuple(unit for _, unit in sorted(zip(positions, units, strict=True)))
            return reading._replace(units=in_order, positions=positions)
        if has_ties:  # the order in which a failure lists its tied units is not its own
            times = Counter(positions)
            units = tuple(unit for unit, position in zip(units, positions, strict=True) if times[position] == 1)
        return reading._replace(units=units, positions=None, cause=cause)

    def _answer(self, raw: str, found: FoundOrdering, shown: Sequence[str] | None) -> Answer:
        @lru_cache(None)
        def units_of(passage: str) -> tuple[str, ...]:
            return self._best_reading(passage, found, shown, may_tie=False).units

        def is_name(word: str) -> bool:
            is_letter = len(word) == 1 and word in ascii_uppercase[: len(self.ids)]
            return _is_number(word) or is_letter or (not found.prompt and self.by_name(word) is not None)

        lister = Lister(self.known, self._wordings, is_name, units_of)
        return final_answer(raw, lister, shown and tuple(shown), asks_for_line=bool(found.prompt))

    def _shown(self, given: Listed, found: FoundOrdering) -> Sequence[str]:
        for items, _ in self._cuts(given, may_tie=False):
            if permutation_fault(items, self.ids) is None:  # ids, which --index-base must not shift
                return items
        reading = self._best_reading(given, found, None, may_tie=False)
        if fault := permutation_fault(reading.units, self.ids):
            raise InputError(f"`shown` for the text {quoted(self.text.id)} {fault}. List each of its units once.")
        if reading.doubt:
            self.intake.warn("equal sentences", reading.doubt, found.file, found.line)
        return reading.units

    def _best_reading(self, given: Listed, found: FoundOrdering, shown: Sequence[str] | None, may_tie: bool) -> Reading:
        """Of the ways to cut a cell, the first that names each unit once, or else the one that names most."""
        tried = []
        for items, positions in self._cuts(given, may_tie):
            reading = self._units(items, found, shown)._replace(positions=positions)
            if len(reading.units) == len(self.ids) and self.known == set(reading.units):
                return reading
            tried.append(reading)
        return max(tried, key=self._coverage)

    def _coverage(self, reading: Reading) -> tuple[int, bool, bool]:
        """A sort key: how many units a reading names. An empty reading comes last, since it hides what a cell held."""
        cause = failure_cause(reading.units, self.ids)
        return len(self.known.intersection(reading.units)), bool(reading.units), cause != UNKNOWN_UNIT

    def _cuts(self, given: Listed, may_tie: bool) -> Iterator[_Items]:
        if not isinstance(given, str):
            yield _Items(given)
            return
        value = ties.parse_value(given)
        value = ties.answer_in(value) if isinstance(value, dict) else value
        if isinstance(value, list):
            yield from self._cuts_of_list(value, may_tie)
            return
        if groups := ties.of_chain(given):
            yield _tied(groups)
        yield from map(_Items, self._cuts_of_words(given))

    def _cuts_of_list(self, value: list[object], may_tie: bool) -> Iterator[_Items]:
        if value and self._wordings.has_facts:  # an inner list may be one fact
            yield _Items(ties.of_list([value])[0])
        if len(value) == 1 and isinstance(value[0], list) and not may_tie:
            value = value[0]  # a batch of one
        yield _tied(ties.of_list(value))

    def _cuts_of_words(self, given: str) -> Iterator[Sequence[str]]:
        separator = self.intake.options.separator
        if separator is not None and separator in given:
            yield sentences.by_separator(given, separator)
        if len(given) == len(self.ids) and JOINED.fullmatch(given) and given not in self.known:
            yield list(given)
        unnumbered = LIST_MARK.sub("", given)
        is_numbered_list = "\n" in given and len(LIST_MARK.findall(given)) > 1
        yield parse_ordering(unnumbered if is_numbered_list else given)
        yield parse_loosely(unnumbered if is_numbered_list else given)
        if not self._wordings:
            return
        yield sentences.by_separator(given, "\n")
        yield sentences.by_separator(unnumbered, "\n")
        yield self._wordings.split(unnumbered)
        yield [item.strip() for item in re.split(r";|->|=>|→|\s>\s|\|\|+", unnumbered) if item.strip()]
        if self._wordings.has_facts and not _WRITTEN_FACT.sub("", given).strip(",;|[] \n"):
            yield _WRITTEN_FACT.findall(given)
        yield sentences.by_splitter(given)

    def _units(self, items: Sequence[str], found: FoundOrdering, shown: Sequence[str] | None) -> Reading:
        ids = () if found.prompt else self.known  # a prompt shows no ids
        if items and all(item not in ids and _is_place(LABEL.sub("", item)) for item in items):
            items = [LABEL.sub("", item) for item in items]
        if shown is not None and any(map(_is_number, items)):
            base = 1 if found.prompt else self.intake.options.index_base or 0
            units = (self._at(int(float(item)) - base, shown, item) if _is_number(item) else item for item in items)
            return Reading(tuple(units))
        if by_letter := self._by_letter(items, found, shown):
            return Reading(by_letter)
        if found.prompt:
            return self._by_wording(items, found)
        if self.intake.options.index_base is None and self.known.issuperset(items):
            return Reading(tuple(items))
        named = tuple(map(self.unit, items))
        if self.known.issuperset(named) or not self._wordings:
            return Reading(named)
        worded = self._by_wording(items, found)
        if len(self.known.intersection(worded.units)) > len(self.known.intersection(named)):
            return worded
        return Reading(named)

    def _by_letter(self, items: Sequence[str], found: FoundOrdering, shown: Sequence[str] | None) -> tuple[str, ...]:
        """Letters count the units that were shown, or else units whose ids are numbers. Empty if they do neither."""
        if not all(map(_LETTER.fullmatch, items)) or (shown is None and not all(map(_is_number, self.ids))):
            return ()
        places = shown or self._ids_by_number
        units = tuple(self._at(ascii_uppercase.index(item.upper()), places, item) for item in items)
        if found.prompt or units == tuple(items) or not self.known.issuperset(items):
            return units
        # A person who saw the units under their ids answers with those.
        shown_as = parse_loosely(found.shown) if isinstance(found.shown, str) else found.shown or ()
        if not self.known.issuperset(units) or (found.kind != SYSTEM and self.known.issuperset(shown_as)):
            return ()
        raise InputError(
            f"the letters in this ordering of {quoted(self.text.id)} could be unit ids or places in `shown`, and the "
            "two readings differ. For ids, leave out `shown`. For places, write numbers."
        )

    def _at(self, place: int, units: Sequence[str], item: str) -> str:
        return units[place] if 0 <= place < len(units) else self._mark_unknown(item)

    def _mark_unknown(self, item: str) -> str:
        """Mark a number or a sentence that names no unit, if it would otherwise pass for an id."""
        return f"#{item}" if item in self.known else item

    def _by_wording(self, items: Sequence[str], found: FoundOrdering) -> Reading:
        """The units with this content. Of several that fit, lots decide, since the listed order is the answer."""
        matches = list(map(self._wordings.find, items))
        taken = {match.units[0] for match in matches if match and len(match.units) == 1}
        units, doubt = [], None
        for item, match in zip(items, matches, strict=True):
            fitting = list(match.units) if match else [self._mark_unknown(item)]
            if len(fitting) > 1:
                wording = {unit.id: " ".join(blanks.wording(unit).split()) for unit in self.text.units}
                fitting.sort(key=wording.__getitem__)
                random.Random(digest(found.text, found.orderer, list(items), wording[fitting[0]])).shuffle(fitting)
                doubt = (
                    f"{quoted(item)} fits {len(fitting)} units of the text {quoted(self.text.id)}. "
                    "Which of them an ordering means was drawn by lot."
                )
            units.append(next((unit for unit in fitting if unit not in taken), fitting[0]))
            taken.add(units[-1])
        return Reading(tuple(units), reworded=sum(match.is_reworded for match in matches if match), doubt=doubt)

    @cached_property
    def _ids_by_number(self) -> Sequence[str]:
        """The units as numbers count them: by their ids where those are a run of numbers, else as listed."""
        return self.ids if _base_of(self.ids) is None else sorted(self.ids, key=int)

    @cached_property
    def _ids_without_decimals(self) -> dict[str, str]:
        return {without_decimals(unit): unit for unit in self.ids}

    @cached_property
    def _codes(self) -> dict[str, str]:
        codes = {blanks.id_code(name, unit): unit for name in (*self.former_ids, self.text.id) for unit in self.ids}
        return codes | {spelt: unit for unit, spelt in blanks.codes(self.text).items()}

    @cached_property
    def _wordings(self) -> Wordings:
        return Wordings(self.text)


def _tied(groups: ties.Groups) -> _Items:
    positions = tuple(position for position, group in enumerate(groups, 1) for _ in group)
    return _Items([item for group in groups for item in group], positions)


def _base_of(items: Sequence[str]) -> int | None:
    """0 or 1, if the items are the numbers from there up, in any order."""
    return next((base for base in (0, 1) if set(items) == set(map(str, range(base, base + len(items))))), None)


def _is_place(item: str) -> bool:
    return _is_number(item) or bool(_LETTER.fullmatch(item))


def _is_number(item: str) -> bool:
    return bool(_NUMBER.fullmatch(without_decimals(item)))
