"""Ratings, and the scores of the texts that were rated."""

from typing import NamedTuple

from corpusdb.model import ORIGINAL, Rating
from corpusdb.store.corpora import TEXTS, Corpus
from corpusdb.store.session import Session


class Rated(NamedTuple):
    text: str
    rater: str
    rating: float


def scales(session: Session, corpus: Corpus) -> list[str]:
    """The scales that have ratings. One without a name is ''."""
    sql = f"SELECT DISTINCT scale FROM base_ratings JOIN {TEXTS} USING (text_id) ORDER BY scale"
    return [scale for (scale,) in session.rows(sql, **corpus.parameters)]


def on_scale(session: Session, corpus: Corpus, scale: str) -> list[Rating]:
    sql = f"""SELECT name, rater, scale, rating, orderer, run,
                     if(orderer = $original AND (r.units = listed OR NOT ordered), NULL, r.units)
              FROM base_ratings r JOIN {TEXTS} USING (text_id)
              JOIN (SELECT text_id, list(unit ORDER BY position) AS listed FROM base_units
                    WHERE text_id IN (SELECT text_id FROM base_ratings) GROUP BY text_id) USING (text_id)
              WHERE scale = $scale ORDER BY ALL"""
    rows = session.rows(sql, scale=scale, original=ORIGINAL, **corpus.parameters)
    return [Rating(*row[:-1])._replace(units=row[-1] and tuple(row[-1])) for row in rows]


def original_scores(session: Session, corpus: Corpus, metric: str) -> dict[str, float]:
    """The first part of a metric's score of each text as it was written, wherever a rate is stored."""
    sql = f"""
        SELECT t.name, min(score[1])
        FROM base_counts JOIN {TEXTS} t USING (text_id) JOIN base_orderers p USING (orderer_id)
        JOIN base_metrics m USING (metric_id)
        WHERE p.name = $original AND m.is_current AND m.name = $metric AND score IS NOT NULL GROUP BY t.name"""
    return dict(session.rows(sql, original=ORIGINAL, metric=metric, **corpus.parameters))
