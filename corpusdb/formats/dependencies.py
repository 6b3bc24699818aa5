"""What Centering needs of a Universal Dependencies tree: grammatical functions and finite clauses."""

from collections.abc import Sequence
from dataclasses import dataclass

from corpusdb.centering.ranking import INDIRECT_OBJECT, OBJECT, OTHER, SUBJECT
from corpusdb.errors import InputError

_FUNCTIONS = {"nsubj": SUBJECT, "csubj": SUBJECT, "nsubjpass": SUBJECT, "csubjpass": SUBJECT}
_FUNCTIONS |= {"obj": OBJECT, "dobj": OBJECT, "iobj": INDIRECT_OBJECT}


@dataclass(slots=True)
class Token:
    """A word or an empty node. `parent` is an id in the same sentence, and `relation` has no subtype."""

    id: str
    form: str
    parent: str
    relation: str
    finite: bool
    misc: dict[str, str]
    line: int
    sentence: int

    @property
    def is_empty(self) -> bool:
        return "." in self.id

    @property
    def function(self) -> int:
        return _FUNCTIONS.get(self.relation, OTHER)


def head(mention: Sequence[Token]) -> Token:
    """The first token whose parent is outside the mention. Empty nodes count only in a zero mention."""
    inside = {(token.sentence, token.id) for token in mention}
    words = [token for token in mention if not token.is_empty] or mention
    return next((token for token in words if (token.sentence, token.parent) not in inside), words[0])


def clauses(sentence: Sequence[Token]) -> list[list[Token]]:
    """The root's clause, and each finite clause that conj, parataxis or advcl attaches to a clause's head.

    They come in the order of their first words.
    """
    children: dict[str, list[Token]] = {}
    for token in sentence:
        children.setdefault(token.parent, []).append(token)

    def is_finite(token: Token) -> bool:
        helpers = (child for child in children.get(token.id, ()) if child.relation in ("aux", "cop"))
        return token.finite or any(helper.finite for helper in helpers)

    clause_of: dict[str, str] = {}
    roots = [token for token in children.get("0", ()) if not token.is_empty]
    waiting = [(root, root.id) for root in roots]
    while waiting:
        token, clause = waiting.pop()
        clause_of[token.id] = clause
        for child in children.get(token.id, ()):
            attached = token.id == clause and child.relation in ("conj", "parataxis", "advcl")
            waiting.append((child, child.id if attached and not child.is_empty and is_finite(child) else clause))
    found: dict[str, list[Token]] = {}
    for token in sentence:
        if not token.is_empty:
            if token.id not in clause_of:
                raise InputError("this word does not lead up to a root. Mend its HEAD.", line=token.line)
            found.setdefault(clause_of[token.id], []).append(token)
    for token in sentence:
        if token.is_empty:
            found[clause_of.get(token.id, roots[0].id)].append(token)
    return list(found.values())
