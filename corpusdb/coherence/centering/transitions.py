"""The CB and the transition of each unit in one ordering, and a text's page focus.

The transitions are those of Brennan, Friedman & Pollard (1987), with NOCB for a unit that has no CB.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

# The transition of a unit with a CB, by whether it violates coherence and salience.
TRANSITIONS = {
    (False, False): "continue",
    (False, True): "retain",
    (True, False): "smooth_shift",
    (True, True): "rough_shift",
}
NAMES = (*TRANSITIONS.values(), "nocb")  # from the smoothest to the roughest


class Transition(NamedTuple):
    """How a unit follows the one before it.

    `name` is nocb, continue, retain, smooth_shift or rough_shift. `violations` holds those of cheapness,
    coherence, salience and page_focus that apply.
    """

    name: str
    cb: str | None
    violations: tuple[str, ...]


def follow(cf_lists: Sequence[Sequence[str]], focus: str | None) -> list[Transition]:
    """One transition for each unit after the first."""
    transitions = []
    cb: str | None = None
    for before, unit in pairwise(cf_lists):
        previous_cb, cb = cb, next((entity for entity in before if entity in unit), None)
        if cb is None:
            transitions.append(Transition("nocb", None, () if focus in unit else ("page_focus",)))
            continue
        broken = {
            "cheapness": cb != before[0],
            "coherence": previous_cb is not None and previous_cb != cb,
            "salience": cb != unit[0],
        }
        name = TRANSITIONS[broken["coherence"], broken["salience"]]
        transitions.append(Transition(name, cb, tuple(rule for rule, is_broken in broken.items() if is_broken)))
    return transitions


def infer_page_focus(cf_lists: Sequence[Sequence[str]]) -> str | None:
    """The entity that is most often CP; then the one in more CF lists; then the first by name."""
    as_cp = Counter([cf[0] for cf in cf_lists if cf])
    most = max(as_cp.values(), default=0)
    leaders = [entity for entity, times in as_cp.items() if times == most]
    if len(leaders) < 2:
        return leaders[0] if leaders else None
    anywhere = Counter([entity for cf in cf_lists for entity in cf])
    return min(leaders, key=lambda entity: (-anywhere[entity], entity))
