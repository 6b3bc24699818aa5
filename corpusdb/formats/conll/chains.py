"""Coreference chains: pairing the brackets of mentions, and making units of sentences and their mentions.

The CoNLL formats and the output of coreference resolvers share this.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from corpusdb.coherence.centering.ranking import OTHER, Span, letters, rank
from corpusdb.errors import InputError
from corpusdb.formats import limits
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.model import Unit
from corpusdb.words import quoted

UNRANKED = "Documents ranked by word order where they have no syntax: {n}."
UNBRIDGED = "Documents without bridging, which --realisation indirect leaves as they are: {n}."
OVERRUNNING = "Mentions that run over a sentence's end, and count in their head's unit: {n}."

Functions = Mapping[tuple[int, int], int]  # of a sentence's noun phrases, by their first and last token


class MarkedMention(NamedTuple):
    """A mention as its file marks it. `tokens` count from the document's start, and may have gaps."""

    entity: str
    tokens: tuple[int, ...]
    line: int
    head: int | None = None  # one of the tokens, if the file names it
    antecedents: tuple[str, ...] = ()  # by bridging


class Bracketed(NamedTuple):
    """A mention from token `start` to token `end`, both included. `head` counts its words from 1; 0 is unknown."""

    label: str
    start: int
    end: int
    line: int
    head: int


class Brackets:
    """Pairs a closing bracket with the latest open one of its label, so mentions may nest and cross."""

    def __init__(self) -> None:
        self._open: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
        self._depth = 0
        self._closed: list[Bracketed] = []

    def open(self, label: str, token: int, line: int, head: int = 0) -> None:
        self._depth += 1
        if self._depth > limits.NESTING:
            problem = f"more than the limit of {limits.NESTING} mentions are open. Check the closing brackets."
            raise InputError(problem, line=line)
        self._open[label].append((token, line, head))

    def close(self, label: str, token: int, line: int) -> None:
        if not self._open[label]:
            problem = f"a mention of {quoted(label)} is closed and was never opened. Add or remove a bracket."
            raise InputError(problem, line=line)
        start, first_line, head = self._open[label].pop()
        self._depth -= 1
        self._closed.append(Bracketed(label, start, token, first_line, head))

    def finish(self) -> list[Bracketed]:
        """All mentions, by their start and then the longer first."""
        if self._depth:
            line, label = min((line, label) for label, starts in self._open.items() for _, line, _ in starts)
            problem = f"a mention of {quoted(label)} opens here and is never closed. Add its closing bracket."
            raise InputError(problem, line=line)
        return sorted(self._closed, key=lambda mention: (mention.start, -mention.end))


def mention_form(words: Sequence[str]) -> str | None:
    """A mention's words, cut short if it is very long; None if the file withholds them."""
    return None if set(words) <= {"_", ""} else " ".join(words[:100])


def warn_of_shared_spans(mentions: Sequence[MarkedMention], file: str, intake: Intake) -> None:
    entity_of: dict[tuple[int, ...], str] = {}
    for mention in mentions:
        other = entity_of.setdefault(mention.tokens, mention.entity)
        if other != mention.entity:
            message = (
                f"the same words are in the chains {quoted(other)} and {quoted(mention.entity)}, and count as a "
                "mention of each. If these are one entity, give them one id."
            )
            intake.warn("span in two chains", message, file, mention.line)


def sentence_units(
    sentences: Sequence[Sequence[str]],
    mentions: Sequence[MarkedMention] | None,
    functions: Sequence[Functions | None],
    file: str,
    intake: Intake,
) -> tuple[Unit, ...]:
    """A unit for each sentence of a document that has no dependency relations.

    Args:
        sentences: The words of each sentence.
        mentions: None if nobody annotated the document.
        functions: For each sentence, what its parse says, or None without one.
    """
    if intake.parameter("unit") == "clause":
        raise InputError("--unit clause needs dependency relations, which this format lacks. Use --unit sentence.")
    rank_by = intake.parameter("rank")
    if intake.parameter("realisation") == "indirect":
        intake.remarks[UNBRIDGED] += 1
    if rank_by == "role" and None in functions:
        intake.remarks[UNRANKED] += 1

    words = [word for sentence in sentences for word in sentence]
    sentence_of = [number for number, sentence in enumerate(sentences) for _ in sentence]
    spans: list[list[Span]] = [[] for _ in sentences]
    for entity, tokens, *_ in _distinct(mentions or (), file, intake):
        number = sentence_of[tokens[0]]
        if sentence_of[tokens[-1]] != number:
            intake.remarks[OVERRUNNING] += 1
        parsed = functions[number]
        function = None if parsed is None else parsed.get((tokens[0], tokens[-1]), OTHER)
        wording = mention_form([words[at] for at in tokens])
        before = letters(words[bisect_left(sentence_of, number) : tokens[0]])
        spans[number].append(Span(clean(entity), tokens[0], len(tokens), function, wording, before))

    units = []
    for number, (sentence, sentence_spans) in enumerate(zip(sentences, spans, strict=True), 1):
        cf, ranked = rank(sentence_spans, rank_by, indirect=False)
        wording = " ".join(sentence).strip() or None
        units.append(Unit(f"s{number}", None if mentions is None else cf, sentence=wording, mentions=ranked))
    return tuple(units)


def _distinct(mentions: Sequence[MarkedMention], file: str, intake: Intake) -> list[MarkedMention]:
    distinct = list({(mention.entity, mention.tokens): mention for mention in mentions}.values())
    if len(distinct) < len(mentions):
        intake.left_out["second tags of one span with the same entity"] += len(mentions) - len(distinct)
    warn_of_shared_spans(distinct, file, intake)
    return distinct


def looks_like_several_sentences(words: Sequence[str]) -> bool:
    """Whether a document's only sentence looks like several."""
    return len(words) > 200 or any(word in (".", "!", "?", "。", "/.", "/?") for word in words[:-2])
