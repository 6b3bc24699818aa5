"""Plain text and Markdown. The user names the layout, since a line may be a sentence or a whole text."""

from collections.abc import Iterable, Iterator

from corpusdb.errors import InputError
from corpusdb.formats.found import Found
from corpusdb.formats.intake import Intake
from corpusdb.formats.prose import doubtful, lists, markers, sentences
from corpusdb.formats.source import Source
from corpusdb.model import Text

CHOICES = (
    "--layout sentences (a sentence a line; a blank line begins a text), --layout lines (a text a line; "
    "--separator names what stands between its sentences) or --layout prose (a text a file)"
)
MARKDOWN = (".md", ".markdown", ".rmd", ".qmd")
_SILENT = sentences.UNSAID - {"document"}

Block = list[tuple[int, str]]  # the lines of a paragraph, with their numbers


def read(source: Source, intake: Intake) -> None:
    layout = intake.options.layout
    if source.suffix in MARKDOWN:
        from corpusdb.formats.prose import markdown

        layout, blocks = layout or "prose", list(markdown.paragraphs(source, intake))
    elif layout or intake.options.separator:
        layout, blocks = layout or "lines", list(_blocks(source))
    else:
        raise source.error(f"the layout of this plain text is not given. Choose {CHOICES}.", 1)

    texts: dict[int, list[Block]]  # by the number in their ids
    if layout == "lines":  # a blank line is often a system's empty output, which a file of ratings counts
        texts = {number: [[(number, line)]] for block in blocks for number, line in block if line}
    elif layout == "sentences":
        texts = {number: [block] for number, block in enumerate(blocks, 1)}
    else:
        texts = {1: blocks}
    if not blocks:
        raise source.error("the file has no running text. Remove it.")

    cut = _one_on_each_line if layout == "sentences" else _running_text
    longest = 0
    for number, own in texts.items():
        line = own[0][0][0]
        text_id = source.text_id(number, len(texts) > 1 or (layout == "lines" and intake.options.line_numbers))
        with intake.record("text", source.name, line):
            paragraphs = [cut(block, intake, source.name) for block in own]
            longest = max(longest, sum(map(len, paragraphs)))
            _add_text(text_id, paragraphs, intake, source.name, line)
    if len(texts) > 1 and longest == 1:
        problem = f"each text of this file has one sentence, so there is nothing to order. The choices are {CHOICES}."
        intake.warn("layout", problem, source.name, blocks[0][0][0])


def _blocks(source: Source) -> Iterator[Block]:
    """The runs of lines between blank ones."""
    block: Block = []
    for number, line in enumerate([*source.lines(), ""], 1):
        if line.strip():
            block.append((number, line.strip()))
        elif block:
            yield block
            block = []


def _one_on_each_line(block: Block, intake: Intake, file: str) -> list[str]:
    by_line = {}
    for number, line in block:
        pieces = markers.at_all(line, intake.options.separator)
        if len(pieces) > 1:
            problem = "a marker divides this line into several sentences. If each line is a text, give --layout lines."
            raise InputError(problem, file, number)
        if pieces:
            by_line[number] = pieces[0]
    wordings = lists.without_numbers(list(by_line.values()), intake)
    doubtful.check_cuts(wordings, list(by_line), intake, file)
    return wordings


def _running_text(block: Block, intake: Intake, file: str) -> list[str]:
    try:
        return sentences.cut("\n".join(line for _, line in block), intake, file, block[0][0])
    except InputError as error:
        raise InputError(error.problem, file, block[0][0]) from None


def _add_text(text_id: str, paragraphs: Iterable[list[str]], intake: Intake, file: str, line: int) -> None:
    wordings: list[str] = []
    starts = set()
    for paragraph in paragraphs:
        starts.add(str(len(wordings)))
        wordings += paragraph
    intake.add(Found(Text(text_id, sentences.as_units(wordings)), file, line, silent=_SILENT), frozenset(starts))
