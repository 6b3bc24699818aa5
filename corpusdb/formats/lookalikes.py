"""Warnings about names that differ only in letter case or a final dot, and so were probably meant to be one."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from corpusdb.formats.intake import Intake
from corpusdb.model import Text
from corpusdb.words import listing, quoted


def folded(name: str) -> str:
    return (name if name.isascii() else unicodedata.normalize("NFKC", name)).casefold().rstrip(".")


def _lookalike_pairs(names: Iterable[str], seen: dict[str, str] | None = None) -> Iterator[str]:
    """`seen` has the first spelling of each earlier name, and gains these."""
    seen = {} if seen is None else seen
    for name in dict.fromkeys(names):
        if (first := seen.setdefault(folded(name), name)) != name:
            yield f"{quoted(first)} / {quoted(name)}"


def _lookalike_entities(texts: list[Text]) -> Iterator[str]:
    if any(_lookalike_pairs({entity for text in texts for unit in text.units if unit.cf for entity in unit.cf})):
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


class Lookalikes:
    """The pairs of such names in an ingest, which may come in several parts."""

    def __init__(self) -> None:
        self._pairs: dict[str, dict[str, None]] = defaultdict(dict)
        self._orderers: dict[str, str] = {}
        self._values: dict[str, dict[str, str]] = defaultdict(dict)  # for each field of metadata

    def look_at(self, intake: Intake, texts: Iterable[str], orderers: Iterable[str]) -> None:
        """`texts` and `orderers` are the names that the corpus had before.

        Ids and entities are checked only in our own formats, since those are the ones that people type.
        """
        typed = [found.text for found in intake.texts if found.own]
        fields = _short_values(intake).items()
        found = {
            "Text ids": _lookalike_pairs([*texts, *(text.id for text in typed)] if typed else []),
            "Orderers": _lookalike_pairs([*orderers, *(one.orderer for one in intake.orderings)], self._orderers),
            "Raters": _lookalike_pairs(rating.rater for rating in intake.ratings),
            "Entities": _lookalike_entities(typed),
            "Values of metadata": (
                pair for name, values in fields for pair in _lookalike_pairs(values, self._values[name])
            ),
        }
        for what, pairs in found.items():
            self._pairs[what] |= dict.fromkeys(pairs)

    def warnings(self) -> list[str]:
        """A warning for each kind of name."""
        return [
            f"{what} that differ only in letter case or a final dot were kept apart: {listing(pairs, 3)}. If they "
            "are one, correct the file and ingest it again with --update or --replace."
            for what, pairs in self._pairs.items()
            if pairs
        ]
