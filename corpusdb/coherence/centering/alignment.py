"""Which entity of one annotation of a text is which of another. Their names play no part."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from corpusdb.model import Unit

# What two entities gain from a unit that has both: for that alone, for a mention in the same words, and for one rank.
_SAME_UNIT, _SAME_WORDS, _SAME_RANK = 4, 2, 1


def align(ours: Sequence[Unit], theirs: Sequence[Unit]) -> dict[str, str]:
    """For each of our entities that has one, its counterpart. Both sequences have the same units in the same order.

    Entities are paired one to one, those with most in common first, as in a greedy form of CEAF (Luo 2005).
    """
    our_entities, their_entities = _by_appearance(ours), _by_appearance(theirs)
    likeness: Counter[tuple[int, int]] = Counter()
    for our, their in zip(ours, theirs, strict=True):
        our_words, their_words = _words(our), _words(their)
        for our_rank, a in enumerate(our.cf or ()):
            for their_rank, b in enumerate(their.cf or ()):
                weight = _SAME_UNIT + _SAME_RANK * (our_rank == their_rank)
                if not our_words[a].isdisjoint(their_words[b]):
                    weight += _SAME_WORDS
                likeness[our_entities[a], their_entities[b]] += weight

    our_names, their_names = list(our_entities), list(their_entities)
    counterparts: dict[str, str] = {}
    taken = set()
    for our_number, their_number in sorted(likeness, key=lambda pair: (-likeness[pair], pair)):
        if our_names[our_number] not in counterparts and their_number not in taken:
            counterparts[our_names[our_number]] = their_names[their_number]
            taken.add(their_number)
    return counterparts


def _by_appearance(units: Sequence[Unit]) -> dict[str, int]:
    """A number for each entity, by which ties are broken whatever it is called."""
    entities = dict.fromkeys(entity for unit in units for entity in unit.cf or ())
    return {entity: number for number, entity in enumerate(entities)}


def _words(unit: Unit) -> dict[str, set[str]]:
    """The words of each entity's mentions, without the spaces on which tokenisers disagree."""
    words = defaultdict(set)
    for mention in unit.mentions:
        if mention.form:
            words[mention.entity].add("".join(mention.form.split()))
    return words
