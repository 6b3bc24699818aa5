"""A Dask cluster as a pool to run calls on, and a true message for each way in which it fails."""

import logging
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from corpusdb.command.workspace import Monitor
from corpusdb.errors import CorpusDBError, InputError, LimitError
from corpusdb.search import progress

T = TypeVar("T")

_CONNECT_SECONDS = 10
_REPORT_SECONDS = 1.0
_MUST_MATCH = ("python", "dask", "distributed", "corpusdb")


class Cluster:
    def __init__(self, client: Any, address: str, monitor: Monitor) -> None:
        self.client, self.address, self.monitor = client, address, monitor
        self.executor, self.threads = client.get_executor(pure=False), 1
        self.topic = f"corpusdb-{uuid.uuid4().hex}"
        self.shares: dict[int, float] = {}
        client.subscribe_topic(self.topic, self._hear)

    def _hear(self, event: tuple[float, tuple[int, float]]) -> None:
        _, (number, share) = event
        self.shares[number] = share

    def width(self) -> int:
        if self.client.status != "running":
            raise OSError
        had, self.threads = self.threads, sum(self.client.nthreads().values())
        if had and not self.threads:
            self.monitor.tell(f"Waiting for workers. Start some with: dask worker {self.address}")
        return max(self.threads, 4)

    def submit(self, function: Callable[[Any], T], item: Any, number: int) -> "Future[T]":
        return self.executor.submit(_call, function, item, number, self.topic)


def _call(function: Callable[[Any], T], item: Any, number: int, topic: str) -> T:
    """Run on a worker, and tell the client now and then how far the call has got."""
    from distributed import get_worker

    done, told = 0.0, time.monotonic()

    def listen(share: float) -> None:
        nonlocal done, told
        done += share
        if time.monotonic() - told > _REPORT_SECONDS:
            get_worker().log_event(topic, (number, float(done)))
            told = time.monotonic()

    with progress.reporting(listen):
        return function(item)


@contextmanager
def connected(address: str, monitor: Monitor) -> Iterator[Cluster]:
    try:
        from distributed import KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask. Install corpusdb with its extra: pip install '.[cluster]'") from None

    with _quiet(), _client(address) as client:
        # Unlike versions often work together, so they are only a fault once something fails. By then the
        # scheduler may be past asking.
        mismatch = _mismatch(client)
        try:
            yield Cluster(client, address, monitor)
        except CorpusDBError:
            raise
        except KilledWorker:
            raise LimitError(
                "One text has killed several workers. Give them more memory, or lower --exact-up-to."
            ) from None
        except Exception as error:
            if mismatch := _mismatch(client) or mismatch:
                raise InputError(
                    f"The cluster at {address} could not run the work, and its versions differ: {mismatch}. "
                    "Install the same on all."
                ) from None
            if isinstance(error, OSError | CancelledError):
                raise InputError(
                    f"The scheduler at {address} was lost. Finished work is stored: run this again."
                ) from None
            raise


def _client(address: str) -> Any:
    from distributed import Client
    from distributed.versions import VersionMismatchWarning

    client = Client.__new__(Client)  # in two steps, to keep hold of one that fails to start
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", VersionMismatchWarning)
            client.__init__(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        return client
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from None
    except Exception as error:  # it answered, but did not understand the greeting
        client.status = "closed"  # or its finaliser would wait for a farewell, and then print a traceback
        raise InputError(
            f"The scheduler at {address} has a version of Dask that cannot talk to this one ({error}). "
            "Install the same on all."
        ) from None


def _mismatch(client: Any) -> str | None:
    """The first package of which the scheduler or a worker has another version than this process."""
    with suppress(Exception):  # a lost scheduler cannot say
        versions = client.get_versions(packages=["corpusdb"])
        ours = versions["client"]["packages"]
        others = [("the scheduler", versions["scheduler"]), *(("a worker", v) for v in versions["workers"].values())]
        for who, theirs in others:
            for package in _MUST_MATCH:
                here, there = ours.get(package), theirs["packages"].get(package)
                if package == "python":  # patch releases agree
                    here, there = (".".join(version.split(".")[:2]) for version in (here, there))
                if here != there:
                    return f"{package} is {here} here, and {there or 'missing'} on {who}"
    return None


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback of what our one message says."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)
