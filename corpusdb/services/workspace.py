"""What every service is given, and what every finding has."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from corpusdb.errors import InputError
from corpusdb.files import StrPath
from corpusdb.model import HUMAN, Ordering, Rating
from corpusdb.store.connection import Store
from corpusdb.store.session import Session
from corpusdb.words import count, listing

DRY_RUN = "This was a dry run: nothing was changed."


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


@dataclass(frozen=True, kw_only=True)
class Receipt(Finding):
    """The finding of a command that writes a corpus. After a `dry_run` it tells what would have changed."""

    dry_run: bool = False


R = TypeVar("R", bound=Receipt)


class Risk(NamedTuple):
    """Something that a write does only with consent. Without `items` there is nothing to ask.

    `sentence` begins "This would". The user is asked again if, by the time that they agree, there are other items.
    """

    sentence: str
    items: Collection[Hashable]
    remedy: str = "`export` keeps a copy"


def lost_orderings(orderings: Iterable[Ordering]) -> Risk:
    """Only people's orderings count: a system can be run again."""
    lost = [(ordering.text, ordering.orderer) for ordering in orderings if ordering.kind == HUMAN]
    which = listing((f"{orderer} on {text}" for text, orderer in lost), 3)
    return Risk(f"This would lose {count(len(lost), 'human ordering')} ({which}).", lost)


def lost_ratings(ratings: Iterable[Rating]) -> Risk:
    lost = list(ratings)
    which = listing(dict.fromkeys(rating.text for rating in lost), 3)
    return Risk(f"This would lose {count(len(lost), 'rating')} (of {which}).", lost)


class _Unconfirmed(Exception):
    """Rolls back a transaction, so that the file is not locked while the user thinks."""


class Guard:
    """A write calls this with all its risks, before it changes anything."""

    def __init__(self, yes: bool, dry_run: bool) -> None:
        self._yes, self._dry_run = yes, dry_run
        self._agreed: set[Hashable] = set()
        self.unconfirmed: list[Risk] = []

    def __call__(self, *risks: Risk) -> None:
        if not self._yes:
            self.unconfirmed += [risk for risk in risks if not self._agreed.issuperset(risk.items)]
        if self.unconfirmed and not self._dry_run:
            raise _Unconfirmed

    def ask(self, monitor: Monitor) -> None:
        """Get the user's consent to what stopped the write, or raise."""
        question = " ".join(risk.sentence for risk in self.unconfirmed)
        if not monitor.confirm(f"{question} Go on?"):
            remedies = "; ".join(dict.fromkeys(risk.remedy for risk in self.unconfirmed))
            raise InputError(f"{question} Nothing was changed. {remedies}; --yes goes on.") from None
        for risk in self.unconfirmed:
            self._agreed.update(risk.items)
        self.unconfirmed = []


class Workspace:
    def __init__(self, path: StrPath, monitor: Monitor) -> None:
        self.store, self.monitor = Store(path, monitor.tell), monitor

    def write(
        self,
        change: Callable[[Session, Guard], R],
        *,
        yes: bool = False,
        dry_run: bool = False,
        create: bool = False,
        erase: bool = False,
    ) -> R:
        """Run `change` in one transaction; again from the start, if the user had to be asked.

        `create` makes the database if there is none, and `erase` leaves no deleted row in the file's bytes.
        A `dry_run` works on a copy and asks nothing: its receipt warns of what would need consent.
        """
        guard = Guard(yes, dry_run)
        if dry_run:
            with self.store.rehearsing(create) as session:
                receipt = change(session, guard)
            warnings = [*receipt.warnings, *(f"{risk.sentence} That needs --yes." for risk in guard.unconfirmed)]
            return replace(receipt, dry_run=True, notes=[*receipt.notes, DRY_RUN], warnings=warnings)
        if create:
            self.store.create()
        while True:
            try:
                with self.store.erasing() if erase else self.store.writing() as session:
                    return change(session, guard)
            except _Unconfirmed:
                guard.ask(self.monitor)
