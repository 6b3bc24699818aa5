"""Plain text. The user names its layout, since a file does not show whether a line is a sentence or a whole text."""

from collections.abc import Iterator
from typing import NamedTuple

from corpusdb.formats import sentences
from corpusdb.formats.found import Found
from corpusdb.formats.intake import Intake
from corpusdb.formats.source import Source
from corpusdb.model import Text

CHOICES = (
    "--layout sentences (a sentence a line; a blank line begins a text), --layout lines (a text a line; "
    "--separator names what stands between its sentences) or --layout prose (a text a file)"
)


class _Passage(NamedTuple):
    line: int
    paragraphs: list[list[str]]


def recognise(head: list[str]) -> bool:
    return False  # any file would pass; --layout and --separator choose this format


def read(source: Source, intake: Intake) -> None:
    layout = intake.option("layout")
    if layout is None and intake.options.separator is None:
        raise source.error(f"the layout of this plain text is not given. Choose {CHOICES}.", 1)
    reader = {"sentences": _sentence_a_line, "lines": _text_a_line, "prose": _text_a_file}[layout or "lines"]
    passages = list(reader(source, intake))
    for number, passage in enumerate(passages, 1):
        with intake.record("text", source.name, passage.line):
            _add_text(sentences.numbered_id(source.file_id, number, len(passages)), passage, source, intake)
    if len(passages) > 1 and all(sum(map(len, passage.paragraphs)) == 1 for passage in passages):
        problem = f"each text of this file has one sentence, so there is nothing to order. The choices are {CHOICES}."
        intake.warn("layout", problem, source.name, passages[0].line)


def _blocks(source: Source) -> Iterator[list[tuple[int, str]]]:
    """The runs of lines between blank ones, with their numbers."""
    block: list[tuple[int, str]] = []
    for number, line in enumerate([*source.lines(), ""], 1):
        if line.strip():
            block.append((number, line.strip()))
        elif block:
            yield block
            block = []


def _sentence_a_line(source: Source, intake: Intake) -> Iterator[_Passage]:
    for block in _blocks(source):
        for number, line in block:
            sentences.doubt_marks(line, intake, source.name, number)
        yield _Passage(block[0][0], [[line for _, line in block]])


def _text_a_line(source: Source, intake: Intake) -> Iterator[_Passage]:
    for number, line in source.filled_lines():
        yield _Passage(number, [sentences.cut(line.strip(), intake, source.name, number)])


def _text_a_file(source: Source, intake: Intake) -> Iterator[_Passage]:
    paragraphs = []
    for block in _blocks(source):
        paragraph = "\n".join(line for _, line in block)
        paragraphs.append(sentences.cut(paragraph, intake, source.name, block[0][0]))
    yield _Passage(1, paragraphs)


def _add_text(text_id: str, passage: _Passage, source: Source, intake: Intake) -> None:
    wordings: list[str] = []
    starts = set()
    for paragraph in passage.paragraphs:
        starts.add(str(len(wordings)))
        wordings += paragraph
    text = Text(text_id, sentences.as_units(wordings))
    intake.add(Found(text, source.name, passage.line, silent=sentences.UNSAID - {"document"}), frozenset(starts))
