"""Connecting to a DuckDB file that other processes may hold."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb

from corpusdb import environment
from corpusdb.errors import DatabaseError

Connection = duckdb.DuckDBPyConnection

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
_LEAST_MEMORY = 128 << 20  # with less, DuckDB cannot hold a block of each column that it writes
_QUIET_SECONDS = 2


@contextmanager
def connected(path: Path, read_only: bool, shown: str, tell: Callable[[str], None]) -> Iterator[Connection]:
    """Wait for whoever holds the file, and say so if that takes long."""
    began, told = time.monotonic(), False
    while True:
        try:
            connection = _connect(path, read_only)
            break
        except duckdb.IOException as error:
            if not re.search(r"Could not set lock|already open in", str(error)):
                raise
            holder = re.search(r"(?:held|open) in\s+(.*?\(PID \d+\))", str(error))
        who, waited = holder[1] if holder else "another process", time.monotonic() - began
        if waited >= environment.wait_seconds():
            raise DatabaseError(f"{shown} is held by {who}. Let that finish, or close it.")
        if waited > _QUIET_SECONDS and not told:
            tell(f"Waiting for {shown}, which is held by {who}.")
            told = True
        time.sleep(0.01 + os.urandom(1)[0] / 10_000)  # at random, so that rivals do not keep in step
    with closing(connection):
        connection.execute("SET enable_progress_bar = false")
        yield connection


def _connect(path: Path, read_only: bool) -> Connection:
    # DuckDB would derive this folder's name from the prefixed path below. Each reader needs its own.
    settings = _SETTINGS | {"temp_directory": f"{path}.{os.getpid()}.tmp"}
    if (limit := environment.memory_limit()) is not None:
        # The other half is for the rows that Python holds. DuckDB puts what does not fit on the disk.
        settings["memory_limit"] = f"{max(limit // 2, _LEAST_MEMORY)}B"
    while True:
        before = os.stat(path) if path.exists() else None
        # Without the prefix DuckDB would take a CSV or SQLite file too, and open and close it to see which it is.
        connection = duckdb.connect(f"duckdb:{path}", read_only=read_only, config=settings)
        if before is None or os.path.samestat(before, os.stat(path)):
            return connection
        connection.close()  # a purge has put a new file there, and the lock may be on the old one
