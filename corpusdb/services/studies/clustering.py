"""`--cluster`: which texts of a study are not independent of each other."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from corpusdb.arrays import Array
from corpusdb.settings import NO_CLUSTERS, Names, as_list
from corpusdb.stats.clusters import Clusters
from corpusdb.store import corpora, where
from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session

DOCUMENT, SOURCE = "document", "source"
FEWEST_CLUSTERS = 6  # with which flipping their signs can give p < .05


class Clustering:
    """The fields that `--cluster` names, and the documents of texts that are pieces of one.

    It is read while the database is open, and only `of` works afterwards too.
    """

    def __init__(self, session: Session, corpus: Corpus, cluster: Names) -> None:
        self._session, self._corpus, asked = session, corpus, as_list(cluster)
        self.declares_independence = asked == [NO_CLUSTERS]
        self._fields: dict[str, dict[int, int]] = {}
        self._pieces: list[list[int]] | None = None
        if self.declares_independence:
            return
        for name in asked:
            self._fields[name] = self._numbered(name)
        if pieces := corpora.split_documents(session, corpus):
            name = DOCUMENT if DOCUMENT not in self._fields else f"texts.{DOCUMENT}"
            self._fields[name], self._pieces = numbered(pieces), pieces

    def of(self, text_ids: Iterable[int]) -> Clusters:
        """The clusters of these texts, in this order. A text without a value is a cluster of its own."""
        ids = list(text_ids)
        fields = {name: np.array([own.get(text, -1 - text) for text in ids], int) for name, own in self._fields.items()}
        return Clusters(len(ids), fields)

    def documents(self) -> int:
        """How many documents the corpus has, if pieces of any count as clusters; or else 0."""
        if self._pieces is None:
            return 0
        uncut = len(corpora.text_rows(self._session, self._corpus)) - sum(map(len, self._pieces))
        return len(self._pieces) + uncut

    def without(self, field: str) -> Self:
        """Let this field join no texts."""
        self._fields = {name: own for name, own in self._fields.items() if name.lower() != field.lower()}
        return self

    def others(self, text_ids: Sequence[int]) -> dict[str, Array]:
        """The labels of these texts under each field that could cluster them too, or -1 for a text without a value.

        These are the fields whose values repeat and are not decimals, and the file that a text came from.
        """
        if self.declares_independence:
            return {}
        types = {SOURCE: "VARCHAR"} | where.meta_fields(self._session, self._corpus)
        fields = {}
        for name in (name for name, kind in types.items() if kind != "DOUBLE"):
            own = self._numbered(name)
            labels = np.array([own.get(text, -1) for text in text_ids], int)
            if 1 < len(np.unique(labels[labels >= 0])) < np.sum(labels >= 0):
                fields[name] = labels
        return fields

    def _numbered(self, field: str) -> dict[int, int]:
        groups = where.groups(self._session, self._corpus, field)
        return numbered(ids for value, ids in groups.items() if value is not None)


def numbered(groups: Iterable[list[int]]) -> dict[int, int]:
    """For the id of each text, the number of its group."""
    return {text: number for number, ids in enumerate(groups) for text in ids}
