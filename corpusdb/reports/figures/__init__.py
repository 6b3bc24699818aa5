"""The figures of each kind of finding."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from matplotlib import get_cachedir
from matplotlib.figure import Figure

from corpusdb.errors import NotFoundError
from corpusdb.reports.figures import canvas, corpus, groups, people, rates, ratings, systems, text
from corpusdb.words import listing, quoted, suggestion


class Plot(NamedTuple):
    """`draw` gives None if the finding has nothing to show. In the report a figure follows the table `after`."""

    name: str
    draw: Callable[[Any], Figure | None]
    caption: str
    after: str = ""


# By the finding's class, the main figure first.
_PLOTS = {
    "Profile": [
        Plot("transitions", corpus.transitions, "The transitions in each orderer's orderings.", "orderers"),
        Plot("lengths", corpus.lengths, "Texts by their number of units.", "orderers"),
    ],
    "Comparison": [Plot("rates", rates.rates, "The classification rate of each text.", "metrics")],
    "Insertion": [Plot("insertion", rates.insertion, "The insertion accuracy of each text.")],
    "Grouped": [Plot("groups", groups.groups, "The mean of each group.")],
    "Explained": [Plot("coherence", text.coherence, "Coherence along the text.")],
    "Agreement": [
        Plot("conditions", people.conditions, "The metrics between the two bounds.", "conditions"),
        Plot("experts", people.experts, "Each person's τ with the others.", "experts"),
        Plot("tau_matrix", people.tau_matrix, "Mean τ of each pair of experts.", "tau_matrix"),
    ],
    "Evaluation": [Plot("systems", systems.systems, "The systems' τ with the references.", "all")],
    "Correlations": [Plot("ratings", ratings.scatter, "The metrics against the ratings.", "correlations")],
}


class Drawn(NamedTuple):
    """`unset` has the characters that no installed font can draw."""

    plot: Plot
    figure: Figure
    unset: str


def draw(finding: Any, only: str | None = None) -> Iterator[Drawn]:
    """Each figure that the finding has something to show in, or `only` the one of that name."""
    for plot in _PLOTS.get(type(finding).__name__, ()):
        if only in (None, plot.name):
            with canvas.styled():
                figure = plot.draw(finding)
                unset = canvas.choose_fonts(figure) if figure else ""
            if figure:
                yield Drawn(plot, figure, unset)


def one(finding: Any, name: str | None) -> Figure:
    """The figure of this name, or else the first."""
    drawn = next(draw(finding, name), None)
    if drawn is None:
        names = [other.plot.name for other in draw(finding)]
        if names:
            raise NotFoundError(f"This result has no figure {quoted(name)}. {suggestion(str(name), names)}")
        raise NotFoundError("This result has nothing to draw. A study that could run has a figure, and so has `show`.")
    if drawn.unset:
        warnings.warn(missing_font(drawn.unset), stacklevel=4)
    return drawn.figure


def missing_font(unset: str) -> str:
    return (
        f"No installed font has {listing(dict.fromkeys(unset), 5, 'or')}, so figures show boxes in their place. "
        f"Install one that does, such as Noto Sans CJK, and delete Matplotlib's list of fonts in {get_cachedir()}."
    )
