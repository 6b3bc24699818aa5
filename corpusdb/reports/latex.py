"""Documents as LaTeX to paste or \\input. The tables need the booktabs package, and nothing else does."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from corpusdb.model import digest
from corpusdb.reports.document import Document, Heading, Marked, Paragraph, Table, printable
from corpusdb.reports.latex_text import UNSET, UNSET_DEFINITION, escape, width
from corpusdb.words import without_advice

_SIZES = {r"\small": 76, r"\footnotesize": 84, r"\scriptsize": 96}  # characters on a line of the article class
_WRAPS_FROM = 18  # characters
_PAGE_LINES = 35  # of a table, leaving room for its caption even at 12 points
_ROOM_FOR_MARKS = r"\renewcommand{\arraystretch}{1.2}"
_MARKS = {"†": r"\dagger", "‡": r"\ddagger", "§": r"\mathsection"}


def _width(cell: str) -> float:
    if isinstance(cell, Marked):  # marks stand above the standard deviation, in small type
        return len(cell.figure) + 0.85 * max(len(cell.marks), len(cell.sd) + 1 if cell.sd else 0)
    return width(cell)


def _cell(cell: str) -> str:
    if not isinstance(cell, Marked):
        return escape(cell)
    figure = rf"\textbf{{{escape(cell.figure)}}}" if cell.is_bold else escape(cell.figure)
    scripts = f"^{{{''.join(_MARKS[mark] for mark in cell.marks)}}}" if cell.marks else ""
    if cell.sd:
        scripts += rf"_{{\pm{cell.sd}}}" if cell.figure else rf"^{{\pm{cell.sd}}}"  # alone, it keeps near its figure
    indent = r"\phantom{0}" * (len(cell.figure) - len(cell.figure.lstrip()))
    return indent + figure.replace("$-$", r"\makebox[.5em][r]{$-$}") + (f"${scripts}$" if scripts else "")


class _Layout:
    """A table's type size and columns. If it is too wide, its longest text columns share what the others leave."""

    def __init__(self, table: Table) -> None:
        self.align = table.align
        widths = [max(map(_width, column)) + 2 for column in zip(table.headers, *table.cells, strict=True)]
        long = [at for at, size in enumerate(widths) if table.align[at] == "w" and size > _WRAPS_FROM]
        wrapping = long if sum(widths) > _SIZES[r"\small"] else []
        rigid = sum(size for at, size in enumerate(widths) if at not in wrapping)
        least = rigid + _WRAPS_FROM * len(wrapping)
        self.fits = least <= max(_SIZES.values())
        self.size = next((size for size, line in _SIZES.items() if least <= line), r"\scriptsize")
        self.line = _SIZES[self.size]
        room = max(0.12 * len(wrapping), 0.97 - (rigid + 2 * len(wrapping)) / self.line)
        wanted = sum(math.sqrt(widths[at]) for at in wrapping)
        self.shares = {at: room * math.sqrt(widths[at]) / wanted for at in wrapping}  # of the line, by column

    def columns(self) -> str:
        kinds = ["r" if align == "r" else "l" for align in self.align]
        for at, share in self.shares.items():
            kinds[at] = f"p{{{share:.2f}\\linewidth}}"
        return "".join(kinds)

    def height(self, row: Sequence[str]) -> int:
        """In lines, allowing for the room that is lost where a line breaks."""
        lines = (math.ceil(1.25 * width(row[at]) / (share * self.line)) for at, share in self.shares.items())
        return max(1, max(lines, default=1))


def _pages(table: Table, layout: _Layout) -> list[list[Sequence[str]]]:
    pages: list[list[Sequence[str]]] = [[]]
    used = 0
    for row in table.cells:
        height = layout.height(row)
        if pages[-1] and used + height > _PAGE_LINES:
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += height
    return pages


def _tabular(headers: Sequence[str], rows: Sequence[Sequence[str]], layout: _Layout) -> Iterator[str]:
    head, *body = (" & ".join(map(_cell, row)) + r" \\" for row in (headers, *rows))
    yield rf"\centering{layout.size}\setlength{{\tabcolsep}}{{4pt}}"
    yield rf"\begin{{tabular}}{{{layout.columns()}}}"
    yield from (r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}")


def _with_sds_below(table: Table) -> Table:
    """A narrower table, in which standard deviations have a line of their own."""
    cells: list[Sequence[str]] = []
    for row in table.cells:
        cells.append([Marked(c.figure, c.is_bold, c.marks) if isinstance(c, Marked) else c for c in row])
        if any(isinstance(cell, Marked) and cell.sd for cell in row):
            cells.append([Marked("", sd=cell.sd) if isinstance(cell, Marked) else "" for cell in row])
    return replace(table, cells=cells)


def _table(table: Table, title: str, label: str) -> str:
    layout = _Layout(table)
    if table.is_for_paper and layout.size == r"\scriptsize":  # in which a subscript could hardly be read
        table = _with_sds_below(table)
        layout = _Layout(table)
    elif not layout.fits and table.cells:
        table = table.upright()
        layout = _Layout(table)
    caption = rf"\caption{{{escape(title)}}}\label{{{label}}}"
    pages = _pages(table, layout)
    if len(pages) == 1:
        # A paper may have two columns, and `table*` spans both.
        begin, end = (
            (r"{table*}[t]" + _ROOM_FOR_MARKS, r"{table*}") if table.is_for_paper else (r"{table}[htbp]", r"{table}")
        )
        return "\n".join([rf"\begin{begin}", *_tabular(table.headers, pages[0], layout), caption, rf"\end{end}"])
    # A float cannot break, and longtable fails in two columns. So a long table is a run of boxes, each with the header.
    lines = []
    for number, rows in enumerate(pages):
        lines.append(r"\par\bigskip\noindent\begin{minipage}{\linewidth}")
        if number == 0:
            lines.append(rf"\expandafter\def\csname @captype\endcsname{{table}}{caption}\medskip")
        lines += [*_tabular(table.headers, rows, layout), r"\end{minipage}\par"]
    return "\n".join(lines)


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
    for block in document.blocks:
        if is_bare and isinstance(block, Paragraph):
            parts.append(_comment(without_advice(block.text)))
        elif isinstance(block, Heading):
            heading = unprinted = block.text
        elif isinstance(block, Table):
            title = ". ".join(filter(None, (re.sub(r"^\d\. ", "", heading), without_advice(block.caption))))
            label = ":".join(filter(None, ("tab", _slug(subject), _slug(block.name))))
            labels[label] += 1
            if labels[label] > 1:
                label += f":{labels[label]}"
            parts.append(_table(block, title or subject or block.name.capitalize(), label))
            if not document.title:  # one table alone, whose notes need no heading
                unprinted = ""
        elif block.style != "advice" and (text := without_advice(block.text).strip()):
            parts.append(rf"\paragraph{{{escape(unprinted)}}} {escape(text)}" if unprinted else escape(text))
            unprinted = ""
    if document.signature and is_bare:
        parts.append(_comment(f"Signature: {document.signature}"))
    elif document.signature:
        parts.append(rf"{{\footnotesize\raggedright Signature: \texttt{{{escape(document.signature)}}}\par}}")
    needs = r"% Needs \usepackage{booktabs}"
    if any(UNSET in part for part in parts):
        needs += f"\n{UNSET_DEFINITION}"
    return "\n\n".join([needs, *parts]) + "\n"
