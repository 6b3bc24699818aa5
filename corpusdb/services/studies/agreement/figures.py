"""How far people agree with each other, and metrics with them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from corpusdb.command.result import figure
from corpusdb.render.canvas import BLUE, GREEN, GREY, ORANGE, estimate, legend, name_rows, one_plot, short
from corpusdb.render.phrases import unit
from corpusdb.services.studies.agreement.result import Agreement
from corpusdb.words import listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_MOST_NAMED = 40  # people whose names fit along an axis
_MOST_FIGURES = 9  # people whose pairs' τ fits into the matrix's cells


@figure(Agreement, "conditions", "The metrics between the experts and chance.", after="conditions")
def conditions(finding: Agreement) -> Figure | None:
    conditions = finding.conditions
    if not conditions:
        return None
    figure, axes = one_plot(1.0 + 0.32 * len(conditions))
    bounds = {0: (GREEN, "--", "experts (upper bound)"), len(conditions) - 1: (ORANGE, ":", "chance (lower bound)")}
    for row, condition in enumerate(conditions):
        colour = BLUE
        if row in bounds:
            colour, dashes, name = bounds[row]
            axes.axvline(condition.tau, color=colour, linestyle=dashes, linewidth=1, label=name)
        estimate(axes, row, condition.tau, (condition.low, condition.high), colour)
    name_rows(axes, [condition.name for condition in conditions])
    axes.set(xlabel="Mean τ with the experts, and its 95% interval")
    legend(figure)
    return figure


@figure(Agreement, "experts", "Each person's τ with the others.", after="experts")
def experts(finding: Agreement) -> Figure | None:
    """People from the highest τ down. In a crowd, only the flagged are named."""
    people = sorted(finding.experts or (), key=lambda person: -person.tau)
    if not people:
        return None
    is_crowd = len(people) > _MOST_NAMED
    figure, axes = one_plot(5.0 if is_crowd else 1.1 + 0.2 * len(people))
    dot, line = (6, min(1.5, 200 / len(people))) if is_crowd else (30, 1.5)
    for flagged, colour, label in ((False, BLUE, "a person"), (True, ORANGE, "flagged: below the others")):
        rows = {row: person for row, person in enumerate(people) if bool(person.flagged) == flagged}
        if rows:
            axes.scatter(
                [person.tau for person in rows.values()], list(rows), s=dot, color=colour, label=label, zorder=3
            )
        spans = [(row, person.low, person.high) for row, person in rows.items() if person.low is not None]
        if spans:
            axes.hlines(*zip(*spans, strict=True), color=colour, linewidth=line, alpha=0.5)
    chances = [float("nan") if person.chance is None else person.chance for person in people]
    axes.scatter(chances, range(len(people)), marker="|", s=2 * dot, color=GREY, label="chance on their texts")
    axes.set(xlabel="Mean τ with the others, and its 95% interval")
    if is_crowd:
        axes.set(yticks=[], ylim=(1.02 * len(people), -0.02 * len(people)), ylabel=f"{len(people):,} people")
        if names := [short(person.name, 14) for person in reversed(people) if person.flagged]:
            axes.set_title(f"Flagged, from the bottom: {listing(names, 10)}", color=ORANGE, wrap=True)
    else:
        name_rows(axes, [person.name for person in people])
    legend(figure)
    return figure


@figure(Agreement, "tau_matrix", "Mean τ of each pair of experts.", after="tau_matrix")
def tau_matrix(finding: Agreement) -> Figure | None:
    if not finding.experts or not finding.tau_matrix or len(finding.experts) > _MOST_NAMED:
        return None
    place = {expert.name: at for at, expert in enumerate(finding.experts)}
    taus = np.full((len(place), len(place)), np.nan)
    for pair in finding.tau_matrix:
        taus[place[pair.a], place[pair.b]] = taus[place[pair.b], place[pair.a]] = pair.tau
    # In inches: as narrow as a phone needs, unless the names need more.
    side = min(1.6 + 0.45 * len(place), max(4.8, 0.8 + 0.125 * len(place)))
    figure, axes = one_plot(side + 0.6, side)
    low = -1 if np.nanmin(taus) < 0 else 0
    figure.colorbar(
        axes.pcolormesh(taus, cmap="cividis", vmin=low, vmax=1), label="Mean τ", location="bottom", pad=0.02
    )
    if len(place) <= _MOST_FIGURES:
        for a, b in np.argwhere(~np.isnan(taus)):
            colour = "black" if taus[a, b] > (1 + low) / 2 else "white"
            axes.text(b + 0.5, a + 0.5, unit(taus[a, b]), ha="center", va="center", color=colour)
    names, ticks = list(map(short, place)), np.arange(len(place)) + 0.5
    is_crowded = max(map(len, names)) > 4 or len(names) > _MOST_FIGURES
    axes.set_xticks(ticks, names, rotation=90 if is_crowded else 0)
    axes.set_yticks(ticks, names)
    axes.set(aspect="equal", ylim=(len(place), 0))
    return figure
