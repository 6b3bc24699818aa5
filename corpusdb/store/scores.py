"""Stored results: which are missing, storing them, and dropping those that a change has outdated."""

from collections.abc import Mapping, Sequence
from typing import Any

from corpusdb.store.session import Row, Session

COUNTS, BEST, BASELINES, PERMUTATIONS = TABLES = (
    "base_counts", "base_best_orders", "base_baselines", "base_permutation_scores",
)  # fmt: skip

# Each table's key, and its other columns. A batch of results has rows of both, and then the basis.
_COLUMNS = {
    COUNTS: ("text_id metric_id orderer_id first samples seed", "better equal worse rate_low rate_high"),
    BEST: ("text_id metric_id first", "score orders leans"),
    BASELINES: ("text_id first random_orders seed", "leans"),
    PERMUTATIONS: ("text_id metric_id first", "scores scales floors"),
}


def _is_current(table: str) -> str:
    """The joins that keep a row `r` only if it was computed from what the database now holds."""
    if table == BASELINES:
        return "JOIN base_texts t ON t.text_id = r.text_id AND t.id_digest = r.basis"
    bases = "JOIN base_bases b ON b.text_id = r.text_id AND b.metric_id = r.metric_id"
    if table != COUNTS:
        return f"{bases} AND b.basis = r.basis"
    orderings = "JOIN base_orderings o ON o.text_id = r.text_id AND o.orderer_id = r.orderer_id"
    return f"{bases} {orderings} AND xor(b.basis, o.digest) = r.basis"


def stale_rows(table: str) -> str:
    return f"SELECT rowid FROM {table} EXCEPT SELECT r.rowid FROM {table} r {_is_current(table)}"


def delete_stale(session: Session) -> int:
    return sum(session.value(f"DELETE FROM {table} WHERE rowid IN ({stale_rows(table)})") for table in TABLES)


def save(session: Session, batch: Mapping[str, Sequence[Row]]) -> None:
    """Store results, except those that are there already and those whose text has changed meanwhile."""
    for table, rows in batch.items():
        if not rows:
            continue
        key, rest = _COLUMNS[table]
        same = " AND ".join(f"s.{column} IS NOT DISTINCT FROM r.{column}" for column in key.split())
        numbers = [row[0] for row in rows]
        stored = f"(SELECT * FROM {table} WHERE text_id BETWEEN {min(numbers)} AND {max(numbers)})"
        with session.batch(f"{key} {rest} basis", rows):
            session.rows(
                f"""INSERT INTO {table} BY NAME
                    SELECT r.* FROM (SELECT * REPLACE (first::VARCHAR AS first) FROM batch) r {_is_current(table)}
                    ANTI JOIN {stored} s ON {same} ORDER BY r.text_id"""
            )


# Texts that take part in each job.
SCOPES = {"compare": "compare_cause IS NULL", "agreement": "experts_cause IS NULL", "score": "NOT too_short"}

_MISSING = """WITH chosen AS (SELECT * FROM text_status WHERE {scope}),
scored AS (
    SELECT text_id, units, metric_id, basis
    FROM chosen JOIN base_bases USING (text_id) JOIN base_metrics m USING (metric_id)
    WHERE m.is_current AND list_contains($metrics::VARCHAR[], m.name) AND annotated
      AND (has_roles OR NOT uses_roles) AND (has_facts OR NOT uses_facts)
),
spaces AS (
    SELECT DISTINCT text_id, first FROM reference_orderings
    UNION ALL
    SELECT text_id, if($start = 'fixed', named_first, NULL) FROM chosen
    WHERE refs = 0 AND ($start = 'free' OR named_first IS NOT NULL)
),
wanted AS (
    SELECT 'base_counts' AS kind, text_id, metric_id, r.first, orderer_id, r.units AS ordering,
           xor(basis, digest) AS basis
    FROM scored JOIN reference_orderings r USING (text_id)
    WHERE $counts AND NOT EXISTS (
        FROM base_counts k
        WHERE k.text_id = r.text_id AND k.metric_id = scored.metric_id AND k.orderer_id = r.orderer_id
          AND k.first IS NOT DISTINCT FROM r.first
          AND k.samples = if(scored.units <= $exact_up_to, 0, $samples)
          AND k.seed = if(scored.units <= $exact_up_to, 0, $seed))
    UNION ALL
    SELECT 'base_best_orders', text_id, metric_id, first, NULL, NULL, basis
    FROM scored JOIN spaces s USING (text_id)
    WHERE $best AND units <= $exact_up_to AND NOT EXISTS (
        FROM base_best_orders k
        WHERE k.text_id = s.text_id AND k.metric_id = scored.metric_id AND k.first IS NOT DISTINCT FROM s.first)
    UNION ALL
    SELECT 'base_permutation_scores', text_id, metric_id, first, NULL, NULL, basis
    FROM scored JOIN spaces s USING (text_id)
    WHERE units <= $store_permutations AND NOT EXISTS (
        FROM base_permutation_scores k
        WHERE k.text_id = s.text_id AND k.metric_id = scored.metric_id AND k.first IS NOT DISTINCT FROM s.first)
    UNION ALL
    SELECT 'base_baselines', text_id, NULL, s.first, NULL, NULL, id_digest
    FROM chosen JOIN spaces s USING (text_id) JOIN base_texts USING (text_id)
    WHERE $best AND (refs > 1 OR chosen.units <= $exact_up_to) AND NOT EXISTS (
        FROM base_baselines k
        WHERE k.text_id = s.text_id AND k.first IS NOT DISTINCT FROM s.first
          AND k.random_orders = $draws AND k.seed = if($draws = 0, 0, $seed))
)
SELECT wanted.*, (SELECT count(DISTINCT text_id) FROM wanted)
FROM wanted
JOIN (SELECT text_id FROM chosen WHERE text_id IN (SELECT text_id FROM wanted)
      ORDER BY units DESC, text_id LIMIT $page) USING (text_id)"""


def missing(session: Session, job: str, parameters: Mapping[str, Any], page: int) -> list[Row]:
    """What a job needs and does not find, for the `page` longest texts that lack anything.

    A row is (table, text, metric, first, orderer, its ordering, basis, how many texts lack anything).
    """
    wants = {"counts": job != "agreement", "best": job != "compare", "page": page}
    return session.select("text_status", {**parameters, **wants}, _MISSING.format(scope=SCOPES[job])).fetchall()
