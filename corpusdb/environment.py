"""The limits that environment variables set."""

import math
import os

from corpusdb.errors import UsageError


def memory_limit() -> int | None:
    """$CORPUSDB_MEMORY in bytes, if it is set."""
    gigabytes = _number("CORPUSDB_MEMORY", "gigabytes")
    if gigabytes == math.inf:
        return None
    return None if gigabytes is None else int(gigabytes * 1e9)


def wait_seconds() -> float:
    """Seconds to wait for a database that another process holds."""
    seconds = _number("CORPUSDB_WAIT", "seconds")
    return 60 if seconds is None else seconds


def _number(variable: str, unit: str) -> float | None:
    setting = os.environ.get(variable)
    if not setting:
        return None
    try:
        if float(setting) >= 0:
            return float(setting)
    except ValueError:
        pass
    raise UsageError(f"{variable} is {setting!r}. Set it to a number of {unit}.")
