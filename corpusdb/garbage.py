"""Letting go of memory in bulk work, and keeping Python's collector of cycles out of it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def gc_paused() -> Iterator[None]:
    """Texts and libraries are millions of lasting objects. To walk them again and again takes a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def drained(items: list[T]) -> Iterator[T]:
    """The items in order. Each leaves the list, so that it is freed as soon as it has been used."""
    items.reverse()
    while items:
        yield items.pop()
