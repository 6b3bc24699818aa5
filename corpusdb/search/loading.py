"""Compiling the search's kernels, with a word to the user when one must be compiled."""

import importlib
import pkgutil
from collections.abc import Callable

_listeners: list[Callable[[str], None]] = []  # the one who is still to be told, if anyone is


def announce_to(tell: Callable[[str], None]) -> None:
    """Let `tell` hear once if the work that follows has to compile."""
    _listeners[:] = [tell]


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
