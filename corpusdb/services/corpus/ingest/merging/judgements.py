"""The judgements of an ingest."""

from collections import Counter
from typing import Any, NamedTuple

from corpusdb.command.gate import Risk
from corpusdb.errors import InputError
from corpusdb.formats.found import FoundJudgement, place_of
from corpusdb.judgements import POINTS, Judgement, Kind, Side
from corpusdb.model import ORIGINAL, RB, Text
from corpusdb.services.corpus.ingest.merging.sides import Sides
from corpusdb.services.corpus.ingest.merging.texts import REPLACE_ANSWER, TextMerge
from corpusdb.words import article, count, listing, quoted


class _Given(NamedTuple):
    """A judgement with its place. `guessed` says of each side whether the file left its ordering unsaid."""

    value: Judgement
    file: str
    line: int | None
    guessed: list[bool]


class JudgementMerge:
    """The judgements of one kind. A key has one, except that those without a rater are several, and change together."""

    def __init__(self, kind: Kind, texts: TextMerge, sides: Sides) -> None:
        self.kind, self.texts, self.sides, self.intake = kind, texts, sides, texts.intake
        self.states: Counter[str] = Counter()
        self._thinned: list[Judgement] = []  # those that go, while an equal one stays
        self._given: dict[Any, dict[int, _Given]] = {}
        self._so_far: Counter[Any] = Counter()  # how many each file has given under a key that allows several
        self._stored: dict[Any, list[Judgement]] = {}
        for old in texts.stored.judgements:
            if old.kind is kind:
                self._stored.setdefault(old.key, []).append(old)

        finds = [found for found in self.intake.judgements if found.kind is kind]
        if POINTS in kind.details:
            self._check_points(finds)
        for found in finds:
            if not texts.was_refused(found.file, found.text, f"{kind.noun}s"):
                with self.intake.record(kind.noun, found.file, found.line):
                    self._collect(found)
        for key, given in self._given.items():
            first = next(iter(given.values()))
            with self.intake.record(kind.noun, first.file, first.line):
                self._write(key, self._taken(key, list(given.values())))
        for key in self._stored:
            if key not in self._given:
                self._keep(key)

    def lost_copies(self) -> Risk:
        """The rows cannot show that one of two equal anonymous judgements has gone."""
        texts = listing(dict.fromkeys(lost.text for lost in self._thinned), 3)
        sentence = f"This would lose {count(len(self._thinned), self.kind.noun)} that others repeat (in {texts})."
        return Risk(sentence, self._thinned)

    def _check_points(self, finds: list[FoundJudgement]) -> None:
        """A 5 out of 5 is not a 5 out of 7. Ratings that do not say their points must at least lie within them."""
        stored = set() if self.texts.replace else self.texts.stored.ranges
        ranges = stored | {(found.topic, found.points, found.answer) for found in finds}
        for found in {(found.topic, found.points): found for found in reversed(finds)}.values():
            points = sorted({n for scale, n, _ in ranges if n and scale == found.topic})
            ends = [end for scale, _, end in ranges if scale == found.topic]
            if points and (len(points) > 1 or max(ends) > points[0]):
                scale = f"the scale {quoted(found.topic)}" if found.topic else "one scale"
                others = points[-1] if len(points) > 1 else f"at least {max(ends):g}"
                problem = f"{scale} would have ratings out of {points[0]} and out of {others}, which cannot be pooled."
                raise InputError(f"{problem} Give one kind another `scale` in its files.", found.file, found.line)

    def _collect(self, found: FoundJudgement) -> None:
        self.texts.check_corpus(found.corpus, found.file, found.line)
        given = self._read(found, self.texts.get(found.text, f"this {self.kind.noun}"))
        key, nth = given.value.key, 0 if given.value.rater else found.nth
        if nth is None:
            nth = self._so_far[found.file, key]
            self._so_far[found.file, key] += 1
        first = self._given.setdefault(key, {}).setdefault(nth, given)
        if first is given:
            return
        if _essence(first.value) != _essence(given.value):
            remedy = "Keep one of them" if given.value.rater else "Tell the raters apart in a column `rater`"
            problem = f"{_whose(given.value)} is given otherwise {place_of(first)}."
            raise InputError(f"{problem} {remedy}, or name each {_apart_by(given.value)}.")
        self._given[key][nth] = first._replace(value=_completed(first.value, given.value))
        self.intake.left_out[f"second copies of {article(self.kind.noun)}"] += 1

    def _read(self, found: FoundJudgement, text: Text) -> _Given:
        file, line = found.file, found.line
        rater = self.texts.present_name(found.rater, file, line)
        sides, guessed = self.sides.of(found, text)
        if found.rater_is_orderer and self.sides.is_system(rater) and sides[0].orderer != ORIGINAL:
            rater = ""  # the system did not rate its ordering, but was rated for it
        details = found.note, found.seconds, found.points
        return _Given(
            Judgement(self.kind, text.id, rater, found.topic, found.answer, sides, *details), file, line, guessed
        )

    def _taken(self, key: Any, given: list[_Given]) -> list[Judgement]:
        """What a key is to hold, which only --update lets differ from what it holds."""
        old = self._carried(key)
        new = [self._as_stored(one, old) for one in given]
        if len(new) > 1:
            remark = (
                f"{self.kind.noun.capitalize()}s that share their text and name no rater, and count as different "
                f"people's: {{n}}. If they are of different qualities, name each in a column `{self.kind.topic}`."
            )
            self.intake.remarks[remark] += len(new)
        if self.texts.update:
            return new
        if Counter(map(_essence, old)) - Counter(map(_essence, new)):
            remedy = REPLACE_ANSWER
            if given[0].line is not None:  # a table has columns to tell them apart, and a page's file has none
                remedy += f" To keep both, name another `rater` or {_apart_by(new[0])}."
            raise InputError(f"{_whose(new[0])} differs from the stored one. {remedy}")
        if _notes(old) - _notes(new):
            raise InputError(f"{_whose(new[0])} has another note than the stored one. Give --update to replace that.")
        return new

    def _as_stored(self, given: _Given, old: list[Judgement]) -> Judgement:
        """An answer that comes again is of the ordering that it was stored with, even if its orderer has a new one."""
        if given.value in old:
            return given.value
        for stored in old:
            pairs = zip(given.value.sides, stored.sides, given.guessed, strict=True)
            again = given.value._replace(sides=tuple(was if is_guessed else side for side, was, is_guessed in pairs))
            if _essence(again) == _essence(stored):
                return again if self.texts.replace else _completed(again, stored)
        return given.value

    def _carried(self, key: Any) -> list[Judgement]:
        """A key's stored judgements under their units' new ids, without those that saw a unit which is gone."""
        carried = []
        for old in self._stored.get(key, ()):
            if all(self.texts.keeps(old.text, side.units) for side in old.sides) and old.text in self.texts.present:
                sides = (
                    side._replace(units=side.units and self.texts.carried(old.text, side.units)) for side in old.sides
                )
                carried.append(old._replace(sides=tuple(sides)))
        return carried

    def _keep(self, key: Any) -> None:
        """Carry over a key of which the input says nothing."""
        kept = [] if self.texts.replace else self._carried(key)
        self._write(key, kept, is_given=False)
        if kept and key[0] in self.texts.changed:
            order = Side(ORIGINAL, self.texts.present[key[0]].unit_ids)
            if outdated := sum(side.orderer == ORIGINAL and side != order for one in kept for side in one.sides):
                remark = "s that stay with the order that was judged, though their text now has another: {n}."
                self.intake.remarks[self.kind.noun.capitalize() + remark] += outdated

    def _write(self, key: Any, new: list[Judgement], is_given: bool = True) -> None:
        old = self._stored.get(key, [])
        added, lost = Counter(new) - Counter(old), Counter(old) - Counter(new)
        if lost:
            self.texts.changes.removed_judgements.append(old[0])
            self._thinned += [
                value for value in (Counter(self._carried(key)) - Counter(new)).elements() if value in new
            ]
        self.texts.changes.judgements += new if lost else added.elements()
        updated = min(added.total(), lost.total())
        self.states.update(added=added.total() - updated, updated=updated, removed=lost.total() - updated)
        if is_given:
            self.states["unchanged"] += len(new) - added.total()


