"""Seeded, generated texts to measure on."""

import itertools
import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# The lengths of the 196 earthquake grids, as units: texts.
NEWS_LENGTHS = {
    3: 2, 4: 6, 5: 18, 6: 23, 7: 24, 8: 12, 9: 16, 10: 20, 11: 12, 12: 9, 13: 4, 14: 12, 15: 9, 16: 1, 17: 6,
    18: 3, 19: 1, 20: 5, 21: 2, 22: 3, 23: 4, 26: 2, 31: 1, 32: 1,
}  # fmt: skip


def news(units: int, seed: int) -> list[list[str]]:
    """CF lists like those of a news story: about seven entities a sentence, a few of which recur often."""
    chance = random.Random(seed)
    names = [f"e{rank}" for rank in range(20 * units)]
    weights = [1 / (rank + 3) for rank in range(len(names))]
    return [list(dict.fromkeys(chance.choices(names, weights, k=chance.randint(4, 10)))) for _ in range(units)]


def document(units: int, seed: int) -> list[list[str]]:
    """CF lists of a coherent text: about half of its sentences take up an entity of the one before."""
    chance, cfs = random.Random(seed), news(units, seed)
    for at in range(1, units):
        if chance.random() < 0.5:
            cfs[at] = list(dict.fromkeys([chance.choice(cfs[at - 1]), *cfs[at]]))
    return cfs


def text(name: str, cfs: list[list[str]]) -> Record:
    return {"id": name, "units": [{"id": f"s{at}", "cf": cf} for at, cf in enumerate(cfs)]}


def news_texts() -> Iterator[Record]:
    lengths = [units for units, texts in NEWS_LENGTHS.items() for _ in range(texts)]
    return (text(f"t{seed}", news(units, seed)) for seed, units in enumerate(lengths))


def documents() -> Iterator[Record]:
    """As many as in GUM's three genres, and of like lengths. A sentence is the names of its entities."""
    for seed in range(62):
        record = text(f"t{seed}", document(12 + seed, seed))
        yield record | {"units": [unit | {"sentence": " ".join(unit["cf"])} for unit in record["units"]]}


def noisy_before(name: str, units: list[str]) -> Iterator[Record]:
    """Pair scores like a classifier's log odds that a comes before b. Its errors are independent, one in five."""
    chance = random.Random(name)
    for earlier, later in itertools.combinations(units, 2):
        odds = round(chance.gauss(0.84, 1), 4)
        yield {"text": name, "feature": "noisy", "a": earlier, "b": later, "before": odds}
        yield {"text": name, "feature": "noisy", "a": later, "b": earlier, "before": -odds}


def _roughly_in_order(units: int, chance: random.Random) -> list[str]:
    return ["u0", *(f"u{at}" for at in sorted(range(1, units), key=lambda at: chance.gauss(at, 1.5)))]


def ordered_facts(number: int, units: int, orderers: Iterable[str], chance: random.Random) -> Record:
    """A text of facts, and an ordering by each of some simulated people."""
    facts = [f"p{chance.randrange(20)}(x{number}_{chance.randint(0, at)}, x{number}_{at + 1})" for at in range(units)]
    return {
        "id": f"t{number}",
        "ordered": False,
        "units": [{"id": f"u{at}", "fact": fact} for at, fact in enumerate(facts)],
        "orderings": {orderer: _roughly_in_order(units, chance) for orderer in orderers},
    }


def experts(texts: int, units: int = 6) -> Iterator[Record]:
    """Texts that four simulated experts have each ordered."""
    chance = random.Random(texts)
    return (ordered_facts(number, units, ("E0", "E1", "E2", "E3"), chance) for number in range(texts))


def crowd(people: int) -> Iterator[Record]:
    """As many texts as people, each ordered by ten of them."""
    chance, names = random.Random(people), [f"P{number}" for number in range(people)]
    return (ordered_facts(number, 6, chance.sample(names, 10), chance) for number in range(people))


def system_outputs(texts: int) -> Iterator[Record]:
    """Texts of 4 to 10 units in their original order, and one system's ordering of each."""
    chance = random.Random(texts)
    for number in range(texts):
        units = chance.randint(4, 10)
        yield {
            "id": f"t{number}",
            "units": [{"id": f"u{at}", "cf": []} for at in range(units)],
            "orderings": {"model": _roughly_in_order(units, chance)},
            "orderers": {"model": {"kind": "system"}},
        }


def stories(numbers: range, with_orderings: bool = False) -> Iterator[Record]:
    """Texts of five sentences of nine made-up words, which is as long as those of ROCStories."""
    chance = random.Random(numbers.start)
    words = ["".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(2, 7))) for _ in range(5_000)]
    for number in numbers:
        sentences = [" ".join(chance.choices(words, k=9)).capitalize() + "." for _ in range(5)]
        record: Record = {"id": f"t{number}", "sentences": sentences}
        yield record | {"ordering": chance.sample(range(5), 5)} if with_orderings else record


def precedence_metric() -> Record:
    """A metric file for the predicates of `ordered_facts`."""
    lateness = {f"p{number}": number - 10 for number in range(20)}
    table = {"lateness": lateness, "pairs": [["p0", "p9", 5], ["p12", "p3", -4]]}
    return {"format": "corpusdb metric 1", "name": "learnt", "formula": "3*nocb + precedence", "precedence": table}


def write(path: Path, records: Iterable[Record]) -> Path:
    with path.open("w") as file:
        for record in records:
            print(json.dumps(record), file=file)
    return path
