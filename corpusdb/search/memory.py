"""How much memory the search may use, and a pool that lets only as many texts run as fit in it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from corpusdb import environment
from corpusdb.errors import LimitError

SMALL = 32 << 20  # needs below this are not worth a look at the machine
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available() -> int:
    """Bytes: $CORPUSDB_MEMORY gigabytes, or else most of what the machine and any limits leave."""
    if (limit := environment.memory_limit()) is not None:
        return limit
    import psutil

    process = psutil.Process()
    left = [psutil.virtual_memory().available]
    for path in _CGROUP_LIMITS:
        with suppress(OSError, ValueError):
            left.append(int(Path(path).read_text()) - process.memory_info().rss)
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        left.append(limit - process.memory_info().vms)
    return int(0.8 * min(left))


def require(need: int, what: str, remedy: str) -> None:
    """Refuse work that needs more bytes than are available."""
    if need > SMALL and need > (free := available()):
        raise LimitError(f"{what} needs about {need / 1e9:.2f} GB of memory, and {free / 1e9:.2f} GB is free. {remedy}")


def shortage(units: int, need: int, have: int) -> LimitError:
    return LimitError(
        f"The exact search of a text of {units} units needs over {need / 1e9:.2f} GB of memory, and "
        f"{max(have, 0) / 1e9:.2f} GB is free. Give --exact-up-to {units - 1} or lower, or free some memory."
    )


class MemoryPool:
    """Shares the available memory among threads, which are served in the order that they ask."""

    def __init__(self) -> None:
        self._queue, self._changed = threading.Lock(), threading.Condition()
        self._total = self._taken = 0

    def total(self) -> int:
        """The memory for all searches together. It is measured only while none is running."""
        with self._changed:
            if not self._taken:
                self._total = available()
            return self._total

    @contextmanager
    def reserve(self, units: int, least: int, most: int, share: int) -> Iterator[int]:
        """Wait for between `least` and `most` bytes; beyond `least`, take only one part in `share` of all."""
        if most <= SMALL:
            yield most
            return
        with self._queue, self._changed:
            total = self.total()
            if least > total:
                raise shortage(units, least, total)
            grant = max(least, min(most, total // share))
            self._changed.wait_for(lambda: self._taken + grant <= total)
            self._taken += grant
        try:
            yield grant
        except MemoryError:
            raise shortage(units, grant, available()) from None
        finally:
            with self._changed:
                self._taken -= grant
                self._changed.notify_all()


POOL = MemoryPool()
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
