"""Stored results: which are missing, storing them, and dropping those that a change has outdated."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpusdb.store import corpora
from corpusdb.store.session import Row, Session, arrow_table

if TYPE_CHECKING:
    import pyarrow

    from corpusdb.store.selection import Purpose, Selection

COUNTS, BEST, BASELINES, PERMUTATIONS = TABLES = (
    "base_counts", "base_best_orders", "base_baselines", "base_permutation_scores",
)  # fmt: skip

# Each table's key, and its other columns.
_COLUMNS = {
    COUNTS: (
        "text_id metric_id orderer_id first method samples seed relative_error",
        "better equal worse rate tied reached_error rate_low rate_high score",
    ),
    BEST: ("text_id metric_id first", "score real_score orders mean_signs"),
    BASELINES: ("text_id first random_orders seed", "mean_signs"),
    PERMUTATIONS: ("text_id metric_id first", "scores bits real_scores scales floors"),
}


class Need(NamedTuple):
    """One missing row of `table`. A count has its reference as `ordering`, and one to refine has a `precision`."""

    table: str
    metric_id: int
    first: str | None
    orderer_id: int
    inputs: int
    precision: float | None
    ordering: list[str]


def _is_current(table: str) -> str:
    """The joins that keep a row `r` only if it was computed from what the database now holds."""
    if table == BASELINES:
        return "JOIN base_baseline_inputs b ON b.text_id = r.text_id AND b.inputs = r.inputs"
    inputs = "JOIN base_inputs b ON b.text_id = r.text_id AND b.metric_id = r.metric_id"
    if table != COUNTS:
        return f"{inputs} AND b.inputs = r.inputs"
    orderings = "JOIN base_orderings o ON o.text_id = r.text_id AND o.orderer_id = r.orderer_id"
    return f"{inputs} {orderings} AND xor(b.inputs, o.digest) = r.inputs"


def stale_rows(table: str) -> str:
    return f"SELECT rowid FROM {table} EXCEPT SELECT r.rowid FROM {table} r {_is_current(table)}"


def delete_stale(session: Session) -> int:
    return sum(session.value(f"DELETE FROM {table} WHERE rowid IN ({stale_rows(table)})") for table in TABLES)


def as_table(table: str, rows: Sequence[Row]) -> "pyarrow.Table":
    """Results for `save`, from rows that have the table's key, its other columns, and then the inputs' digest."""
    return arrow_table(f"{' '.join(_COLUMNS[table])} inputs", rows)


def save(session: Session, batch: Mapping[str, Sequence["pyarrow.Table"]]) -> None:
    """Store results, except those that are there already and those whose text has changed meanwhile.

    A column that a part lacks is NULL.
    """
    import pyarrow

    session.rows("SET preserve_insertion_order = false")  # or DuckDB would copy the parts once more, to line them up
    for table, parts in batch.items():
        rows = pyarrow.concat_tables([as_table(table, []), *parts], promote_options="permissive")
        key, rest = _COLUMNS[table]
        same = " AND ".join(f"s.{column} IS NOT DISTINCT FROM r.{column}" for column in key.split())
        numbers = rows["text_id"].to_numpy()
        within = f"BETWEEN {numbers.min()} AND {numbers.max()}"  # or the joins would go through every text
        stored = f"(SELECT * FROM {table} WHERE text_id {within})"
        # The joins see only the keys, since they would copy every other column several times.
        keys = rows.select(f"{key} inputs".split()).append_column("number", pyarrow.array(np.arange(len(rows))))
        with session.registered(keys):
            new = session.arrow(
                f"""SELECT number FROM (SELECT * REPLACE (first::VARCHAR AS first) FROM batch) r {_is_current(table)}
                    ANTI JOIN {stored} s ON {same} WHERE b.text_id {within}"""
            )
        rows = rows.select(f"{key} {rest} inputs".split())
        with session.registered(rows if len(new) == len(rows) else rows.take(new["number"])):
            session.rows(f"INSERT INTO {table} BY NAME FROM batch")


_MISSING = """WITH chosen AS (SELECT * FROM text_status WHERE {cause} IS NULL),
scored AS (
    SELECT text_id, units, metric_id, inputs, is_searched, is_counted
    FROM text_methods JOIN base_inputs USING (text_id, metric_id) WHERE {cause} IS NULL
),
spaces AS (
    SELECT DISTINCT text_id, first FROM reference_orderings
    UNION ALL
    SELECT text_id, if($start = 'fixed', named_first, NULL) FROM chosen
    WHERE refs = 0 AND ($start = 'free' OR named_first IS NOT NULL)
),
wanted AS (
    SELECT 'base_counts' AS kind, text_id, metric_id, r.first, orderer_id, xor(inputs, digest) AS inputs
    FROM scored JOIN reference_orderings r USING (text_id)
    ANTI JOIN (FROM base_counts WHERE method = 'exact' OR (samples = $samples AND seed = $seed)) k
      ON k.text_id = r.text_id AND k.metric_id = scored.metric_id AND k.orderer_id = r.orderer_id
     AND k.first IS NOT DISTINCT FROM r.first AND (k.method = 'exact') = is_counted
    WHERE $counts AND r.positions IS NULL
    UNION ALL
    SELECT 'base_best_orders', text_id, metric_id, first, NULL, inputs
    FROM scored JOIN spaces s USING (text_id)
    ANTI JOIN base_best_orders k
      ON k.text_id = s.text_id AND k.metric_id = scored.metric_id AND k.first IS NOT DISTINCT FROM s.first
    WHERE $best AND is_searched
    UNION ALL
    SELECT 'base_permutation_scores', text_id, metric_id, first, NULL, inputs
    FROM scored JOIN spaces s USING (text_id)
    ANTI JOIN base_permutation_scores k
      ON k.text_id = s.text_id AND k.metric_id = scored.metric_id AND k.first IS NOT DISTINCT FROM s.first
    WHERE units <= $store_permutations
    UNION ALL
    SELECT 'base_baselines', text_id, NULL, s.first, NULL, inputs
    FROM chosen JOIN spaces s USING (text_id) JOIN base_baseline_inputs USING (text_id)
    ANTI JOIN (FROM base_baselines WHERE random_orders = $draws AND seed = if($draws = 0, 0, $seed)) k
      ON k.text_id = s.text_id AND k.first IS NOT DISTINCT FROM s.first
    WHERE $best AND (refs > 1 OR chosen.units <= $exact_up_to)
),
lacking AS (SELECT text_id, units FROM chosen SEMI JOIN wanted USING (text_id))
SELECT (SELECT count(*) FROM lacking) AS texts_left, units, text_id, wanted.* EXCLUDE (text_id), NULL AS aim
FROM wanted JOIN (FROM lacking ORDER BY units DESC, text_id LIMIT $page) USING (text_id)"""


def missing(selection: "Selection", purpose: "Purpose", *, counts: bool, best: bool, page: int) -> "pyarrow.Table":
    """The needs of the `page` longest texts that lack something.

    A row has the number of `texts_left`, its text's `units` and `text_id`, and then the fields of a `Need`.
    `counts` asks for classification rates, and `best` for BestOrders and the random baseline.
    """
    parameters = selection.parameters | {"counts": counts, "best": best, "page": page}
    return selection.session.select("text_methods", parameters, _MISSING.format(cause=purpose.value)).to_arrow_table()


# A rate is refined to the precision that was asked for, and then a stage further while a test of it is open.
_UNREFINED = """WITH tested AS (
    FROM rate_signs WHERE is_open AND len($subjects::VARCHAR[]) > 0
),
asked AS (
    SELECT a_text_id AS text_id, a AS metric, stage + 1 AS stage FROM tested
    UNION SELECT b_text_id, b, stage + 1 FROM tested
),
wanted AS (
    FROM reference_rates
    WHERE method IS NULL AND (stage = 0 OR (text_id, metric, stage) IN (SELECT (text_id, metric, stage) FROM asked))
)
SELECT (SELECT count(DISTINCT text_id) FROM wanted) AS texts_left, units, text_id,
       'base_counts', metric_id, first, orderer_id, inputs, aim
