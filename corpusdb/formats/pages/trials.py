"""What a page asks of a person: a task, and a trial for each text.

A trial is the JSON that the page's script reads. It names no condition. Each ordering that it shows has a seal
instead (`seals.py`), which comes back with the answer.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from corpusdb.formats.blanks import Blank, Card
from corpusdb.formats.pages.seals import Author, seal
from corpusdb.model import LEFT, RIGHT, TIE

TASKS = ORDER, RATE, PREFER = "order", "rate", "prefer"
POINTS, MOST_POINTS = 7, 11
LONGEST_COMMENT = 10_000

Trial = dict[str, Any]


class Task(NamedTuple):
    """`scale` names the quality that is judged, and a rating goes from 1 to `points`."""

    name: str = ORDER
    conditions: tuple[str, ...] = ()
    scale: str = ""
    points: int = POINTS
    instructions: str | None = None

    @property
    def sides(self) -> int:
        """How many orderings of a text a person judges."""
        return {ORDER: 0, RATE: 1, PREFER: 2}[self.name]

    @property
    def choices(self) -> dict[str, str]:
        """The value of each answer that can be chosen, with its label."""
        if self.name == PREFER:
            return {LEFT: "Version A", TIE: "No difference", RIGHT: "Version B"}
        return {str(point): str(point) for point in range(1, self.points + 1)}


class Booklet(NamedTuple):
    """One person's trials, in the order in which they see them. `ties` are answers that no trial carries."""

    trials: list[Trial]
    ties: list[dict[str, Any]]


def direction(wordings: Iterable[str]) -> str:
    """rtl or ltr, as most words are written. A browser would go by the first letter, which may be a foreign name's."""
    votes: Counter[str] = Counter()
    for word in " ".join(wordings).split():
        votes[next((kind for kind in map(unicodedata.bidirectional, word) if kind in ("L", "R", "AL")), "")] += 1
    return "rtl" if votes["R"] + votes["AL"] >= max(votes["L"], 1) else "ltr"


def to_order(blank: Blank) -> Trial:
    cards = [card._asdict() for card in blank.cards]
    written = direction(card.wording for card in blank.cards)
    return {"text": blank.text, "direction": written, "pinned": blank.pinned, "cards": cards}


def to_judge(text: str, sides: Mapping[Author, Sequence[Card]], authors: Sequence[Author], chance: Random) -> Trial:
    """`sides` has one ordering for a rating, and the left and the right one for a preference, by any of `authors`."""
    seen = []
    for author, cards in sides.items():
        codes = [card.code for card in cards]
        seen.append({"seal": seal(author, authors, codes, chance), "units": codes})
    passages = [[card.wording for card in cards] for cards in sides.values()]
    return {"text": text, "direction": direction(passages[0]), "passages": passages, "seen": seen}


def booklet(trials: Iterable[Trial]) -> Booklet:
    """Take out the pairs that read the same, which are ties that nobody need see.

    Such a tie counts once the next trial is confirmed, or else the last. If all counted at once, people who stop early
    would add too many.
    """
    shown: list[Trial] = []
    ties: list[dict[str, Any]] = []
    for trial in trials:
        passages = trial.get("passages", ())
        if len(passages) == 2 and passages[0] == passages[1]:
            ties.append({"text": trial["text"], "confirmed": True, "seen": trial["seen"], "choice": TIE})
        else:
            shown.append(trial | {"ties": ties} if ties else trial)
            ties = []
    if shown and ties:
        shown[-1], ties = shown[-1] | {"ties": [*shown[-1].get("ties", ()), *ties]}, []
    return Booklet(shown, ties)
