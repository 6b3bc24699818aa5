"""The fourth format: a judgement of a text as written names the order that was judged.

It also makes room for the number of points on a rating's scale, the raters whose rows gave a field of metadata, the
place of a mention, an ordering's sentence boundaries, and a model's measures of whole texts.
Every change can still be undone and redone. The rows that the history saved lack the new columns, so those must allow
NULL.
"""

from pathlib import Path

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

# For each table of judgements: the SQL that names a row's slot in the history, and each column that names an orderer,
# with the column that holds their ordering.
JUDGEMENTS = {
    "base_ratings": ("json_array(rater, scale, orderer)", {"orderer": "units"}),
    "base_preferences": (
        "json_array(rater, scale, left_orderer, right_orderer)",
        {"left_orderer": "left_units", "right_orderer": "right_units"},
    ),
}

# The order of a text's units in each saved version. A change that stands has saved the version before it, and one that
# is undone has saved the version after it.
SAVED_ORDERS = """
    CREATE TEMP TABLE saved_orders AS
    SELECT owner_id AS text_id, change_id, undone,
           list(saved ->> 'unit' ORDER BY (saved ->> 'position')::INTEGER) AS units
    FROM base_undo JOIN base_changes USING (change_id)
    WHERE table_name = 'base_units' AND saved IS NOT NULL
    GROUP BY ALL"""

# The order that the text had just after the change that filled a slot. `saved_by` is the change that saved the slot's
# rows, or NULL for the rows that are in it now. If some of those units have gone since, the present order is taken.
JUDGED_ORDERS = """
    CREATE OR REPLACE TEMP TABLE judged_orders AS
    WITH saved AS (
        SELECT DISTINCT owner_id AS text_id, part, change_id, undone, rests_on
        FROM base_undo JOIN base_changes USING (change_id) WHERE table_name = '{table}'
    ),
    slots AS (
        SELECT text_id, part, change_id AS saved_by, undone, rests_on FROM saved
        UNION ALL
        SELECT DISTINCT text_id, {part}::VARCHAR, NULL, false, NULL FROM {table}
    ),
    filled AS (
        SELECT *, (SELECT coalesce(max(change_id), 0) FROM saved e
                   WHERE e.text_id = s.text_id AND e.part = s.part AND NOT e.undone
                     AND (s.saved_by IS NULL OR e.change_id < s.saved_by)) AS filled_by
        FROM slots s
    ),
    orders AS (
        SELECT s.text_id, s.part, s.saved_by, now.units AS now,
               coalesce(
                   arg_max(o.units, o.change_id) FILTER (
                       s.undone AND o.undone AND (o.change_id = s.saved_by OR o.change_id IN s.rests_on)),
                   arg_min(o.units, o.change_id) FILTER (
                       NOT o.undone AND if(s.undone, o.change_id NOT IN s.rests_on, o.change_id > s.filled_by)),
                   now.units) AS judged
        FROM filled s
        LEFT JOIN saved_orders o USING (text_id)
        LEFT JOIN (SELECT text_id, list(unit ORDER BY position) AS units FROM base_units GROUP BY text_id) now
             USING (text_id)
        GROUP BY s.text_id, s.part, s.saved_by, now.units
    )
    SELECT text_id, part, saved_by, if(saved_by IS NULL AND NOT list_has_all(now, judged), now, judged) AS judged
    FROM orders"""


def run(statement: str) -> None:
    op.get_bind().exec_driver_sql(statement)


def _name_the_original() -> None:
    """A rating of the text as written had NULL for its orderer. The table is made anew, to forbid that."""
    run("ALTER TABLE base_ratings RENAME TO former_ratings")
    run(
        """CREATE TABLE base_ratings (
               text_id INTEGER NOT NULL, rater VARCHAR NOT NULL, scale VARCHAR NOT NULL, rating DOUBLE NOT NULL,
               orderer VARCHAR NOT NULL, run VARCHAR, units VARCHAR[], note VARCHAR, seconds DOUBLE, points INTEGER)"""
    )
    run(
        """INSERT INTO base_ratings BY NAME
           SELECT * REPLACE (coalesce(orderer, 'original') AS orderer) FROM former_ratings"""
    )
    run("DROP TABLE former_ratings")
    run(
        """UPDATE base_undo
           SET part = json_array(part ->> 0, part ->> 1, 'original'),
               saved = if(saved IS NULL, NULL, json_merge_patch(saved, json_object('orderer', 'original')))
           WHERE table_name = 'base_ratings' AND if(json_valid(part), part ->> 2, '') IS NULL"""
    )


def _fill_in_judged_orders() -> None:
    run(SAVED_ORDERS)
    for table, (part, sides) in JUDGEMENTS.items():
        run(JUDGED_ORDERS.format(table=table, part=part))
        for orderer, units in sides.items():
            run(
                f"""UPDATE {table} SET {units} = judged FROM judged_orders j
                    WHERE {orderer} = 'original' AND j.text_id = {table}.text_id AND j.part = {part}::VARCHAR
                      AND saved_by IS NULL"""
            )
            run(
                f"""UPDATE base_undo SET saved = json_merge_patch(saved, json_object('{units}', judged))
                    FROM judged_orders j
                    WHERE table_name = '{table}' AND (saved ->> '{orderer}') = 'original'
                      AND j.text_id = owner_id AND j.part = base_undo.part AND saved_by = change_id"""
            )
    run("DROP TABLE saved_orders")
    run("DROP TABLE judged_orders")


def _drop_rounded_results() -> None:
    """Pair scores and scorers' values were rounded to four places, so what was computed from them may be wrong."""
    rounded = """SELECT (text_id, metric_id) FROM base_pair_scores JOIN base_metrics ON 'scores:' || feature IN needs
                 WHERE list_bool_or([round(score, 4) <> score FOR score IN scores])"""
    of_scorers = "SELECT metric_id FROM base_metrics WHERE json_exists(learnt, '$.call')"
    for table in ("base_counts", "base_best_orders", "base_permutation_scores"):
        run(f"DELETE FROM {table} WHERE (text_id, metric_id) IN ({rounded}) OR metric_id IN ({of_scorers})")
    run("DELETE FROM base_checkpoints")


def upgrade() -> None:
    op.add_column("base_orderings", sa.Column("sentence_sizes", sa.ARRAY(sa.Integer())))
    op.add_column("base_mentions", sa.Column("start", sa.Integer()))
    run("CREATE TABLE base_field_raters (text_id INTEGER NOT NULL, field VARCHAR NOT NULL, rater VARCHAR NOT NULL)")
    run("CREATE TABLE base_untraced_changes (change_id INTEGER NOT NULL)")
    run("INSERT INTO base_untraced_changes SELECT change_id FROM base_changes")
    run(
        """CREATE TABLE base_text_measures (
               text_id INTEGER NOT NULL, measure VARCHAR NOT NULL, value DOUBLE NOT NULL, producer VARCHAR,
               producer_version VARCHAR, digest BIGINT NOT NULL, units_digest BIGINT NOT NULL)"""
    )
    op.add_column("base_best_orders", sa.Column("real_score", sa.ARRAY(sa.Double())))
    op.add_column("base_permutation_scores", sa.Column("real_scores", sa.ARRAY(sa.Double())))
    op.add_column("base_permutation_scores", sa.Column("bits", sa.Integer()))
    _drop_rounded_results()
    _name_the_original()
    _fill_in_judged_orders()
    views = Path(__file__).with_name("0004_views.sql").read_text(encoding="utf-8")
    for statement in views.split(";\n")[:-1]:
        run(statement)
