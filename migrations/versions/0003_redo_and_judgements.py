"""The third format: changes can be redone, orderings can be partial or one of several runs, and people can judge them.

Every stored result stays valid, and every change can still be undone. The rows that the history saved lack the
new columns, so those must allow NULL.
"""

from pathlib import Path

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

NEW_COLUMNS: dict[str, dict[str, sa.types.TypeEngine]] = {
    "base_changes": {"step": sa.Integer(), "rests_on": sa.ARRAY(sa.Integer())},
    "base_orderings": {
        "run": sa.String(),
        "positions": sa.ARRAY(sa.Integer()),
        "raw_answer": sa.String(),
        "failure_cause": sa.String(),
    },
    "base_pair_scores": {"producer_version": sa.String()},
    "base_ratings": {
        "orderer": sa.String(),
        "run": sa.String(),
        "units": sa.ARRAY(sa.String()),
        "note": sa.String(),
        "seconds": sa.Double(),
    },
}


def run(statement: str) -> None:
    op.get_bind().exec_driver_sql(statement)


def _add_judgements() -> None:
    # The history tells ratings apart by whose ordering they judge too, which is NULL for the text as written.
    run("UPDATE base_undo SET part = json_array(part ->> 0, part ->> 1, NULL) WHERE table_name = 'base_ratings'")
    run(
        """CREATE TABLE base_preferences (
               text_id INTEGER NOT NULL, rater VARCHAR NOT NULL, scale VARCHAR NOT NULL, left_orderer VARCHAR NOT NULL,
               right_orderer VARCHAR NOT NULL, choice VARCHAR NOT NULL, left_units VARCHAR[], right_units VARCHAR[],
               note VARCHAR, seconds DOUBLE)"""
    )
    run(
        """CREATE TABLE base_attention_checks (
               text_id INTEGER NOT NULL, rater VARCHAR NOT NULL, study VARCHAR NOT NULL, passed BOOL NOT NULL)"""
    )


def upgrade() -> None:
    for table, columns in NEW_COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind))
    run("UPDATE base_changes SET step = change_id")
    _add_judgements()
    views = Path(__file__).with_name("0003_views.sql").read_text(encoding="utf-8")
    for statement in views.split(";\n")[:-1]:
        run(statement)
