"""Running independent calls on this machine's cores, or on a Dask cluster."""

import itertools
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol, TypeVar

from corpusdb.command.workspace import Monitor
from corpusdb.search import loading, memory, progress
from corpusdb.settings import Settings

T = TypeVar("T")

_POLL_SECONDS = 0.5


class Pool(Protocol):
    """Somewhere to run calls. `shares` says how much of each running call is done, by the number that it was given."""

    shares: dict[int, float]

    def width(self) -> int:
        """How many calls can run at once. It raises if the pool is lost."""

    def submit(self, function: Callable[[Any], T], item: Any, number: int) -> "Future[T]": ...


def run_all(
    function: Callable[[Any], T],
    inputs: Sequence[Any],
    settings: Settings,
    monitor: Monitor,
    advance: Callable[[int, float], None] = lambda number, share: None,
) -> Generator[dict[int, T], None, None]:
    """Start the calls in order, and yield the results by input as they come, or an empty dict after a short wait.

    `advance` hears of each input's progress, in shares that add up to 1. After a failure, the results that were ready
    are still yielded. Closing the generator stops the searches that still run.
    """
    with _pool(settings, monitor) as pool:
        waiting = iter(enumerate(inputs))
        running: dict[Future[T], int] = {}
        reported: dict[int, float] = {}
        while True:
            for number, item in itertools.islice(waiting, max(0, 2 * pool.width() - len(running))):
                running[pool.submit(function, item, number)] = number
            if not running:
                return
            done, _ = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
            failed = [future for future in done if future.cancelled() or future.exception()]
            for future, number in running.items():
                share = 1.0 if future in done else pool.shares.get(number, 0.0)
                advance(number, max(0.0, share - reported.get(number, 0.0)))
                reported[number] = max(share, reported.get(number, 0.0))
            yield {running.pop(future): future.result() for future in done if future not in failed}
            for future in failed:
                future.result()


def _pool(settings: Settings, monitor: Monitor) -> AbstractContextManager[Pool]:
    if settings.scheduler:
        from corpusdb.scoring import cluster

        return cluster.connected(settings.scheduler, monitor)
    loading.announce_to(monitor.tell)
    return _threads(settings.jobs or memory.CORES)


class _Threads:
    def __init__(self, jobs: int) -> None:
        self.jobs, self.executor, self.stopped = jobs, ThreadPoolExecutor(jobs, "corpusdb"), threading.Event()
        self.shares: dict[int, float] = {}

    def width(self) -> int:
        return self.jobs

    def submit(self, function: Callable[[Any], T], item: Any, number: int) -> "Future[T]":
        def listen(share: float) -> None:
            if self.stopped.is_set():
                raise CancelledError
            self.shares[number] = self.shares.get(number, 0.0) + share

        def call() -> T:
            with progress.reporting(listen):
                return function(item)

        return self.executor.submit(call)


@contextmanager
def _threads(jobs: int) -> Iterator[Pool]:
    pool = _Threads(jobs)
    try:
        yield pool
    finally:
        pool.stopped.set()  # Python waits for its threads at the end; each gives up at its next report
        pool.executor.shutdown(wait=False, cancel_futures=True)
