"""Attention checks: trials that look like the others, and say how they must be answered."""

import random

from corpusdb.formats import blanks
from corpusdb.formats.pages import trials
from corpusdb.formats.pages.trials import ORDER, PREFER, Task, Trial
from corpusdb.model import Text, Unit

_OPENING = "This text is here to check that you are reading."
_PLACES = ("first", "second", "third", "last")


def mixed_in(shown: list[Trial], task: Task, number: int, chance: random.Random) -> list[Trial]:
    """The trials, with a check after `number` of them. A check has the `expected` answer, and its neighbour's text."""
    checked = set(chance.sample(range(len(shown)), min(number, len(shown))))
    mixed = []
    for at, trial in enumerate(shown):
        mixed.append(trial)
        if at in checked:
            check = _to_order(chance) if task.name == ORDER else _to_choose(task, chance)
            mixed.append(check | {"text": trial["text"]})
    return mixed


def _to_order(chance: random.Random) -> Trial:
    text = Text("", tuple(Unit(place, sentence=f"{_OPENING} Put this card {place}.") for place in _PLACES))
    code_of = blanks.codes(text)
    right = [blanks.Card(code_of[unit.id], blanks.wording(unit)) for unit in text.units]
    cards = list(right)
    while cards == right:  # it must not be passed by doing nothing
        chance.shuffle(cards)
    return trials.to_order(blanks.Blank("", cards, pinned=False)) | {"expected": {"units": [c.code for c in right]}}


def _to_choose(task: Task, chance: random.Random) -> Trial:
    value, label = chance.choice(list(task.choices.items()))
    passage = [_OPENING, "Do not judge how well it is written.", f"Choose “{label}” below, and then confirm."]
    passages = [passage] * (2 if task.name == PREFER else 1)
    return {"direction": "ltr", "passages": passages, "expected": {"choice": value}}
