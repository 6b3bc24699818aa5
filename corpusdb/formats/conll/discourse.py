"""Rhetorical relations from GUM's `Discourse=`, which stands on the first word of each discourse unit."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from corpusdb.formats.conll.dependencies import Token
from corpusdb.formats.intake import Intake
from corpusdb.model import Relation
from corpusdb.words import quoted

# `elaboration:3->2`, or `ROOT:2`. Depths and signals may follow, and more relations after a semicolon.
_EDGE = re.compile(r"([^:;]+):([0-9]+)(?:->([0-9]+))?(?::.*)?")
# Relations between nuclei end in _m, except in early releases and after a semicolon.
_MULTINUCLEAR = re.compile(
    r".*_m|joint(-.*)?|same[-_]unit|list|sequence|(adversative-)?contrast|restatement-repetition", re.IGNORECASE
)


def relations(
    tokens: Sequence[Token], unit_of: Mapping[int, str], file: str, intake: Intake
) -> tuple[Relation, ...] | None:
    """The relations between a document's units, or None if it marks none. `unit_of` maps a token's line to its unit."""
    our_unit: dict[str, str] = {}  # our unit, by the number of a discourse unit
    edges = []
    for segment in _segments(tokens):
        value, line = segment[0].misc["Discourse"], segment[0].line
        marks = [mark for part in value.split(";") if (mark := _EDGE.fullmatch(part))]
        if not marks or marks[0][2] in our_unit:
            fault = "repeats the number of a discourse unit" if marks else "is not like elaboration:3->2"
            message = f"Discourse={quoted(value)} {fault}, so the document is stored without relations."
            intake.warn("unreadable relations", message, file, line)
            return None
        # A discourse unit may overlap two clauses, if only by a comma or a conjunction.
        our_unit[marks[0][2]] = Counter(unit_of[token.line] for token in segment).most_common(1)[0][0]
        edges += [(mark[1], mark[2], mark[3], line) for mark in marks if mark[3] not in (None, "0")]

    between_units = set()
    for name, satellite, nucleus, line in edges:
        if satellite not in our_unit or nucleus not in our_unit:
            message = f"the relation {quoted(f'{name}:{satellite}->{nucleus}')} leaves the document, and was left out."
            intake.warn("relation without an end", message, file, line)
        elif our_unit[satellite] != our_unit[nucleus]:
            between_units.add(Relation(our_unit[satellite], our_unit[nucleus], name))
            if _MULTINUCLEAR.fullmatch(name):
                between_units.add(Relation(our_unit[nucleus], our_unit[satellite], name))
    return tuple(sorted(between_units)) if our_unit else None


def _segments(tokens: Sequence[Token]) -> list[list[Token]]:
    """The tokens of each discourse unit, up to the end of the sentence in which it begins."""
    segments: list[list[Token]] = []
    for token in tokens:
        if "Discourse" in token.misc:
            segments.append([token])
        elif segments and segments[-1][0].sentence == token.sentence:
            segments[-1].append(token)
    return segments
