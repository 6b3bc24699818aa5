"""What a corpus's annotation offers to a search."""

from typing import NamedTuple

from corpusdb.store.corpora import TEXTS, Corpus
from corpusdb.store.session import Session


class EntityNames(NamedTuple):
    """`labels` has the commonest first, each also without the number that tells it from others."""

    ids: set[str]
    labels: list[str]


class Searchable(NamedTuple):
    """How many `texts` there are, how many of those are `annotated`, and how many of those are `ordered`."""

    texts: int
    annotated: int
    ordered: int
    roles: bool
    words: bool


def entity_names(session: Session, corpus: Corpus) -> EntityNames:
    rows = session.rows(
        f"""SELECT entity, coalesce(label, entity), coalesce(l.name, entity)
            FROM base_entities JOIN {TEXTS} USING (text_id)
            LEFT JOIN (FROM base_labels WHERE corpus = $corpus) l USING (text_id, entity)
            GROUP BY ALL ORDER BY count(*) DESC, 2""",
        corpus=corpus.name,
        **corpus.parameters,
    )
    return EntityNames({row[0] for row in rows}, list(dict.fromkeys(name for row in rows for name in row[1:])))


def searchable(session: Session, corpus: Corpus, orderer: str) -> Searchable:
    """An empty `orderer` stands for any but a system."""
    [row] = session.rows(
        f"""SELECT * FROM
                (SELECT count(*), count(*) FILTER (annotated), count(*) FILTER (annotated AND is_ordered)
                 FROM (SELECT text_id IN (SELECT text_id FROM base_layers WHERE layer = 'cf') AS annotated,
                              text_id IN (SELECT text_id FROM base_orderings JOIN base_orderers p USING (orderer_id)
                                          WHERE valid AND if($orderer = '', kind <> 'system', p.name = $orderer))
                              AS is_ordered
                       FROM {TEXTS})),
                (SELECT count(role) > 0, count(form) > 0 FROM base_mentions JOIN {TEXTS} USING (text_id))""",
        orderer=orderer,
        **corpus.parameters,
    )
    return Searchable(*row)
