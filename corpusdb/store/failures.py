"""Turning what DuckDB and the system report about a database into one of our messages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from corpusdb.errors import DatabaseError, LimitError

_NOT_WRITTEN = re.compile(
    r"No space left|File too large|quota exceeded|No usable temp|Could not (write|fsync|truncate)", re.I
)
_FORBIDDEN = re.compile(r"Permission denied|Read-only file system|Operation not permitted|Access is denied")
_IN_USE = re.compile(r"being used by another process")
_DAMAGED = re.compile(r"Corrupt database file|Could not read enough bytes")


def foreign(shown: str) -> DatabaseError:
    return DatabaseError(f"{shown} is not a corpusdb database, and was left as it is. Give another --db.")


def held_here(shown: str) -> DatabaseError:
    return DatabaseError(f"{shown} is held by a DuckDB connection of this very process. Close that connection.")


def is_circumstantial(error: Exception) -> bool:
    """Whether the file, the machine or the user stopped a statement, so that the statement is not at fault."""
    if _is_interrupt(error) or isinstance(error, duckdb.OutOfMemoryException | MemoryError):
        return True
    return any(pattern.search(first_line(error)) for pattern in (_NOT_WRITTEN, _DAMAGED))


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


@contextmanager
def explained(shown: str) -> Iterator[None]:
    """`shown` is the database's name as the user gave it."""
    try:
        yield
    except (duckdb.Error, OSError, RuntimeError, UnicodeDecodeError) as error:
        if _is_interrupt(error):
            raise KeyboardInterrupt from None
        if isinstance(error, BrokenPipeError | RuntimeError):
            raise
        cause = first_line(error)
        if isinstance(error, duckdb.OutOfMemoryException):
            remedy = "Free some, or raise CORPUSDB_MEMORY if it is set."
            raise LimitError(f"The database ran out of memory ({cause}). {remedy}") from error
        if "not a valid DuckDB database file" in cause:
            raise foreign(shown) from None
        if "already attached" in cause:
            raise held_here(shown) from None
        raise DatabaseError(f"{shown} {_problem(error, cause)}.") from error


def _is_interrupt(error: Exception) -> bool:
    return isinstance(error, duckdb.InterruptException) or str(error) == "Query interrupted"


def _problem(error: Exception, cause: str) -> str:
    if _NOT_WRITTEN.search(cause):
        return f"could not be written ({cause}). It is intact: free some space and run this again"
    if _IN_USE.search(cause):
        return f"is held by another program ({cause}). It is intact: close that program, and run this again"
    if _FORBIDDEN.search(cause) or isinstance(error, PermissionError):
        return f"is not open to you, or is read-only ({cause}). Change the permissions, or use a copy"
    if "Failed to create directory" in cause:
        return f"is intact, but needed room beside it ({cause}). Raise CORPUSDB_MEMORY, or use a copy elsewhere"
    if re.search("version number|newer version", cause):
        return "was written by a newer DuckDB. Upgrade the duckdb package"
    if isinstance(error, duckdb.InternalException):
        return f"met a fault in DuckDB ({cause}). Run this again; if it recurs, the file may be damaged"
    if isinstance(error, duckdb.BinderException | duckdb.ParserException | duckdb.DataError | duckdb.IntegrityError):
        return f"refused a statement ({cause}). If `check` finds the file sound, the fault is corpusdb's"
    return f"is damaged ({cause}). It was left as it is: restore a backup"
