"""Who orders which texts, when each person orders only some."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from corpusdb.model import digest

_CANDIDATES = 50  # how many texts with equally few orderers are compared for each choice


def assign(
    ordered_by: Mapping[str, Iterable[str]], people: Sequence[str], per_person: int, seed: int
) -> dict[str, list[str]]:
    """Each person's texts, none of which they have ordered before. `ordered_by` has each text's orderers so far.

    A person always gets one of the texts with the fewest orderers. The first preference is a text that connects them
    to people whom no chain of shared texts reaches yet. The second is a text with few people who share another text
    with them already. So the design is connected, and each person can be compared with many others.
    """
    design = _Design(ordered_by, seed)
    return {person: design.assign(person, per_person) for person in people}


class _Design:
    """Each text's orderers so far. `texts_by_count` groups the texts by their number of orderers."""

    def __init__(self, ordered_by: Mapping[str, Iterable[str]], seed: int) -> None:
        from scipy.cluster.hierarchy import DisjointSet  # imported here, since it would double the time of an export

        self.random = random.Random(seed)
        self.orderers: dict[str, set[str]] = {text: set() for text in ordered_by}
        self.components = DisjointSet()  # of people, who are joined when they share a text
        self.texts_by_count: dict[int, list[str]] = defaultdict(list)
        for text in sorted(ordered_by, key=lambda text: digest(seed, text)):
            for person in ordered_by[text]:
                self._add_orderer(text, person)
            self.texts_by_count[len(self.orderers[text])].append(text)

    def assign(self, person: str, number: int) -> list[str]:
        self.components.add(person)
        texts: list[str] = []
        partners: set[str] = set()
        while len(texts) < number and (text := self._take_best(person, partners)) is not None:
            texts.append(text)
            partners |= self.orderers[text]
            self._add_orderer(text, person)
            self._put_back(text)
        return texts

    def _take_best(self, person: str, partners: set[str]) -> str | None:
        """Take the person's next text out of its group. `partners` already share a new text with them."""
        for _, group in sorted(self.texts_by_count.items()):
            candidates = []
            for depth, text in enumerate(reversed(group)):
                others = self.orderers[text]
                if person not in others:
                    # A text's orderers are all in one component, so any one of them will do.
                    is_connected = bool(others) and self.components.connected(person, next(iter(others)))
                    candidates.append((is_connected, len(others & partners), depth))
                if len(candidates) == _CANDIDATES:
                    break
            if candidates:
                *_, depth = min(candidates)
                return group.pop(-1 - depth)
        return None

    def _put_back(self, text: str) -> None:
        """Put a text at a random place in its new group, or else neighbours would be assigned together again."""
        group = self.texts_by_count[len(self.orderers[text])]
        group.append(text)
        place = self.random.randrange(len(group))
        group[place], group[-1] = group[-1], group[place]

    def _add_orderer(self, text: str, person: str) -> None:
        self.components.add(person)
        self.components.merge(person, next(iter(self.orderers[text]), person))
        self.orderers[text].add(person)
