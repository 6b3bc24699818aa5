"""Keeping a long command's finished results, so that the same command can go on after an interruption."""

import time
from collections.abc import Mapping
from typing import Any, Self

from corpusdb.command.workspace import Workspace
from corpusdb.store import checkpoints

SAVE_SECONDS = 3.0  # the most finished work that a kill can lose


class Checkpoint:
    """`results` are by item, and must be fit for JSON. They are stored every few seconds, and if the block fails.

    `job` is a digest of all that the work depends on. With None, nothing is loaded or stored.
    """

    def __init__(self, workspace: Workspace, job: int | None) -> None:
        self._store, self._job = workspace.store, job
        self.results: dict[str, Any] = {}
        if job is not None:
            with self._store.reading() as session:
                self.results = checkpoints.load(session, job)
        self._unsaved: dict[str, Any] = {}
        self._saved_at = time.monotonic()

    def add(self, results: Mapping[str, Any]) -> None:
        self.results.update(results)
        self._unsaved.update(results)
        if time.monotonic() - self._saved_at > SAVE_SECONDS:
            self._save()

    def _save(self) -> None:
        unsaved, self._unsaved = self._unsaved, {}
        if unsaved and self._job is not None:
            with self._store.writing() as session:
                checkpoints.save(session, self._job, unsaved)
            self._saved_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:
            self._save()
