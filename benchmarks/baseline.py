"""The papers' protocol in plain Python: enumerate up to 10 units, else take 1,000,000 samples.

One pass over an ordering gives all four metrics, and nothing is computed that they do not need.
"""

import itertools
import math
import random
import time
from collections.abc import Iterable, Iterator, Sequence

ENUMERATED = 10
SAMPLES = 1_000_000

Unit = Sequence[str]


def scores(order: Sequence[Unit]) -> tuple[object, ...]:
    """M.NOCB, M.CHEAP, M.KP and M.BFP."""
    nocb = cheapness = coherence = salience = 0
    transitions = [0, 0, 0, 0]  # minus the continues, retains, smooth shifts and rough shifts
    last_cb = None
    for before, unit in itertools.pairwise(order):
        cb = next((entity for entity in before if entity in unit), None)
        if cb is None:
            nocb += 1
        else:
            incoherent = last_cb is not None and last_cb != cb
            not_salient = cb != unit[0]
            cheapness += cb != before[0]
            coherence += incoherent
            salience += not_salient
            transitions[2 * incoherent + not_salient] -= 1
        last_cb = cb
    return nocb, cheapness, nocb + cheapness + coherence + salience, transitions


def classify(text: Sequence[Unit], orders: Iterable[Sequence[Unit]]) -> list[list[int]]:
    """Better, equal and worse, for each metric."""
    own = scores(text)
    counts = [[0, 0, 0] for _ in own]
    for order in orders:
        for tally, score, reference in zip(counts, scores(order), own, strict=True):
            tally[0 if score < reference else 1 if score == reference else 2] += 1  # type: ignore[operator]
    return counts


def shuffles(text: Sequence[Unit]) -> Iterator[list[Unit]]:
    chance, rest = random.Random(0), list(text[1:])
    while True:
        chance.shuffle(rest)
        yield [text[0], *rest]


def permutations(text: Sequence[Unit]) -> Iterator[tuple[Unit, ...]]:
    return ((text[0], *rest) for rest in itertools.permutations(text[1:]))


def seconds_each(text: Sequence[Unit], orders: Iterator[Sequence[Unit]], number: int) -> float:
    """The time per ordering: the better of two runs of `number`."""
    times = []
    for _ in range(2):
        began = time.perf_counter()
        done = sum(classify(text, itertools.islice(orders, number))[0])
        times.append((time.perf_counter() - began) / done if done else math.inf)
    return min(times)


def projected_seconds(text: Sequence[Unit]) -> float:
    if len(text) <= ENUMERATED:
        return math.factorial(len(text) - 1) * seconds_each(text, permutations(text), 1500)
    return SAMPLES * seconds_each(text, shuffles(text), 1500)
