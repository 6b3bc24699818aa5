"""Documents as LaTeX to paste or \\input. The tables need the booktabs package, and nothing else does."""

import math
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from corpusdb.model import digest
from corpusdb.render.document import Document, Heading, Marked, Paragraph, Table, printable
from corpusdb.render.latex_text import UNSET, UNSET_DEFINITION, escape, width

T = TypeVar("T")

_LINE = 84  # characters of \footnotesize on a line of the article class
_WRAPS_FROM = 18  # characters
_NAMES_WRAP_FROM = 10  # in a table for a paper, which should stay in one piece
_PAGE_LINES = 35  # of a table, leaving room for its caption even at 12 points
_STYLE = r"\centering\footnotesize\setlength{\tabcolsep}{4pt}\renewcommand{\arraystretch}{1.1}"
_RAGGED = r"\rightskip0pt plus 1fil\relax "  # \raggedright would take the row's \\ for its own
_MARKS = {"†": r"\dagger", "‡": r"\ddagger", "§": r"\mathsection"}


def _width(cell: str) -> float:
    if isinstance(cell, Marked):  # its point is narrow, and its marks and standard deviation are in small type
        return len(cell.figure) - 0.4 + 0.85 * (len(cell.marks) + len(cell.sd))
    return width(cell)


def _cell(cell: str) -> str:
    if not isinstance(cell, Marked):
        return escape(cell)
    figure = rf"\textbf{{{escape(cell.figure)}}}" if cell.is_bold else escape(cell.figure)
    scripts = f"^{{{''.join(_MARKS[mark] for mark in cell.marks)}}}" if cell.marks else ""
    if cell.sd:
        scripts += rf"^{{\pm{cell.sd}}}"
    indent = r"\phantom{0}" * (len(cell.figure) - len(cell.figure.lstrip()))
    return indent + figure.replace("$-$", r"\makebox[.5em][r]{$-$}") + (f"${scripts}$" if scripts else "")


def _row(cells: Sequence[str], wrapped: Container[int]) -> str:
    return " & ".join((_RAGGED if at in wrapped else "") + _cell(cell) for at, cell in enumerate(cells)) + r" \\"


def _widths(table: Table) -> list[float]:
    return [max(map(_width, column)) + 2 for column in zip(table.headers, *table.cells, strict=True)]


def _wraps_from(table: Table) -> int:
    return _NAMES_WRAP_FROM if table.is_for_paper else _WRAPS_FROM


def _wrapped(table: Table) -> dict[int, float]:
    """If a table is too wide, its long columns of words share what the others leave. These are their widths."""
    widths = _widths(table)
    long = [at for at, size in enumerate(widths) if table.align[at] == "w" and size > _wraps_from(table)]
    if sum(widths) <= _LINE:
        return {}
    room = _LINE - sum(2 if at in long else size for at, size in enumerate(widths))
    wanted = sum(math.sqrt(widths[at]) for at in long)
    return {at: 0.95 * room * math.sqrt(widths[at]) / wanted for at in long}


