"""Systems between chance and the humans."""

from __future__ import annotations

from typing import TYPE_CHECKING

from corpusdb.command.result import figure
from corpusdb.model import RB
from corpusdb.render.canvas import BLUE, GREEN, GREY, ORANGE, PALETTE, canvas, estimate, name_rows, one_plot, short
from corpusdb.services.studies.evaluate.result import Evaluation
from corpusdb.words import count

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_COLOURS = {"system": BLUE, "random": ORANGE, "human": GREEN}
_LINES = [(colour, marker) for marker in "osv" for colour in PALETTE if colour != GREY]
_FEW_TEXTS = 10  # that reach a position, below which its accuracy is mostly noise


@figure(Evaluation, "systems", "The systems' τ with the references.", after="paper")
def systems(finding: Evaluation) -> Figure | None:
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


@figure(Evaluation, "by_position", "How often a unit stands where the reference has it.", after="by_position")
def by_position(finding: Evaluation) -> Figure | None:
    """A line for each system, or for as many of the best as can be told apart."""
    if not finding.all or not finding.systems:
        return None
    best = sorted(finding.all.rows[: len(finding.systems)], key=lambda row: -row.position_accuracy.mean)
    styles = {row.name: style for row, style in zip(best, _LINES, strict=False)}
    least = min(_FEW_TEXTS, finding.texts // 2)
    figure, axes = one_plot(max(3, 0.2 * len(styles) + 0.6))
    lines = []
    for name in (*styles, RB):
        points = [each for each in finding.by_position if each.name == name and each.texts >= least]
        places, shares = [each.position for each in points], [each.accuracy for each in points]
        colour, marker = styles.get(name, (GREY, ""))
        lines += axes.plot(places, shares, "-" if marker else "--", color=colour, marker=marker, markersize=4)
    figure.legend(lines, [*map(short, styles), "chance"], loc="outside right upper", frameon=False)
    is_cut = any(each.texts < least for each in finding.by_position)
    axes.set_xlabel("Position in the reference" + (f", as far as {least} texts reach" if is_cut else ""))
    axes.set_ylabel("Share with the right unit")
    axes.set_ylim(-0.02, 1.02)
    axes.locator_params("x", integer=True)
    return figure
