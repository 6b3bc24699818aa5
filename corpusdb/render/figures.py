"""Drawing a result's figures: their style, their fonts, and how they are saved. No global Matplotlib state changes."""

import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache
from typing import Any, NamedTuple

import matplotlib
from matplotlib import font_manager, get_cachedir
from matplotlib.figure import Figure
from matplotlib.text import Text

from corpusdb.errors import NotFoundError
from corpusdb.render.document import Plot
from corpusdb.words import listing, quoted, suggestion

_FONT = "DejaVu Sans"  # comes with Matplotlib
_ON_A_PAGE = 4.8  # inches of width, at which a phone shows the text at 9 pixels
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


class Drawn(NamedTuple):
    """`unset` has the characters that no installed font can draw."""

    plot: Plot
    figure: Figure
    unset: str


def draw(plots: Sequence[Plot], result: Any, only: str | None = None) -> Iterator[Drawn]:
    """Each figure in which the result has something to show, or `only` the one of that name."""
    for plot in plots:
        if only in (None, plot.name):
            with styled():
                figure = plot.draw(result)
                unset = choose_fonts(figure) if figure else ""
            if figure:
                yield Drawn(plot, figure, unset)


def one(plots: Sequence[Plot], result: Any, name: str | None) -> Figure:
    """The figure of this name, or else the first."""
    drawn = next(draw(plots, result, name), None)
    if drawn is None:
        names = [other.plot.name for other in draw(plots, result)]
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


def saved(figure: Figure, name: str, kind: str, **options: Any) -> bytes:
    """As `svg` or `pdf`. The same figure gives the same bytes, and `name` keeps its SVG ids from any other's."""
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type") if kind == "svg" else ("CreationDate",))
    with matplotlib.rc_context({"svg.hashsalt": name}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `choose_fonts` has told the caller
        figure.savefig(output := io.BytesIO(), format=kind, metadata=metadata, **options)
    return output.getvalue()


def for_a_page(figure: Figure, name: str) -> str:
    """As an SVG element, laid out narrowly enough for a phone. A matrix keeps its size, and is scaled."""
    width = figure.get_figwidth()
    if figure.axes[0].get_aspect() == "auto":
        figure.set_figwidth(min(width, _ON_A_PAGE))
    for axes in figure.axes:
        axes.xaxis.label.set_wrap(True)
    svg = saved(figure, name, "svg", bbox_inches="tight", pad_inches=0.03).decode()
    figure.set_figwidth(width)
    return svg[svg.index("<svg") :]
