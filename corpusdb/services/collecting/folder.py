"""The folder of a collection. It is all that the server knows after a restart.

Each participant has one file: an answers file as `ingest` reads it, with their place under one more key. Only the
server writes these files, and each appears whole, so any process may read them at any time.
"""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from corpusdb.errors import InputError
from corpusdb.files import StrPath, beside, portable_stems
from corpusdb.formats.pages import answers
from corpusdb.services.collecting.design import Design
from corpusdb.services.collecting.places import ABANDON_AFTER, Place
from corpusdb.store.rewriting import move_durably
from corpusdb.words import quoted

_OWN = ".collect"  # hidden, so that `ingest` passes over it
_STUDY = Path(_OWN, "study.json")
_KEPT = ("lock", "key", "cells", "trials", "ties", "works")


class Folder:
    """`key` tells this collection from any other at the same link. `code` is the completion code that was drawn."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        if not (self.path / _STUDY).is_file():
            raise InputError("`collect` has not served into this folder. Give the --output that it had.", str(path))
        with _reading(self.path / _STUDY) as kept:
            self.key, self.code, self.asked = str(kept["key"]), str(kept["code"]), dict(kept["asked"])
            self.corpus, self.task = str(self.asked["corpus"]), str(self.asked["--task"])
            self.abandon_after = float(kept.get("abandon_after", ABANDON_AFTER))

    def places(self) -> Iterator[Place]:
        for path in sorted(self.path.glob("participant-*.json")):
            with _reading(path) as saved:
                kept = {name: saved["place"][name] for name in _KEPT}
                kept["cells"] = {text: tuple(cell) for text, cell in kept["cells"].items()}
                kept["saved"] = datetime.fromisoformat(saved["saved"])
                kept["began"] = datetime.fromisoformat(saved["began"]) if saved.get("began") else None
                place = Place(saved["orderer"], is_finished=not answers.is_unfinished(saved), **kept)
            if path == self._path_of(place.person):  # and not a copy that someone has made
                yield place

    def save(self, place: Place, design: Design) -> None:
        content = answers.header(design.corpus, place.person, design.task, design.settings.start)
        checks = [check | {"study": f"{design.task.name}-{self.key[:8]}"} for check in place.checks()]
        content |= {"began": place.began and place.began.isoformat(), "saved": place.saved.isoformat()}
        content |= {"finished": place.is_finished, "answers": place.answers(), "checks": checks}
        _write_durably(self._path_of(place.person), content | {"place": {key: getattr(place, key) for key in _KEPT}})

    def release(self, place: Place) -> None:
        """Let one other browser take this place. The server finds the mark when that browser comes."""
        try:
            _write_durably(self.release_mark(place), {})
        except OSError as error:
            raise _unusable(self.path, error) from None

    def release_mark(self, place: Place) -> Path:
        """Its name depends on the lock, so it is void once another browser has the place."""
        return self.path / _OWN / f"released-{hashlib.sha256((place.key + place.lock).encode()).hexdigest()[:24]}"

    def _path_of(self, person: str) -> Path:
        """The hash keeps apart the ids that a file system takes for one, such as Ann and ann."""
        [stem] = portable_stems([person])
        return self.path / f"participant-{stem}-{hashlib.sha256(person.encode()).hexdigest()[:12]}.json"


@contextmanager
def opened(path: StrPath, design: Design, abandon_after: float) -> Iterator[Folder]:
    """The folder, which is made if it is missing, for this process alone."""
    import filelock  # of the extra, which reading a folder does not need

    own = Path(path) / _OWN
    lock = filelock.FileLock(own / "lock")
    try:
        try:
            own.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
            _record_study(Path(path), design, abandon_after)
        except filelock.Timeout:
            raise InputError("another `collect` is using this folder. Stop it, or name another.", str(path)) from None
        except OSError as error:
            raise _unusable(path, error) from None
        yield Folder(path)
    finally:
        lock.release()


def _record_study(path: Path, design: Design, abandon_after: float) -> None:
    """What is asked may change only until somebody has begun."""
    task = design.task
    asked = {
        "corpus": design.corpus,
        "--task": task.name,
        "--condition": list(task.conditions),
        "--scale": task.scale,
        "--points": task.points,
        "--start": design.settings.start,
    }
    key, code = secrets.token_hex(8), secrets.token_hex(4).upper()
    if (path / _STUDY).exists():
        folder = Folder(path)
        key, code = folder.key, folder.code
        other = [f"{option} {quoted(value)}" for option, value in folder.asked.items() if value != asked.get(option)]
        if other and any(folder.places()):
            problem = f"this collection was begun with {', '.join(other)}. Give the same, or another --output."
            raise InputError(problem, str(path))
    _write_durably(path / _STUDY, {"asked": asked, "key": key, "code": code, "abandon_after": abandon_after})


def _unusable(path: StrPath, error: OSError) -> InputError:
    return InputError(f"cannot be used as a folder ({error.strerror}). Check the path and permissions.", str(path))


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    try:
        yield json.loads(path.read_bytes())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise InputError("this file is not as `collect` wrote it. Restore it, or move it away.", str(path)) from None


def _write_durably(path: Path, content: dict[str, Any]) -> None:
    """When this returns, the file is on disk. After a crash it is whole: the old one or the new."""
    scratch = beside(path)
    try:
        with scratch.open("wb") as file:
            # A browser can send half of an emoji, which has no UTF-8.
            file.write(json.dumps(content, indent=1, ensure_ascii=False).encode(errors="replace") + b"\n")
            file.flush()
            os.fsync(file.fileno())
        move_durably(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)
