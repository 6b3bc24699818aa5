"""What a corpus is like: its lengths, and its transitions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from corpusdb.command.result import figure
from corpusdb.render.canvas import BLUE, TRANSITION_COLOURS, group_label, largest, legend, name_rows, one_plot
from corpusdb.services.studies.show.profile import Profile

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_MOST_ROWS = 30


@figure(Profile, "lengths", "Texts by their number of units.", after="orderers")
def lengths(finding: Profile) -> Figure | None:
    if len(finding.lengths) < 2:
        return None
    figure, axes = one_plot(1.9)
    axes.bar(list(finding.lengths), list(finding.lengths.values()), color=BLUE)
    axes.set(xlabel="Units", ylabel="Texts")
    axes.locator_params(integer=True)
    return figure


@figure(Profile, "transitions", "The transitions in each orderer's orderings.", after="orderers")
def transitions(finding: Profile) -> Figure | None:
    if finding.transition_groups is not None:
        return _shares(
            {group_label(group.value, group.texts): group.transitions for group in finding.transition_groups}, "groups"
        )
    return _shares({orderer.name: orderer.transitions for orderer in finding.orderers}, "orderers")


def _shares(counts: Mapping[str, Mapping[str, int]], what: str) -> Figure | None:
    """A bar for each of the `what`, cut into the shares of its transitions."""
    totals = {
        name: total for name, own in counts.items() if (total := sum(own.get(kind, 0) for kind in TRANSITION_COLOURS))
    }
    if not totals:
        return None
    names = largest(list(totals), totals.__getitem__, _MOST_ROWS)
    figure, axes = one_plot(1.0 + 0.27 * len(names))
    left = np.zeros(len(names))
    for kind, colour in TRANSITION_COLOURS.items():
        shares = [100 * counts[name].get(kind, 0) / totals[name] for name in names]
        axes.barh(range(len(names)), shares, left=left, color=colour, label=kind.replace("_", " "))
        left += shares
    name_rows(axes, names)
    cut = f", for the {len(names)} of {len(totals):,} {what} that have most" if len(names) < len(totals) else ""
    axes.set(xlim=(0, 100), xlabel=f"Percent of transitions{cut}")
    legend(figure)
    return figure
