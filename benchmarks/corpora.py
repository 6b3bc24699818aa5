"""Seeded, generated texts to measure on."""

import json
import random
from pathlib import Path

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


def write_news(path: Path) -> None:
    lengths = [units for units, texts in NEWS_LENGTHS.items() for _ in range(texts)]
    with path.open("w") as file:
        for seed, units in enumerate(lengths):
            own = [{"id": f"s{at}", "cf": cf} for at, cf in enumerate(news(units, seed))]
            print(json.dumps({"id": f"t{seed}", "units": own}), file=file)


def write_ordered_facts(path: Path, texts: int) -> None:
    """Texts of six facts, each ordered by four simulated experts."""
    chance = random.Random(texts)
    with path.open("w") as file:
        for number in range(texts):
            facts = [
                f"p{chance.randrange(20)}(x{number}_{chance.randint(0, at)}, x{number}_{at + 1})" for at in range(6)
            ]
            orderings = {
                f"E{expert}": ["u0", *(f"u{at}" for at in sorted(range(1, 6), key=lambda at: chance.gauss(at, 1.5)))]
                for expert in range(4)
            }
            units = [{"id": f"u{at}", "fact": fact} for at, fact in enumerate(facts)]
            print(json.dumps({"id": f"t{number}", "ordered": False, "units": units, "orderings": orderings}), file=file)
