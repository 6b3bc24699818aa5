"""Which stored scores a named query can answer from, and for how many texts.

A query reads the scores of one choice of settings. Those that the user leaves open are chosen to suit what is stored.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from corpusdb.store import queries
from corpusdb.store.corpora import TEXTS, Corpus
from corpusdb.store.selection import Purpose
from corpusdb.store.session import Session

_MOST_TRIED = 12

_TEXTS = f"(SELECT text_id, units FROM {TEXTS})"
_START = "if(first IS NULL, 'free', 'fixed') AS start"
_ASKED = "metric_id IN (SELECT metric_id FROM base_metrics WHERE is_current AND list_contains($metrics, name))"
_SEARCHED = f"""SELECT start, max(units) AS exact_up_to
                FROM (SELECT {_START}, units FROM {{table}} JOIN {_TEXTS} USING (text_id) WHERE {_ASKED} AND {{exact}})
                GROUP BY start"""
# These two give the settings under which something is stored. --exact-up-to is not stored, so it is inferred from the
# longest text that was counted and the shortest that was sampled.
_STORED_RATES = f"""
    WITH drawn AS (SELECT {_START}, samples, seed, coalesce(relative_error, 0) AS "precision", min(units) AS shortest
                   FROM base_counts JOIN {_TEXTS} USING (text_id) WHERE {_ASKED} AND method <> 'exact' GROUP BY ALL)
    SELECT start, samples, seed, "precision", unnest([NULL, least(shortest - 1, 20), exact_up_to]) AS exact_up_to
    FROM drawn FULL JOIN ({_SEARCHED.format(table="base_counts", exact="method = 'exact'")}) USING (start)
    ORDER BY samples DESC NULLS FIRST, start, seed, "precision" DESC"""
_STORED_TAUS = f"""
    SELECT start, random_orders, seed, unnest([NULL, exact_up_to]) AS exact_up_to
    FROM (SELECT DISTINCT {_START}, if(random_orders = 0, 'all', random_orders::VARCHAR) AS random_orders, seed
          FROM base_baselines JOIN {_TEXTS} USING (text_id))
    LEFT JOIN ({_SEARCHED.format(table="base_best_orders", exact="true")}) USING (start)
    ORDER BY start, random_orders DESC, seed"""


class ScoreSource(NamedTuple):
    """The query through which others read one table of scores. `covered` lists the texts that it has whole."""

    query: str
    table: str
    stored: str
    covered: str
    purpose: Purpose


_WITH_ALL_SOURCES = """SELECT text FROM source_taus GROUP BY text
                       HAVING count(DISTINCT source) = len($metrics::VARCHAR[]) + 1"""
_SOURCES = [
    ScoreSource("text_rates", "base_counts", _STORED_RATES, "SELECT text FROM text_rates", Purpose.COMPARE),
    ScoreSource("anova_cells", "base_best_orders", _STORED_TAUS, _WITH_ALL_SOURCES, Purpose.AGREEMENT),
    ScoreSource("source_taus", "base_best_orders", _STORED_TAUS, _WITH_ALL_SOURCES, Purpose.BEST_ORDERS),
]


class Coverage(NamedTuple):
    """With these values of its parameters, a query lacks the scores of `lacking` of its `texts`."""

    values: dict[str, Any]
    texts: int
    lacking: int


def source_of(name: str) -> ScoreSource | None:
    """Where a query gets its scores, or None if it reads none."""
    read = queries.named(name).reads()
    return next((source for source in _SOURCES if source.query in read), None)


def stored_metrics(session: Session, corpus: Corpus, source: ScoreSource) -> list[str]:
    """The metrics with stored scores. Scorers are left out: their results hold only for the call that brought them."""
    sql = f"""SELECT name FROM base_metrics WHERE is_current AND NOT coalesce(json_exists(learnt, '$.call'), false)
              AND metric_id IN (SELECT metric_id FROM {source.table} JOIN {_TEXTS} USING (text_id))
              ORDER BY metric_id"""
    return [name for (name,) in session.rows(sql, **corpus.parameters)]


def fullest(
    session: Session, corpus: Corpus, source: ScoreSource, values: Mapping[str, Any], given: Collection[str]
) -> Coverage:
    """The values under which most texts have scores. Those that were `given` stay, and the defaults win a tie."""
    best = _coverage(session, source, dict(values))
    if best.lacking or not best.texts:
        for stored in _stored_settings(session, corpus, source, values, given):
            other = _coverage(session, source, {**values, **stored})
            if other.texts - other.lacking > best.texts - best.lacking:
                best = other
    return best


def _stored_settings(
    session: Session, corpus: Corpus, source: ScoreSource, values: Mapping[str, Any], given: Collection[str]
) -> Iterator[dict[str, Any]]:
    result = session.connection.execute(source.stored, {"metrics": values["metrics"], **corpus.parameters})
    names = [column[0] for column in result.description]
    tried: list[dict[str, Any]] = []
    for row in result.fetchall():
        stored = {k: v for k, v in zip(names, row, strict=True) if v is not None and k in values and k not in given}
        if stored not in tried and len(tried) < _MOST_TRIED:
            tried.append(stored)
            yield stored


def _coverage(session: Session, source: ScoreSource, values: dict[str, Any]) -> Coverage:
    select = f"""SELECT count(*), count(*) FILTER (text NOT IN ({source.covered}))
                 FROM text_status WHERE corpus = $corpus AND {source.purpose.value} IS NULL"""
    [(texts, lacking)] = session.select(source.query, values, select).fetchall()
    return Coverage(values, texts, lacking)
