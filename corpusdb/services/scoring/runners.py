"""Running independent calls on this machine's cores, or on a Dask cluster."""

import itertools
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from corpusdb.errors import InputError, LimitError
from corpusdb.search import loading, memory
from corpusdb.services.workspace import Monitor
from corpusdb.settings import Settings

T = TypeVar("T")

_BEAT = 0.5  # seconds
_CONNECT_SECONDS = 10


def run_all(
    function: Callable[[Any], T], inputs: Sequence[Any], settings: Settings, monitor: Monitor
) -> Generator[dict[int, T], None, None]:
    """Start the calls in order, and yield the results by input as they come; at least an empty dict a beat.

    After a failure, the results that were ready are still yielded.
    """
    with _cluster(settings.scheduler, monitor) if settings.scheduler else _threads(settings, monitor) as pool:
        executor, width, check = pool
        waiting = iter(enumerate(inputs))
        running: dict[Future[T], int] = {}
        while True:
            check()
            for at, item in itertools.islice(waiting, max(0, 2 * width() - len(running))):
                running[executor.submit(function, item)] = at
            if not running:
                return
            done, _ = wait(running, _BEAT, FIRST_COMPLETED)
            failed = [future for future in done if future.cancelled() or future.exception()]
            yield {running.pop(future): future.result() for future in done if future not in failed}
            for future in failed:
                future.result()


Pool = tuple[Executor, Callable[[], int], Callable[[], None]]  # with its present width, and a health check


@contextmanager
def _threads(settings: Settings, monitor: Monitor) -> Iterator[Pool]:
    loading.load(monitor.tell)
    jobs = settings.jobs or memory.CORES
    executor = ThreadPoolExecutor(jobs, "corpusdb")
    try:
        yield executor, lambda: jobs, lambda: None
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


@contextmanager
def _cluster(address: str, monitor: Monitor) -> Iterator[Pool]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask. Install corpusdb with its extra: pip install '.[cluster]'") from None

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from None
    threads = [1]

    def check() -> None:
        if client.status != "running":
            raise OSError
        now = sum(client.nthreads().values())
        if threads[0] and not now:
            monitor.tell(f"Waiting for workers. Start some with: dask worker {address}")
        threads[0] = now

    try:
        yield client.get_executor(pure=False), lambda: max(threads[0], 4), check
    except KilledWorker:
        raise LimitError(
            "One text has killed several workers. Give them more memory, or lower --exact-up-to."
        ) from None
    except (OSError, CancelledError):
        raise InputError(f"The scheduler at {address} was lost. Finished work is stored: run this again.") from None
    finally:
        client.close()
