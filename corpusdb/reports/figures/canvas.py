"""What all figures share: their look, their fonts, and how they are saved. No global Matplotlib state is changed."""

import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache
from typing import Any, TypeVar

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from corpusdb.reports.document import printable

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
WIDTH = 6.5  # inches

_FONT = "DejaVu Sans"  # comes with Matplotlib
_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "figure.labelsize": 9,
    "text.parse_math": False,  # a name with $ in it stays text
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}


def styled() -> AbstractContextManager[None]:
    return matplotlib.rc_context(_STYLE)


class Canvas(Figure):
    """A figure that keeps its style when it is saved, and that a notebook shows without pyplot."""

    def savefig(self, *args: Any, **keywords: Any) -> None:
        with styled():
            super().savefig(*args, **keywords)

    def _repr_png_(self) -> bytes:
        self.savefig(output := io.BytesIO(), format="png", dpi=110)
        return output.getvalue()


def canvas(height: float, width: float = WIDTH) -> Canvas:
    return Canvas(figsize=(width, height), layout="constrained")


def one_plot(height: float, width: float = WIDTH) -> tuple[Canvas, Axes]:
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


def group_name(value: object, texts: int) -> str:
    return f"{'(none)' if value is None else short(str(value), 20)} ({texts:,})"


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
        figure.legend(handles, labels, loc="outside upper center", ncols=min(len(handles), 5), frameon=False)


@cache
def _glyphs(path: str) -> frozenset[int]:
    with suppress(OSError, RuntimeError):  # a font that is gone or unreadable has none
        return frozenset(font_manager.get_font(path).get_charmap())
    return frozenset()


def _installed() -> Iterable[font_manager.FontEntry]:
    """Upright fonts, without the one that has a box for every character."""
    fonts = [font for font in font_manager.fontManager.ttflist if font.style == "normal" and font.weight == 400]
    return sorted(
        (font for font in fonts if "Last" not in font.name), key=lambda font: ("Sans" not in font.name, font.name)
    )


def choose_fonts(figure: Figure) -> str:
    """Give the figure's text installed fonts that have its characters. Returns the characters that no font has."""
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    missing = {ord(char) for text in texts for char in text.get_text() if char.isprintable()}
    missing -= _glyphs(font_manager.findfont(_FONT))
    fallbacks = []
    for font in _installed() if missing else ():
        if not missing.isdisjoint(_glyphs(font.fname)):
            fallbacks.append(font.name)
            missing -= _glyphs(font.fname)
        if not missing:
            break
    for text in texts if fallbacks else ():
        text.set_fontfamily([_FONT, *fallbacks, "sans-serif"])
    return "".join(map(chr, sorted(missing)))


def saved(figure: Figure, name: str, kind: str) -> bytes:
    """As `svg` or `pdf`. The same figure gives the same bytes, and `name` keeps its SVG ids from any other's."""
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type") if kind == "svg" else ("CreationDate",))
    with matplotlib.rc_context({"svg.hashsalt": name}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `choose_fonts` has told the caller
        figure.savefig(output := io.BytesIO(), format=kind, metadata=metadata)
    return output.getvalue()
