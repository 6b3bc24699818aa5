"""The fields by which the texts of a study may not be independent of each other."""

import re
import statistics
from collections.abc import Iterable, Mapping
from typing import Self

import numpy as np

from corpusdb.arrays import Array
from corpusdb.formats.names import MISSING
from corpusdb.settings import NO_CLUSTERS, Names, as_list
from corpusdb.stats.clusters import FEWEST_CLUSTERS, CandidateField, Clusters, alone_if_missing, is_uneven
from corpusdb.store import corpora, where
from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session
from corpusdb.words import natural

DOCUMENT = "document"


class _Field:
    """A field's values, from the ids of the texts that have each."""

    def __init__(self, groups: Mapping[object, list[int]] | Mapping[str, list[int]]) -> None:
        named = {str(value): ids for value, ids in groups.items() if value is not None}
        self.values = sorted(named, key=natural)
        self._labels = {text: label for label, value in enumerate(self.values) for text in named[value]}

    def labels(self, text_ids: list[int]) -> Array:
        return np.array([self._labels.get(text, -1) for text in text_ids], int)


def _is_measurement(groups: Mapping[str, list[int]]) -> bool:
    """Whether a field holds decimals, however they were saved, that are no labels.

    Whole ids are saved as 1.0 from a column with blanks. Ids such as 2301.00234 each have about as many texts.
    """
    sizes = {value.strip(): len(ids) for value, ids in groups.items() if value.strip() not in MISSING}
    if not all(re.fullmatch(r"-?\d*[.,]?\d+([eE][-+]?\d+)?", value) for value in sizes):
        return False
    if not any(re.search(r"[.,]\d*[1-9]", value) for value in sizes):
        return False
    return len(sizes) < FEWEST_CLUSTERS or statistics.median(sizes.values()) == 1 or is_uneven(list(sizes.values()))


class Clustering:
    """The fields that `--cluster` names are clusters. Without it, each field with repeated values is a candidate.

    Pieces of one document are known to be alike, so six documents or more are clusters unless `--cluster` is `none`.
    """

    def __init__(self, session: Session, corpus: Corpus, cluster: Names) -> None:
        asked = as_list(cluster)
        self._declared: dict[str, _Field] = {}
        self._candidates: dict[str, _Field] = {}
        documents = corpora.documents(session, corpus)
        has_pieces = any(len(pieces) > 1 for pieces in documents.values())
        self.is_one_document = has_pieces and len(documents) == 1
        if asked == [NO_CLUSTERS]:
            return
        self._declared = {name: _Field(where.groups(session, corpus, name)) for name in asked}
        if not asked:
            repeated = where.label_fields(session, corpus)
            self._candidates = {name: _Field(own) for name, own in repeated.items() if not _is_measurement(own)}
        if has_pieces:
            name = f"texts.{DOCUMENT}" if DOCUMENT in self._declared | self._candidates else DOCUMENT
            if len(documents) >= FEWEST_CLUSTERS:
                self._declared[name] = _Field(documents)
            elif not asked:
                self._candidates[name] = _Field(documents)

    def of(self, text_ids: Iterable[int]) -> Clusters:
        """The clusters and candidates of these texts, in this order. A text without a value is a cluster of its own."""
        ids = list(text_ids)
        fields = {name: alone_if_missing(field.labels(ids)) for name, field in self._declared.items()}
        candidates = {name: CandidateField(field.labels(ids), field.values) for name, field in self._candidates.items()}
        return Clusters(len(ids), fields, candidates=candidates)

    def without(self, field: str, unless_declared: bool = False) -> Self:
        """Let this field join no texts, because an option accounts for it."""
        for fields in [self._candidates] if unless_declared else [self._declared, self._candidates]:
            for name in [name for name in fields if name.lower() == field.lower()]:
                del fields[name]
        return self
