"""Where the bundled files are, and how a file is written whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from corpusdb import journal
from corpusdb.errors import InputError, UsageError
from corpusdb.words import listing

StrPath = str | os.PathLike[str]
Content = str | bytes | Iterator[str]  # of a file: whole, or in pieces that are made as they are written

_DUCKDB_MAGIC = b"DUCK"  # after a checksum of eight bytes
# Windows takes these names for devices, in any letter case and with any ending.
_DEVICE = re.compile(r"\A(con|prn|aux|nul|(com|lpt)[0-9¹²³])(?=\.|\Z)", re.IGNORECASE)
# The endings of the formats that are not simply named after theirs.
_ENDINGS = {
    "table": ["txt"],
    "markdown": ["md", "markdown"],
    "latex": ["tex"],
    "html": ["html", "htm"],
    "jsonl": ["jsonl", "ndjson", "json"],
}
_NO_FORMAT = re.compile(r"|\.(log|out|bak|tmp|dat|\d.*)", re.IGNORECASE)  # endings, as that of rates-0.5


def bundled(name: str) -> Path:
    """The folder `data`, `migrations` or `queries`: inside an installed package, or beside a checkout's."""
    package = Path(__file__).resolve().parent
    inside = package / "bundled" / name
    return inside if inside.is_dir() else package.parent / name


def portable_stems(names: Iterable[str]) -> list[str]:
    """A file name without an ending for each name. Linux, macOS and Windows accept them all, and tell them apart."""
    stems: dict[str, str] = {}  # by their spelling without letter case
    for name in names:
        safe = re.sub(r"[^\w.@+-]+", "_", name).strip(".-")[:50] or "_"
        stem = safe = _DEVICE.sub(r"\1_", safe)
        copies = 1
        while (caseless := stem.upper().casefold()) in stems:  # Windows compares capitals, where ı and i are one
            copies += 1
            stem = f"{safe}-{copies}"
        stems[caseless] = stem
    return list(stems.values())


def descriptor_of(path: StrPath) -> int | None:
    """The descriptor by which this process already has the file open, under any name, or None.

    Closing any handle on a file drops all the locks that the process holds on it, DuckDB's too. So a file
    that is open must not be opened again. Windows ties a lock to its handle, and has no /dev/fd.
    """
    with suppress(OSError):
        wanted = os.stat(path)
        for descriptor in map(int, os.listdir("/dev/fd")):
            with suppress(OSError):
                if os.path.samestat(os.fstat(descriptor), wanted):
                    return descriptor
    return None


def is_database(path: StrPath) -> bool:
    """Whether this is a DuckDB file. Call this before opening a file that a user names, since it drops no lock."""
    if not os.path.isfile(path):
        return False
    try:
        if (descriptor := descriptor_of(path)) is not None:
            return os.pread(descriptor, 12, 0)[8:] == _DUCKDB_MAGIC
        with open(path, "rb") as file:
            return file.read(12)[8:] == _DUCKDB_MAGIC
    except OSError:
        return False


def beside(path: Path) -> Path:
    """A hidden, unused name in the same folder, from which a finished file can be moved to `path`."""
    return path.with_name(f".{path.name[:80]}.{os.urandom(4).hex()}.part")


def check_output(path: StrPath, database: StrPath | None = None) -> None:
    """Refuse an output that cannot be written, or that would destroy a database."""
    target = Path(os.path.realpath(path))
    ours = [] if database is None else [os.path.realpath(database) + end for end in ("", ".wal")]
    is_log = target.suffix == ".wal" and is_database(target.with_suffix(""))
    if str(target) in ours or is_log or is_database(target):
        raise InputError("this is a database, and output never overwrites one. Name another file.", str(path))
    if os.path.isdir(target):
        raise InputError("this is a folder. Name a file in it.", str(path))
    if not os.path.isdir(target.parent):
        raise InputError("its folder does not exist. Create the folder, or name another.", str(path))


def format_of(path: StrPath | None, formats: Sequence[str], flag: str | None = "--format") -> str:
    """The one of `formats` that an output's ending asks for, or the first if its ending names no format.

    Any other ending is refused. `flag` is the option that chooses a format whatever the ending, if there is one.
    """
    ending = Path(path or "").suffix
    if path is None or _NO_FORMAT.fullmatch(ending):
        return formats[0]
    check_output(path)
    by_ending = {f".{own}": format for format in formats for own in _ENDINGS.get(format, [format])}
    if ending.lower() in by_ending:
        return by_ending[ending.lower()]
    remedy = f"End the name in {listing(by_ending, len(by_ending), 'or')}" + (f", or give {flag}." if flag else ".")
    if ending.lower() == ".pdf" and "html" in formats:
        remedy += " A browser prints the HTML as PDF."
    raise UsageError(f"{os.fspath(path)}: this cannot be written as {ending}. {remedy}")


@contextmanager
def replacing(path: StrPath, database: StrPath | None = None) -> Iterator[Path]:
    """A scratch file to write to, which takes the place of `path` only if the block succeeds."""
    check_output(path, database)
    stream = os.path.exists(path) and not os.path.isfile(path)  # a device or a pipe is not ours to replace
    target = Path(os.path.realpath(path))
    scratch = Path(path) if stream else beside(target)
    try:
        yield scratch
        if not stream:
            if target.exists():
                shutil.copymode(target, scratch)
            os.replace(scratch, target)
            journal.note_file(os.fspath(path))
    except BrokenPipeError:
        raise
    except OSError as error:
        problem = f"cannot be written ({error.strerror or error}). Check the folder's permissions and space."
        raise InputError(problem, str(path)) from error
    finally:
        if not stream:
            with suppress(OSError):
                scratch.unlink()


def pieces(content: Content) -> Iterable[str | bytes]:
    return [content] if isinstance(content, str | bytes) else content


def write_file(path: StrPath, content: Content, database: StrPath | None = None) -> None:
    with replacing(path, database) as scratch, scratch.open("wb") as file:
        for piece in pieces(content):
            file.write(piece.encode() if isinstance(piece, str) else piece)
