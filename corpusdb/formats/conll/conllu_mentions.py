"""Coreference in CoNLL-U's MISC column: `Entity=` and `Bridge=` of CorefUD and GUM, and Stanza's `coref_chains=`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats.conll import chains
from corpusdb.formats.conll.chains import Bracketed, Brackets, MarkedMention
from corpusdb.formats.conll.dependencies import Token
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.words import quoted

_BRACKET = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)")
_PART = re.compile(r"(.+)\[([0-9]{1,4})/([0-9]{1,4})\]")
_TYPE_AND_NUMBER = re.compile(r"\([A-Za-z_]+-[0-9]+(?![^-()])")
_TYPE_ALONE = re.compile(r"\((person|place|organization|abstract|object|event)(?![^-()])")
_STANZA = re.compile(r"(unit|start|middle|end)-(?:repr-)?id([0-9]+)")


class Fields(NamedTuple):
    """Where the entity's id and the mention's head stand among the fields of `(e1-person-2`."""

    id: int
    head: int | None = None

    def entity(self, label: str) -> str:
        """The entity's id in a closing bracket or a bridge, where it stands alone or after the fields before it."""
        values = label.split("-")
        return values[self.id] if self.id < len(values) else label


def read(
    tokens: Sequence[Token], header: str | None, file: str, intake: Intake
) -> tuple[list[MarkedMention], str | None]:
    """A document's mentions, and the model that found them if one did. `header` is its `# global.Entity`."""
    fields = _fields(header, tokens, file, intake)
    mentions, annotator = _from_entity(tokens, fields), None
    if not mentions and (mentions := _from_stanza(tokens)):
        annotator = "stanza"
    chains.warn_of_shared_spans(mentions, file, intake)
    if intake.parameter("realisation") == "indirect":
        bridged = _antecedents(tokens, mentions, fields, intake)
        if not bridged:
            intake.remarks[chains.UNBRIDGED] += 1
        for number, antecedents in bridged.items():
            mentions[number] = mentions[number]._replace(antecedents=tuple(antecedents))
    return mentions, annotator


def _fields(header: str | None, tokens: Sequence[Token], file: str, intake: Intake) -> Fields:
    """The fields that `# global.Entity` names. Early releases of GUM have no such line, and put the type first."""
    names = (header or "").split("-")
    for name in ("eid", "GRP"):
        if name in names:
            return Fields(names.index(name), names.index("head") if "head" in names else None)
    marked = [token for token in tokens if "Entity" in token.misc]
    for pattern, place, ordinal in ((_TYPE_AND_NUMBER, 1, "second"), (_TYPE_ALONE, 0, "first")):
        if token := next((token for token in marked if pattern.search(token.misc["Entity"])), None):
            message = (
                f"no `# global.Entity` line says which field of Entity={quoted(token.misc['Entity'])} is the "
                f"entity's id, and the {ordinal} was taken. Name the fields, as in `# global.Entity = etype-eid`."
            )
            intake.warn("unnamed fields", message, file, token.line)
            return Fields(place)
    return Fields(0)


def _from_entity(tokens: Sequence[Token], fields: Fields) -> list[MarkedMention]:
    brackets = Brackets()
    for at, token in enumerate(tokens):
        for opened, closed in _brackets(token, fields):
            if opened:
                brackets.open(opened[fields.id], at, token.line, _head_number(opened, fields))
            if closed:
                brackets.close(closed, at, token.line)
    mentions = []
    for entity, parts in _join_parts(brackets.finish()):
        span = tuple(at for part in parts for at in range(part.start, part.end + 1))
        number = parts[-1].head
        head = span[number - 1] if 0 < number <= len(span) else None
        mentions.append(MarkedMention(clean(entity) or repr(entity), span, parts[0].line, head))
    return mentions


