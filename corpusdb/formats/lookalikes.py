"""Warnings about names that differ only in letter case or a final dot, and so were probably meant to be one."""

import json
import unicodedata
from collections.abc import Iterable, Iterator

from corpusdb.formats.intake import Intake
from corpusdb.model import Text
from corpusdb.words import listing, quoted


def _lookalike_pairs(names: Iterable[str]) -> Iterator[str]:
    seen: dict[str, str] = {}
    for name in dict.fromkeys(names):
        plain = (name if name.isascii() else unicodedata.normalize("NFKC", name)).casefold().rstrip(".")
        if (first := seen.setdefault(plain, name)) != name:
            yield f"{quoted(first)} / {quoted(name)}"


def _lookalike_entities(texts: list[Text]) -> Iterator[str]:
    if any(_lookalike_pairs({entity for text in texts for unit in text.units for entity in unit.cf or ()})):
        for text in texts:  # only those within one text matter
            for pair in _lookalike_pairs([entity for unit in text.units for entity in unit.cf or ()]):
                yield f"{pair} in {text.id}"


def _short_values(intake: Intake) -> dict[str, list[str]]:
    """For each field of metadata, the values that may name a group."""
    values: dict[str, list[str]] = {}
    metas = [found.text.meta for found in intake.texts if found.own] + [found.meta for found in intake.details]
    for meta in dict.fromkeys(metas):
        for name, value in json.loads(meta).items():
            if isinstance(value, str) and len(value) <= 30:
                values.setdefault(name, []).append(value)
    return values


def warnings(intake: Intake, texts: Iterable[str], orderers: Iterable[str]) -> list[str]:
    """A warning for each kind of name. `texts` and `orderers` are the names that the corpus had before.

    Ids and entities are checked only in our own formats, since those are the ones that people type.
    """
    typed = [found.text for found in intake.texts if found.own]
    found = {
        "Text ids": list(_lookalike_pairs([*texts, *(text.id for text in typed)])) if typed else [],
        "Orderers": list(_lookalike_pairs([*orderers, *(ordering.orderer for ordering in intake.orderings)])),
        "Raters": list(_lookalike_pairs(rating.rater for rating in intake.ratings)),
        "Entities": list(_lookalike_entities(typed)),
        "Values of metadata": [pair for values in _short_values(intake).values() for pair in _lookalike_pairs(values)],
    }
    return [
        f"{what} that differ only in letter case or a final dot were kept apart: {listing(pairs, 3)}. If they are "
        "one, correct the file and ingest it again with --update or --replace."
        for what, pairs in found.items()
        if pairs
    ]
