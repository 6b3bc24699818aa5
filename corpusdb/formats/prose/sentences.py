"""Cutting text into sentences, and making units of them."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import repeat

from corpusdb.errors import InputError
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import is_list_cut_short, parse_list
from corpusdb.formats.prose import doubtful, lists, markers
from corpusdb.model import Unit
from corpusdb.words import quoted

# The fields that a text of bare sentences cannot give. Ingesting it again keeps their stored values.
UNSAID = frozenset(
    {"unit", "cf", "fact", "mentions", "annotator", "meta", "document", "first", "page_focus", "ordered"}
)

_new_unit = partial(tuple.__new__, Unit)  # from a tuple of all its fields, in half the time that `Unit(...)` takes
_SIGN = re.compile(f"[{markers.SIGNS}{doubtful.SIGNS}]")  # few sentences have one, and one search shows that
_BREAK = re.compile(r"\n\s*\n|(?<=\S) *+\t")  # a blank line, or a tab that is no indent
_OPENS_A_LIST = re.compile(r"""[\[{](["']).*\1,""")
_UNSPACED = "\u0e00-\u0eff\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f"  # Thai, Lao, Chinese and Japanese
# A line break that is no space: after a hyphen, but for "pre- and post-war", or in a script that has no spaces.
_BROKEN_WORD = re.compile(
    rf"""(?P<before> (?<=\w)[-\xad] (?= \s+ (?!(?:and|or|to)\s) \w ) | [{_UNSPACED}] (?= \s+ [{_UNSPACED}] ) )
         [ \t\r]*+ \n [ \t]*+ (?=\S)""",
    re.VERBOSE,
)


def by_separator(text: str, separator: str) -> list[str]:
    return [sentence for piece in text.split(separator) if (sentence := piece.strip())]


def by_splitter(text: str) -> list[str]:
    """Sentences by the rules for English, which also know other scripts' full stops. A line break is a space."""
    import sentencex

    paragraphs = [" ".join(words) for paragraph in _BREAK.split(text) if (words := paragraph.split())]
    pieces = (piece for paragraph in paragraphs for piece in sentencex.segment("en", paragraph))
    return list(filter(None, map(str.strip, pieces)))


def cut(text: str, intake: Intake, file: str, line: int) -> list[str]:
    """Cut a line, a cell or a paragraph at --separator, else at the usual markers, else by the splitter."""
    separator = intake.options.separator
    if separator is not None:
        if separator not in text:
            problem = f"the separator {quoted(separator)} is not in {quoted(text)}, which is taken as one sentence."
            intake.warn("no separator", problem, file, line)
        return as_given(markers.at_all(text, separator), intake, file, line)
    marked = markers.at_sentence_ends(text)
    if len(marked) > 1:
        sentences = lists.without_numbers([" ".join(piece.split()) for piece in markers.at_all(text)], intake)
    else:
        sentences = _of_running_text("".join(marked), intake)
    doubtful.check_cuts(sentences, [line] * len(sentences), intake, file)
    return sentences


def _of_running_text(text: str, intake: Intake) -> list[str]:
    parts = lists.parts(text, intake)
    if "\n" in text:
        parts = [_BROKEN_WORD.sub(lambda found: found["before"].replace("\xad", ""), part) for part in parts]
    for part in parts:
        markers.refuse_unknown(part)
    return [sentence for part in parts for sentence in by_splitter(part)]


def as_given(sentences: list[str], intake: Intake, file: str, line: int) -> list[str]:
    """Sentences that the user has cut. They lose only their numbers, and markers at their ends."""
    intake.sentences += len(sentences)
    if may_hold_markup(sentences):
        sentences = markers.stripped(sentences)
        doubtful.check_markup(sentences, intake, file, line)
    return lists.without_numbers(sentences, intake)


def may_hold_markup(sentences: list[str]) -> bool:
    return _SIGN.search("".join(sentences)) is not None


def list_in(cell: str) -> list[str] | None:
    """The sentences of a cell that spells a list as JSON, Python, NumPy or R does, or None for running text."""
    if (listed := parse_list(cell)) is not None:
        return listed
    if is_list_cut_short(cell):
        raise InputError(
            f"the list {quoted(cell)} was cut short with ... when it was printed, so sentences are missing. Save it "
            "again as JSON or Parquet."
        )
    if _OPENS_A_LIST.match(cell):
        problem = f"{quoted(cell)} begins like a list of sentences, and is none."
        raise InputError(f"{problem} Check its quotes and brackets, or save it as JSON.")
    return None


def as_units(sentences: Sequence[str]) -> tuple[Unit, ...]:
    return tuple(map(_new_unit, zip(_numbers(len(sentences)), repeat(None), repeat(None), sentences, repeat(()))))


@lru_cache(maxsize=64)  # so that all texts share these strings
def _numbers(units: int) -> tuple[str, ...]:
    return tuple(map(str, range(units)))


@lru_cache(maxsize=64)
def unsaid_by(*fields: str) -> frozenset[str]:
    """What a source with these fields does not say. Its texts share the set, which is larger than a sentence."""
    return UNSAID.difference(fields)
