"""Rhetorical relations between units. The 2004 paper tried these too, but the two rules here are ours."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.layers import RELATIONS
from corpusdb.model import BEFORE, NEXT, Evidence

LEAK = (
    "Rhetorical relations were drawn on the original order and join mostly neighbours, so a gain from them "
    "cannot be told apart from that leak."
)


def related(text: Evidence) -> list[list[bool]]:
    """1 if a relation joins two neighbours, whichever of them is its satellite."""
    links, units = set(text.relations or ()), range(text.size)
    return [[(a, b) in links or (b, a) in links for b in units] for a in units]


def satellite_first(text: Evidence) -> list[list[bool]]:
    """1 if a stands anywhere before b and is its satellite. Two nuclei, which are listed both ways, count 0."""
    links, units = set(text.relations or ()), range(text.size)
    return [[(a, b) in links and (b, a) not in links for b in units] for a in units]


def _related_neighbours(text: Evidence, order: Sequence[int]) -> list[bool]:
    links = set(text.relations or ())
    return [(a, b) in links or (b, a) in links for a, b in pairwise(order)]


def _satellites_in_front(text: Evidence, order: Sequence[int]) -> list[bool]:
    links, place = set(text.relations or ()), {unit: at for at, unit in enumerate(order)}
    return [place[a] < place[b] and (b, a) not in links for a, b in links]


FEATURES = [
    Feature("related", NEXT, (RELATIONS,), related, leak=LEAK, terms=partial(map, _related_neighbours)),
    Feature(
        "satellite_first", BEFORE, (RELATIONS,), satellite_first, leak=LEAK, terms=partial(map, _satellites_in_front)
    ),
]
