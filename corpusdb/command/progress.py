"""Progress and messages on standard error."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from corpusdb.command.workspace import Monitor
from corpusdb.render.document import printable

LOG_SECONDS = 10.0


def duration(seconds: float) -> str:
    """'40 s', '12 min', '2.5 h'."""
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


class Work:
    """How far a job has come. A `total` of 0 is unknown."""

    def __init__(self, total: float) -> None:
        self.total, self.done, self.began = total, 0.0, time.monotonic()

    def advance(self, amount: float) -> None:
        self.done += amount

    def __str__(self) -> str:
        """The time left is at the pace so far. So it grows while the work stands still."""
        elapsed = time.monotonic() - self.began
        if not self.total:
            return f"{duration(elapsed)} so far"
        share = min(self.done / self.total, 1)
        status = f"{int(100 * share)}% after {duration(elapsed)}"
        if 0 < share < 1:
            status += f", about {duration(elapsed * (1 - share) / share)} left"
        return status


class ConsoleMonitor(Monitor):
    """A bar on a terminal or in a notebook, and a line now and then in a log."""

    def tell(self, message: str) -> None:
        print(printable(message), file=sys.stderr, flush=True)

    @contextmanager
    def progress(self, label: str, total: float) -> Iterator[Callable[[float], None]]:
        shown = self._bar if sys.stderr.isatty() or "ipykernel" in sys.modules else self._log
        with shown(label, Work(total)) as advance:
            yield advance

    @contextmanager
    def _log(self, label: str, work: Work) -> Iterator[Callable[[float], None]]:
        """The lines come from a thread, since one long step reports nothing until it ends."""
        ended = threading.Event()

        def log() -> None:
            while not ended.wait(LOG_SECONDS):
                self.tell(f"{label}: {work}")

        threading.Thread(target=log, daemon=True).start()
        try:
            yield work.advance
        finally:
            ended.set()

    @contextmanager
    def _bar(self, label: str, work: Work) -> Iterator[Callable[[float], None]]:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(30),
            TextColumn("{task.fields[work]}", markup=False),
        )
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(printable(label), total=work.total or None, work=work)

            def advance(amount: float) -> None:
                work.advance(amount)
                bar.advance(task, amount)

            yield advance