def _brackets(token: Token, fields: Fields) -> Iterator[tuple[list[str], str]]:
    """For each bracket on a token, the fields of the mention that it opens, and the entity that it closes."""
    value, done = token.misc.get("Entity", ""), 0
    while done < len(value):
        bracket = _BRACKET.match(value, done)
        opened = bracket[1].split("-") if bracket and bracket[1] else []
        if not bracket or (opened and not "".join(opened[fields.id : fields.id + 1]).strip()):
            problem = f"Entity={quoted(value)} cannot be read. Mend its brackets and its fields."
            raise InputError(problem, line=token.line)
        if opened:
            yield opened, opened[fields.id] if bracket[2] else ""
        else:
            yield [], fields.entity(bracket[3])
        done = bracket.end()


def _head_number(values: list[str], fields: Fields) -> int:
    value = values[fields.head] if fields.head is not None and fields.head < len(values) else ""
    return int(value) if value.isdecimal() and len(value) < 10 else 0


def _join_parts(bracketed: list[Bracketed]) -> list[tuple[str, list[Bracketed]]]:
    """Each mention's entity and parts. A discontinuous one is marked `e1[1/2]`, then `e1[2/2]`."""
    mentions = []
    awaited: dict[tuple[str, int, int], list[list[Bracketed]]] = defaultdict(list)
    for span in bracketed:
        part = _PART.fullmatch(span.label)
        entity, number, total = (part[1], int(part[2]), int(part[3])) if part else (span.label, 1, 1)
        if number == 1:
            parts: list[Bracketed] = []
            mentions.append((entity, parts))
        elif awaited[entity, number, total]:
            parts = awaited[entity, number, total].pop()
        else:
            raise InputError(f"the part before {quoted(span.label)} is missing. Mark it too.", line=span.line)
        parts.append(span)
        if number < total:
            awaited[entity, number + 1, total].append(parts)
    for (entity, number, total), rest in awaited.items():
        if rest:
            problem = f"part {number} of {total} of this mention of {quoted(entity)} is missing. Mark it too."
            raise InputError(problem, line=rest[0][-1].line)
    return mentions


def _from_stanza(tokens: Sequence[Token]) -> list[MarkedMention]:
    """The mentions in `coref_chains=`, which marks each word as a `start`, a `middle`, an `end` or a whole `unit`."""
    brackets = Brackets()
    for at, token in enumerate(tokens):
        marks = []
        for value in filter(None, token.misc.get("coref_chains", "").split(",")):
            if not (mark := _STANZA.fullmatch(value)):
                problem = f"coref_chains={quoted(value)} cannot be read. Write it as Stanza does, like start-id3."
                raise InputError(problem, line=token.line)
            marks.append((mark[1], mark[2]))
        # Ends come first, since the next mention of a chain may start on the word where one ends.
        for place, entity in sorted(marks):
            if place in ("start", "unit"):
                brackets.open(entity, at, token.line)
            if place in ("end", "unit"):
                brackets.close(entity, at, token.line)
    return [MarkedMention(span.label, tuple(range(span.start, span.end + 1)), span.line) for span in brackets.finish()]


def _antecedents(
    tokens: Sequence[Token], mentions: Sequence[MarkedMention], fields: Fields, intake: Intake
) -> dict[int, list[str]]:
    """The bridging antecedents of mentions, by index. `Bridge=a<b` stands in the anaphor, mostly on its first token."""
    covering: dict[tuple[str, int], int] = {}
    for number, mention in enumerate(mentions):
        for at in mention.tokens:
            if "Bridge" in tokens[at].misc and ((mention.entity, at) not in covering or mention.tokens[0] == at):
                covering[mention.entity, at] = number
    antecedents: dict[int, list[str]] = {}
    for at, token in enumerate(tokens):
        for link in filter(None, token.misc.get("Bridge", "").split(",")):
            before, _, after = link.partition(":")[0].partition("<")
            antecedent, anaphor = clean(fields.entity(before)), clean(fields.entity(after))
            if antecedent and (anaphor, at) in covering:
                antecedents.setdefault(covering[anaphor, at], []).append(antecedent)
            else:
                intake.left_out["bridging links that stand in no mention of their anaphor"] += 1
    return antecedents
