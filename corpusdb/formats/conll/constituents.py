"""What Centering needs of a phrase-structure parse: the grammatical functions of its noun phrases."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from corpusdb.coherence.centering.ranking import INDIRECT_OBJECT, OBJECT, SUBJECT
from corpusdb.errors import InputError
from corpusdb.formats import limits

# The labels of the Penn treebanks of English and Chinese, with what OntoNotes adds.
_CLAUSES = frozenset({"S", "SQ", "SINV", "IP"})
_LABELS = _CLAUSES | {
    "", "TOP", "ROOT", "S1", "SBAR", "SBARQ", "ADJP", "ADVP", "CONJP", "FRAG", "INTJ", "LST", "NAC", "NML", "NP", "NX",
    "PP", "PRN", "PRT", "QP", "RRC", "UCP", "VP", "WHADJP", "WHADVP", "WHNP", "WHPP", "X", "EDITED", "EMBED", "META",
    "CP", "CLP", "DNP", "DP", "DVP", "LCP", "VCD", "VCP", "VNV", "VPT", "VRD", "VSB", "DFL", "FLR", "INC",
}  # fmt: skip
_TAGGED = {"SBJ": SUBJECT, "OBJ": OBJECT, "IO": INDIRECT_OBJECT}
_ADJUNCTS = frozenset({"ADV", "BNF", "DIR", "EXT", "LOC", "MNR", "PRP", "TMP", "TPC", "VOC"})


@dataclass(slots=True)
class Constituent:
    """`NP-TMP` has the label NP and the function tag TMP. `start` and `end` are its first and last token."""

    label: str
    tags: list[str]
    start: int
    end: int = 0
    children: list["Constituent"] = field(default_factory=list)


def phrases(column: Sequence[tuple[int, str]], offset: int) -> list[Constituent]:
    """All phrases of a sentence, from its numbered cells like `(S(NP*)`. `offset` is its first token."""
    closed = []
    stack = [Constituent("", [], offset)]
    for at, (line, cell) in enumerate(column, offset):
        opening, _, closing = cell.partition("*")
        for name in opening.split("(")[1:]:
            label, *tags = re.split("[-=]", name)
            stack.append(Constituent(label, tags, at))
        if not closing.count(")") < len(stack) <= limits.NESTING:
            problem = f"the parse closes a phrase that is not open, or nests over {limits.NESTING} deep. Mend it."
            raise InputError(problem, line=line)
        for _ in range(closing.count(")")):
            phrase = stack.pop()
            phrase.end = at
            stack[-1].children.append(phrase)
            closed.append(phrase)
    if len(stack) > 1:
        raise InputError("the parse of this sentence leaves a phrase open. Mend it.", line=column[-1][0])
    return closed


def functions(sentence: Sequence[Constituent]) -> dict[tuple[int, int], int]:
    """The function of each noun phrase that has one, by its first and last token."""
    return {(noun.start, noun.end): function for phrase in sentence for noun, function in _arguments(phrase)}


def _arguments(phrase: Constituent) -> Iterator[tuple[Constituent, int]]:
    """The subject and objects among a phrase's children.

    A function tag decides. Without one, a subject is a sister of a clause's verb phrase, and an object its child.
    """
    nouns, tagged = [], set()
    for child in phrase.children:
        if child.label == "NP":
            function = next((_TAGGED[tag] for tag in child.tags if tag in _TAGGED), None)
            if function is not None:
                tagged.add(function)
                yield child, function
            elif _ADJUNCTS.isdisjoint(child.tags):
                nouns.append(child)
    if not nouns:
        return
    if phrase.label in _CLAUSES and SUBJECT not in tagged:
        verb = next((child for child in phrase.children if child.label == "VP"), None)
        if verb or phrase.label in ("SQ", "SINV"):
            before = [noun for noun in nouns if verb and noun.start < verb.start]
            yield before[-1] if before else nouns[0], SUBJECT
    elif phrase.label == "VP":
        if len(nouns) > 1:
            yield nouns[0], INDIRECT_OBJECT
            yield nouns[1], OBJECT
        else:
            yield nouns[0], OBJECT


def foreign_label(sentence: Sequence[Constituent]) -> str | None:
    """A label which shows that the parse follows another scheme, in which our rules find no subject."""
    if SUBJECT in functions(sentence).values():
        return None
    for phrase in sentence:
        if phrase.label not in _LABELS:
            return phrase.label
    if not any(phrase.label == "VP" for phrase in sentence):
        for phrase in sentence:  # a flat clause, as German treebanks have
            if phrase.label == "S" and sum(child.label == "NP" for child in phrase.children) > 1:
                return "S without VP"
    return None
