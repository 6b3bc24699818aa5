"""The classification rates of metrics."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from corpusdb.reports.figures.canvas import BLUE, GREY, ORANGE, legend, name_rows, one_plot

if TYPE_CHECKING:
    from corpusdb.services.studies.compare import Comparison

_MOST_DOTS = 1500


def rates(found: "Comparison") -> Figure | None:
    metrics = found.metrics
    if not metrics:
        return None
    figure, axes = one_plot(1.0 + 0.5 * len(metrics))
    for row, metric in enumerate(metrics):
        rates = sorted(rate.rate for rate in getattr(found, "rates", ()) if rate.metric == metric.metric)
        step = max(1, -(-len(rates) // _MOST_DOTS))
        dots = "a text" if step == 1 else f"one text in {step}"
        spread = (np.arange(len(rates[::step])) * 0.618 + 0.5) % 1 - 0.5
        axes.scatter(
            rates[::step], row + 0.55 * spread, s=12, color=BLUE, alpha=0.5, linewidths=0, label=None if row else dots
        )
    means = [metric.average_rate for metric in metrics]
    axes.scatter(means, range(len(means)), marker="D", s=45, color=ORANGE, edgecolors="white", label="average")
    axes.axvline(50, color=GREY, linestyle=":", label="chance")
    name_rows(axes, [metric.metric for metric in metrics])
    axes.set(xlim=(-2, 102), xlabel="Classification rate (lower is better)")
    legend(figure)
    return figure
