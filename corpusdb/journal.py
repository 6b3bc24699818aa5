"""What a command has done for good so far, so that it can say so if it is interrupted."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from corpusdb.words import count, listing


@dataclass(eq=False)
class Journal:
    """`outcomes` are sentences about changes that are complete. `has_progress` is true once some work was saved."""

    outcomes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    has_progress: bool = False
    is_finished: bool = False  # the last thing stored was a complete change

    def account(self) -> str:
        sentences = list(self.outcomes)
        if self.is_finished:
            sentences.append("Only the report was cut short, so there is no need to run the command again.")
        elif self.has_progress:
            sentences.append("What was finished is stored, and the same command does the rest.")
        elif not sentences:
            sentences.append("Nothing in the database was changed.")
        if self.files:
            sentences.append(f"It had written {count(len(self.files), 'file')}: {listing(self.files, 3)}.")
        return " ".join(sentences)


_kept: list[Journal] = []


@contextmanager
def kept() -> Iterator[Journal]:
    """Keep a journal of the block. Outside such a block, nothing is noted."""
    _kept.append(journal := Journal())
    try:
        yield journal
    finally:
        _kept.remove(journal)


@contextmanager
def storing(outcome: str | None, finishes: bool = True) -> Iterator[None]:
    """Note the block's commit. Without an `outcome` it saves work that the same command would go on from."""
    with _uninterrupted():
        yield
        for journal in _kept:
            journal.is_finished = finishes and outcome is not None
            journal.has_progress |= outcome is None
            journal.outcomes += [outcome] if outcome else []


def note_file(path: str) -> None:
    for journal in _kept:
        journal.files.append(path)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends, so that a commit and its note happen together or not at all."""
    if not _kept or threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    previous = signal.signal(signal.SIGINT, lambda number, _frame: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
    if held:
        signal.raise_signal(signal.SIGINT)
