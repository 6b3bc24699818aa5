"""Finding the files that paths name."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from corpusdb.errors import InputError
from corpusdb.files import StrPath, is_database

DATA_SUFFIXES = (
    ".jsonl", ".json", ".jsonlines", ".csv", ".tsv", ".xlsx", ".parquet", ".conllu", ".conll", ".xml", ".grid",
)  # fmt: skip

_DOCUMENTATION = re.compile(r"(readme|licen[cs]e|copying|notice|citation|changelog)([-_.].*)?", re.IGNORECASE)
_NOT_DATA = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|.*\.(wal|backup)|.*\.duckdb(\.tmp|\..*backup)?")


def find_files(paths: Sequence[StrPath]) -> tuple[list[Path], list[str]]:
    """The files to read, each once, and those in folders that are passed over."""
    files: dict[str, Path] = {}
    passed: list[str] = []
    for path in map(Path, paths):
        if not os.path.exists(path):
            raise InputError("there is no such file or folder. Check the path.", str(path))
        inside = list(_walk(path, passed, set())) if path.is_dir() else [path]
        if not inside:
            raise InputError("the folder holds no file to read. Check the path.", str(path))
        for file in inside:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values()), passed


def _walk(folder: Path, passed: list[str], visited: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())
    try:
        children = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check its permissions.", str(folder)) from None
    for child in children:
        if _is_no_data(child):
            passed.append(str(child))
        elif not child.is_dir():
            yield child
        elif child.resolve() not in visited:
            yield from _walk(child, passed, visited)


def _is_no_data(path: Path) -> bool:
    if _DOCUMENTATION.fullmatch(path.name) and path.suffix.lower() not in (*DATA_SUFFIXES, ".gz"):
        return True
    if _NOT_DATA.fullmatch(path.name) or path.is_fifo() or path.is_socket():
        return True
    return path.is_file() and is_database(path)
