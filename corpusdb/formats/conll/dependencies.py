"""What Centering needs of a Universal Dependencies tree: grammatical functions and finite clauses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from corpusdb.coherence.centering.ranking import SUBJECT, function_of
from corpusdb.errors import InputError

# The relations of Universal Dependencies that are no subject.
_OTHER_RELATIONS = frozenset({
    "_", "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound", "conj", "cop",
    "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "list", "mark", "nmod", "nummod",
    "iobj", "obj", "obl", "orphan", "parataxis", "punct", "reparandum", "root", "vocative", "xcomp",
})  # fmt: skip


class Multiword(NamedTuple):
    """How the words `first` to `last` are written together, as `al` for `a el`."""

    first: int
    last: int
    form: str
    misc: dict[str, str]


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
    multiword: Multiword | None = None

    @property
    def is_empty(self) -> bool:
        return "." in self.id

    @property
    def function(self) -> int:
        return function_of(self.relation)


def foreign_relation(document: Sequence[Token]) -> Token | None:
    """A word whose relation shows that the trees follow another scheme, in which we would find no subject."""
    if any(token.function == SUBJECT for token in document):
        return None
    words = (token for token in document if not token.is_empty)
    return next((word for word in words if word.relation.lower() not in _OTHER_RELATIONS), None)


def head(mention: Sequence[Token], named: Token | None = None) -> Token:
    """The first token whose parent is outside the mention. Empty nodes count only in a zero mention.

    The head that the file has `named` is tried first. It must pass the same test, since some resolvers name the
    first word of every mention.
    """
    inside = {(token.sentence, token.id) for token in mention}
    if named and (named.sentence, named.parent) not in inside:
        return named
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
        auxiliaries = (child for child in children.get(token.id, ()) if child.relation in ("aux", "cop"))
        return token.finite or any(auxiliary.finite for auxiliary in auxiliaries)

    clause_of: dict[str, str] = {}
    roots = [token for token in children.get("0", ()) if not token.is_empty]
    waiting = [(root, root.id) for root in roots]
    while waiting:
        token, clause = waiting.pop()
        clause_of[token.id] = clause
        for child in children.get(token.id, ()):
            attached = token.id == clause and child.relation in ("conj", "parataxis", "advcl")
            waiting.append((child, child.id if attached and not child.is_empty and is_finite(child) else clause))
    by_clause: dict[str, list[Token]] = {}
    for token in sentence:
        if not token.is_empty:
            if token.id not in clause_of:
                raise InputError("this word does not lead up to a root. Mend its HEAD.", line=token.line)
            by_clause.setdefault(clause_of[token.id], []).append(token)
    for token in sentence:
        if token.is_empty:
            by_clause[clause_of.get(token.id, roots[0].id)].append(token)
    return list(by_clause.values())
