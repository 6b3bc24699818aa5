"""The τ of references with metrics and with the random baseline, as an array."""

from collections.abc import Sequence

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import RB
from corpusdb.store import corpora
from corpusdb.store.places import Places
from corpusdb.store.selection import Selection

_SOURCE_TAUS = """
    SELECT text_id, orderer_id, list_position($sources::VARCHAR[], source) - 1 AS source, tau
    FROM source_taus
    JOIN (SELECT name AS orderer, orderer_id FROM base_orderers WHERE corpus_id = $id) USING (orderer)"""


def with_sources(selection: Selection, texts: Sequence[int], references: Places) -> Array:
    """A row for each of the `references`, which were loaded for `texts`. The columns are the metrics and then RB.

    What is not stored is NaN.
    """
    sources, orderers = [*selection.parameters["metrics"], RB], corpora.orderers(selection.session, selection.corpus)
    found = np.full((len(references), len(sources)), np.nan)
    if not len(references):
        return found
    parameters = selection.parameters | {"sources": sources, "id": selection.corpus.id}
    stored = selection.session.columns("source_taus", parameters, _SOURCE_TAUS)

    orderer_ids = np.array([orderers[name].id for name in selection.references])
    keys = _keys(np.array(texts)[references.text], orderer_ids[references.orderer])
    stored_keys, order = _keys(stored["text_id"], stored["orderer_id"]), np.argsort(keys)
    rows = order[np.searchsorted(keys, stored_keys, sorter=order).clip(max=len(keys) - 1)]
    is_wanted = keys[rows] == stored_keys
    found[rows[is_wanted], stored["source"][is_wanted]] = stored["tau"][is_wanted]
    return found


def _keys(text_ids: Array, orderer_ids: Array) -> Array:
    return text_ids.astype(np.int64) << 32 | orderer_ids
