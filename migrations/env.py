"""Alembic's entry point.

corpusdb hands in its own connection. The `alembic` command gets a scratch database in memory, brought up to
date first, so that `revision --autogenerate` and `check` compare the metadata with the migrations and no
user's file is touched without a backup.
"""

from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import context
from alembic.migration import MigrationContext
from alembic.operations import Operations

from corpusdb.store.revisions import revisions
from corpusdb.store.schema import metadata


def is_emitted(item: Any, name: str | None, kind: str, reflected: bool, other: Any) -> bool:
    return kind not in ("foreign_key_constraint", "unique_constraint")


def prepare_revision(_context: Any, _revision: Any, scripts: list[Any]) -> None:
    """Number a new revision, and keep primary keys and the like out of the tables that it creates."""
    for script in scripts:
        script.rev_id = f"{int(revisions(Path(context.script.dir))[-1]) + 1:04d}"
        for operation in script.upgrade_ops.ops if script.upgrade_ops else ():
            if hasattr(operation, "columns"):
                operation.columns = [
                    sa.Column(column.name, column.type, nullable=column.nullable)
                    for column in operation.columns
                    if isinstance(column, sa.Column)
                ]


def scratch() -> sa.Connection:
    connection = sa.create_engine("duckdb+duckdb_sqlalchemy:///:memory:").connect()
    migration = MigrationContext.configure(connection)
    with Operations.context(migration):
        for script in reversed(list(context.script.walk_revisions())):
            script.module.upgrade()
    migration.stamp(context.script, "head")
    return connection


context.configure(
    connection=context.config.attributes.get("connection") or scratch(),
    target_metadata=metadata,
    include_object=is_emitted,
    process_revision_directives=prepare_revision,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
