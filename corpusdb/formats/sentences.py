"""Cutting text into sentences, and making units of them."""

import re
from collections.abc import Iterable

from corpusdb.formats.intake import Intake
from corpusdb.formats.names import parse_list
from corpusdb.model import Unit
from corpusdb.words import quoted

# The fields that a text of bare sentences cannot give. Ingesting it again keeps their stored values.
UNSAID = frozenset(
    {"unit", "cf", "fact", "mentions", "annotator", "meta", "document", "first", "page_focus", "ordered"}
)

_BLANK_LINE = re.compile(r"\n\s*\n")
_MARK = re.compile(r"</?(?:eos|s|sep|sent|q|t)>|\[SEP\]| \|+ |\t", re.IGNORECASE)


def by_separator(text: str, separator: str) -> list[str]:
    return [sentence for piece in text.split(separator) if (sentence := piece.strip())]


def by_splitter(text: str) -> list[str]:
    """Sentences by the rules for English, which also know other scripts' full stops. A line break is a space."""
    import sentencex

    unwrapped = (" ".join(paragraph.split()) for paragraph in _BLANK_LINE.split(text) if paragraph.strip())
    pieces = (piece.strip() for paragraph in unwrapped for piece in sentencex.segment("en", paragraph))
    return [piece for piece in pieces if piece]


def cut(text: str, intake: Intake, file: str, line: int | None) -> list[str]:
    """The sentences of a line or a paragraph, at --separator if that is given."""
    separator = intake.option("separator")
    if separator is None:
        doubt_marks(text, intake, file, line)
        return by_splitter(text)
    if separator not in text:
        problem = f"the separator {quoted(separator)} is not in {quoted(text)}, which is taken as one sentence."
        intake.warn("no separator", problem, file, line)
    return by_separator(text, separator)


def of_cell(cell: str, intake: Intake, file: str, line: int | None) -> list[str]:
    """The sentences of a cell, which may spell a list as Python or JSON does."""
    listed = parse_list(cell)
    return cut(cell, intake, file, line) if listed is None else listed


def doubt_marks(text: str, intake: Intake, file: str, line: int | None) -> None:
    if mark := _MARK.search(text):
        problem = f"{quoted(mark[0])} was read as part of a sentence. If it ends one, give --separator {mark[0]!r}."
        intake.warn("unused separator", problem, file, line)


def as_units(sentences: Iterable[str]) -> tuple[Unit, ...]:
    return tuple([Unit(str(number), sentence=sentence) for number, sentence in enumerate(sentences)])


def numbered_id(file_id: str, number: int, total: int) -> str:
    """The id of a text that has none of its own."""
    return f"{file_id}:{number}" if total > 1 else file_id
