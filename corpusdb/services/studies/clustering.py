"""`--cluster`: which texts of a study are not independent of each other."""

from collections.abc import Iterable

import numpy as np

from corpusdb.settings import NO_CLUSTERS, Names, as_list
from corpusdb.stats.clusters import Clusters
from corpusdb.store import corpora, where
from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session

DOCUMENT = "document"


class Clustering:
    """The fields that `--cluster` names, and the documents of texts that are pieces of one.

    It is read while the database is open, and `of` works afterwards too.
    """

    def __init__(self, session: Session, corpus: Corpus, cluster: Names) -> None:
        asked = as_list(cluster)
        self.declares_independence = asked == [NO_CLUSTERS]
        self._fields: dict[str, dict[int, int]] = {}
        if self.declares_independence:
            return
        for name in asked:
            groups = where.groups(session, corpus, name)
            self._fields[name] = numbered(ids for value, ids in groups.items() if value is not None)
        if pieces := corpora.split_documents(session, corpus):
            name = DOCUMENT if DOCUMENT not in self._fields else f"texts.{DOCUMENT}"
            self._fields[name] = numbered(pieces)

    def of(self, text_ids: Iterable[int]) -> Clusters:
        """The clusters of these texts, in this order. A text without a value is a cluster of its own."""
        ids = list(text_ids)
        fields = {name: np.array([own.get(text, -1 - text) for text in ids], int) for name, own in self._fields.items()}
        return Clusters(len(ids), fields)


def numbered(groups: Iterable[list[int]]) -> dict[int, int]:
    """For the id of each text, the number of its group."""
    return {text: number for number, ids in enumerate(groups) for text in ids}
