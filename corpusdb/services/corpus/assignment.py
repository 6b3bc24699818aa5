"""Who orders which texts, when each person orders only some."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from corpusdb.model import digest

_CANDIDATES = 50  # equally covered texts that are weighed for each choice


def assign(
    ordered_by: Mapping[str, Iterable[str]], people: Sequence[str], per_person: int, seed: int
) -> dict[str, list[str]]:
    """Each person's texts, none of which they have ordered before. `ordered_by` has each text's orderers so far.

    A person always gets a text with the fewest orderers. Among those it is one that links them to people whom no
    chain of shared texts reaches yet, or else one with the fewest people whom they have met on another text. So
    anybody can be compared with anybody, and with many.
    """
    design = _Design(ordered_by, seed)
    return {person: design.deal(person, per_person) for person in people}


class _Design:
    def __init__(self, ordered_by: Mapping[str, Iterable[str]], seed: int) -> None:
        self.random = random.Random(seed)
        self.orderers: dict[str, set[str]] = {text: set() for text in ordered_by}
        self.linked: dict[str, set[str]] = {}  # people joined by a chain of texts share one set
        self.by_cover: dict[int, list[str]] = defaultdict(list)
        for text in sorted(ordered_by, key=lambda text: digest(seed, text)):
            for person in ordered_by[text]:
                self._give(text, person)
            self.by_cover[len(self.orderers[text])].append(text)

    def deal(self, person: str, number: int) -> list[str]:
        texts: list[str] = []
        met: set[str] = set()
        while len(texts) < number and (text := self._take(person, met)) is not None:
            texts.append(text)
            met |= self.orderers[text]
            self._give(text, person)
            self._put_back(text)
        return texts

    def _take(self, person: str, met: set[str]) -> str | None:
        linked = self.linked.get(person, set())
        for cover in sorted(self.by_cover):
            pile = self.by_cover[cover]
            candidates = []
            for depth, text in enumerate(reversed(pile)):
                others = self.orderers[text]
                if person not in others:
                    candidates.append((not others.isdisjoint(linked), len(others & met), depth))
                if len(candidates) == _CANDIDATES:
                    break
            if candidates:
                *_, depth = min(candidates)
                return pile.pop(-1 - depth)
        return None

    def _put_back(self, text: str) -> None:
        """At a random place in its pile, or else neighbours would be dealt together again."""
        pile = self.by_cover[len(self.orderers[text])]
        pile.append(text)
        place = self.random.randrange(len(pile))
        pile[place], pile[-1] = pile[-1], pile[place]

    def _give(self, text: str, person: str) -> None:
        own = self.linked.setdefault(person, {person})
        other = next(iter(self.orderers[text]), person)
        if other not in own:
            smaller, larger = sorted((own, self.linked[other]), key=len)
            larger |= smaller
            self.linked.update(dict.fromkeys(smaller, larger))
        self.orderers[text].add(person)
