"""What the model sees of a grouping: cues of each sentence, of each cut, and of the number of sentences.

Metric files hold weights by the cues' names, so a name must keep its meaning. Its first word gives its tier: `size`
cues ignore what the units say, `entities` cues hold in any domain, and `words` cues know predicates and wording. A
unit's subject is the first entity of its CF list, which for a fact is its first argument.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from corpusdb.coherence.centering.transitions import follow
from corpusdb.coherence.features.cues import tokens
from corpusdb.coherence.features.fact_cues import kind_of_value, predicate_words
from corpusdb.coherence.features.word_overlap import content_words
from corpusdb.model import Unit

SIZE, ENTITIES, WORDS = TIERS = "size", "entities", "words"
COUNTED_UP_TO = 12  # units; a longer text has too many possible numbers of sentences to learn a weight for each
_SPELT_UP_TO = 3  # units of a sentence, up to which each pattern of links has a cue
_SHORT = 5  # units, above which texts or sentences of different lengths share the cues of their entities
_LETTERS = range(40, 300, 20)  # of the names that a sentence must spell, since writers avoid long sentences
_NEAR = 4  # places, up to which two predicates of a sentence have a cue


def size_cue(size: int) -> str:
    return f"{SIZE} {size}"


def count_cues(units: int) -> list[list[str]]:
    """The cues of each number of sentences from 0 up; or one empty list, if the number does not matter."""
    if units > COUNTED_UP_TO:
        return [[]]
    return [[f"{SIZE}: {units} units in {sentences}"] for sentences in range(units + 1)]


class OrderingCues:
    """The cues of units in a given order. None depends on their ids, or on how their text lists them."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self.units = units
        self._cf = [unit.cf or () for unit in units]
        self._has_entities = any(self._cf)
        self._subjects = [cf[0] if cf else None for cf in self._cf]
        self._times = Counter(self._subjects)
        self._most = max(self._times.values())
        self._first_mention = {entity: at for at, cf in reversed(list(enumerate(self._cf))) for entity in cf}
        # Each unit's link and transition are those with the unit before it.
        self._links = ["start", *(_link(*pair) for pair in pairwise(self._cf)), "end"]
        self._transitions = ["start", *(step.name for step in follow(self._cf, None))]
        self._pairs = [_pair_cues(unit, units[max(at - _NEAR, 0) : at][::-1]) for at, unit in enumerate(units)]

    def of_sentence(self, start: int, end: int) -> Iterator[str]:
        size, is_first, is_last = end - start, start == 0, end == len(self.units)
        yield from (f"{SIZE}: any", size_cue(size))
        if is_first != is_last:
            yield f"{size_cue(size)}, {'first' if is_first else 'last'}"
        if size == 1 and (fact := self.units[start].fact):
            yield f"{WORDS}: {fact.predicate} alone"
        for at in range(start + 1, end):
            yield from self._pairs[at][: at - start]
        if facts := [unit.fact for unit in self.units[start:end] if unit.fact]:
            predicates = {fact.predicate for fact in facts}
            yield f"{ENTITIES}: {len(predicates)} predicates"
            letters = sum(map(len, predicates.union(*(fact.args for fact in facts))))
            yield from (f"{ENTITIES}: names of over {limit} letters" for limit in _LETTERS if letters > limit)
        if not self._has_entities:
            return
        subjects = Counter(self._subjects[start:end])
        shape = f"{ENTITIES}: {min(len(subjects), 3)} subjects"
        yield from (shape, f"{shape} in {min(size, _SHORT)} units")
        if all(times == self._times[subject] for subject, times in subjects.items()):
            yield f"{shape}, with all their units"
        if size <= _SPELT_UP_TO:
            yield f"{ENTITIES}: sentence of {' / '.join(self._links[start + 1 : end]) or 'one'}"
        if size < _SPELT_UP_TO:
            yield f"{ENTITIES}: sentence amid {' / '.join(self._links[start : end + 1])}"
        mentioned = set(self._cf[start])
        for at in range(start + 1, end):
            if mentioned.isdisjoint(self._cf[at]):
                yield f"{ENTITIES}: a unit is apart from its sentence"
            elif self._subjects[at] != self._subjects[at - 1] and self._subjects[at] in self._subjects[start:at]:
                yield f"{ENTITIES}: a sentence returns to a subject"
            mentioned.update(self._cf[at])
        if not is_last and self._subjects[end] == self._subjects[start]:
            yield f"{shape}, and the next begins with the same"

    def of_cut(self, at: int) -> Iterator[str]:
        """The cues of a cut before the unit at this place."""
        before, after, link = self.units[at - 1], self.units[at], self._links[at]
        place = f"cut after {at} of {len(self.units)}"
        if len(self.units) <= COUNTED_UP_TO:
            yield f"{SIZE}: {place}"
        if self._has_entities:
            if len(self.units) <= _SHORT:
                yield f"{ENTITIES}: {place}, at {link}"
            subject, cut = self._subjects[at], f"{ENTITIES}: cut at {link}"
            yield from (cut, f"{cut}, after {self._links[at - 1]}", f"{cut}, before {self._links[at + 1]}")
            yield f"{cut}, in {min(len(self.units), _SHORT)} units"
            yield f"{cut}, {'main' if self._times[subject] == self._most else 'minor'} subject"
            yield f"{cut}, {'known' if self._first_mention.get(subject or '', at) < at else 'new'} subject"
            yield f"{ENTITIES}: cut at a {self._transitions[at]}"
        if before.fact and after.fact:
            one, other = before.fact.predicate, after.fact.predicate
            own, others = predicate_words(one), predicate_words(other)
            if own.keys() & others.keys():
                yield f"{ENTITIES}: cut between {'equal' if one == other else 'similar'} predicates"
            if before.fact.args and after.fact.args:
                kinds = (kind_of_value(fact.args[-1]) for fact in (before.fact, after.fact))
                yield f"{ENTITIES}: cut from {' to '.join(kinds)}"
            yield from (f"{WORDS}: {one} | {other}", f"{WORDS}: {one} |", f"{WORDS}: | {other}")
            yield f"{WORDS}: | {other}, at {link}"
            yield from (f"{WORDS}: ~{word} |" for word in own)
            yield from (f"{WORDS}: | ~{word}" for word in others)
        if before.sentence and after.sentence:
            shared = content_words(before.sentence) & content_words(after.sentence)
            yield f"{ENTITIES}: cut across {min(len(shared), 3)} shared words"
            yield from (f'{WORDS}: "{word}" |' for word in tokens(before.sentence)[-1:])
            yield from (f'{WORDS}: | "{word}"' for word in tokens(after.sentence)[:1])


def _pair_cues(unit: Unit, others: Sequence[Unit]) -> list[str]:
    """The cue of a fact sharing its sentence with each of some others, whichever of the two comes first."""
    if not (unit.fact and all(other.fact for other in others)):
        return []
    pairs = (sorted((unit.fact.predicate, other.fact.predicate)) for other in others if other.fact)
    return [f"{WORDS}: {one} with {other}" for one, other in pairs]


def _link(before: Sequence[str], after: Sequence[str]) -> str:
    """How two neighbours share entities, given their CF lists."""
    if set(before).isdisjoint(after):
        return "no link"
    if before[0] == after[0]:
        return "same subject"
    if after[0] in before:
        return "object to subject"
    return "subject to object" if before[0] in after else "same object"
