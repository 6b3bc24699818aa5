"""A simulation, and the figures that come from running it."""

import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from corpusdb.stats import ALPHA
from corpusdb.stats.verdict import Verdict

MOST_FALSE_ALARMS = 0.075
LEAST_COVERAGE = 0.92
MOST_POWER_LOST = 0.15  # against the textbook test, on independent data

Truth = Callable[[Generator, float], float]


class Trial(NamedTuple):
    """The verdicts on one simulated data set, and the p of the textbook test on the same data.

    With nothing to find, any significant verdict is a false alarm. With an effect, it is that of the first verdict.
    """

    verdicts: Sequence[Verdict]
    textbook: float | None = None


@dataclass(frozen=True)
class Simulation:
    """`draw` takes a generator and the size of the effect, which is 0 or `effect`.

    It is called `runs` times with 0, and half as often with the effect.
    `claim` names a row of the manual's table, and `data` one of the designs behind that row.

    `independent` says that the data are many and independent, so that the power must be near the textbook test's.

    `truth` takes what `draw` does, and gives the true value that the first verdict's interval must cover. Without it,
    only the intervals without an effect are judged, against 0.
    """

    claim: str
    data: str
    draw: Callable[[Generator, float], Trial]
    effect: float
    runs: int = 1000
    independent: bool = False
    truth: Truth | None = None


def estimate_of(population: Callable[[Generator, float], Trial]) -> Truth:
    """A true value, from one draw of so many independent texts that neither luck nor a small sample's bias is left."""
    return lambda random, effect: population(random, effect).verdicts[0].estimate or 0.0


class Figures(NamedTuple):
    """Shares of the runs. `coverage` is the lower of those with and without the effect, among the intervals given."""

    false_alarms: float | None
    coverage: float | None
    withheld: float
    power: float | None
    textbook_false_alarms: float | None
    textbook_power: float | None


def run(simulation: Simulation, runs: int | None = None) -> Figures:
    random = np.random.default_rng(zlib.crc32(f"{simulation.claim} {simulation.data}".encode()))
    runs = runs or simulation.runs
    null = [simulation.draw(random, 0) for _ in range(runs)]
    effect = [simulation.draw(random, simulation.effect) for _ in range(runs // 2)]
    is_test = any(trial.textbook is not None or trial.verdicts[0].p is not None for trial in (*null, *effect))
    judged = [(null, 0.0)]
    if simulation.truth:
        judged = [(null, simulation.truth(random, 0)), (effect, simulation.truth(random, simulation.effect))]
    coverages = [share for trials, truth in judged if (share := _coverage(trials, truth)) is not None]
    return Figures(
        false_alarms=_share([any(each.significant for each in trial.verdicts) for trial in null]) if is_test else None,
        coverage=min(coverages, default=None),
        withheld=float(np.mean([trial.verdicts[0].withheld is not None for trial in effect])),
        power=_share([trial.verdicts[0].significant for trial in effect]) if is_test else None,
        textbook_false_alarms=_share([trial.textbook < ALPHA for trial in null if trial.textbook is not None]),
        textbook_power=_share([trial.textbook < ALPHA for trial in effect if trial.textbook is not None]),
    )


def faults(simulation: Simulation, figures: Figures, few_runs: int | None = None) -> list[str]:
    """The limits that the figures miss. If they come from only a `few_runs`, a miss must be too wide for bad luck."""

    def luck(share: float) -> float:
        return 3 * math.sqrt(share * (1 - share) / few_runs) if few_runs else 0.0

    missed = []
    if figures.false_alarms is not None and figures.false_alarms >= MOST_FALSE_ALARMS + luck(ALPHA):
        missed.append("false alarms")
    if figures.coverage is not None and figures.coverage < LEAST_COVERAGE - luck(2 * ALPHA):
        missed.append("coverage")
    power_lost = (figures.textbook_power or 0) - (figures.power or 0)
    if simulation.independent and power_lost > MOST_POWER_LOST + luck(MOST_POWER_LOST):
        missed.append("power")
    return missed


def _coverage(trials: Sequence[Trial], truth: float) -> float | None:
    """Intervals given in under a tenth of runs do not count."""
    verdicts = [trial.verdicts[0] for trial in trials]
    intervals = [(each.low, each.high) for each in verdicts if each.low is not None and each.high is not None]
    if 10 * len(intervals) < len(trials):
        return None
    return _share([low - 1e-9 <= truth <= high + 1e-9 for low, high in intervals])


def _share(outcomes: Sequence[object]) -> float | None:
    return sum(map(bool, outcomes)) / len(outcomes) if outcomes else None
