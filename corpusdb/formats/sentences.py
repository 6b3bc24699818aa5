"""Cutting text into sentences, and making units of them."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import repeat
from typing import NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats import lists, miscuts
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import is_list_cut_short, parse_list
from corpusdb.model import Unit
from corpusdb.words import quoted

# The fields that a text of bare sentences cannot give. Ingesting it again keeps their stored values.
UNSAID = frozenset(
    {"unit", "cf", "fact", "mentions", "annotator", "meta", "document", "first", "page_focus", "ordered"}
)

_new_unit = partial(tuple.__new__, Unit)  # from a tuple of all its fields, in half the time that `Unit(...)` takes
_BLANK_LINE = re.compile(r"\n\s*\n")
_OPENS_A_LIST = re.compile(r"""[\[{](["']).*\1,""")
_UNSPACED = "\u0e00-\u0eff\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f"  # Thai, Lao, Chinese and Japanese
# A line break that is no space: after a hyphen, but for "pre- and post-war", or in a script that has no spaces.
_BROKEN_WORD = re.compile(
    rf"""(?P<before> (?<=\w)[-\xad] (?= \s+ (?!(?:and|or|to)\s) \w ) | [{_UNSPACED}] (?= \s+ [{_UNSPACED}] ) )
         [ \t\r]*+ \n [ \t]*+ (?=\S)""",
    re.VERBOSE,
)


class Cut(NamedTuple):
    """`plain` is what the splitter alone gives, if the text has a list or a word that is broken over two lines."""

    sentences: list[str]
    plain: tuple[str, ...] | None = None


def by_separator(text: str, separator: str) -> list[str]:
    return [sentence for piece in text.split(separator) if (sentence := piece.strip())]


def by_splitter(text: str) -> list[str]:
    """Sentences by the rules for English, which also know other scripts' full stops. A line break is a space."""
    return [sentence for paragraph in _paragraphs(text) for sentence in _split(paragraph)]


def _paragraphs(text: str) -> list[str]:
    return [" ".join(words) for paragraph in _BLANK_LINE.split(text) if (words := paragraph.split())]


def _split(paragraph: str) -> list[str]:
    import sentencex

    return [sentence for piece in sentencex.segment("en", paragraph) if (sentence := piece.strip())]


def cut(text: str, intake: Intake, file: str, line: int, is_wrapped: bool = False) -> Cut:
    """The sentences of a line, a cell or a paragraph, at --separator if that is given.

    `is_wrapped` says that the text's line breaks are the file's, so that a doubt can name the very line.
    """
    separator = intake.option("separator")
    if separator is not None:
        if separator not in text:
            problem = f"the separator {quoted(separator)} is not in {quoted(text)}, which is taken as one sentence."
            intake.warn("no separator", problem, file, line)
        separated = by_separator(text, separator)
        miscuts.doubt_separated(separated, intake, file, line)
        return Cut(separated)
    parts, markers = lists.parts(text)
    has_broken_word = "\n" in text and _BROKEN_WORD.search(text)
    if has_broken_word:
        parts = [_BROKEN_WORD.sub(lambda found: found["before"].replace("\xad", ""), part) for part in parts]
    runs = [_split(paragraph) for part in parts for paragraph in _paragraphs(part)]
    miscuts.doubt_cut(runs, text, intake, file, line, is_wrapped)
    if markers:
        intake.remarks["Items of lists, which were read without their numbers or bullets: {n}."] += markers
    sentences = [sentence for run in runs for sentence in run]
    if markers or has_broken_word:
        return Cut(sentences, tuple(by_splitter(text)))
    return Cut(sentences)


def of_cell(cell: str, intake: Intake, file: str, line: int) -> Cut:
    """The sentences of a cell, which may spell a list as JSON, Python, NumPy or R does."""
    if (listed := parse_list(cell)) is not None:
        return Cut(listed)
    if is_list_cut_short(cell):
        raise InputError(
            f"the list {quoted(cell)} was cut short with ... when it was printed, so sentences are missing. Save it "
            "again as JSON or Parquet."
        )
    if _OPENS_A_LIST.match(cell):
        problem = f"{quoted(cell)} begins like a list of sentences, and is none, so it was read as running text."
        intake.warn("broken list", f"{problem} Check its quotes and brackets, or save it as JSON.", file, line)
    return cut(cell, intake, file, line)


def as_units(sentences: Sequence[str]) -> tuple[Unit, ...]:
    return tuple(map(_new_unit, zip(_numbers(len(sentences)), repeat(None), repeat(None), sentences, repeat(()))))


@lru_cache(maxsize=64)  # so that all texts share these strings
def _numbers(units: int) -> tuple[str, ...]:
    return tuple(map(str, range(units)))


@lru_cache(maxsize=64)
def unsaid_by(*fields: str) -> frozenset[str]:
    """What a source with these fields does not say. Its texts share the set, which is larger than a sentence."""
    return UNSAID.difference(fields)
