"""From the mentions in a unit to its CF list."""

from collections.abc import Iterable
from typing import NamedTuple

from corpusdb.model import Mention

SUBJECT, OBJECT, INDIRECT_OBJECT, OTHER = range(4)
_ROLES = {SUBJECT: "S", OBJECT: "O", INDIRECT_OBJECT: "O", OTHER: "X", None: None}
# Universal Dependencies, with the labels of its first version and of spaCy's English models.
_FUNCTIONS = {
    "nsubj": SUBJECT, "csubj": SUBJECT, "nsubjpass": SUBJECT, "csubjpass": SUBJECT,
    "obj": OBJECT, "dobj": OBJECT,
    "iobj": INDIRECT_OBJECT, "dative": INDIRECT_OBJECT,
}  # fmt: skip


class Span(NamedTuple):
    """A mention in running text. `function` is its grammatical function, or None without syntax.

    `start` and `length` count words. `letters_before` becomes the `start` of its `Mention`.
    """

    entity: str
    start: int
    length: int
    function: int | None
    form: str | None
    letters_before: int
    antecedents: tuple[str, ...] = ()  # by bridging


def function_of(relation: str) -> int:
    """The grammatical function that a dependency relation like `nsubj:pass` gives its word."""
    return _FUNCTIONS.get(relation.partition(":")[0], OTHER)


def letters(words: Iterable[str]) -> int:
    """How many characters some words have, apart from spaces, which a tokeniser may add or take away."""
    return len("".join("".join(words).split()))


def rank(spans: Iterable[Span], by: str, indirect: bool) -> tuple[tuple[str, ...], tuple[Mention, ...]]:
    """A unit's CF list, and its mentions in the order of the text."""
    linear = sorted(spans, key=lambda span: (span.start, -span.length))
    ranked = sorted(linear, key=lambda span: span.function or 0) if by == "role" else linear
    entities = [entity for span in ranked for entity in (span.entity, *(span.antecedents if indirect else ()))]
    mentions = tuple(Mention(span.entity, _ROLES[span.function], span.form, span.letters_before) for span in linear)
    return tuple(dict.fromkeys(entities)), mentions
