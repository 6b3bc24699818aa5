"""Progress and messages on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from corpusdb.reports.document import printable
from corpusdb.services.workspace import Monitor

_LOG_SECONDS = 15


class ConsoleMonitor(Monitor):
    """A bar on a terminal or in a notebook, and a line now and then in a log."""

    def tell(self, message: str) -> None:
        print(printable(message), file=sys.stderr, flush=True)

    @contextmanager
    def progress(self, label: str, total: float) -> Iterator[Callable[[float], None]]:
        if not sys.stderr.isatty() and "ipykernel" not in sys.modules:
            done, logged = 0.0, time.monotonic()

            def log(amount: float) -> None:
                nonlocal done, logged
                done += amount
                if time.monotonic() - logged > _LOG_SECONDS and done < 0.995 * total:
                    self.tell(f"{label}: {done / total:.0%}")
                    logged = time.monotonic()

            yield log
            return
        from rich.console import Console
        from rich.progress import Progress, TimeElapsedColumn

        columns = (*Progress.get_default_columns()[:-1], TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=total or None)
            yield lambda amount: bar.advance(task, amount)
