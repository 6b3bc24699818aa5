"""Copying a database row by row into a new file, which then has no trace of the rows that were deleted."""

import os
from pathlib import Path

from corpusdb.store.locking import Connection
from corpusdb.store.quoting import identifier, string

_ROWS_AT_ONCE = 20_000


def copy_schema(source: Connection, target: Path) -> None:
    """Make the file `target` with the same tables and views, a user's own among them, and no rows."""
    with source.cursor() as cursor:  # one transaction cannot write two databases
        [(name,)] = cursor.execute("SELECT current_database()").fetchall()
        fresh = identifier(f"{name} anew")
        cursor.execute(f"ATTACH {string(str(target))} AS {fresh} (TYPE duckdb)")
        cursor.execute(f"COPY FROM DATABASE {identifier(name)} TO {fresh} (SCHEMA)")
        cursor.execute(f"CHECKPOINT {fresh}")  # DETACH would do it, and not say why it failed
        cursor.execute(f"DETACH {fresh}")


def copy_rows(source: Connection, target: Connection) -> None:
    """Copy the rows as the open transaction of `source` sees them."""
    source.execute("SET arrow_lossless_conversion = true")
    tables = "SELECT schema_name, table_name FROM duckdb_tables() WHERE NOT temporary ORDER BY table_oid"
    target.begin()
    for names in source.execute(tables).fetchall():
        table = ".".join(map(identifier, names))
        for batch in source.execute(f"FROM {table}").to_arrow_reader(_ROWS_AT_ONCE):
            target.register("batch", batch.__arrow_c_stream__())
            target.execute(f"INSERT INTO {table} FROM temp.batch")
    target.commit()
    target.execute("CHECKPOINT")


def move_durably(scratch: Path, target: Path) -> None:
    """Replace `target`, so that not even a power cut brings the old file back."""
    os.replace(scratch, target)
    if os.name == "posix":  # where the new name is on disk only once its folder is
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
