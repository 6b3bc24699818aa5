"""Loading the search, with a word to the user when a kernel must be compiled."""

import importlib
import pkgutil
import threading
from collections.abc import Callable

_JIT = "corpusdb.search.kernels.jit"
_listeners: list[Callable[[str], None]] = []  # the one who is still to be told, if anyone is


def load(tell: Callable[[str], None]) -> None:
    """Import Numba, before several threads try to. `tell` hears once if the work that follows has to compile."""
    _listeners[:] = [tell]
    importlib.import_module(_JIT)


def load_ahead() -> None:
    """Begin to import Numba on another thread. DuckDB releases the GIL, so that can go on during a query."""
    threading.Thread(target=importlib.import_module, args=[_JIT], name="corpusdb-loading").start()


def announce_compiling() -> None:
    if _listeners:
        _listeners.pop()(
            "Compiling the search kernels that this needs. That takes up to a minute, once per installation."
        )


def compile_all() -> None:
    """Fill the cache with every kernel, so that no later command has to compile."""
    from corpusdb.search import kernels
    from corpusdb.search.kernels import jit

    for module in pkgutil.iter_modules(kernels.__path__, f"{kernels.__name__}."):
        for member in vars(importlib.import_module(module.name)).values():
            if isinstance(member, jit.LazyKernel):
                member.compiled()