def _essence(judgement: Judgement) -> tuple[Any, ...]:
    return judgement.answer, judgement.sides


def _notes(judgements: list[Judgement]) -> set[str]:
    return {one.note.strip() for one in judgements if one.note}  # a table trims its cells


def _completed(judgement: Judgement, other: Judgement) -> Judgement:
    """A judgement with the details that only the other copy has."""
    lacking = [column.name for column in judgement.kind.details if getattr(judgement, column.name) is None]
    return judgement._replace(**{name: getattr(other, name) for name in lacking})


def _apart_by(judgement: Judgement) -> str:
    """The column that lets one person give two such judgements."""
    pairs = zip(judgement.sides, judgement.kind.sides, strict=True)
    return (
        "`run`" if any(side.orderer == RB and columns.run for side, columns in pairs) else f"`{judgement.kind.topic}`"
    )


def _whose(judgement: Judgement) -> str:
    kind, orderers = judgement.kind, [side.orderer for side in judgement.sides]
    words = f"the {kind.noun} of {quoted(judgement.text)}"
    if orderers not in ([], [ORIGINAL]):
        words += f" as {listing(map(quoted, orderers))} ordered it"
    if judgement.rater:
        words += f" by {quoted(judgement.rater)}"
    return words + (f" for the {kind.topic} {quoted(judgement.topic)}" if judgement.topic else "")
