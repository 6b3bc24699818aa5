"""Loading the kernels, with a word to the user the one time that they must be compiled."""

import importlib
import sys
from collections.abc import Callable, Sequence
from typing import Any

SCORING = ("estimators", "best_orders")
USUAL = (*SCORING, "heuristic")


def load(tell: Callable[[str], None], names: Sequence[str] = USUAL) -> None:
    """Import these modules of `search`. Each kernel takes a moment to load, so rarer ones wait until they are named."""
    modules = [f"corpusdb.search.{name}" for name in names]
    if all(name in sys.modules for name in modules):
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
        for name in modules:
            importlib.import_module(name)
