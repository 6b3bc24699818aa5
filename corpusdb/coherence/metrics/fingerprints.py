"""Recognising a text by its content, whatever its id and the Centering parameters that it was read with."""

from collections.abc import Collection, Iterable

from corpusdb.model import Text, Unit, digest

_DISTINCTIVE_WORDS = 8  # words from which a sentence is unlikely to stand in two texts by chance


def _content(unit: Unit) -> list[str]:
    if unit.fact:
        return [unit.fact.predicate, *unit.fact.args]
    if unit.cf is None:
        return (unit.sentence or "").split()
    return sorted(unit.cf)


def of_whole(text: Text) -> int:
    """A text's fingerprint, which ignores the order of the units and the ranking of their entities."""
    return digest("text", sorted(_content(unit) for unit in text.units)) >> 15


def of_sentences(text: Text) -> set[int]:
    """The fingerprints of a text's long sentences, which survive another --split or --realisation.

    Sentences that word facts are left out, since unrelated texts often word a fact alike.
    """
    sentences = ((unit.sentence or "").split() for unit in text.units if not unit.fact)
    return {digest("sentence", "".join(words)) >> 15 for words in sentences if len(words) >= _DISTINCTIVE_WORDS}


def of_all(texts: Iterable[Text]) -> frozenset[int]:
    """What a metric keeps of the texts that it was fitted on."""
    return frozenset(mark for text in texts for mark in (of_whole(text), *of_sentences(text)))


def is_among(text: Text, seen: Collection[int]) -> bool:
    sentences = of_sentences(text)
    return of_whole(text) in seen or 3 * sum(mark in seen for mark in sentences) > len(sentences)
