"""How metrics fare on each text."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from corpusdb.command.result import figure
from corpusdb.render.canvas import BLUE, GREY, ORANGE, legend, name_rows, one_plot
from corpusdb.services.studies.compare.insertion import Insertion
from corpusdb.services.studies.compare.rates import Comparison

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_MOST_DOTS = 1500
_GOLDEN = 0.618  # its multiples spread dots evenly, with no random numbers


@figure(Comparison, "rates", "The classification rate of each text.", after="metrics")
def rates(finding: Comparison) -> Figure | None:
    return _strip_plot(finding.text_values, "Classification rate (lower is better)", chance=50, top=100)


@figure(Insertion, "insertion", "The insertion accuracy of each text.")
def insertion(finding: Insertion) -> Figure | None:
    return _strip_plot(finding.text_values, "Insertion accuracy (higher is better)", chance=finding.chance or 0, top=1)


def _strip_plot(values: Mapping[str, Sequence[float]], measure: str, chance: float, top: float) -> Figure | None:
    """A row for each metric, with a dot for each text."""
    if not values:
        return None
    figure, axes = one_plot(1.0 + 0.5 * len(values))
    for row, own in enumerate(values.values()):
        step = math.ceil(len(own) / _MOST_DOTS)
        dots = sorted(own)[::step]
        label = "a text" if step == 1 else f"one text in {step}"
        heights = row + 0.55 * ((np.arange(len(dots)) * _GOLDEN + 0.5) % 1 - 0.5)
        axes.scatter(dots, heights, s=12, color=BLUE, alpha=0.5, linewidths=0, label=None if row else label)
    means = [np.mean(own) for own in values.values()]
    axes.scatter(means, range(len(means)), marker="D", s=45, color=ORANGE, edgecolors="white", label="average")
    axes.axvline(chance, color=GREY, linestyle=":", label="chance")
    name_rows(axes, list(values))
    axes.set(xlim=(-0.02 * top, 1.02 * top), xlabel=measure)
    legend(figure)
    return figure
