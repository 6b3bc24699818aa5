"""Metrics against people's ratings."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from corpusdb.command.result import figure
from corpusdb.render.canvas import BLUE, canvas, short
from corpusdb.render.phrases import unit
from corpusdb.services.studies.correlate.rated import OF_WHOLE_TEXTS
from corpusdb.services.studies.correlate.result import Correlations

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_COLUMNS = 2  # more would not fit a phone
_MOST_DOTS = 2000
_JUDGED_BY = {"rate": "Rate", "score": "Score per term", "field": "Value", "prediction": "Predicted rating"}


@figure(Correlations, "ratings", "The metrics against the ratings.", after="correlations")
def scatter(finding: Correlations) -> Figure | None:
    """Where lower values are better, the axis runs backwards: a rising cloud is agreement, as a positive τ is."""
    if not finding.correlations or not finding.points or not finding.points.ratings:
        return None
    ratings, panels = finding.points.ratings, len(finding.correlations)
    columns = min(panels, _COLUMNS)
    rows = math.ceil(panels / columns)
    figure = canvas(0.3 + 2.1 * rows, 1 + 2.5 * columns)
    step = math.ceil(len(ratings) / _MOST_DOTS)
    size, alpha = (14, 0.8) if len(ratings) < 200 else (6, 0.3)
    for at, (correlation, values) in enumerate(zip(finding.correlations, finding.points.values, strict=True)):
        axes = figure.add_subplot(rows, columns, at + 1)
        axes.scatter(np.array(values[::step], float), ratings[::step], s=size, color=BLUE, alpha=alpha, linewidths=0)
        axes.xaxis.set_inverted(correlation.by not in OF_WHOLE_TEXTS)
        tau = "no τ" if correlation.kendall is None else f"τ = {unit(correlation.kendall)}"
        axes.set(title=f"{short(correlation.metric)}\n{tau}", xlabel=f"{_JUDGED_BY[correlation.by]} (better →)")
    label = f"Rating: {short(finding.scale)}" if finding.scale else "Rating"
    if finding.mean_by:
        label += f", mean by {short(finding.mean_by)}"
    if finding.within:
        figure.suptitle(f"τ is the mean within each {short(finding.within)}; the dots are all texts.", fontsize=9)
    figure.supylabel(label if step == 1 else f"{label} (one dot in {step})")
    return figure
