"""Coherence along one text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from corpusdb.command.result import figure
from corpusdb.render.canvas import GREEN, TRANSITION_COLOURS, canvas, legend, short
from corpusdb.services.studies.show.explain import Explained

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_MOST_NAMED = 30  # units whose ids fit along the axis


@figure(Explained, "coherence", "Coherence along the text.")
def coherence(finding: Explained) -> Figure | None:
    """A strip of transitions, and under it what each unit costs under each metric."""
    costs = {standing.metric: standing.costs for standing in finding.metrics or () if standing.costs}
    has_transitions = any(step.transition for step in finding.units)
    heights = ([0.3] if has_transitions else []) + [1.0 for _ in costs]
    if not heights:
        return None
    figure = canvas(1.0 + sum(heights))
    plots = list(figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0])
    places = range(1, len(finding.units) + 1)
    if has_transitions:
        _transitions(plots[0], finding)
    for axes, (metric, values) in zip(plots[len(plots) - len(costs) :], costs.items(), strict=True):
        axes.bar(places, values, color=GREEN)
        axes.axhline(0, color="black", linewidth=0.6)
        axes.set_title(short(metric), loc="left")
        axes.locator_params("y", nbins=3, integer=all(float(value).is_integer() for value in values))
    if len(places) <= _MOST_NAMED:
        ids = [short(step.unit) for step in finding.units]
        plots[-1].set_xticks(places, ids, rotation=90 if sum(map(len, ids)) > 60 else 0)
    plots[-1].set(xlim=(0.4, len(places) + 0.6), xlabel="Unit" if len(places) <= _MOST_NAMED else "Place in the text")
    if costs:
        figure.supylabel("Cost (higher is a weaker join)" if len(costs) > 1 else "Cost")
    legend(figure)
    return figure


def _transitions(axes: Axes, finding: Explained) -> None:
    for kind, colour in TRANSITION_COLOURS.items():
        if places := [place for place, step in enumerate(finding.units, 1) if step.transition == kind]:
            axes.bar(places, 1, color=colour, label=kind.replace("_", " "))
    axes.set(yticks=[], ylim=(0, 1))
    axes.spines["left"].set_visible(False)
