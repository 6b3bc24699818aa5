"""The folder of a collection. It is all that the server knows after a restart.

Each participant has one file: an answers file as `ingest` reads it, with their place under one more key.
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

import filelock

from corpusdb.errors import InputError
from corpusdb.files import StrPath, beside, portable_stems
from corpusdb.formats.pages import answers
from corpusdb.services.collecting.design import Design
from corpusdb.services.collecting.places import Place
from corpusdb.store.rewriting import move_durably
from corpusdb.words import quoted

_OWN = ".collect"  # hidden, so that `ingest` passes over it
_KEPT = ("lock", "key", "cells", "trials", "ties", "works")


class Folder:
    """`key` tells this collection from any other at the same link. `code` is the completion code that was drawn."""

    def __init__(self, path: Path, design: Design) -> None:
        self.path, self.design = path, design
        task = design.task
        asked = {
            "corpus": design.corpus,
            "--task": task.name,
            "--condition": list(task.conditions),
            "--scale": task.scale,
            "--points": task.points,
            "--start": design.settings.start,
        }
        study = path / _OWN / "study.json"
        if not study.exists():
            _write_durably(study, {"asked": asked, "key": secrets.token_hex(8), "code": secrets.token_hex(4).upper()})
        with _reading(study) as kept:
            self.key, self.code = str(kept["key"]), str(kept["code"])
            other = {option: kept["asked"][option] for option in asked if kept["asked"][option] != asked[option]}
        if other and any(self.places()):
            begun = ", ".join(f"{option} {quoted(value)}" for option, value in other.items())
            raise InputError(f"this collection was begun with {begun}. Give the same, or another --output.", str(path))
        if other:
            _write_durably(study, kept | {"asked": asked})

    def places(self) -> Iterator[Place]:
        for path in sorted(self.path.glob("participant-*.json")):
            with _reading(path) as saved:
                kept = {name: saved["place"][name] for name in _KEPT}
                kept["cells"] = {text: tuple(cell) for text, cell in kept["cells"].items()}
                place = Place(saved["orderer"], saved=datetime.fromisoformat(saved["saved"]), **kept)
            if path == self._path_of(place.person):  # and not a copy that someone has made
                yield place

    def save(self, place: Place) -> None:
        design = self.design
        content = answers.header(design.corpus, place.person, design.task, design.settings.start)
        checks = [check | {"study": f"{design.task.name}-{self.key[:8]}"} for check in place.checks()]
        content |= {"saved": place.saved.isoformat(), "answers": place.answers(), "checks": checks}
        _write_durably(self._path_of(place.person), content | {"place": {key: getattr(place, key) for key in _KEPT}})

    def _path_of(self, person: str) -> Path:
        """The hash keeps apart the ids that a file system takes for one, such as Ann and ann."""
        [stem] = portable_stems([person])
        return self.path / f"participant-{stem}-{hashlib.sha256(person.encode()).hexdigest()[:12]}.json"


@contextmanager
def opened(path: StrPath, design: Design) -> Iterator[Folder]:
    """The folder, which is made if it is missing, for this process alone."""
    own = Path(path) / _OWN
    lock = filelock.FileLock(own / "lock")
    try:
        try:
            own.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
            folder = Folder(Path(path), design)
        except filelock.Timeout:
            raise InputError("another `collect` is using this folder. Stop it, or name another.", str(path)) from None
        except OSError as error:
            problem = f"cannot be used as a folder ({error.strerror}). Check the path and permissions."
            raise InputError(problem, str(path)) from None
        yield folder
    finally:
        lock.release()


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
