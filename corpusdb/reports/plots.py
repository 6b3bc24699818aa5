"""The report's plots, in Okabe and Ito's colour-blind-safe palette. No global matplotlib state is touched."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from corpusdb.reports.document import printable
from corpusdb.reports.phrases import unit
from corpusdb.services.studies.overview import Overview

BLUE, ORANGE, GREEN, GREY = "#0072B2", "#D55E00", "#009E73", "#666666"
_MOST_DOTS = 1500
_STYLE: Any = {
    "font.size": 9,
    "text.parse_math": False,  # a name with $ in it stays text
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}


def _labels(names: list[str]) -> list[str]:
    return [printable(name if len(name) <= 30 else name[:29] + "…") for name in names]


def _axes(height: float, width: float = 6.5) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.add_subplot()


def _lengths(found: Overview) -> Figure | None:
    lengths = found.profile.lengths
    if len(lengths) < 2:
        return None
    figure, axes = _axes(1.9)
    axes.bar(list(lengths), list(lengths.values()), color=BLUE)
    axes.set(xlabel="Units", ylabel="Texts")
    axes.locator_params(integer=True)
    return figure


def _rates(found: Overview) -> Figure | None:
    metrics = found.compare.metrics
    if not metrics:
        return None
    figure, axes = _axes(1.0 + 0.5 * len(metrics))
    for row, metric in enumerate(metrics):
        rates = sorted(rate.rate for rate in found.rates if rate.metric == metric.metric)
        rates = rates[:: (step := -(-len(rates) // _MOST_DOTS))]
        dots = None if row else "a text" if step == 1 else f"one text in {step}"
        spread = (np.arange(len(rates)) * 0.618 + 0.5) % 1 - 0.5
        axes.scatter(rates, row + 0.55 * spread, s=12, color=BLUE, alpha=0.5, linewidths=0, label=dots)
    means = [metric.average_rate for metric in metrics]
    axes.scatter(means, range(len(means)), marker="D", s=45, color=ORANGE, edgecolors="white", label="average")
    axes.axvline(50, color=GREY, linestyle=":", label="chance")
    axes.set_yticks(range(len(metrics)), _labels([metric.metric for metric in metrics]))
    axes.set(xlim=(-2, 102), ylim=(len(metrics) - 0.5, -0.5), xlabel="Classification rate (lower is better)")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


def _tau_matrix(found: Overview) -> Figure | None:
    experts, pairs = found.agreement.experts, found.agreement.tau_matrix
    if not experts or not pairs or len(experts) > 60:
        return None
    place = {expert.name: at for at, expert in enumerate(experts)}
    taus = np.full((len(place),) * 2, np.nan)
    for pair in pairs:
        taus[place[pair.a], place[pair.b]] = taus[place[pair.b], place[pair.a]] = pair.tau
    side = min(6.0, 1.6 + 0.45 * len(place))
    figure, axes = _axes(side, side + 0.8)
    low = -1 if np.nanmin(taus) < 0 else 0
    figure.colorbar(axes.pcolormesh(taus, cmap="cividis", vmin=low, vmax=1), label="Mean τ")
    for (a, b), tau in np.ndenumerate(taus) if len(place) <= 12 else ():
        if not np.isnan(tau):
            colour = "black" if tau > (1 + low) / 2 else "white"
            axes.text(b + 0.5, a + 0.5, unit(tau), ha="center", va="center", color=colour)
    names, ticks = _labels(list(place)), np.arange(len(place)) + 0.5
    axes.set_xticks(ticks, names, rotation=90 if max(map(len, names)) > 4 or len(names) > 12 else 0)
    axes.set_yticks(ticks, names)
    axes.set(aspect="equal", ylim=(len(place), 0))
    return figure


def _conditions(found: Overview) -> Figure | None:
    conditions = found.agreement.conditions
    if not conditions:
        return None
    figure, axes = _axes(1.0 + 0.32 * len(conditions))
    bounds = {0: (GREEN, "--", "experts (upper bound)"), len(conditions) - 1: (ORANGE, ":", "chance (lower bound)")}
    for row, condition in enumerate(conditions):
        colour = BLUE
        if row in bounds:
            colour, dashes, name = bounds[row]
            axes.axvline(condition.tau, color=colour, linestyle=dashes, linewidth=1, label=name)
        if condition.low is not None and condition.high is not None:
            axes.plot([condition.low, condition.high], [row, row], color=colour, linewidth=2)
        axes.plot(condition.tau, row, "o", color=colour)
    axes.set_yticks(range(len(conditions)), _labels([condition.name for condition in conditions]))
    axes.set(ylim=(len(conditions) - 0.5, -0.5), xlabel="Mean τ with the experts, and its 95% interval")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


_PLOTS: dict[str, Callable[[Overview], Figure | None]] = {
    "lengths": _lengths, "rates": _rates, "tau_matrix": _tau_matrix, "conditions": _conditions,
}  # fmt: skip


@contextmanager
def _styled(salt: str) -> Iterator[None]:
    with matplotlib.rc_context(_STYLE | {"svg.hashsalt": salt}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser brings its own fonts
        yield


def draw(found: Overview, kind: str) -> dict[str, bytes]:
    """Each plot that the corpus allows, as `svg` or `pdf`. The same findings give the same bytes."""
    drawn = {}
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type") if kind == "svg" else ("CreationDate",))
    for name, plot in _PLOTS.items():
        with _styled(name):
            if figure := plot(found):
                figure.savefig(output := io.BytesIO(), format=kind, metadata=metadata)
                drawn[name] = output.getvalue()
    return drawn
