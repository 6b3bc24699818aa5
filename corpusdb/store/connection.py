"""Opening the database file: only for as long as a job needs it, and never a file that is not ours.

A writer locks out every other process, so nothing holds a connection while it computes.
"""

import os
import re
import shutil
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from corpusdb.errors import DatabaseError, LimitError, UsageError
from corpusdb.files import StrPath, beside, is_duckdb
from corpusdb.store.revisions import revisions
from corpusdb.store.session import Session

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
# DuckDB's file lock belongs to the whole process, and closing any handle on the file drops it.
_THREAD_LOCKS: dict[Path, threading.RLock] = defaultdict(threading.RLock)
_WRITE_FAILURE = re.compile(r"No space left|File too large|quota exceeded|Could not (write|fsync|truncate)", re.I)
_FORBIDDEN = re.compile(r"Permission denied|Read-only file system|Operation not permitted")


def _patience() -> float:
    setting = os.environ.get("CORPUSDB_WAIT") or "60"
    try:
        return float(setting)
    except ValueError:
        raise UsageError(f"CORPUSDB_WAIT is {setting!r}. Set it to a number of seconds.") from None


def _wal(path: Path) -> Path:
    return path.with_name(path.name + ".wal")


class Store:
    """One database file. `tell` receives a line about each wait and each backup."""

    def __init__(self, path: StrPath, tell: Callable[[str], None]) -> None:
        self.shown, self.path, self._tell = os.fspath(path), Path(os.path.realpath(path)), tell

    def exists(self) -> bool:
        return os.path.exists(self.path)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """A read-only session. An older file stays as it is, and a migrated copy is read instead."""
        with self._open(read_only=True) as connection:
            if self._revision(connection) == revisions()[-1]:
                yield Session(connection)
                return
            with tempfile.TemporaryDirectory(prefix="corpusdb-") as folder:
                self._copy(copy := Path(folder) / "copy.duckdb")
                with self._connected(copy, read_only=False) as migrating:
                    self._migrate(migrating)
                with self._connected(copy, read_only=True) as migrated:
                    yield Session(migrated)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction, committed if the block succeeds. An older file is upgraded first."""
        self.upgrade()
        with self._open(read_only=False) as connection:
            self._revision(connection)  # a newer corpusdb may have come between
            connection.begin()
            yield Session(connection)
            connection.commit()

    @contextmanager
    def rehearsing(self, create: bool) -> Iterator[Session]:
        """Like `writing`, on a copy that is thrown away. Even a transaction that is rolled back can alter a file."""
        with tempfile.TemporaryDirectory(prefix="corpusdb-") as folder, self._explained():
            copy, is_current = Path(folder) / "copy.duckdb", False
            if self.exists() or not create:
                with self._open(read_only=True) as connection:
                    is_current = self._revision(connection) == revisions()[-1]
                    self._copy(copy)
            with self._connected(copy, read_only=False) as connection:
                if not is_current:
                    self._migrate(connection)
                connection.begin()
                yield Session(connection)

    def upgrade(self) -> tuple[str, str, Path | None]:
        """The format before and after, and the backup if one was needed."""
        with self._open(read_only=True) as connection:
            before, after = self._revision(connection), revisions()[-1]
            if before == after:
                return before, after, None
            self.check_writable()
            names = (f"{self.path.name}.{before}{f'.{n}' if n else ''}.backup" for n in range(10_000))
            backup = next(path for path in map(self.path.with_name, names) if not path.exists())
            with self._building(backup) as scratch:
                self._copy(scratch)
        with self._open(read_only=False) as connection:
            self._migrate(connection)
        self._tell(f"Upgraded {self.shown} from format {before} to {after}. The old file is kept as {backup.name}.")
        return before, after, backup

    def create(self) -> None:
        """Make an empty database, unless the file exists. No other process ever sees it half made."""
        if self.exists():
            return
        if not os.path.isdir(self.path.parent):
            raise DatabaseError(f"The folder of {self.shown} does not exist. Create it, or give another --db.")
        self.check_writable()
        if _wal(self.path).exists() and not self.exists():
            raise DatabaseError(f"{self.shown}.wal is left from a database that is gone. Move it away first.")
        with self._explained(), self._building(self.path) as scratch, self._connected(scratch, False) as connection:
            self._migrate(connection)
            connection.execute("CHECKPOINT")

    @contextmanager
    def _building(self, target: Path) -> Iterator[Path]:
        """A scratch name that becomes `target` on success, unless that has come to exist meanwhile."""
        scratch = beside(target)
        try:
            yield scratch
            try:
                os.link(scratch, target)
            except OSError:  # it exists, or the file system has no links
                if not target.exists():
                    os.rename(scratch, target)
        finally:
            for path in (scratch, _wal(scratch)):
                with suppress(OSError):
                    path.unlink()

    def _copy(self, target: Path) -> None:
        """Copy the open database, with its log folded in."""
        if _wal(self.path).exists():
            shutil.copyfile(_wal(self.path), _wal(target))
        shutil.copyfile(self.path, target)
        if _wal(target).exists():
            with self._connected(target, read_only=False) as connection:
                connection.execute("CHECKPOINT")

    def _migrate(self, connection: duckdb.DuckDBPyConnection) -> None:
        from corpusdb.store.migrate import migrate

        try:
            migrate(connection)
        except (duckdb.ProgrammingError, duckdb.DataError, duckdb.IntegrityError) as error:
            cause = str(error).partition("\n")[0]
            raise DatabaseError(
                f"{self.shown} could not be upgraded ({cause}), and is unchanged. Run `check` on it with the "
                "version of corpusdb that wrote it."
            ) from error

    @contextmanager
    def _open(self, read_only: bool) -> Iterator[duckdb.DuckDBPyConnection]:
        with _THREAD_LOCKS[self.path], self._explained():
            if not self.exists():
                raise DatabaseError(
                    f"There is no database at {self.shown}. Make one with `corpusdb ingest`, or give --db."
                )
            if not self.path.is_file():
                raise DatabaseError(f"{self.shown} is not a file. Give --db the name of a database file.")
            with self.path.open("rb") as file:  # DuckDB would open a CSV file as well, or try SQLite
                if not is_duckdb(file.read(16)):
                    raise self._foreign()
            if not read_only:
                self.check_writable()
            with self._connected(self.path, read_only) as connection:
                yield connection

    @contextmanager
    def _connected(self, path: Path, read_only: bool) -> Iterator[duckdb.DuckDBPyConnection]:
        began, told = time.monotonic(), False
        while True:
            try:
                connection = duckdb.connect(str(path), read_only=read_only, config=_SETTINGS)
                break
            except duckdb.IOException as error:
                if not re.search(r"Could not set lock|already open in", str(error)):
                    raise
                holder = re.search(r"(?:held|open) in\s+(.*?\(PID \d+\))", str(error))
                who = holder[1] if holder else "another process"
                if time.monotonic() - began >= _patience():
                    raise DatabaseError(f"{self.shown} is held by {who}. Let that finish, or close it.") from None
                if time.monotonic() - began > 2 and not told:
                    self._tell(f"Waiting for {self.shown}, which is held by {who}.")
                    told = True
                time.sleep(0.01 + os.urandom(1)[0] / 10_000)
        try:
            connection.execute("SET enable_progress_bar = false")
            yield connection
        finally:
            connection.close()

    def _revision(self, connection: duckdb.DuckDBPyConnection) -> str:
        try:
            found = connection.execute("SELECT version_num FROM alembic_version").fetchall()
            if not (len(found) == 1 and found[0][0] in revisions()):
                connection.execute("SELECT 1 FROM cf_lists, classification LIMIT 0")  # every format has these
                raise DatabaseError(
                    f"{self.shown} has format {found[0][0] if found else 'none'}, from a newer corpusdb; this "
                    f"one reads up to {revisions()[-1]}. Upgrade corpusdb."
                )
            connection.execute("SELECT 1 FROM texts LIMIT 0")
        except (duckdb.CatalogException, duckdb.BinderException):
            raise self._foreign() from None
        return found[0][0]

    def _foreign(self) -> DatabaseError:
        return DatabaseError(f"{self.shown} is not a corpusdb database, and was left as it is. Give another --db.")

    def check_writable(self) -> None:
        for what, path in (("The folder of ", self.path.parent), ("", self.path)):
            if os.path.exists(path) and not os.access(path, os.W_OK):
                raise DatabaseError(
                    f"{what}{self.shown} is read-only, and this command must write. Work on a copy in another "
                    "folder, or change the permissions."
                )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn what DuckDB and the system report into one of our messages."""
        try:
            yield
        except (duckdb.Error, OSError, RuntimeError, UnicodeDecodeError) as error:
            if isinstance(error, duckdb.InterruptException) or str(error) == "Query interrupted":
                raise KeyboardInterrupt from None
            if isinstance(error, BrokenPipeError | RuntimeError):
                raise
            cause = str(error).partition("\n")[0]
            if isinstance(error, duckdb.OutOfMemoryException):
                raise LimitError(f"The database ran out of memory ({cause}). Free some, and run this again.") from error
            if _WRITE_FAILURE.search(cause):
                problem = f"could not be written ({cause}). It is intact: free some space and run this again"
            elif _FORBIDDEN.search(cause):
                problem = f"is not open to you, or is read-only ({cause}). Change the permissions, or use a copy"
            elif isinstance(error, duckdb.ConnectionException | duckdb.BinderException) and re.search(
                "different configuration|already attached", cause
            ):
                problem = "is held by a DuckDB connection of this very process. Close that connection"
            elif re.search("version number|newer version", cause):
                problem = "was written by a newer DuckDB. Upgrade the duckdb package"
            elif isinstance(error, duckdb.InternalException):
                problem = f"met a fault in DuckDB ({cause}). Run this again; if it recurs, the file may be damaged"
            else:
                problem = f"is damaged ({cause}). It was left as it is: restore a backup"
            raise DatabaseError(f"{self.shown} {problem}.") from error
