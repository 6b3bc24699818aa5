"""Which texts have a layer, and who made it. This is read before a layer is computed, and again before storing it."""

from typing import NamedTuple

from corpusdb.coherence import layers
from corpusdb.store.corpora import TEXTS, Corpus
from corpusdb.store.session import Session


class Holding(NamedTuple):
    """What one text has of a layer. `producer` is None where no model made it.

    `inputs` is a digest of what the layer is computed from. If it changes meanwhile, the layer is not stored.
    """

    id: int
    name: str
    source: str | None
    units: int
    has_sentences: bool
    has_layer: bool
    producer: str | None
    inputs: int
    version: str | None = None  # of the producer


_TEXT = f"""t.text_id, t.name, t.source, t.units,
            t.text_id IN (SELECT text_id FROM base_layers WHERE layer = '{layers.SENTENCES}')"""


def of_cf_lists(session: Session, corpus: Corpus) -> list[Holding]:
    """Each text's CF lists. It counts as having them if any unit does, since new ones rewrite the whole text."""
    rows = session.rows(
        f"""SELECT {_TEXT},
                   t.text_id IN (SELECT text_id FROM base_cf_lists UNION SELECT text_id FROM base_mentions),
                   t.annotator, xor(t.digest, coalesce(l.digest, 0))
            FROM {TEXTS} t LEFT JOIN base_layers l ON l.text_id = t.text_id AND l.layer = '{layers.RELATIONS}'
            ORDER BY t.text_id""",
        **corpus.parameters,
    )
    return [Holding(*row) for row in rows]


def of_feature(session: Session, corpus: Corpus, feature: str) -> list[Holding]:
    rows = session.rows(
        f"""SELECT {_TEXT}, s.text_id IS NOT NULL, s.producer, l.digest, s.producer_version
            FROM {TEXTS} t JOIN base_layers l ON l.text_id = t.text_id AND l.layer = '{layers.UNITS}'
            LEFT JOIN base_pair_scores s ON s.text_id = t.text_id AND s.feature = $feature
            ORDER BY t.text_id""",
        feature=feature,
        **corpus.parameters,
    )
    return [Holding(*row) for row in rows]


def of_measures(session: Session, corpus: Corpus) -> list[Holding]:
    """A text whose listed order means nothing cannot be read as a whole, and so counts as having no sentences."""
    rows = session.rows(
        f"""SELECT {_TEXT} AND t.ordered, m.text_id IS NOT NULL, m.producer, t.digest, m.producer_version
            FROM {TEXTS} t
            LEFT JOIN (SELECT DISTINCT text_id, producer, producer_version FROM base_text_measures) m USING (text_id)
            ORDER BY t.text_id""",
        **corpus.parameters,
    )
    return [Holding(*row) for row in rows]
