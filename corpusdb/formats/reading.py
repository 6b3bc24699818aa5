"""From paths to an intake: finding the files, telling their formats, and keeping ids apart."""

import importlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import ModuleType

from corpusdb.errors import InputError
from corpusdb.files import StrPath
from corpusdb.formats import FORMATS
from corpusdb.formats.intake import Found, Intake
from corpusdb.formats.source import Source
from corpusdb.words import listing, quoted

_ABOUT = re.compile(r"(readme|licen[cs]e|copying|notice|citation|changelog)([-_.].*)?", re.IGNORECASE)
_DATA = (".jsonl", ".csv", ".tsv", ".xlsx", ".conllu", ".conll", ".xml", ".grid", ".gz")
_LITTER = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|.*\.duckdb(\.wal|\.tmp|\..*backup)?")


def find_files(paths: Sequence[StrPath]) -> tuple[list[Path], list[str]]:
    """The files to read, each once, and those in folders that are passed over."""
    files: dict[str, Path] = {}
    passed: list[str] = []
    for path in map(Path, paths):
        if not os.path.exists(path):
            raise InputError("there is no such file or folder. Check the path.", str(path))
        found = list(_walk(path, passed, set())) if path.is_dir() else [path]
        if not found:
            raise InputError("the folder holds no file to read. Check the path.", str(path))
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values()), passed


def _walk(folder: Path, passed: list[str], visited: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())
    try:
        children = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check its permissions.", str(folder)) from None
    for child in children:
        about = _ABOUT.fullmatch(child.name) and child.suffix.lower() not in _DATA
        if about or _LITTER.fullmatch(child.name) or child.is_fifo() or child.is_socket():
            passed.append(str(child))
        elif not child.is_dir():
            yield child
        elif child.resolve() not in visited:
            yield from _walk(child, passed, visited)


def _reader(format_name: str) -> ModuleType:
    return importlib.import_module(f"corpusdb.formats.{format_name}")


def read_source(source: Source, intake: Intake, format_name: str | None = None) -> str:
    """Read one file into `intake`, and return its format."""
    if source.is_zip:
        format_name = "table"
    elif not (head := source.head()) or not source.data.strip():
        raise source.error("the file is empty. Remove it.")
    elif format_name is None:
        format_name = next((name for name in FORMATS if _reader(name).recognise(head)), None)
    if format_name is None:
        source.text()  # a wrong encoding is the likelier cause
        raise source.error(
            f"the format is not recognised. A table needs a header that names its columns; for any format, "
            f"--from ({listing(FORMATS, last='or')}) tells what is wrong.",
            1,
        )
    _reader(format_name).read(source, intake)
    return format_name


def read_files(files: list[Path], intake: Intake, format_name: str | None, done: Callable[[], None]) -> list[str]:
    """Read all files, and return the format of each that could be read."""
    formats = []
    for file in files:
        with intake.record("file", str(file).encode(errors="replace").decode()):
            formats.append(read_source(Source.open(file), intake, format_name))
        done()
    _keep_ids_apart(intake, os.path.commonpath([os.path.dirname(os.path.abspath(file)) for file in files]))
    return formats


def _keep_ids_apart(intake: Intake, root: str) -> None:
    """Put relative paths before ids that several files share, unless the format is ours. Refuse other repeats."""
    files: dict[str, set[str]] = {}
    for found in intake.texts:
        if not found.own:
            files.setdefault(found.text.document or found.text.id, set()).add(found.file)
    repeated = {found.text.id for found in _repeats(intake.texts)}
    shared = {found.text.document or found.text.id for found in intake.texts if found.text.id in repeated}
    renamed: dict[tuple[str, str], str] = {}
    for at, found in enumerate(intake.texts):
        text = found.text
        if not found.own and (whole := text.document or text.id) in shared and len(files[whole]) > 1:
            path = Path(os.path.relpath(found.file, root))
            folder = (path.parent if whole == path.name.removesuffix(".gz") else path).as_posix()
            renamed[found.file, text.id] = text_id = f"{folder}/{text.id}"
            document = text.document and f"{folder}/{text.document}"
            intake.texts[at] = found._replace(text=text._replace(id=text_id, document=document))
    if renamed:
        intake.remarks["Texts whose id is in several files, and now begins with the file's path: {n}."] += len(renamed)
        intake.orderings = [o._replace(text=renamed.get((o.file, o.text), o.text)) for o in intake.orderings]

    repeats = _repeats(intake.texts)
    for found, first in repeats.items():
        where = f"line {first.line}" + (f" of {first.file}" if first.file != found.file else "")
        problem = f"the text id {quoted(found.text.id)} is repeated from {where}. Rename or remove one of them."
        intake.reject("text", InputError(problem, found.file, found.line))
    if repeats:
        places = {(found.file, found.line, found.text.id) for found in repeats}
        intake.texts = [f for f in intake.texts if (f.file, f.line, f.text.id) not in places]
        intake.orderings = [o for o in intake.orderings if (o.file, o.line, o.text) not in places]


def _repeats(texts: list[Found]) -> dict[Found, Found]:
    """Each text whose id an earlier one has, with that one."""
    seen: dict[str, Found] = {}
    return {found: first for found in texts if (first := seen.setdefault(found.text.id, found)) is not found}
