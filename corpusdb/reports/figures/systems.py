"""Systems between chance and the humans."""

from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from corpusdb.reports.figures.canvas import BLUE, GREEN, ORANGE, canvas, estimate, name_rows
from corpusdb.words import count

if TYPE_CHECKING:
    from corpusdb.services.studies.evaluate import Evaluation

_COLOURS = {"system": BLUE, "random": ORANGE, "human": GREEN}


def systems(finding: "Evaluation") -> Figure | None:
    """The humans' τ is on other texts and against fewer references, so it has a plot of its own."""
    titled = {"All texts": finding.all, "With each reference left out in turn": finding.leave_one_out}
    scopes = {title: scope for title, scope in titled.items() if scope}
    if not scopes:
        return None
    heights = [len(scope.rows) for scope in scopes.values()]
    figure = canvas(0.5 + 0.4 * len(scopes) + 0.3 * sum(heights))
    plots = figure.subplots(len(scopes), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (title, scope) in zip(plots, scopes.items(), strict=True):
        for at, row in enumerate(scope.rows):
            estimate(axes, at, row.tau.mean, (row.tau.low, row.tau.high), _COLOURS[row.kind])
        name_rows(axes, [f"{row.name} (chance)" if row.kind == "random" else row.name for row in scope.rows])
        axes.set_title(f"{title} ({count(scope.texts, 'text')})", loc="left")
    plots[-1].set_xlabel("Mean τ with the references, and its 95% interval")
    return figure
