"""The ratings, preferences and attention checks of an ingest."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats.found import FoundAttentionCheck, FoundPreference, FoundRating, place_of
from corpusdb.model import ORIGINAL, RB, AttentionCheck, Preference, Rating, Text
from corpusdb.services.corpus.merging.sides import Side, Sides
from corpusdb.services.corpus.merging.texts import TextMerge
from corpusdb.services.gate import Risk
from corpusdb.words import count, listing, quoted

_SEVERAL_ANONYMOUS = (
    "Ratings that share their text and name no rater, and count as different people's: {n}. If they are of "
    "different qualities, name each in a column `scale`."
)
_DETAILS = ("note", "seconds")


class _Given(NamedTuple):
    """A judgement with its place. `guessed` names the fields that hold an ordering which the file did not give."""

    value: Any
    file: str
    line: int | None
    guessed: Sequence[str] = ()


class _JudgementMerge(ABC):
    """A key has one judgement. Only ratings without a rater may be several, and those change together.

    `answer` is the field with what the person said, and `seen` are those with the orderings that they saw. The lists of
    `Intake`, `StoredCorpus` and `Changes` have the name `kind`.
    """

    kind: ClassVar[str]
    noun: ClassVar[str]
    answer: ClassVar[str]
    seen: ClassVar[tuple[str, ...]] = ()

    def __init__(self, texts: TextMerge, sides: Sides) -> None:
        self.texts, self.sides, self.intake = texts, sides, texts.intake
        self.states: Counter[str] = Counter()
        self._added, self._removed = getattr(texts.changes, self.kind), getattr(texts.changes, f"removed_{self.kind}")
        self._stored: dict[Any, list[Any]] = {}
        for old in getattr(texts.stored, self.kind):
            self._stored.setdefault(old.key, []).append(old)

        self._given: dict[Any, dict[int, _Given]] = {}
        self._thinned: list[Any] = []  # those that go, while an equal one stays
        self._so_far: Counter[Any] = Counter()  # how many each file has given under a key that allows several
        for found in getattr(self.intake, self.kind):
            if not texts.was_refused(found.file, found.text, f"{self.noun}s"):
                with self.intake.record(self.noun, found.file, found.line):
                    self._collect(found)
        for key, given in self._given.items():
            first = next(iter(given.values()))
            with self.intake.record(self.noun, first.file, first.line):
                self._take(key, list(given.values()))
        self._drop_the_rest()

    @abstractmethod
    def _read(self, found: Any, text: Text, rater: str) -> _Given: ...

    @abstractmethod
    def _whose(self, value: Any) -> str: ...

    def _apart_by(self, value: Any) -> str:
        """The column that lets one person give two such judgements."""
        return "`scale`"

    def _collect(self, found: Any) -> None:
        self.texts.check_corpus(found.corpus, found.file, found.line)
        text = self.texts.get(found.text, f"this {self.noun}")
        given = self._read(found, text, self.texts.present_name(found.rater, found.file, found.line))
        key, nth = given.value.key, 0 if given.value.rater else found.nth
        if nth is None:
            nth = self._so_far[found.file, key]
            self._so_far[found.file, key] += 1
        first = self._given.setdefault(key, {}).setdefault(nth, given)
        if first is given:
            return
        if self._essence(first.value) != self._essence(given.value):
            remedy = "Keep one of them" if given.value.rater else "Tell the raters apart in a column `rater`"
            problem = f"{self._whose(given.value)} is given otherwise {place_of(first)}."
            raise InputError(f"{problem} {remedy}, or name each {self._apart_by(given.value)}.")
        self._given[key][nth] = first._replace(value=_completed(first.value, given.value))
        self.intake.left_out[f"second copies of {'an' if self.noun[0] == 'a' else 'a'} {self.noun}"] += 1

    def _essence(self, value: Any) -> tuple[Any, ...]:
        return tuple(getattr(value, name) for name in (self.answer, *self.seen))

    def _take(self, key: Any, given: list[_Given]) -> None:
        old = self._stored.get(key, [])
        new = [self._as_stored(one, old) for one in given]
        if len(new) > 1:
            self.intake.remarks[_SEVERAL_ANONYMOUS] += len(new)
        if not old:
            self.states["added"] += len(new)
            self._added += new
            return
        if Counter(map(self._essence, old)) - Counter(map(self._essence, new)) and not self.texts.update:
            others = f"another `rater` or {self._apart_by(new[0])}"
            remedy = f"Give --update to take the change, or name {others} to keep both."
            raise InputError(f"{self._whose(new[0])} differs from the stored one. {remedy}")
        added, lost = Counter(new) - Counter(old), Counter(old) - Counter(new)
        if lost:
            self._removed.append(key)
            self._thinned += [value for value in lost.elements() if value in new]
        self._added += new if lost else added.elements()
        updated = min(added.total(), lost.total())
        self.states.update(added=added.total() - updated, updated=updated, removed=lost.total() - updated)
        self.states["unchanged"] += len(new) - added.total()

    def _as_stored(self, given: _Given, old: list[Any]) -> Any:
        """An answer that comes again is of the ordering that it was stored with, even if its orderer has a new one."""
        for stored in old:
            again = given.value._replace(**{name: getattr(stored, name) for name in given.guessed})
            if self._essence(again) == self._essence(stored) and (not given.guessed or self._fits(stored)):
                return again if self.texts.replace else _completed(again, stored)
        return given.value

    def _fits(self, stored: Any) -> bool:
        """Whether the text keeps the unit ids that a stored judgement lists."""
        return self.texts.keeps_units(stored.text) or all(getattr(stored, name) is None for name in self.seen)

    def _drop_the_rest(self) -> None:
        for key, old in self._stored.items():
            text = key[0]
            if key in self._given:
                continue
            if self.texts.replace or text not in self.texts.present or not all(map(self._fits, old)):
                self._removed.append(key)
                self.states["removed"] += len(old)
            elif self.seen and not self.texts.keeps_content(text):
                remark = f"{self.noun.capitalize()}s that stay, though their text's units have changed: {{n}}."
                self.intake.remarks[remark] += len(old)


def _completed(value: Any, other: Any) -> Any:
    """A judgement with the note and the time that only the other copy has."""
    lacking = [name for name in _DETAILS if getattr(value, name, "") is None]
    return value._replace(**{name: getattr(other, name) for name in lacking})


def _by(rater: str, scale: str) -> str:
    return (f" by {quoted(rater)}" if rater else "") + (f" on the scale {quoted(scale)}" if scale else "")


class RatingMerge(_JudgementMerge):
    kind, noun, answer, seen = "ratings", "rating", "rating", ("units",)

    def lost_copies(self) -> Risk:
        """The rows cannot show that one of two equal anonymous ratings has gone."""
        texts = listing(dict.fromkeys(rating.text for rating in self._thinned), 3)
        sentence = f"This would lose {count(len(self._thinned), 'rating')} that others repeat (in {texts})."
        return Risk(sentence, self._thinned)

    def _read(self, found: FoundRating, text: Text, rater: str) -> _Given:
        file, line, side = found.file, found.line, Side(ORIGINAL)
        if found.of:
            side = self.sides.find(found.of, text, file, line)
        elif found.beside and self.sides.is_system(found.beside.orderer):
            side = self.sides.find(found.beside, text, file, line)._replace(given=True)
        if found.rater_is_orderer and self.sides.is_system(rater):
            if side.orderer == ORIGINAL:
                problem = f"the system {quoted(rater)} was taken for the rater of the text as written."
                remedy = "If its ordering was rated, `undo` this and give --column of=orderer."
                self.intake.warn("system as rater", f"{problem} {remedy}", file, line)
            else:
                rater = ""
        details = side.orderer, side.run, side.units, found.note, found.seconds
        return _Given(Rating(text.id, rater, found.scale, found.rating, *details), file, line, _guessed(units=side))

    def _apart_by(self, value: Rating) -> str:
        return "`run`" if value.of == RB else "`scale`"

    def _whose(self, value: Rating) -> str:
        ordering = "" if value.of == ORIGINAL else f" as {quoted(value.of)} ordered it"
        return f"the rating of {quoted(value.text)}{ordering}{_by(value.rater, value.scale)}"


class PreferenceMerge(_JudgementMerge):
    kind, noun, answer, seen = "preferences", "preference", "choice", ("left_units", "right_units")

    def _read(self, found: FoundPreference, text: Text, rater: str) -> _Given:
        left, right = (self.sides.find(side, text, found.file, found.line) for side in (found.left, found.right))
        if left.orderer == right.orderer:
            raise InputError(f"`left` and `right` are both {quoted(left.orderer)}. Name two orderers.")
        details = found.choice, left.units, right.units, found.note, found.seconds
        preference = Preference(text.id, rater, found.scale, left.orderer, right.orderer, *details)
        return _Given(preference, found.file, found.line, _guessed(left_units=left, right_units=right))

    def _whose(self, value: Preference) -> str:
        between = f"between {quoted(value.left)} and {quoted(value.right)}"
        return f"the preference {between} for {quoted(value.text)}{_by(value.rater, value.scale)}"


class AttentionCheckMerge(_JudgementMerge):
    kind, noun, answer = "attention_checks", "attention check", "passed"

    def _read(self, found: FoundAttentionCheck, text: Text, rater: str) -> _Given:
        return _Given(AttentionCheck(text.id, rater, found.study, found.passed), found.file, found.line)

    def _apart_by(self, value: AttentionCheck) -> str:
        return "`study`"

    def _whose(self, value: AttentionCheck) -> str:
        return f"the attention check of {quoted(value.rater)} on {quoted(value.text)}"


def _guessed(**sides: Side) -> list[str]:
    return [field for field, side in sides.items() if not side.given]
