"""Plain text. The user names its layout, since a file does not show whether a line is a sentence or a whole text."""

from collections.abc import Iterator
from typing import NamedTuple

from corpusdb.formats import miscuts, numbering, sentences
from corpusdb.formats.found import Found
from corpusdb.formats.intake import Intake
from corpusdb.formats.sentences import Cut
from corpusdb.formats.source import Source
from corpusdb.model import Text

CHOICES = (
    "--layout sentences (a sentence a line; a blank line begins a text), --layout lines (a text a line; "
    "--separator names what stands between its sentences) or --layout prose (a text a file)"
)
_SILENT = sentences.UNSAID - {"document"}


class _Passage(NamedTuple):
    line: int
    paragraphs: list[Cut]


def recognise(head: list[str]) -> bool:
    return False  # any file would pass; --layout and --separator choose this format


def read(source: Source, intake: Intake) -> None:
    layout = intake.option("layout")
    if layout is None and intake.options.separator is None:
        raise source.error(f"the layout of this plain text is not given. Choose {CHOICES}.", 1)
    reader = {"sentences": _sentence_a_line, "lines": _text_a_line, "prose": _text_a_file}[layout or "lines"]
    passages = list(reader(source, intake))
    if reader is _text_a_line:
        lines = [passage.line for passage in passages]
        with numbering.by_line(lines, numbering.first_gap(lines), source.name, source.file_id, intake) as ids:
            _add_texts(ids, passages, source, intake)
    else:
        _add_texts(numbering.counted(source.file_id, len(passages)), passages, source, intake)
    if len(passages) > 1 and all(sum(len(cut.sentences) for cut in passage.paragraphs) == 1 for passage in passages):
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
            miscuts.doubt_line(line, intake, source.name, number)
        yield _Passage(block[0][0], [Cut([line for _, line in block])])


def _text_a_line(source: Source, intake: Intake) -> Iterator[_Passage]:
    for number, line in source.filled_lines():
        yield _Passage(number, [sentences.cut(line.strip(), intake, source.name, number)])


def _text_a_file(source: Source, intake: Intake) -> Iterator[_Passage]:
    paragraphs = []
    for block in _blocks(source):
        paragraph = "\n".join(line for _, line in block)
        paragraphs.append(sentences.cut(paragraph, intake, source.name, block[0][0], is_wrapped=True))
    yield _Passage(1, paragraphs)


def _add_texts(ids: list[str], passages: list[_Passage], source: Source, intake: Intake) -> None:
    for text_id, passage in zip(ids, passages, strict=True):
        with intake.record("text", source.name, passage.line):
            _add_text(text_id, passage, source, intake)


def _add_text(text_id: str, passage: _Passage, source: Source, intake: Intake) -> None:
    wordings: list[str] = []
    starts = set()
    for paragraph in passage.paragraphs:
        starts.add(str(len(wordings)))
        wordings += paragraph.sentences
    miscuts.doubt_numbers(wordings, intake, source.name, passage.line)
    plain_cut = None
    if any(paragraph.plain for paragraph in passage.paragraphs):
        plain_cut = tuple(one for paragraph in passage.paragraphs for one in paragraph.plain or paragraph.sentences)
    text = Text(text_id, sentences.as_units(wordings))
    intake.add(Found(text, source.name, passage.line, silent=_SILENT, plain_cut=plain_cut), frozenset(starts))
