"""The names of `schema.py`, loaded on first use. It needs SQLAlchemy, which would double the time of `--help`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from corpusdb.store.schema import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name.startswith("__"):  # the import system and `help` ask every module for such names
            raise AttributeError(name)
        return getattr(import_module("corpusdb.store.schema"), name)
