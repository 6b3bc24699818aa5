"""Ratings, and what else is stored about texts as they were written."""

from typing import NamedTuple

from corpusdb.model import ORIGINAL, Rating
from corpusdb.store.corpora import TEXTS, Corpus
from corpusdb.store.session import Session

_RATINGS = f"""base_ratings r JOIN {TEXTS} USING (text_id)
               JOIN (SELECT text_id, list(unit ORDER BY position) AS listed FROM base_units
                     WHERE text_id IN (SELECT text_id FROM base_ratings) GROUP BY text_id) USING (text_id)"""
_SEEN = "if(orderer = $original AND (r.units = listed OR NOT ordered), NULL, r.units)"  # NULL for the text as it is


class Rated(NamedTuple):
    text: str
    rater: str
    rating: float


class Described(NamedTuple):
    """A text with its `meta`, as JSON, and a language model's measures of it."""

    name: str
    meta: str
    measures: dict[str, float]


def described(session: Session, corpus: Corpus) -> dict[int, Described]:
    sql = f"""SELECT text_id, name, meta, measures FROM {TEXTS}
              LEFT JOIN (SELECT text_id, map(list(measure), list(value)) AS measures FROM base_text_measures
                         GROUP BY text_id) USING (text_id)"""
    return {
        number: Described(name, meta, own or {}) for number, name, meta, own in session.rows(sql, **corpus.parameters)
    }


def measured_by(session: Session, corpus: Corpus) -> dict[str, str]:
    """Each language model that has measured some text, with a hash of its measures."""
    sql = f"""SELECT producer, sha256(sum(xor(m.digest, id_digest))::VARCHAR)[:8]
              FROM base_text_measures m JOIN {TEXTS} USING (text_id) GROUP BY 1 ORDER BY 1"""
    return dict(session.rows(sql, **corpus.parameters))


def means(session: Session, corpus: Corpus, orderer: str) -> dict[str, dict[tuple[int, str | None], float]]:
    """For each scale, the mean rating of this orderer's orderings, by text and run."""
    sql = f"""SELECT scale, text_id, run, round(avg(rating ORDER BY rating), 12) FROM {_RATINGS}
              WHERE orderer = $orderer AND (orderer <> $original OR {_SEEN} IS NULL) GROUP BY ALL ORDER BY scale"""
    found: dict[str, dict[tuple[int, str | None], float]] = {}
    for scale, number, run, mean in session.rows(sql, orderer=orderer, original=ORIGINAL, **corpus.parameters):
        found.setdefault(scale, {})[number, run or None] = mean
    return found


def scales(session: Session, corpus: Corpus) -> list[str]:
    """The scales that have ratings. One without a name is ''."""
    sql = f"SELECT DISTINCT scale FROM base_ratings JOIN {TEXTS} USING (text_id) ORDER BY scale"
    return [scale for (scale,) in session.rows(sql, **corpus.parameters)]


def on_scale(session: Session, corpus: Corpus, scale: str) -> list[Rating]:
    sql = f"SELECT name, rater, scale, rating, orderer, run, {_SEEN} FROM {_RATINGS} WHERE scale = $scale ORDER BY ALL"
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
