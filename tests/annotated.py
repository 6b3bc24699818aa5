"""Made-up texts with numbered entities, mentions and roles."""

import itertools
import random

NAMES = ["Ann", "Bob", "the old mill", "a river", "Cape Town"]
PRONOUNS = ["she", "he", "it", "this", "its"]


def unit(name, sentence, *mentions):
    """Each mention is (entity, role, form). The CF list follows from them."""
    given = [dict(zip(("entity", "role", "form"), mention, strict=True)) for mention in mentions]
    return {"id": name, "sentence": sentence, "mentions": given, **({} if mentions else {"cf": []})}


POET = {
    "id": "poet",
    "units": [
        unit("a", "Lord Elm met Smith.", ("1", "S", "Lord Elm"), ("2", "O", "Smith")),
        unit(
            "b",
            "Elm was the king's tutor.",
            ("1", "S", "Elm"),
            ("1", "X", "the king 's tutor"),
            ("3", "X", "the king 's"),
        ),
        unit(
            "c",
            "He sold Elm's boat to Smith.",
            ("1", "S", "He"),
            ("4", "O", "Elm 's boat"),
            ("1", "X", "Elm 's"),
            ("5", "X", "Smith"),
        ),
        unit(
            "d",
            "It sank, and he was the king's tutor no more.",
            ("4", "S", "It"),
            ("1", "S", "he"),
            ("1", "X", "the king 's tutor"),
        ),
        unit("e", "The poor man left.", ("6", "S", "The poor man")),
    ],
}


def random_annotated(texts, seed=0, sizes=(1, 2, 5, 7)):
    """Records in which each unit has an explicit CF list, ranked by role."""
    chance, records = random.Random(seed), []
    for number in range(texts):
        units = []
        for at in range(sizes[number % len(sizes)]):
            entities = chance.choices(range(len(NAMES)), k=chance.choice([0, 1, 2, 3, 3]) if at else 2)
            mentions = [(str(e), chance.choice("SOX"), chance.choice([NAMES[e], PRONOUNS[e]])) for e in entities]
            sentence = " saw ".join(form for _, _, form in mentions) + chance.choice([" today.", " twice."])
            ranked = sorted(mentions, key=lambda mention: "SOX".index(mention[1]))
            cf = list(dict.fromkeys(entity for entity, _, _ in ranked))
            units.append(unit(f"u{chance.random():.6f}", sentence.strip(), *mentions) | {"cf": cf})
        records.append({"id": f"t{number:02d}", "units": units, "meta": {"genre": "ab"[number % 2]}})
    return records


def steps(cfs):
    """The CB and the transition of each unit, straight from the definitions."""
    found = [(None, None)]
    for before, now in itertools.pairwise(cfs):
        cb = next((entity for entity in before if entity in now), None)
        if cb is None:
            found.append((None, "nocb"))
        elif found[-1][0] in (None, cb):
            found.append((cb, "continue" if cb == now[0] else "retain"))
        else:
            found.append((cb, "smooth_shift" if cb == now[0] else "rough_shift"))
    return found