FROM wanted
WHERE text_id IN (SELECT text_id FROM wanted GROUP BY text_id, units ORDER BY units DESC, text_id LIMIT $page)
ORDER BY units DESC, text_id"""


def unrefined(selection: "Selection", subjects: Sequence[str], page: int) -> "pyarrow.Table":
    """Like `missing`, for the sampled rates that miss the precision.

    `subjects` are the metrics that sign tests set against the later ones, or against themselves on a second corpus.
    """
    parameters = selection.parameters | {"subjects": list(subjects), "page": page}
    return selection.session.select("rate_signs", parameters, _UNREFINED).to_arrow_table()


def by_text(session: Session, rows: "pyarrow.Table") -> dict[int, list[Need]]:
    """The needs of each text, from the rows of `missing` or `unrefined`."""
    sql = "SELECT text_id, orderer_id, units FROM base_orderings SEMI JOIN batch USING (text_id, orderer_id)"
    with session.registered(rows.select(["text_id", "orderer_id"])):
        references = {(text_id, orderer_id): units for text_id, orderer_id, units in session.rows(sql)}
    needs: dict[int, list[Need]] = {}
    columns = (column.to_pylist() for column in rows.columns[2:])
    for text_id, table, metric_id, first, orderer_id, inputs, precision in zip(*columns, strict=True):
        ordering = references.get((text_id, orderer_id), [])
        needs.setdefault(text_id, []).append(Need(table, metric_id, first, orderer_id, inputs, precision, ordering))
    return needs


def sizes(session: Session, ids: Sequence[int]) -> dict[int, tuple[int, int]]:
    """Each text's numbers of units and of stored pair scores."""
    rows = session.rows(
        """SELECT text_id, units, units::BIGINT * units * count(feature)
           FROM base_texts LEFT JOIN base_pair_scores USING (text_id)
           WHERE text_id IN (SELECT unnest($ids::INTEGER[])) GROUP BY text_id, units""",
        ids=corpora.id_list(ids),
    )
    return {text_id: (units, pair_scores) for text_id, units, pair_scores in rows}
