"""python -m calibration [WORD ...] [--runs N]

It prints a row for each simulation, and then the table of docs/verdicts.md. It fails if any limit is missed.
"""

import argparse
import sys
import time
from collections.abc import Iterable

from calibration.catalogue import SIMULATIONS
from calibration.simulation import Figures, Simulation, faults, run


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m calibration", description="Simulate corpusdb's verdicts.")
    parser.add_argument("words", nargs="*", metavar="WORD", help="run only the simulations with one of these in a name")
    parser.add_argument("--runs", type=int, help="data sets for each, with and without the effect")
    arguments = parser.parse_args()
    chosen = [each for each in SIMULATIONS if any(w in f"{each.claim} {each.data}" for w in arguments.words or [""])]
    if not chosen:
        parser.error("no simulation has any of these words in its name.")

    _header(
        "Verdict",
        "Data",
        "False alarms",
        "Textbook's",
        "Coverage",
        "Power",
        "Textbook's",
        "Withheld",
        "Seconds",
        "Missed",
    )
    by_claim: dict[str, list[tuple[Simulation, Figures]]] = {}
    missed = 0
    for simulation in chosen:
        began = time.process_time()
        own = run(simulation, arguments.runs)
        by_claim.setdefault(simulation.claim, []).append((simulation, own))
        shares = own.false_alarms, own.textbook_false_alarms, own.coverage, own.power, own.textbook_power, own.withheld
        _row(
            simulation.claim,
            simulation.data,
            *map(_percent, shares),
            f"{time.process_time() - began:.0f}",
            ", ".join(faults(simulation, own)),
        )
        missed += bool(faults(simulation, own))

    print()
    _header("Verdict", "Designs", "False alarms", "Textbook's", "Coverage", "Power", "Textbook's")
    for claim, results in by_claim.items():
        _row(claim, str(len(results)), *map(_percent, _summary(results)))
    print(f"\n{missed} of {len(chosen)} simulations missed a limit. Processor time: {time.process_time():.0f} s.")
    return 1 if missed else 0


def _summary(results: list[tuple[Simulation, Figures]]) -> list[float | None]:
    """The worst false alarms and coverage, and the mean power on independent data."""
    every, plain = [own for _, own in results], [own for simulation, own in results if simulation.independent]
    powers = _known(own.power for own in plain), _known(own.textbook_power for own in plain)
    return [
        max(_known(own.false_alarms for own in every), default=None),
        max(_known(own.textbook_false_alarms for own in every), default=None),
        min(_known(own.coverage for own in every), default=None),
        *(sum(each) / len(each) if each else None for each in powers),
    ]


def _known(shares: Iterable[float | None]) -> list[float]:
    return [share for share in shares if share is not None]


def _percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"


def _header(*cells: str) -> None:
    _row(*cells)
    print("|" + "---|" * len(cells))


def _row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    sys.exit(main())
