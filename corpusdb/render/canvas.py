"""What a command draws its figures with. Matplotlib is imported only once there is a canvas."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from corpusdb.render.document import printable
from corpusdb.render.phrases import group_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

T = TypeVar("T")

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, SKY, YELLOW, PINK, GREY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#56B4E9",
    "#E69F00",
    "#CC79A7",
    "#666666",
)
PALETTE = (BLUE, ORANGE, GREEN, PINK, YELLOW, SKY, GREY)
# For the figures and the pages alike.
TRANSITION_COLOURS = {"continue": BLUE, "retain": SKY, "smooth_shift": YELLOW, "rough_shift": ORANGE, "nocb": GREY}
WIDTH = 6.5  # inches


def canvas(height: float, width: float = WIDTH) -> Figure:
    from corpusdb.render.figures import Canvas

    return Canvas(figsize=(width, height), layout="constrained")


def one_plot(height: float, width: float = WIDTH) -> tuple[Figure, Axes]:
    figure = canvas(height, width)
    return figure, figure.add_subplot()


def short(name: str, most: int = 30) -> str:
    """Cut in the middle, since long names tend to begin alike."""
    if len(name) > most:
        name = f"{name[: most // 2]}…{name[1 - most // 2 :]}"
    return printable(name)


def largest(items: Sequence[T], size: Callable[[T], int], most: int) -> list[T]:
    """As many of the largest items as a figure has room for, in the order that they had."""
    places = sorted(range(len(items)), key=lambda at: -size(items[at]))[:most]
    return [items[at] for at in sorted(places)]


def group_label(value: object, texts: int) -> str:
    return f"{short(group_name(value), 20)} ({texts:,})"


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Row 0 is at the top."""
    axes.set_yticks(range(len(names)), list(map(short, names)))
    axes.set_ylim(len(names) - 0.5, -0.5)


def estimate(axes: Axes, row: float, mean: float, ends: tuple[float | None, float | None], colour: str) -> None:
    """A dot, on a line for its interval if it has one."""
    low, high = ends
    if low is not None and high is not None:
        axes.plot([low, high], [row, row], color=colour, linewidth=2)
    axes.plot(mean, row, "o", color=colour)


def legend(figure: Figure) -> None:
    """Above the first plot, if anything in it has a label."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    if handles:
        tight: dict[str, Any] = {"columnspacing": 1, "handlelength": 1.2, "handletextpad": 0.4}  # so it fits a phone
        figure.legend(handles, labels, loc="outside upper center", ncols=min(len(handles), 5), frameon=False, **tight)
