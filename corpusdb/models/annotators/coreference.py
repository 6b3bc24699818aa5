"""Deciding which mentions are of one entity, from the set of a text's sentences.

A resolver that looks back for an antecedent would write the listed order into the CF lists, and any Centering metric
would then find it there. These rules look only at the mention's own sentence, and at counts over the whole text.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TypeVar

from corpusdb.coherence.centering.ranking import SUBJECT
from corpusdb.models.annotators.mentions import NAME, PERSON, PLACE, PRONOUN, Phrase

Words = tuple[str, ...]
Key = TypeVar("Key", str, Words)

_PLACE_NOUNS = ("city", "town", "village", "island", "country", "nation")
_PROMINENT = 3  # a subject or a possessor is what a pronoun most often takes up, and counts as so many mentions


class Resolver:
    """The entities of one text."""

    def __init__(self, sentences: list[list[Phrase]]) -> None:
        content = [phrase for sentence in sentences for phrase in sentence if phrase.kind != PRONOUN]
        names = [phrase for phrase in content if phrase.kind == NAME]
        self._usual_names = _usual_names(names)
        labels = _usual_labels((self._wording(phrase), phrase.label) for phrase in content)
        places = {entity for entity, label in labels.items() if label == PLACE}
        persons = {entity for entity, label in labels.items() if label == PERSON}

        self._place: str | None = None  # `_named` reads it
        self._place = self._most_prominent(phrase for phrase in names if self._wording(phrase) in places)
        self._person = self._most_prominent(phrase for phrase in names if self._wording(phrase) not in places)
        self._thing = self._most_prominent(p for p in content if not p.plural and self._wording(p) not in persons)
        pronouns = Counter(phrase.words[0] for sentence in sentences for phrase in sentence if phrase.kind == PRONOUN)
        self._persons_pronoun = "she" if pronouns["she"] > pronouns["he"] else "he"

    def entity(self, phrase: Phrase, sentence: list[Phrase]) -> str:
        """The name of the entity that a phrase of this sentence mentions."""
        if phrase.kind == PRONOUN:
            return self._antecedent(phrase, sentence) or phrase.words[0]
        return self._named(phrase)

    def _named(self, phrase: Phrase) -> str:
        if phrase.bare and phrase.words[0] in _PLACE_NOUNS and self._place:
            return self._place
        return self._wording(phrase)

    def _wording(self, phrase: Phrase) -> str:
        return " ".join(self._usual_names[phrase.words] if phrase.kind == NAME else phrase.words)

    def _antecedent(self, pronoun: Phrase, sentence: list[Phrase]) -> str | None:
        """None where the pronoun matches only itself, as I, we and you always do."""
        word = pronoun.words[0]
        if word == self._persons_pronoun:
            return self._person
        if word == "it":
            return self._thing
        if word == "they":
            plurals = [p for p in sentence if p.kind != PRONOUN and p.plural and p.start < pronoun.start]
            if plurals:
                return self._named(min(plurals, key=lambda phrase: (phrase.function, phrase.start)))
        return None

    def _most_prominent(self, phrases: Iterable[Phrase]) -> str | None:
        weights: Counter[str] = Counter()
        for phrase in phrases:
            weights[self._named(phrase)] += _PROMINENT if phrase.function == SUBJECT or phrase.possessor else 1
        return _commonest(weights) if weights else None


def _commonest(counts: Counter[Key]) -> Key:
    """A tie goes to the first in the alphabet, and never to the first seen."""
    return max(sorted(counts), key=lambda key: counts[key])


def _usual_labels(labelled: Iterable[tuple[Key, str]]) -> dict[Key, str]:
    """spaCy may call a name a person in one sentence and a place in the next. The most frequent label holds."""
    counts: dict[Key, Counter[str]] = defaultdict(Counter)
    for key, label in labelled:
        counts[key][label] += 1
    return {key: _commonest(labels) for key, labels in counts.items()}


def _usual_names(names: list[Phrase]) -> dict[Words, Words]:
    """For each name, its entity's most frequent name. A name joins the most frequent one that it is short for."""
    counts = Counter(name.words for name in names)
    labels = _usual_labels((name.words, name.label) for name in names)
    names_with: dict[str, set[Words]] = defaultdict(set)
    for name in counts:
        for word in name:
            names_with[word].add(name)
    full: dict[Words, Words] = {}
    for name in sorted(counts, key=lambda name: -len(set(name))):
        longer = {other: counts[other] for other in names_with[name[0]] if _is_short_for(name, other, labels[other])}
        full[name] = full[_commonest(Counter(longer))] if longer else name
    variants: dict[Words, Counter[Words]] = defaultdict(Counter)
    for name, fullest in full.items():
        variants[fullest][name] = counts[name]
    usual = {fullest: _commonest(spellings) for fullest, spellings in variants.items()}
    return {name: usual[fullest] for name, fullest in full.items()}


def _is_short_for(name: Words, other: Words, others_label: str) -> bool:
    """Marie is Marie Curie, and the Court is the Supreme Court. But York is not New York, nor York Minster."""
    if not set(name) < set(other) or others_label == PLACE:
        return False
    return others_label == PERSON or name[-1] == other[-1]
