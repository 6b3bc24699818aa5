"""What every command is given."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from corpusdb.command.gate import Guard, Unconfirmed, risk_of
from corpusdb.command.result import Receipt
from corpusdb.files import StrPath
from corpusdb.store.connection import Store
from corpusdb.store.session import Session

DRY_RUN = "This was a dry run: nothing was changed."


class Monitor:
    """How a service reaches the user while it works. This one is silent, and consents to nothing."""

    is_command_line = False  # so errors name flags, and not keywords

    def tell(self, message: str) -> None:
        pass

    @contextmanager
    def progress(self, label: str, total: float) -> Iterator[Callable[[float], None]]:
        """Gives a function to call with each amount of work done."""
        yield lambda amount: None

    def confirm(self, question: str) -> bool:
        return False


R = TypeVar("R", bound=Receipt)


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
        """The gate: run `change` in one transaction, and commit it unless it loses people's work without consent.

        If the user must be asked, the transaction is rolled back, and run again once they agree. `create` makes the
        database if there is none, and `erase` leaves no deleted row in the file's bytes. A `dry_run` works on a copy
        and asks nothing: its receipt warns of what would need consent.
        """
        guard = Guard(yes, dry_run)

        def guarded(session: Session) -> R:
            receipt = change(session, guard)
            guard(risk_of(session.losses, guard.remedy))
            guard.stop_if_unconfirmed()
            return receipt

        if dry_run:
            with self.store.dry_run(create) as session:
                receipt = guarded(session)
            warnings = [*receipt.warnings, *(f"{risk.sentence} That needs --yes." for risk in guard.unconfirmed)]
            return replace(receipt, dry_run=True, notes=[*receipt.notes, DRY_RUN], warnings=warnings)
        if create:
            self.store.create()
        while True:
            try:
                # An erasure upgrades without a backup, so one that would be refused must not get that far.
                if erase and not self.store.is_current():
                    with self.store.dry_run(create=False) as session:
                        guarded(session)
                with self.store.erasing() if erase else self.store.writing() as session:
                    return guarded(session)
            except Unconfirmed:
                guard.ask(self.monitor.confirm)