def _tabulars(table: Table) -> Iterator[tuple[int, str]]:
    """A table as pieces that each fit a page, with their heights in lines. Each repeats the header."""
    least = [
        min(size, _wraps_from(table)) if align == "w" else size
        for size, align in zip(_widths(table), table.align, strict=True)
    ]
    for part in table.parts(least, _LINE):
        wrapped = _wrapped(part)
        kinds = [
            f"p{{{wrapped[at] / _LINE:.2f}\\linewidth}}" if at in wrapped else align.replace("w", "l")
            for at, align in enumerate(part.align)
        ]
        # Some room is lost where a line breaks.
        heights = [max([1, *(math.ceil(1.25 * width(row[at]) / wrapped[at]) for at in wrapped)]) for row in part.cells]
        for height, rows in _pages(zip(heights, part.cells, strict=True)):
            head, *body = (_row(row, wrapped) for row in (part.headers, *rows))
            lines = [rf"\begin{{tabular}}{{{''.join(kinds)}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
            yield height + 2, "\n".join([*lines, r"\end{tabular}\par\medskip"])


def _pages(items: Iterable[tuple[int, T]]) -> Iterator[tuple[int, list[T]]]:
    """Items with their heights, gathered into runs that fit a page."""
    used = 0
    page: list[T] = []
    for height, item in items:
        if used and used + height > _PAGE_LINES:
            yield used, page
            used, page = 0, []
        used += height
        page.append(item)
    yield used, page


def _with_sds_below(table: Table) -> Table:
    """A narrower table, in which standard deviations have a line of their own."""
    cells: list[Sequence[str]] = []
    for row in table.cells:
        cells.append([Marked(c.figure, c.is_bold, c.marks) if isinstance(c, Marked) else c for c in row])
        if any(isinstance(cell, Marked) and cell.sd for cell in row):
            cells.append([Marked("", sd=cell.sd) if isinstance(cell, Marked) else "" for cell in row])
    return replace(table, cells=cells)


def _table(table: Table, title: str, label: str) -> str:
    caption = rf"\caption{{{escape(title)}}}\label{{{label}}}"
    pages = ["\n".join([_STYLE, *tabulars]) for _, tabulars in _pages(_tabulars(_with_sds_below(table)))]
    if len(pages) == 1:
        kind, place = ("table*", "t") if table.is_for_paper else ("table", "htbp")  # `table*` spans two columns
        return "\n".join([rf"\begin{{{kind}}}[{place}]", pages[0], caption, rf"\end{{{kind}}}"])
    # A float cannot break, and longtable fails in two columns. So a long table is a run of boxes.
    pages[0] = rf"\expandafter\def\csname @captype\endcsname{{table}}{caption}\medskip" + "\n" + pages[0]
    return "\n".join(rf"\par\noindent\begin{{minipage}}{{\linewidth}}{page}\end{{minipage}}\par" for page in pages)


def _slug(text: str) -> str:
    """Letters for a label. Names that differ only in other characters still get labels of their own."""
    words = re.findall("[a-z0-9]+", text.lower())
    if not text.isascii():
        words.append(f"{digest(text) % 0x10000:04x}")
    return "-".join(words)


def _comment(text: str) -> str:
    return f"% {' '.join(printable(text).split())}"


def write(document: Document, subject: str) -> str:
    """`subject` is the title of the whole result, which names the labels.

    Tables float away from their headings, so each takes its heading into its caption.
    """
    parts = [rf"\paragraph{{{escape(document.title)}}}"] if document.title else []
    heading = unprinted = ""
    labels: Counter[str] = Counter()
    is_bare = not document.title and any(isinstance(block, Table) and block.is_for_paper for block in document.blocks)
    # A table for a paper has nothing printed around it, so its caption takes the warnings.
    warnings = [b.text for b in document.blocks if is_bare and isinstance(b, Paragraph) and b.style == "warning"]
    for block in document.blocks:
        if isinstance(block, Paragraph) and block.style == "advice":
            continue
        if is_bare and isinstance(block, Paragraph):
            parts += [] if block.text in warnings else [_comment(block.text)]
        elif isinstance(block, Heading):
            heading = unprinted = block.text
        elif isinstance(block, Table):
            title = ". ".join(filter(None, (re.sub(r"^\d\. ", "", heading), " ".join([block.caption, *warnings]))))
            label = ":".join(filter(None, ("tab", _slug(subject), _slug(block.name))))
            labels[label] += 1
            if labels[label] > 1:
                label += f":{labels[label]}"
            parts.append(_table(block, title or subject or block.name.capitalize(), label))
            if not document.title:  # one table alone, whose notes need no heading
                unprinted = ""
        elif text := block.text.strip():
            parts.append(rf"\paragraph{{{escape(unprinted)}}} {escape(text)}" if unprinted else escape(text))
            unprinted = ""
    if document.signature and is_bare:
        parts.append(_comment(f"Signature: {document.signature}"))
    elif document.signature:
        parts.append(rf"{{\footnotesize\raggedright Signature: \texttt{{{escape(document.signature)}}}\par}}")
    needs = r"% Needs \usepackage{booktabs}"
    if any(UNSET in part for part in parts):
        needs += f"\n{UNSET_DEFINITION}"
    if document.command:  # a line break within its quotes must not end the comment
        needs += "".join(f"\n% {line}" for line in printable(document.command).split("\n"))
    return "\n\n".join([needs, *parts]) + "\n"
