"""Significance tests and intervals. Arrays in, values out.

SciPy and statsmodels take a second to import, so they are imported where they are used.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

ALPHA = 0.05
NOISE = 1e-12  # differences this small are rounding errors


@contextmanager
def importing_meanwhile(is_needed: bool) -> Iterator[None]:
    """Import SciPy's tests on another thread, while the block waits for DuckDB.

    The block must import no part of SciPy itself, since two threads can meet in one of its circular imports.
    """
    with ThreadPoolExecutor(1) as helper:
        if is_needed:
            helper.submit(import_module, "scipy.stats")
        yield
