"""Documents as LaTeX to paste or \\input. The tables need the booktabs package."""

import re

from corpusdb.reports.advice import without_advice
from corpusdb.reports.document import Document, Heading, Table, printable

_SYMBOLS = str.maketrans(
    {
        **{char: f"\\{char}" for char in "#$%&_{}"},
        **{char: f"{{{char}}}" for char in "[]*"},  # after \\ these would be its arguments
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}",
        "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}",
        "τ": r"$\tau$", "ε": r"$\varepsilon$", "η": r"$\eta$", "²": r"$^2$", "█": r"\rule{.4em}{1.2ex}",
    }
)  # fmt: skip
_WIDEST = 78  # characters that fit on a line of a small table


def escape(text: str) -> str:
    escaped = " ".join(printable(text).split()).translate(_SYMBOLS).replace("--", "-{}-")
    return re.sub(r"(?<![\w}.-])-(?=\.?\d)", "$-$", escaped)


def _columns(table: Table) -> str:
    """If the table is too wide, its longest text columns share what the others leave."""
    widths = [max(map(len, column)) + 2 for column in zip(table.headers, *table.cells, strict=True)]
    wraps = [sum(widths) > _WIDEST and a == "w" and width > 18 for a, width in zip(table.align, widths, strict=True)]
    wanted = sum(width**0.5 for width, wrap in zip(widths, wraps, strict=True) if wrap)
    room = max(0.3, 0.92 - sum(width for width, wrap in zip(widths, wraps, strict=True) if not wrap) / _WIDEST)
    return "".join(
        f"p{{{room * width**0.5 / wanted:.2f}\\linewidth}}" if wrap else "r" if align == "r" else "l"
        for align, width, wrap in zip(table.align, widths, wraps, strict=True)
    )


def _table(table: Table, title: str) -> str:
    head, *rows = (" & ".join(map(escape, row)) + r" \\" for row in (table.headers, *table.cells))
    caption = [f"\\caption{{{escape(title)}}}"] if title else []
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        f"\\begin{{tabular}}{{{_columns(table)}}}",
        r"\toprule",
        head,
    ]
    return "\n".join([*lines, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", *caption, r"\end{table}"])


def write(document: Document) -> str:
    """Tables float away from their headings, so each takes its heading into its caption."""
    parts = [r"% Needs \usepackage{booktabs}"] + [f"\\paragraph{{{escape(document.title)}}}"] * bool(document.title)
    heading = unprinted = ""
    for block in document.blocks:
        if isinstance(block, Heading):
            heading = unprinted = block.text
        elif isinstance(block, Table):
            parts.append(
                _table(block, ". ".join(filter(None, (re.sub(r"^\d\. ", "", heading), without_advice(block.caption)))))
            )
        elif block.style != "advice" and (text := without_advice(block.text, block.style in ("warning", "finding"))):
            parts.append(f"\\paragraph{{{escape(unprinted)}}} " * bool(unprinted) + escape(text))
            unprinted = ""
    if document.signature:
        parts.append(f"{{\\footnotesize\\raggedright Signature: \\texttt{{{escape(document.signature)}}}\\par}}")
    return "\n\n".join(parts) + "\n"
