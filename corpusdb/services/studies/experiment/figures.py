"""The conditions of an experiment."""

from __future__ import annotations

from typing import TYPE_CHECKING

from corpusdb.command.result import figure
from corpusdb.model import ORIGINAL, RB
from corpusdb.render.canvas import BLUE, GREEN, ORANGE, canvas, estimate, name_rows
from corpusdb.services.studies.experiment.result import Experiment

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_COLOURS = {ORIGINAL: GREEN, RB: ORANGE}
_AXES = {"rating": "Mean rating", "strength": "Strength in preferences"}


@figure(Experiment, "experiment", "People's judgements of each condition.", after="conditions")
def conditions(finding: Experiment) -> Figure | None:
    measures = [key for key in _AXES if any(getattr(each, key) is not None for each in finding.conditions)]
    if not measures:
        return None
    figure = canvas(0.9 + 0.3 * len(finding.conditions))
    plots = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    for axes, key in zip(plots, measures, strict=True):
        for at, each in enumerate(finding.conditions):
            if (value := getattr(each, key)) is not None:
                ends = getattr(each, f"{key}_low"), getattr(each, f"{key}_high")
                estimate(axes, at, value, ends, _COLOURS.get(each.name, BLUE))
        axes.set_xlabel(f"{_AXES[key]}, and its 95% interval")
    name_rows(plots[0], [f"{RB} (random)" if each.name == RB else each.name for each in finding.conditions])
    return figure
