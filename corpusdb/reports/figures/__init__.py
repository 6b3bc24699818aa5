"""Drawing the figures that a result class declares."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

from matplotlib import get_cachedir
from matplotlib.figure import Figure

from corpusdb.errors import NotFoundError
from corpusdb.reports import load
from corpusdb.reports.figures import canvas
from corpusdb.reports.result import Plot, Result
from corpusdb.words import listing, quoted, suggestion


class Drawn(NamedTuple):
    """`unset` has the characters that no installed font can draw."""

    plot: Plot
    figure: Figure
    unset: str


def draw(result: Result, only: str | None = None) -> Iterator[Drawn]:
    """Each figure in which the result has something to show, or `only` the one of that name."""
    for plot in result._figures:
        if only in (None, plot.name):
            with canvas.styled():
                figure = load(plot.draw, "figures")(result._finding)
                unset = canvas.choose_fonts(figure) if figure else ""
            if figure:
                yield Drawn(plot, figure, unset)


def one(result: Result, name: str | None) -> Figure:
    """The figure of this name, or else the first."""
    drawn = next(draw(result, name), None)
    if drawn is None:
        names = [other.plot.name for other in draw(result)]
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
