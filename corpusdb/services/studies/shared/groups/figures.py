"""One study for each value of a field, side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from corpusdb.command.result import figure
from corpusdb.render.canvas import GREY, PALETTE, group_label, largest, legend, name_rows, one_plot, short
from corpusdb.services.studies.shared.groups.by_field import Grouped

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_MOST_GROUPS = 40
_MARKERS = "osD^vP"


@figure(Grouped, "groups", "The mean of each group.")
def groups(finding: Grouped) -> Figure | None:
    """A row for each group, with a mark for each metric or system."""
    if not finding.means:
        return None
    studied = [group for group in finding.groups if group.texts]
    shown = largest(studied, lambda group: group.texts, _MOST_GROUPS)
    names = list(dict.fromkeys(mean.name for mean in finding.means))
    figure, axes = one_plot(1.1 + len(shown) * (0.15 + 0.08 * min(len(names), 8)))
    offsets = np.linspace(-0.5, 0.5, len(names) + 2)[1:-1]
    of = {(mean.value, mean.name): mean for mean in finding.means}
    for at, name in enumerate(names):
        rows = {row + offsets[at]: own for row, group in enumerate(shown) if (own := of.get((group.value, name)))}
        colour = PALETTE[at % len(PALETTE)]
        for row, own in rows.items():
            if own.low is not None and own.high is not None:
                axes.plot([own.low, own.high], [row, row], color=colour, linewidth=1)
        means = [own.mean for own in rows.values()]
        label = f" {short(name)}"  # a legend skips a label that begins with _
        axes.scatter(means, list(rows), color=colour, marker=_MARKERS[at % len(_MARKERS)], s=22, label=label)
    for row in range(1, len(shown)):
        axes.axhline(row - 0.5, color=GREY, linewidth=0.3)
    name_rows(axes, [group_label(group.value, group.texts) for group in shown])
    cut = f", the {len(shown)} largest of {len(studied):,}" if len(shown) < len(studied) else ""
    axes.set(xlabel=f"{finding.measure}: the mean, and its 95% interval", ylabel=f"{short(finding.field)} (texts){cut}")
    legend(figure)
    return figure
