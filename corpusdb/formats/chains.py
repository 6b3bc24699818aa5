"""From coreference chains over running text to units: what the CoNLL formats and resolvers' output share."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from corpusdb.centering.ranking import OTHER, Span, rank
from corpusdb.errors import InputError
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.model import Unit
from corpusdb.words import quoted

UNRANKED = "Documents ranked by word order where they have no syntax: {n}."
UNBRIDGED = "Documents without bridging, which --realisation indirect leaves as they are: {n}."
OVERRUNNING = "Mentions that run over a sentence's end, and count in their head's unit: {n}."

Functions = Mapping[tuple[int, int], int]  # of a sentence's noun phrases, by their first and last token


class Marked(NamedTuple):
    """A mention as its file marks it. `tokens` count from the document's start, and may have gaps."""

    entity: str
    tokens: tuple[int, ...]
    line: int
    head: int | None = None  # one of the tokens, if the file names it
    antecedents: tuple[str, ...] = ()  # by bridging


def form(words: Sequence[str]) -> str | None:
    """A mention's words, cut short if it is very long; None if the file withholds them."""
    return None if set(words) <= {"_", ""} else " ".join(words[:100])


def warn_of_shared_spans(mentions: Sequence[Marked], file: str, intake: Intake) -> None:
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
    mentions: Sequence[Marked] | None,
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
    by = intake.parameter("rank")
    if intake.parameter("realisation") == "indirect":
        intake.remarks[UNBRIDGED] += 1
    if by == "role" and None in functions:
        intake.remarks[UNRANKED] += 1

    words = [word for sentence in sentences for word in sentence]
    sentence_of = [number for number, sentence in enumerate(sentences) for _ in sentence]
    spans: list[list[Span]] = [[] for _ in sentences]
    for entity, tokens, *_ in _distinct(mentions or (), file, intake):
        number = sentence_of[tokens[0]]
        if sentence_of[tokens[-1]] != number:
            intake.remarks[OVERRUNNING] += 1
        known = functions[number]
        function = None if known is None else known.get((tokens[0], tokens[-1]), OTHER)
        wording = form([words[at] for at in tokens])
        spans[number].append(Span(clean(entity), tokens[0], len(tokens), function, wording))

    units = []
    for number, (sentence, found) in enumerate(zip(sentences, spans, strict=True), 1):
        cf, ranked = rank(found, by, indirect=False)
        wording = " ".join(sentence).strip() or None
        units.append(Unit(f"s{number}", None if mentions is None else cf, sentence=wording, mentions=ranked))
    return tuple(units)


def _distinct(mentions: Sequence[Marked], file: str, intake: Intake) -> list[Marked]:
    distinct = list({(mention.entity, mention.tokens): mention for mention in mentions}.values())
    if len(distinct) < len(mentions):
        intake.left_out["second tags of one span with the same entity"] += len(mentions) - len(distinct)
    warn_of_shared_spans(distinct, file, intake)
    return distinct


def runs_on(words: Sequence[str]) -> bool:
    """Whether a document's only sentence looks like several."""
    return len(words) > 200 or any(word in (".", "!", "?", "。", "/.", "/?") for word in words[:-2])
