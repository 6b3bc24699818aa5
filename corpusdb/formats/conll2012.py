"""The CoNLL-2012 layout of OntoNotes and LitBank, whose last column holds the coreference."""

import re
from collections import Counter
from dataclasses import dataclass, field

from corpusdb.centering.ranking import INDIRECT_OBJECT, OBJECT, OTHER, SUBJECT, Span, rank
from corpusdb.errors import InputError
from corpusdb.formats import limits
from corpusdb.formats.brackets import OVERRUNNING, UNBRIDGED, UNRANKED, Brackets, form
from corpusdb.formats.intake import Found, Intake
from corpusdb.formats.names import clean
from corpusdb.formats.source import Source
from corpusdb.model import Text, Unit
from corpusdb.words import count, quoted

_BEGIN, _END = re.compile(r"\s*#\s*begin document", re.I), re.compile(r"\s*#\s*end document", re.I)
_PART = re.compile(r"\bpart\s+([0-9]{1,9})$")
_BRACKET = re.compile(r"(?:\((\w++)(\)?)|(\w++)\))\|?")
_CELL = re.compile(rf"[-_]?|(?:{_BRACKET.pattern})++")
_WORD, _PARSE = 3, 5  # columns

Row = tuple[int, list[str]]  # a line's number and its cells


@dataclass
class _Document:
    name: str
    part: int
    line: int
    sentences: list[list[Row]] = field(default_factory=lambda: [[]])


def recognise(head: list[str]) -> bool:
    return any(_BEGIN.match(line) for line in head[:5])


def read(source: Source, intake: Intake) -> None:
    documents = _documents(source)
    parts = Counter(document.name for document in documents)
    annotated = False
    for document in documents:
        with intake.record("text", source.name, document.line):
            annotated, was_annotated = True, annotated  # a document in error may well be
            units = _units([rows for rows in document.sentences if rows], intake)
            whole = parts[document.name] == 1 and document.part == 0
            text_id = document.name if whole else f"{document.name}/{document.part:03d}"
            text = Text(text_id, units, document=None if whole else document.name)
            intake.add(Found(text, source.name, document.line))
            annotated = was_annotated or units[0].cf is not None
    if not annotated:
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


def _coreference(rows: list[Row]) -> list[str]:
    """A sentence's last column. A tab at the end of a line may be an empty cell in it, or just a stray tab."""
    filled = [max(at for at, cell in enumerate(cells, 1) if cell) for _, cells in rows]
    width = max(filled)
    for (line, cells), used in zip(rows, filled, strict=True):
        if len(cells) < width and not (used == width - 1 and cells[used - 1] == "_"):
            problem = f"this line has {count(len(cells), 'column')}, and another of its sentence has {width}."
            raise InputError(f"{problem} Mend it.", line=line)
    column = ["".join(cells[width - 1 : width]) for _, cells in rows]
    for (line, _), cell in zip(rows, column, strict=True):
        if not _CELL.fullmatch(cell):
            if all(len(cells) > width for _, cells in rows):  # the true last column is empty throughout
                return [""] * len(rows)
            problem = f"{quoted(cell)} in the last column is not coreference. Write (1), (1, 1) or -."
            raise InputError(problem, line=line)
    return column


def _functions(rows: list[Row], offset: int) -> dict[tuple[int, int], int] | None:
    """The function of each noun phrase that has one, by its first and last token; None without a parse.

    A subject stands beside a verb phrase in a clause, and an object in a verb phrase. Of two objects, the
    first is the indirect one.
    """
    if not all(len(cells) > _PARSE + 1 and "*" in cells[_PARSE] for _, cells in rows):
        return None
    functions: dict[tuple[int, int], int] = {}
    stack: list[tuple[str, int, list[tuple[str, int, int]]]] = [("", 0, [])]
    for at, (line, cells) in enumerate(rows, offset):
        opening, _, closing = cells[_PARSE].partition("*")
        stack += [(label.partition("-")[0], at, []) for label in opening.split("(")[1:]]
        if not closing.count(")") < len(stack) <= limits.NESTING:
            problem = f"the parse closes a phrase that is not open, or nests over {limits.NESTING} deep. Mend it."
            raise InputError(problem, line=line)
        for _ in range(closing.count(")")):
            label, start, children = stack.pop()
            phrases = [(first, last) for kind, first, last in children if kind == "NP"]
            verbs = [first for kind, first, _ in children if kind == "VP"]
            if label in ("S", "SQ", "SINV") and phrases and (verbs or label != "S"):
                before = [phrase for phrase in phrases if verbs and phrase[0] < verbs[0]]
                functions[before[-1] if before else phrases[0]] = SUBJECT
            elif label == "VP" and phrases:
                functions |= zip(phrases, (INDIRECT_OBJECT, OBJECT) if phrases[1:] else (OBJECT,), strict=False)
            stack[-1][2].append((label, start, at))
    if len(stack) > 1:
        raise InputError("the parse of this sentence leaves a phrase open. Mend it.", line=rows[-1][0])
    return functions if stack[0][2] else None


def _units(sentences: list[list[Row]], intake: Intake) -> tuple[Unit, ...]:
    if intake.parameter("unit") == "clause":
        raise InputError("--unit clause needs dependency relations, which CoNLL-2012 lacks. Use --unit sentence.")
    by = intake.parameter("rank")
    if intake.parameter("realisation") == "indirect":
        intake.remarks[UNBRIDGED] += 1
    words: list[str] = []
    brackets, sentence_of, functions, wording = Brackets(), [], [], []
    for number, rows in enumerate(sentences):
        functions.append(_functions(rows, len(words)))
        for (line, cells), cell in zip(rows, _coreference(rows), strict=True):
            for opened, at_once, closed in _BRACKET.findall(cell):
                if opened:
                    brackets.open(opened, len(words), line)
                if at_once or closed:
                    brackets.close(opened or closed, len(words), line)
            words.append(cells[_WORD] if len(cells) > _WORD + 1 else "")
            sentence_of.append(number)
        wording.append(" ".join(words[-len(rows) :]).strip() or None)
    if by == "role" and None in functions:
        intake.remarks[UNRANKED] += 1

    marked = [mention[:3] for mention in brackets.finish()]
    mentions = list(dict.fromkeys(marked))
    if repeats := len(marked) - len(mentions):
        intake.left_out["second tags of one span with the same entity"] += repeats
    if shared := len(mentions) - len({mention[1:] for mention in mentions}):
        intake.remarks["Spans tagged with a second entity, and counted as a mention of each: {n}."] += shared
    spans: list[list[Span]] = [[] for _ in sentences]
    for entity, start, end in mentions:
        if sentence_of[start] != sentence_of[end]:
            intake.remarks[OVERRUNNING] += 1
        known = functions[sentence_of[start]]
        function = None if known is None else known.get((start, end), OTHER)
        spans[sentence_of[start]].append(
            Span(clean(entity), start, end - start + 1, function, form(words[start : end + 1]))
        )
    units = []
    for number, (found, sentence) in enumerate(zip(spans, wording, strict=True), 1):
        cf, unit_mentions = rank(found, by, False)
        units.append(Unit(f"s{number}", cf if mentions else None, None, sentence, unit_mentions))
    return tuple(units)
