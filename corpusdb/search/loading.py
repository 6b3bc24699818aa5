"""Loading the kernels, with a word to the user the one time that they must be compiled."""

import importlib
import sys
from collections.abc import Callable
from typing import Any

_MODULES = [f"corpusdb.search.{name}" for name in ("estimators", "best", "heuristic")]


def load(tell: Callable[[str], None]) -> None:
    if all(name in sys.modules for name in _MODULES):
        return
    from numba.core import event

    class Announcer(event.Listener):
        told = False

        def on_start(self, _event: Any) -> None:
            if not self.told:
                self.told = True
                tell("Compiling the search kernels. This takes up to a minute, once per installation.")

        def on_end(self, _event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        for name in _MODULES:
            importlib.import_module(name)
