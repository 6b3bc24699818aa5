"""CoNLL-U with coreference in `Entity=`, as CorefUD and GUM write it."""

import re
from collections import defaultdict
from collections.abc import Iterable

from corpusdb.centering.ranking import Span, rank
from corpusdb.errors import InputError
from corpusdb.formats import conllu_sentences, dependencies
from corpusdb.formats.brackets import OVERRUNNING, UNBRIDGED, UNRANKED, Brackets, form
from corpusdb.formats.conllu_sentences import Sentence
from corpusdb.formats.dependencies import Token
from corpusdb.formats.intake import Found, Intake
from corpusdb.formats.names import clean
from corpusdb.formats.source import Source
from corpusdb.model import Text, Unit, meta_json
from corpusdb.words import quoted

_BRACKET = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)")
_PART = re.compile(r"(.+)\[([0-9]{1,4})/([0-9]{1,4})\]")

Marked = tuple[str, list[int]]  # an entity, and the tokens of one mention of it


def recognise(head: list[str]) -> bool:
    if any(re.match(r"#\s*(newdoc|sent_id|global\.Entity)\b", line) for line in head[:50]):
        return True
    cells = next((line for line in head if not line.startswith("#")), "").split("\t")
    return len(cells) == 10 and bool(conllu_sentences.TOKEN_ID.fullmatch(cells[0])) and cells[9] not in "SOX-"


def read(source: Source, intake: Intake) -> None:
    lines = source.lines()
    documents = list(conllu_sentences.documents(lines))
    unclosed = documents[-1][-1] if any(line.strip() for line in lines[-2:]) else None
    annotated = any("Entity=" in line and not line.startswith("#") for line in lines)
    id_field = 0
    for number, blocks in enumerate(documents, 1):
        header = conllu_sentences.comments(blocks[0])
        if fields := header.get("global.Entity"):
            names = fields.split("-")
            id_field = next((names.index(name) for name in ("eid", "GRP") if name in names), 0)
        unnamed = source.file_id if len(documents) == 1 else f"{source.file_id}/{number}"
        text_id = clean(header.get("newdoc id") or header.get("newdoc_id") or "") or unnamed
        with intake.record("text", source.name, blocks[0][0][0]):
            sentences = [conllu_sentences.parse(block, at, block is unclosed) for at, block in enumerate(blocks)]
            if not annotated:
                continue
            units, paragraphs = _units(sentences, id_field, intake)
            meta = {key.removeprefix("meta::"): value for key, value in header.items() if key.startswith("meta::")}
            text = Text(text_id, units, meta=meta_json({**meta}))
            intake.add(Found(text, source.name, sentences[0].line), paragraphs or None)
    if not annotated:
        raise source.error("this CoNLL-U file has no coreference (no Entity= in MISC). Use an annotated release.")


def _mentions(tokens: list[Token], id_field: int) -> list[Marked]:
    brackets = Brackets()
    for at, token in enumerate(tokens):
        value, done = token.misc.get("Entity", ""), 0
        while done < len(value):
            bracket = _BRACKET.match(value, done)
            if not bracket or (bracket[1] and not "".join(bracket[1].split("-")[id_field : id_field + 1]).strip()):
                problem = f"Entity={quoted(value)} cannot be read. Mend its brackets and its fields."
                raise InputError(problem, line=token.line)
            label = bracket[1].split("-")[id_field] if bracket[1] else bracket[3]
            if bracket[1]:
                brackets.open(label, at, token.line)
            if bracket[2] or bracket[3]:
                brackets.close(label, at, token.line)
            done = bracket.end()

    mentions: list[Marked] = []
    awaited: dict[tuple[str, int, int], list[tuple[list[int], int]]] = defaultdict(list)
    for label, start, end, line in brackets.finish():
        part = _PART.fullmatch(label)
        entity, number, total = (part[1], int(part[2]), int(part[3])) if part else (label, 1, 1)
        if number == 1:
            mentions.append((clean(entity) or repr(entity), span := []))
        elif awaited[entity, number, total]:
            span = awaited[entity, number, total].pop()[0]
        else:
            raise InputError(f"the part before {quoted(label)} is missing. Mark it too.", line=line)
        span += range(start, end + 1)
        if number < total:
            awaited[entity, number + 1, total].append((span, line))
    for (entity, number, total), rest in awaited.items():
        if rest:
            problem = f"part {number} of {total} of this mention of {quoted(entity)} is missing. Mark it too."
            raise InputError(problem, line=rest[0][1])
    return mentions


