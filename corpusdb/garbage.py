"""Letting go of memory in bulk work, and keeping Python's collector of cycles out of it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def young_collections_only() -> Iterator[None]:
    """Texts are millions of small tuples without cycles. To walk them again and again takes a third of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(5_000, 10**9, 10**9)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def drained(items: list[T]) -> Iterator[T]:
    """The items in order. Each leaves the list, so that it is freed as soon as it has been used."""
    items.reverse()
    while items:
        yield items.pop()
