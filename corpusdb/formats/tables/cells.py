"""Reading and writing CSV and TSV as rows of text cells. No cell ever becomes a number or a formula."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from corpusdb.formats import limits
from corpusdb.formats.source import Source
from corpusdb.words import quoted

DELIMITERS = "\t;,|"

# The places in a cell that get an apostrophe, which makes a spreadsheet take what follows as text. Apostrophes that
# stand there already get one more, so that `unguard` can always take one away.
_RISKY = r"""
    \A (?= '*+ \s* [=+\-@] )                   # a formula
  | \A (?= '*+ [\t\r] )
  | \A (?= '*+ [0-9]+ \.0+ \Z )                # an id such as 1.0, which we would read as a spreadsheet's 1
  | (?<= [;\t\r\n] ) (?= '*+ [ "]*+ [=+\-@] )  # a formula, if a spreadsheet splits at another mark than ours
"""
_UNGUARDED, _GUARDED = re.compile(_RISKY, re.VERBOSE), re.compile(f"(?:{_RISKY})'", re.VERBOSE)
_MAY_GUARD = re.compile(r"'(?<![^;\t\r\n]')")
_NEEDS_QUOTES = re.compile(r"\r|[;\t,]'*+\s*+[=+\-@]")
# What a spreadsheet writes for a formula that fails. #N/A is not here, since in most columns it is a missing value.
_ERROR = re.compile(r"#¡?(?:DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|ERROR|WERT|BEZUG|ZAHL|VALEUR|VALOR)!|#¿?(?:NAME|NOM)\?")

Row = tuple[int, list[str]]  # a line's number and its cells


class Unreadable(str):
    """A cell that is no text or number, such as a spreadsheet's date or error. Its text describes what it holds."""


def unreadable(column: str, cell: str) -> str:
    """The message for such a cell in a column that is needed."""
    return f"the `{column}` cell holds {cell}. Format the column as text, and type it again."


class Sheet(NamedTuple):
    """The rows of one table. A workbook drops the empty cells at the end of a row, and delimited text keeps them."""

    name: str
    rows: list[Row]
    keeps_empty_cells: bool
    may_spell_errors: bool = False  # as text, such as #DIV/0!


def guard(cell: str) -> str:
    """A cell with the apostrophes that make a spreadsheet take it as text, if it needs any."""
    return _UNGUARDED.sub("'", cell)


def may_be_guarded(text: str) -> bool:
    """Whether an apostrophe stands where `guard` might put one. Most stand inside a word."""
    return "'" in text and _MAY_GUARD.search(text) is not None


def unguard(cell: str) -> str:
    """A cell as it was before `guard`."""
    return _GUARDED.sub("", cell) if may_be_guarded(cell) else cell


def write_delimited(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """The rows as CSV or TSV. Text is guarded, and numbers are left as they are."""
    output = io.StringIO()
    writer = csv.writer(output, delimiter=delimiter, lineterminator="\n")
    quoting = csv.writer(output, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        cells = [guard(cell) if isinstance(cell, str) else cell for cell in row]
        if any(isinstance(cell, str) and _NEEDS_QUOTES.search(cell) for cell in cells):
            quoting.writerow(cells)
        else:
            writer.writerow(cells)
    return output.getvalue()


def delimiter(head: list[str], is_header: Callable[[list[str]], bool]) -> str | None:
    """The delimiter that makes one of the first lines a header."""
    for line in head[:50]:
        for mark in DELIMITERS:
            if is_header([cell.strip().strip('"') for cell in line[:10_000].split(mark)]):
                return mark
    return None


def read_delimited(source: Source, mark: str) -> Sheet:
    """The rows of a file whose delimiter is `mark`."""
    if mark != "\t":
        _check_quotes(source, mark)
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    quote = '"' if mark != "\t" or _is_quoted_tsv(source) else None
    text = source.text().replace("\r\r\n", "\r\n")  # as Python's csv module writes on Windows, if asked wrongly
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True, quotechar=quote)
    rows, line = [], 1
    for cells in reader:
        rows.append((line, cells))
        line = reader.line_num + 1
    return Sheet(source.name, rows, keeps_empty_cells=True, may_spell_errors="#" in text and bool(_ERROR.search(text)))


def unless_error(cell: str) -> str:
    return Unreadable(f"the error {cell}") if _ERROR.fullmatch(cell.strip()) else cell


def _well_quoted_length(text: str, mark: str, bare_cell: str) -> int:
    """How far the text consists of cells that are wholly in quotes, or else match `bare_cell`."""
    if '"' not in text:
        return len(text)
    cells = re.match(rf'(?:(?: *+"(?:[^"]++|"")*+" *+|{bare_cell})(?:[{mark}\r\n]|\Z))*+', text)
    return cells.end() if cells else 0


def _check_quotes(source: Source, mark: str) -> None:
    """Refuse a misplaced quote. The csv module drops it silently or, when strict, refuses even a space after a cell."""
    end = _well_quoted_length(source.text(), mark, rf'(?! *+")[^{mark}\r\n]*+')
    if end < len(source.text()):
        problem = "a cell opens with a double quote, and does not end with one."
        remedy = "Put the whole cell in double quotes, with the inner ones doubled."
        raise source.error(f"{problem} {remedy}", source.line_at(end))


def _is_quoted_tsv(source: Source) -> bool:
    """Whether cells are quoted as in CSV, which spreadsheets do. In a TSV from a script, quotes belong to the text."""
    text = source.text()
    if '"' not in text or _well_quoted_length(text, "\t", r'[^"\t\r\n]*+') < len(text):
        return False
    lines = [line for line in source.lines() if line.strip()]
    if len({line.count("\t") for line in lines}) == 1 and any(line.count('"') % 2 for line in lines):
        return False  # every line is a whole row, so this is speech that runs over several units
    needless = re.search(r'(?m)^[^"\r\n]*\t("[^"\t\r\n,;]++")(?!")', text)
    if needless and '"' not in lines[0]:
        message = (
            f"the quotes around {quoted(needless[1])} were taken as a spreadsheet's, and removed. If they belong to "
            "the text, write each of them three times."
        )
        source.warn("quotes in TSV", message, source.line_at(needless.start()))
    return True