def _bridges(tokens: list[Token], mentions: list[Marked], intake: Intake) -> dict[int, tuple[str, ...]]:
    """The antecedents of each mention. `Bridge=a<b` stands in the anaphor, as a rule on its first token."""
    covering: dict[tuple[str, int], int] = {}
    for number, (entity, span) in enumerate(mentions):
        for at in span:
            if "Bridge" in tokens[at].misc and ((entity, at) not in covering or span[0] == at):
                covering[entity, at] = number
    found: dict[int, tuple[str, ...]] = {}
    for at, token in enumerate(tokens):
        for link in filter(None, token.misc.get("Bridge", "").split(",")):
            antecedent, _, anaphor = map(clean, link.partition(":")[0].partition("<"))
            if antecedent and (anaphor, at) in covering:
                found[covering[anaphor, at]] = (*found.get(covering[anaphor, at], ()), antecedent)
            else:
                intake.left_out["bridging links that stand in no mention of their anaphor"] += 1
    return found


def _words(tokens: Iterable[Token]) -> str | None:
    words = [token for token in tokens if not token.is_empty]
    spelt = "".join(token.form + ("" if token.misc.get("SpaceAfter") == "No" else " ") for token in words)
    return spelt.strip() if any(token.form.strip("_") for token in words) else None


def _units(sentences: list[Sentence], id_field: int, intake: Intake) -> tuple[tuple[Unit, ...], frozenset[str]]:
    """A document's units, and the ids of those that begin a paragraph."""
    by, by_clause = intake.parameter("rank"), intake.parameter("unit") == "clause"
    indirect = intake.parameter("realisation") == "indirect"
    syntax = [sentence.has_syntax for sentence in sentences]
    wording: list[tuple[str, str | None]] = []
    unit_of: dict[int, int] = {}  # by a token's line
    paragraphs = set()
    for number, sentence in enumerate(sentences):
        if by_clause and not syntax[number]:
            problem = "--unit clause needs dependency relations, and this sentence has none. Use --unit sentence."
            raise InputError(problem, line=sentence.line)
        name = clean(sentence.comments.get("sent_id", "")) or f"s{number + 1}"
        parts = dependencies.clauses(sentence.tokens) if by_clause else [sentence.tokens]
        for count, part in enumerate(parts, 1):
            unit_of.update((token.line, len(wording)) for token in part)
            whole = sentence.comments.get("text") if len(parts) == 1 else None
            wording.append((name if len(parts) == 1 else f"{name}.{count}", whole or _words(part)))
        if any(key.partition(" ")[0] == "newpar" for key in sentence.comments):
            paragraphs.add(wording[-len(parts)][0])
    if by == "role" and not all(syntax):
        intake.remarks[UNRANKED] += 1

    tokens = [token for sentence in sentences for token in sentence.tokens]
    mentions = _mentions(tokens, id_field)
    antecedents = _bridges(tokens, mentions, intake) if indirect else {}
    spans: list[list[Span]] = [[] for _ in wording]
    for number, (entity, span) in enumerate(mentions):
        inside = [tokens[at] for at in span]
        head = dependencies.head(inside)
        if inside[0].sentence != inside[-1].sentence:
            intake.remarks[OVERRUNNING] += 1
        function = head.function if syntax[head.sentence] else None
        words = form([token.form for token in inside])
        spans[unit_of[head.line]].append(Span(entity, span[0], len(span), function, words, antecedents.get(number, ())))
    if indirect and not antecedents:
        intake.remarks[UNBRIDGED] += 1
    units = []
    for (unit_id, sentence_text), found in zip(wording, spans, strict=True):
        cf, unit_mentions = rank(found, by, indirect)
        units.append(Unit(unit_id, cf if mentions else None, None, sentence_text, unit_mentions))
    return tuple(units), frozenset(paragraphs)
