"""The third format: changes can be redone, and orderings can be partial, or one of several runs.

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
}


def run(statement: str) -> None:
    op.get_bind().exec_driver_sql(statement)


def upgrade() -> None:
    for table, columns in NEW_COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind))
    run("UPDATE base_changes SET step = change_id")
    views = Path(__file__).with_name("0003_views.sql").read_text(encoding="utf-8")
    for statement in views.split(";\n")[:-1]:
        run(statement)
