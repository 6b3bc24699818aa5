"""Telling by its content what has become of a stored unit or text, whatever id it has now."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from typing import Any

from corpusdb.formats import blanks
from corpusdb.formats.names import spell_fact
from corpusdb.formats.orderings.wordings import NEAR, nearness
from corpusdb.model import Text, Unit


def sentence(unit: Unit) -> str:
    return " ".join((unit.sentence or "").split())  # a table trims its cells


def _fact(unit: Unit) -> str:
    return spell_fact(unit.fact) if unit.fact else ""


def shared_wording(new: Text, old: Text) -> Callable[[Unit], str] | None:
    """What people read of a unit in both versions: its sentence, or else its fact."""
    return next((sign for sign in (sentence, _fact) if any(map(sign, new.units)) and any(map(sign, old.units))), None)


@lru_cache(maxsize=1)  # several steps of a merge ask about the same two versions
def of_units(new: Text, old: Text) -> dict[str, str]:
    """The new id of each stored unit that is still there, perhaps corrected.

    A sentence is corrected, and not replaced, if it stays as near to its old wording as a reworded answer must be. A
    fact is corrected if it keeps its id and most other facts stay. A unit that has neither is known by its id alone.
    """
    wording = shared_wording(new, old) or (lambda _: "")
    before, after = ({unit.id: wording(unit) for unit in text.units} for text in (old, new))
    found = _paired(before, after)
    # Two sentences may be near to each other, so the nearest pairs come first. A whole new text has many pairs to try.
    pairs = ((had, has) for had in before for has in after if before[had] and after[has])
    scored = ((-nearness(before[had], after[has]), had != has, had, has) for had, has in pairs)
    for _, _, had, has in sorted(pair for pair in scored if -pair[0] >= NEAR):
        if had in before and has in after:
            found[had] = has
            del before[had], after[has]
    facts_are_corrected = wording is _fact and not is_replaced(old, found)
    for unit in before.keys() & after.keys():
        if facts_are_corrected or not (before[unit] and after[unit]):
            found[unit] = unit
    return found


def is_replaced(old: Text, successors: Collection[str]) -> bool:
    """Whether most of a text's units are gone."""
    return 2 * len(successors) < len(old.units)


def _paired(before: dict[str, Any], after: dict[str, Any]) -> dict[str, str]:
    """Pair the ids that have equal content, each with itself if it can be, and take them out of both mappings."""
    pairs = {name: name for name, content in before.items() if content and after.get(name) == content}
    arrivals = defaultdict(list)
    for name, content in reversed(after.items()):
        if content and name not in pairs:
            arrivals[content].append(name)
    for name, content in before.items():
        if name not in pairs and arrivals.get(content):
            pairs[name] = arrivals[content].pop()
    for had, has in pairs.items():
        del before[had], after[has]
    return pairs


def of_texts(given: Mapping[str, Text], stored: Mapping[str, Text]) -> dict[str, str]:
    """The id that the input gives to each of these stored texts, where that is another id."""
    old, new = dict(stored), dict(given)
    found: dict[str, str] = {}
    # A corpus may hold a text beside a shuffle of it, so equal orders are paired first.
    for content in (_wordings, lambda text: tuple(sorted(_wordings(text)))):
        pairs = _paired(*({name: content(text) for name, text in texts.items()} for texts in (old, new)))
        for had, has in pairs.items():
            found[had] = has
            del old[had], new[has]
    for name in old.keys() & new.keys():
        if not is_replaced(old[name], of_units(new[name], old[name])):
            del old[name], new[name]
    # What is left has moved and was edited too, if most of its sentences turn up under one id and under no other.
    holders = defaultdict(set)
    for name, text in new.items():
        for words in filter(None, map(sentence, text.units)):
            holders[words].add(name)
    for name, text in old.items():
        votes = Counter(
            has for unit in text.units if len(holders[sentence(unit)]) == 1 for has in holders[sentence(unit)]
        )
        for has, shared in votes.most_common(1):
            if 2 * shared > len(text.units) and has in new:
                found[name] = has
                del new[has]
    return {had: has for had, has in found.items() if had != has}


def _wordings(text: Text) -> tuple[str, ...]:
    """Empty if the units say nothing."""
    wordings = tuple([" ".join(blanks.wording(unit).split()) for unit in text.units])
    return wordings if any(wordings) else ()


def numbered_file(name: str) -> str | None:
    """The file that an id such as stories.txt:3 counts into, or the document that one such as story#2 was cut from."""
    found = re.fullmatch(r"(.+)[:#][0-9]+", name)
    return found[1] if found else None
