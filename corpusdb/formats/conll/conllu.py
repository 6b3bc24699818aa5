"""CoNLL-U with coreference and rhetorical relations, as CorefUD, GUM and Stanza write it."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpusdb.coherence.centering.ranking import Span, letters, rank
from corpusdb.errors import InputError
from corpusdb.formats.conll import chains, conllu_mentions, conllu_sentences, dependencies, discourse
from corpusdb.formats.conll.chains import MarkedMention
from corpusdb.formats.conll.conllu_sentences import Sentence
from corpusdb.formats.conll.dependencies import Token
from corpusdb.formats.found import Found
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.formats.source import Source
from corpusdb.model import Text, Unit, meta_json
from corpusdb.words import quoted

_ANNOTATION = re.compile(r"Entity=|coref_chains=|Discourse=")
# Coreference in layouts that are not read, by what gives them away.
_OTHER_LAYOUTS = {
    "EntityID=": "as Universal Anaphora does, with EntityID= in a column of its own",
    "MentionSpan=": "as CorefUD did before its release 1.0, with ClusterId= and MentionSpan=",
}


class _Segment(NamedTuple):
    """The sentence or clause that becomes a unit."""

    id: str
    wording: str | None
    tokens: list[Token]


def recognise(head: list[str]) -> bool:
    if any(re.match(r"#\s*(newdoc|sent_id|global\.(Entity|columns))\b", line) for line in head[:50]):
        return True
    cells = next((line for line in head if not line.startswith("#")), "").split("\t")
    return len(cells) == 10 and bool(conllu_sentences.TOKEN_ID.fullmatch(cells[0])) and cells[9] not in "SOX-"


def read(source: Source, intake: Intake) -> None:
    lines = source.lines()
    documents = list(conllu_sentences.documents(lines))
    columns = conllu_sentences.columns(documents[0][0])
    unclosed = documents[-1][-1] if any(line.strip() for line in lines[-2:]) else None
    is_annotated = any(_ANNOTATION.search(line) and not line.startswith("#") for line in lines)
    if not is_annotated:
        _refuse_other_layouts(lines, source)
    entity_header = None  # holds for the following documents too
    for number, blocks in enumerate(documents, 1):
        header = conllu_sentences.comments(blocks[0])
        entity_header = header.get("global.Entity") or entity_header
        default_id = source.file_id if len(documents) == 1 else f"{source.file_id}/{number}"
        text_id = clean(header.get("newdoc id") or header.get("newdoc_id") or "") or default_id
        with intake.record("text", source.name, blocks[0][0][0]):
            sentences = [
                conllu_sentences.parse(block, at, columns, is_open=block is unclosed) for at, block in enumerate(blocks)
            ]
            if is_annotated:
                _add_text(text_id, sentences, entity_header, source.name, intake)
    if not is_annotated:
        raise source.error("this CoNLL-U file has no coreference (no Entity= in MISC). Use an annotated release.")


def _refuse_other_layouts(lines: list[str], source: Source) -> None:
    for sign, layout in _OTHER_LAYOUTS.items():
        for number, line in enumerate(lines, 1):
            if sign in line and not line.startswith("#"):
                problem = f"this file marks coreference {layout}. That cannot be read: convert it to Entity= in MISC."
                raise source.error(problem, number)


def _add_text(text_id: str, sentences: list[Sentence], entity_header: str | None, file: str, intake: Intake) -> None:
    tokens = [token for sentence in sentences for token in sentence.tokens]
    by_clause = intake.parameter("unit") == "clause"
    segments = []
    for number, sentence in enumerate(sentences, 1):
        segments += _segments(sentence, number, by_clause)
    unit_of = {token.line: segment.id for segment in segments for token in segment.tokens}
    mentions, annotator = conllu_mentions.read(tokens, entity_header, file, intake)
    spans: dict[str, list[Span]] = {segment.id: [] for segment in segments}
    before = {line: count for segment in segments for line, count in _letters_before(segment.tokens)}
    for head, span in _spans(mentions, tokens, before, _has_functions(sentences, file, intake), intake):
        spans[unit_of[head.line]].append(span)

    rank_by, indirect = intake.parameter("rank"), intake.parameter("realisation") == "indirect"
    units = []
    for segment in segments:
        cf, ranked = rank(spans[segment.id], rank_by, indirect)
        units.append(Unit(segment.id, cf if mentions else None, sentence=segment.wording, mentions=ranked))
    comments = sentences[0].comments
    meta = meta_json({key.removeprefix("meta::"): comments[key] for key in comments if key.startswith("meta::")})
    relations = discourse.relations(tokens, unit_of, file, intake)
    text = Text(text_id, tuple(units), meta=meta, relations=relations, annotator=annotator)
    intake.add(Found(text, file, sentences[0].line), _paragraphs(sentences, unit_of) or None)


def _has_functions(sentences: list[Sentence], file: str, intake: Intake) -> list[bool]:
    """For each sentence, whether its relations tell subjects from objects."""
    if foreign := dependencies.foreign_relation([token for sentence in sentences for token in sentence.tokens]):
        problem = f"{quoted(foreign.relation)} is no relation of Universal Dependencies, and no word is an nsubj."
        if intake.parameter("unit") == "clause":
            raise InputError(f"{problem} Convert the relations, or use --unit sentence.", line=foreign.line)
        message = f"{problem} The document's entities have no roles, and rank by word order."
        intake.warn("unknown relations", message, file, foreign.line)
        return [False] * len(sentences)
    return [sentence.has_syntax for sentence in sentences]


def _segments(sentence: Sentence, number: int, by_clause: bool) -> list[_Segment]:
    if by_clause and not sentence.has_syntax:
        problem = "--unit clause needs dependency relations, and this sentence has none. Use --unit sentence."
        raise InputError(problem, line=sentence.line)
    name = clean(sentence.comments.get("sent_id", "")) or f"s{number}"
    clauses = dependencies.clauses(sentence.tokens) if by_clause else [sentence.tokens]
    if len(clauses) == 1:
        return [_Segment(name, sentence.comments.get("text") or _wording(clauses[0]), clauses[0])]
    return [_Segment(f"{name}.{count}", _wording(clause), clause) for count, clause in enumerate(clauses, 1)]


def _wording(tokens: Sequence[Token]) -> str | None:
    """The tokens as running text. A multiword token replaces its words, unless a clause holds only some of them."""
    words = [token for token in tokens if not token.is_empty]
    if not any(word.form.strip("_") for word in words):
        return None
    spelt = []
    for multiword, group in itertools.groupby(words, key=lambda word: word.multiword):
        members = list(group)
        if multiword and len(members) == multiword.last - multiword.first + 1:
            written = [(multiword.form, multiword.misc)]
        else:
            written = [(word.form, word.misc) for word in members]
        spelt += [form if misc.get("SpaceAfter") == "No" else f"{form} " for form, misc in written]
    return "".join(spelt).strip()


def _letters_before(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """For the line of each token, the letters of its unit that come before it."""
    count = 0
    for token in tokens:
        yield token.line, count
        count += 0 if token.is_empty else letters([token.form])


def _spans(
    mentions: list[MarkedMention],
    tokens: list[Token],
    before: dict[int, int],
    has_functions: list[bool],
    intake: Intake,
) -> Iterator[tuple[Token, Span]]:
    """Each mention's head and span. The head decides the mention's unit and its grammatical function."""
    if intake.parameter("rank") == "role" and not all(has_functions):
        intake.remarks[chains.UNRANKED] += 1
    for mention in mentions:
        inside = [tokens[at] for at in mention.tokens]
        if inside[0].sentence != inside[-1].sentence:
            intake.remarks[chains.OVERRUNNING] += 1
        head = dependencies.head(inside, None if mention.head is None else tokens[mention.head])
        function = head.function if has_functions[head.sentence] else None
        form = chains.mention_form([token.form for token in inside])
        place = (mention.tokens[0], len(inside))
        yield head, Span(mention.entity, *place, function, form, before[inside[0].line], mention.antecedents)


def _paragraphs(sentences: list[Sentence], unit_of: dict[int, str]) -> frozenset[str]:
    """The ids of the units that begin a paragraph. One that begins inside a unit takes all of that unit."""
    starts = []
    for sentence in sentences:
        if any(key.partition(" ")[0] in ("newpar", "newpar_id") for key in sentence.comments):
            starts.append(next(token for token in sentence.tokens if not token.is_empty))
        for token in sentence.tokens:
            if "Yes" in (token.misc.get("NewPar"), token.multiword and token.multiword.misc.get("NewPar")):
                starts.append(token)
    return frozenset(unit_of[token.line] for token in starts)
