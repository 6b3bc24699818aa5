"""What every service is given, and what every finding has."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from corpusdb.errors import InputError
from corpusdb.files import StrPath
from corpusdb.store.connection import Store
from corpusdb.store.session import Session
from corpusdb.words import count, listing

T = TypeVar("T")
Guard = Callable[[list[tuple[str, str]]], None]  # takes the text and orderer of each human ordering at risk


class Monitor:
    """How a service reaches the user while it works. This one is silent, and consents to nothing."""

    def tell(self, message: str) -> None:
        pass

    @contextmanager
    def progress(self, label: str, total: float) -> Iterator[Callable[[float], None]]:
        """Gives a function to call with each amount of work done."""
        yield lambda amount: None

    def confirm(self, question: str) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`notes` qualify a result. `warnings` say that it may not mean what it seems to."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class _Unconfirmed(Exception):
    """Rolls back a transaction, so that the file is not locked while the user thinks."""

    def __init__(self, lost: list[tuple[str, str]]) -> None:
        self.lost = lost


class Workspace:
    def __init__(self, path: StrPath, monitor: Monitor) -> None:
        self.store, self.monitor = Store(path, monitor.tell), monitor

    def write_with_consent(self, yes: bool, write: Callable[[Session, Guard], T]) -> T:
        """Run `write` in a transaction. It shows the guard what it would lose before it changes anything."""
        agreed: set[tuple[str, str]] = set()

        def guard(lost: list[tuple[str, str]]) -> None:
            if not yes and not agreed.issuperset(lost):
                raise _Unconfirmed(lost)

        while True:
            try:
                with self.store.writing() as session:
                    return write(session, guard)
            except _Unconfirmed as stop:
                which = listing((f"{orderer} on {text}" for text, orderer in stop.lost), 3)
                loss = f"This would lose {count(len(stop.lost), 'human ordering')} ({which})."
                if not self.monitor.confirm(f"{loss} Go on?"):
                    raise InputError(f"{loss} Nothing was changed. `export` keeps a copy; --yes goes on.") from None
                agreed.update(stop.lost)
