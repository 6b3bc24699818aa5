"""The CoNLL-2012 layout of OntoNotes and LitBank, whose last column holds the coreference."""

import itertools
import re
from collections import Counter
from dataclasses import dataclass, field

from corpusdb.errors import InputError
from corpusdb.formats.conll import chains, constituents
from corpusdb.formats.conll.chains import Brackets, Functions, MarkedMention
from corpusdb.formats.found import Found
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.formats.source import Source
from corpusdb.model import Text, Unit
from corpusdb.words import count, quoted

_BEGIN, _END = re.compile(r"\s*#\s*begin document", re.I), re.compile(r"\s*#\s*end document", re.I)
_PART = re.compile(r"\bpart\s+([0-9]{1,9})$")
_ID = r"\w[^\s()|*]*+"  # it may end in the name of a Wikipedia page, as in GUM
_BRACKET = re.compile(rf"(?:\(({_ID})(\)?)|({_ID})\))\|?")
_UNDERSCORE_BETWEEN = re.compile(r"(?<=\))_(?=[(\w])|(?<=[0-9])_(?=\()")  # where others write |
_CELL = re.compile(rf"[-_]?|(?:{_BRACKET.pattern})++")
_CRAFT_PART = re.compile(r"([0-9]+)[a-z]{1,2}")
_NUMBER, _WORD, _PARSE = 2, 3, 5  # columns

Row = tuple[int, list[str]]  # a line's number and its cells
Sentence = list[Row]


@dataclass
class _Document:
    name: str
    part: int
    line: int
    sentences: list[Sentence] = field(default_factory=lambda: [[]])


def recognise(head: list[str]) -> bool:
    return any(_BEGIN.match(line) for line in head[:5])


def read(source: Source, intake: Intake) -> None:
    documents = _documents(source)
    parts = Counter(document.name for document in documents)
    unannotated = 0
    for document in documents:
        with intake.record("text", source.name, document.line):
            units = _units([rows for rows in document.sentences if rows], source.name, intake)
            if parts[document.name] == 1 and document.part == 0:
                text = Text(document.name, units)
            else:
                text = Text(f"{document.name}/{document.part:03d}", units, document=document.name)
            intake.add(Found(text, source.name, document.line))
            if units[0].cf is None:
                unannotated += 1
    if unannotated == len(documents):
        raise source.error("this CoNLL-2012 file has no coreference in its last column. Use an annotated release.")


def _documents(source: Source) -> list[_Document]:
    documents: list[_Document] = []
    inside = False
    for number, line in enumerate(source.lines(), 1):
        if begin := _BEGIN.match(line):
            if inside:
                break
            rest = line[begin.end() :].strip()
            part = _PART.search(rest)
            name = rest[: part.start() if part else None].rstrip("; ").removeprefix("(").removesuffix(")")
            documents.append(_Document(clean(name) or source.file_id, int(part[1]) if part else 0, number))
            inside = True
        elif _END.match(line):
            inside = False
        elif not line.strip():
            if inside:
                documents[-1].sentences.append([])
        elif not line.startswith("#"):
            if not inside:
                raise source.error("this line is outside any document. Put `#begin document` before it.", number)
            cells = [cell.strip() for cell in line.split("\t")] if "\t" in line.strip() else line.split()
            documents[-1].sentences[-1].append((number, cells))
    if inside:
        problem = "this document has no `#end document`. Add it, or copy the file again if it is truncated."
        raise source.error(problem, documents[-1].line)
    return documents


def _units(sentences: list[Sentence], file: str, intake: Intake) -> tuple[Unit, ...]:
    if not sentences:
        return ()
    numbers = _number_column(sentences)
    if numbers is not None and len(sentences) == 1:
        sentences = _at_first_words(sentences[0], numbers)
    mentions = _mentions(sentences, file, intake)
    _check_breaks(sentences, numbers, file, intake)
    words = _words(sentences, numbers, file, intake)
    return chains.sentence_units(words, mentions or None, _functions(sentences, file, intake), file, intake)


def _coreference_column(rows: Sentence) -> list[str]:
    """A sentence's last column. A tab at the end of a line may be an empty cell in it, or just a stray tab."""
    filled = [max(at for at, cell in enumerate(cells, 1) if cell) for _, cells in rows]
    width = max(filled)
    for (line, cells), used in zip(rows, filled, strict=True):
        if len(cells) < width and not (used == width - 1 and cells[used - 1] == "_"):
            widest = rows[filled.index(width)][0]
            problem = f"this line has {count(len(cells), 'column')}, and line {widest} of its sentence has {width}."
            raise InputError(f"{problem} Mend one of them.", line=line)
    column = ["".join(cells[width - 1 : width]) for _, cells in rows]
    column = [_UNDERSCORE_BETWEEN.sub("|", cell) if "_" in cell[1:] else cell for cell in column]
    if not all(map(_CELL.fullmatch, column)):
        column = _without_inner_ids(column)
    for (line, _), cell in zip(rows, column, strict=True):
        if not _CELL.fullmatch(cell):
            if all(len(cells) > width for _, cells in rows):  # the true last column is empty throughout
                return [""] * len(rows)
            problem = f"{quoted(cell)} in the last column is not coreference. Write (1), (1, 1) or -."
            raise InputError(problem, line=line)
    return column


