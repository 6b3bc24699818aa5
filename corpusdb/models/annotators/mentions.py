"""Finding the names, nouns and personal pronouns in a sentence that spaCy has parsed."""

from typing import Any, NamedTuple

from corpusdb.coherence.centering.ranking import function_of, letters
from corpusdb.formats.names import clean

NAME, NOUN, PRONOUN = "name", "noun", "pronoun"

_ENGLISH_PRONOUNS = {
    "I": ("i", "me", "my", "mine", "myself"),
    "we": ("we", "us", "our", "ours", "ourselves"),
    "you": ("you", "your", "yours", "yourself", "yourselves"),
    "he": ("he", "him", "his", "himself"),
    "she": ("she", "her", "hers", "herself"),
    "it": ("it", "its", "itself"),
    "they": ("they", "them", "their", "theirs", "themselves"),
}
_PRONOUN_OF = {form: pronoun for pronoun, forms in _ENGLISH_PRONOUNS.items() for form in forms}
# Each language's model has the labels of its own corpus. "years" in two sentences are seldom the same years.
PERSON, PLACE, _AMOUNT = "PERSON", "GPE", "AMOUNT"
_LABELS = {
    PERSON: ("PERSON", "PER", "PERS", "PERSNAME", "PRS", "PS", "DERIV_PER"),
    PLACE: ("GPE", "LOC", "LOCATION", "PLACE", "PLACENAME", "GEOGNAME", "GPE_LOC", "GPE_ORG", "LC"),
    _AMOUNT: ("DATE", "TIME", "QUANTITY", "MONEY", "PERCENT", "DATETIME", "PERIOD", "DT", "TI", "QT", "TME", "MSR"),
}
_KIND_OF = {label: kind for kind, labels in _LABELS.items() for label in labels}
_PARTS_OF_NAMES = ("compound", "flat", "flat:name")


class Phrase(NamedTuple):
    """A mention whose entity is not yet known.

    `words` are what it is matched by: a name's words or a noun in lower case, or a pronoun's subject form.
    `label` is PERSON, PLACE or another class of named entity. `bare` is a noun with only "the" or "this" before it.
    """

    kind: str
    words: tuple[str, ...]
    form: str
    start: int
    length: int
    letters_before: int
    function: int
    label: str
    plural: bool
    possessor: bool
    bare: bool


def phrases(sentence: Any) -> list[Phrase]:
    """The mentions of a parsed sentence, in the order of their heads."""
    mentions = []
    for token in sentence:
        if _label(token) == _AMOUNT or not any(character.isalnum() for character in token.text):
            continue
        if token.pos_ == "PROPN" and not _is_part_of_a_name(token):
            name = sorted([token, *_rest_of_name(token)], key=lambda word: word.i)
            mentions.append(_phrase(NAME, tuple(clean(word.lower_) for word in name), token, last=name[-1]))
        elif token.pos_ == "NOUN":
            # Not the lemma: "the schools" and "a school" are seldom the same thing.
            mentions.append(_phrase(NOUN, (clean(token.lower_),), token, last=token))
        elif token.pos_ == "PRON" and token.lang_ == "en" and token.lower_ in _PRONOUN_OF:
            mentions.append(_phrase(PRONOUN, (_PRONOUN_OF[token.lower_],), token, last=token))
    return mentions


def _label(token: Any) -> str:
    return _KIND_OF.get(token.ent_type_.upper(), token.ent_type_)


def _is_part_of_a_name(token: Any) -> bool:
    return token.pos_ == "PROPN" and token.dep_ in _PARTS_OF_NAMES and token.head.pos_ == "PROPN"


def _rest_of_name(token: Any) -> list[Any]:
    rest = [child for child in token.children if _is_part_of_a_name(child)]
    for word in rest:  # it grows as it is read
        rest.extend(child for child in word.children if _is_part_of_a_name(child))
    return rest


def _phrase(kind: str, words: tuple[str, ...], head: Any, last: Any) -> Phrase:
    span = head.doc[head.left_edge.i : last.i + 1]
    return Phrase(
        kind=kind,
        words=words,
        form=" ".join(span.text.split()),
        start=span.start,
        length=len(span),
        letters_before=letters([head.doc[: span.start].text]),
        function=function_of(head.dep_),
        label=_label(head),
        plural="Plur" in head.morph.get("Number"),
        possessor=head.dep_ in ("poss", "nmod:poss"),
        bare=len(span) == 2 and span[0].lower_ in ("the", "this"),
    )
