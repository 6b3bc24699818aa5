"""Opening the database file: only for as long as a job needs it, and never a file that is not ours.

A writer locks out every other process, so nothing holds a connection while it computes.
"""

import glob
import os
import shutil
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb

from corpusdb import journal
from corpusdb.errors import DatabaseError
from corpusdb.files import StrPath, beside, descriptor_of, is_database
from corpusdb.store import failures, locking, rewriting, sql_guard
from corpusdb.store.locking import Connection
from corpusdb.store.revisions import revisions
from corpusdb.store.session import Session

# DuckDB's file lock belongs to the whole process, and closing any handle on the file drops it. So threads
# take turns, and a read inside a read shares its connection.
_THREAD_LOCKS: dict[Path, threading.RLock] = defaultdict(threading.RLock)
_READERS: dict[Path, Connection] = {}


def _wal(path: Path) -> Path:
    return path.with_name(path.name + ".wal")


def _discard(scratch: Path) -> None:
    for path in (scratch, _wal(scratch)):
        with suppress(OSError):
            path.unlink()


class _NotUpgraded(DatabaseError):
    """A migration failed, and was rolled back."""


class Store:
    """One database file. `tell` receives a line about each wait and each backup."""

    def __init__(self, path: StrPath, tell: Callable[[str], None]) -> None:
        self.shown, self.path, self._tell = os.fspath(path), Path(os.path.realpath(path)), tell
        self._checked: tuple[int, int] | None = None  # the file's stamp when its views and macros were found safe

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
    def reading_files(self) -> Iterator[Session]:
        """Like `reading`, for a query that may need only files. If there is no database yet, none is made."""
        if self.exists():
            with self.reading() as session:
                yield session
            return
        with (
            failures.explained(self.shown),
            tempfile.TemporaryDirectory(prefix="corpusdb-") as folder,
            self._connected(Path(folder) / "empty.duckdb", read_only=False) as connection,
        ):
            yield Session(connection)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction, committed if the block succeeds. An older file is upgraded first."""
        self.upgrade()
        with self._open(read_only=False) as connection:
            self._revision(connection)  # a newer corpusdb may have come between
            connection.begin()
            yield (session := Session(connection))
            with journal.storing(session.outcome):
                connection.commit()

    @contextmanager
    def erasing(self) -> Iterator[Session]:
        """Like `writing`, but what the block deletes is gone from the file's bytes too.

        The transaction is never committed. What it sees is copied to a new file, which takes the old one's
        place in one step. Both are locked until then, and the old one is let go first, since closing it
        deletes whatever log stands under its name. An upgrade keeps no backup, which would hold what is erased.
        """
        self.upgrade(keep_backup=False)
        scratch = beside(self.path)
        with _THREAD_LOCKS[self.path], failures.explained(self.shown), ExitStack() as cleanup:
            cleanup.callback(_discard, scratch)
            with ExitStack() as new_file, self._open(read_only=False) as old:
                self._revision(old)
                old.execute("CHECKPOINT")
                old.begin()
                yield (session := Session(old))
                rewriting.copy_schema(old, scratch)
                shutil.copymode(self.path, scratch)
                rewriting.copy_rows(old, new_file.enter_context(self._connected(scratch, read_only=False)))
                old.rollback()
                with suppress(PermissionError), journal.storing(session.outcome):
                    rewriting.move_durably(scratch, self.path)
                    return
                last_change = self._last_change(old)
            self._replace_once_closed(scratch, last_change, session.outcome)

    def _replace_once_closed(self, scratch: Path, last_change: object, outcome: str | None) -> None:
        """Windows replaces no file that is open. Closing both lets another writer in, whose change must not go."""
        with self._open(read_only=True) as connection:
            if self._last_change(connection) != last_change:
                raise DatabaseError(f"{self.shown} was changed meanwhile, and nothing was erased. Run this again.")
        with journal.storing(outcome):
            rewriting.move_durably(scratch, self.path)

    def _last_change(self, connection: Connection) -> object:
        return connection.execute("SELECT max(step) FROM base_changes").fetchall()

    def is_current(self) -> bool:
        """Whether the file has the newest format."""
        with self._open(read_only=True) as connection:
            return self._revision(connection) == revisions()[-1]

    def copies(self) -> list[Path]:
        """The backups beside the file, and copies that a killed command left unfinished."""
        name = glob.escape(self.path.name)
        found = [*self.path.parent.glob(f"{name}.*"), *self.path.parent.glob(f".{name}.*.part")]
        return sorted(filter(is_database, found))

    @contextmanager
    def dry_run(self, create: bool) -> Iterator[Session]:
        """Like `writing`, on a copy that is thrown away. Even a transaction that is rolled back can alter a file."""
        with failures.explained(self.shown), tempfile.TemporaryDirectory(prefix="corpusdb-") as folder:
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

    def upgrade(self, keep_backup: bool = True) -> tuple[str, str, Path | None]:
        """The format before and after, and the backup if one was made."""
        with self._open(read_only=True) as connection:
            before, after = self._revision(connection), revisions()[-1]
            if before == after:
                return before, after, None
            self.check_writable()
            backup = self._back_up(before) if keep_backup else None
        message = f"Upgraded {self.shown} from format {before} to {after}."
        if backup:
            message += f" The old file is kept as {backup.name}."
        try:
            with self._open(read_only=False) as connection, journal.storing(message, finishes=False):
                self._migrate(connection)
        except _NotUpgraded:
            if backup:
                backup.unlink()  # or each attempt would leave another copy of the unchanged file
            raise
        self._tell(message)
        return before, after, backup

    def _back_up(self, revision: str) -> Path:
        names = (f"{self.path.name}.{revision}{f'.{n}' if n else ''}.backup" for n in range(10_000))
        backup = next(path for path in map(self.path.with_name, names) if not path.exists())
        with self._building(backup) as scratch:
            self._copy(scratch)
        return backup

    def create(self) -> None:
        """Make an empty database, unless the file exists. No other process ever sees it half made."""
        if self.exists():
            return
        if not os.path.isdir(self.path.parent):
            raise DatabaseError(f"The folder of {self.shown} does not exist. Create it, or give another --db.")
        self.check_writable()
        if _wal(self.path).exists() and not self.exists():
            raise DatabaseError(f"{self.shown}.wal is left from a database that is gone. Move it away first.")
        with (
            failures.explained(self.shown),
            self._building(self.path) as scratch,
            self._connected(scratch, read_only=False) as connection,
        ):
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
            _discard(scratch)

    def _copy(self, target: Path) -> None:
        """Copy the database, which must be open for reading, with its log folded in.

        The lock lasts until the last byte is read, and no longer: do not use the connection afterwards.
        """
        if _wal(self.path).exists():
            shutil.copyfile(_wal(self.path), _wal(target))
        shutil.copyfile(self.path, target)
        if _wal(target).exists():
            with self._connected(target, read_only=False) as connection:
                connection.execute("CHECKPOINT")

    def _migrate(self, connection: Connection) -> None:
        from corpusdb.store.migrate import migrate

        try:
            migrate(connection)
        except Exception as error:
            if failures.is_circumstantial(error):
                raise
            raise _NotUpgraded(
                f"{self.shown} could not be upgraded ({failures.first_line(error)}), and is unchanged. Run `check` "
                "on it with the version of corpusdb that wrote it."
            ) from error

    @contextmanager
    def _open(self, read_only: bool) -> Iterator[Connection]:
        with _THREAD_LOCKS[self.path], failures.explained(self.shown):
            if read_only and self.path in _READERS:
                yield _READERS[self.path]
                return
            if not self.exists():
                raise DatabaseError(
                    f"There is no database at {self.shown}. Make one with `corpusdb ingest`, or give --db."
                )
            if not self.path.is_file():
                raise DatabaseError(f"{self.shown} is not a file. Give --db the name of a database file.")
            if descriptor_of(self.path) is not None:  # even DuckDB's own opening and closing would drop its lock
                raise failures.held_here(self.shown)
            if not read_only:
                self.check_writable()
            with self._connected(self.path, read_only) as connection:
                if self._checked != self._stamp():
                    sql_guard.check_database(connection, self.shown)
                    self._checked = self._stamp()
                if read_only:
                    _READERS[self.path] = connection
                try:
                    yield connection
                finally:
                    _READERS.pop(self.path, None)
            if not read_only:
                self._checked = self._stamp()  # our own changes need no check, which takes longer than most of them

    def _stamp(self) -> tuple[int, int]:
        status = os.stat(self.path)
        return status.st_ino, status.st_mtime_ns

    def _connected(self, path: Path, read_only: bool) -> AbstractContextManager[Connection]:
        return locking.connected(path, read_only, self.shown, self._tell)

    def _revision(self, connection: Connection) -> str:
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
            raise failures.foreign(self.shown) from None
        return found[0][0]

    def check_writable(self) -> None:
        for what, path in (("The folder of ", self.path.parent), ("", self.path)):
            if os.path.exists(path) and not os.access(path, os.W_OK):
                raise DatabaseError(
                    f"{what}{self.shown} is read-only, and this command must write. Work on a copy in another "
                    "folder, or change the permissions."
                )