def _without_inner_ids(column: list[str]) -> list[str]:
    """Some tools repeat a mention's id, without a bracket, on each word between its first and its last."""
    depth: Counter[str] = Counter()
    cells = []
    for cell in column:
        cells.append("|".join(item for item in cell.split("|") if depth[item] <= 0))
        for opened, also_closed, closed in _BRACKET.findall(cells[-1]):
            if not also_closed:
                depth[opened or closed] += 1 if opened else -1
    return cells


def _mentions(sentences: list[Sentence], file: str, intake: Intake) -> list[MarkedMention]:
    brackets = Brackets()
    sentence_of: list[int] = []
    for number, rows in enumerate(sentences):
        for (line, _), cell in zip(rows, _coreference_column(rows), strict=True):
            for opened, also_closed, closed in _BRACKET.findall(cell):
                if opened:
                    brackets.open(opened, len(sentence_of), line)
                if also_closed or closed:
                    brackets.close(opened or closed, len(sentence_of), line)
            sentence_of.append(number)

    mentions = []
    parts: dict[tuple[str, int], list[MarkedMention]] = {}
    for label, start, end, line, _ in brackets.finish():
        tokens = tuple(range(start, end + 1))
        if craft := _CRAFT_PART.fullmatch(label):
            parts.setdefault((label, sentence_of[start]), []).append(MarkedMention(craft[1], tokens, line))
        else:
            mentions.append(MarkedMention(label, tokens, line))
    for (label, _), pieces in parts.items():
        whole = pieces[0]._replace(tokens=tuple(sorted({at for part in pieces for at in part.tokens})))
        mentions.append(whole)
        message = (
            f"{quoted(label)} was read as in the CRAFT corpus, as the parts of one mention of the entity "
            f"{quoted(whole.entity)}. If it is an entity of its own, give it a number of its own."
        )
        intake.warn("parts of a mention", message, file, whole.line)
    return mentions


def _number_column(sentences: list[Sentence]) -> int | None:
    """The column that numbers the words: in most rows it is one more than in the row above."""
    numeric = []
    for column in (_NUMBER, 0, 1, 3):
        cells = [["".join(cells[column : column + 1]) for _, cells in rows] for rows in sentences]
        if all(cell.isdecimal() and len(cell) < 10 for sentence in cells for cell in sentence):
            numeric.append(column)
            steps = [int(b) - int(a) for sentence in cells for a, b in itertools.pairwise(sentence)]
            if 2 * steps.count(1) >= len(steps):
                return column
    return _NUMBER if _NUMBER in numeric else None


def _at_first_words(rows: Sentence, numbers: int) -> list[Sentence]:
    """The sentences of a document without blank lines. One begins where the words' numbers begin again."""
    starts = [at for at, (_, cells) in enumerate(rows) if cells[numbers] == rows[0][1][numbers]]
    if len(starts) == len(rows):  # this column numbers nothing
        return [rows]
    return [rows[start:end] for start, end in itertools.pairwise([*starts, len(rows)])]


def _check_breaks(sentences: list[Sentence], numbers: int | None, file: str, intake: Intake) -> None:
    """Warn if a document of one sentence seems to have lost the blank lines between its sentences."""
    if len(sentences) > 1:
        return
    rows = sentences[0]
    column = 0 if numbers is None else numbers + 1
    if chains.looks_like_several_sentences(["".join(cells[column : column + 1]) for _, cells in rows]):
        message = (
            f"this document has no blank line between its sentences, so its {len(rows):,} words are one unit. "
            "Put a blank line after each sentence."
        )
        intake.warn("no sentence breaks", message, file, rows[0][0])


def _words(sentences: list[Sentence], numbers: int | None, file: str, intake: Intake) -> list[list[str]]:
    """Each sentence's words, from the column after their numbers. They are empty if there is no such column."""
    line, first = sentences[0][0]
    if numbers is None or len(first) <= max(numbers + 1, _WORD) + 1:
        message = (
            f"the wording was not stored, since {quoted(' '.join(first))} is not laid out as in CoNLL-2012. To store "
            "it, begin each line with the document, the part, the word's number and the word."
        )
        intake.warn("no column of words", message, file, line)
        return [[""] * len(rows) for rows in sentences]
    column = numbers + 1
    words = [[cells[column] if len(cells) > column + 1 else "" for _, cells in rows] for rows in sentences]
    if column != _WORD:
        message = (
            f"the words were read from column {column + 1}, which follows their numbers, and begin "
            f"{quoted(' '.join(words[0][:6]))}. If that is wrong, put them in column {_WORD + 1}, after the numbers."
        )
        intake.warn("another column of words", message, file, line)
    return words


def _functions(sentences: list[Sentence], file: str, intake: Intake) -> list[Functions | None]:
    functions: list[Functions | None] = []
    offset = 0
    for rows in sentences:
        phrases = []
        if all(len(cells) > _PARSE + 1 and "*" in cells[_PARSE] for _, cells in rows):
            phrases = constituents.phrases([(line, cells[_PARSE]) for line, cells in rows], offset)
        if label := constituents.foreign_label(phrases):
            message = (
                f"this sentence's parse has {quoted(label)}, which the Penn treebanks' labels do not. Its entities "
                "have no roles, and rank by word order. For roles, give dependency relations in CoNLL-U."
            )
            intake.warn("unknown parse labels", message, file, rows[0][0])
        functions.append(constituents.functions(phrases) if phrases and not label else None)
        offset += len(rows)
    return functions
