"""How far a search has got, and a way to stop it, from any depth of the code that drives the kernels.

A kernel cannot be interrupted. So long work is cut into slices of a fraction of a second, with a call of `advance`
after each. All amounts are shares of the innermost `part`, which need not know what it is a part of.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class _Meter:
    """Passes shares of 1 on to a listener, and never more than 1 in all."""

    def __init__(self, listener: Callable[[float], None]) -> None:
        self.listener, self.left = listener, 1.0

    def advance(self, share: float) -> None:
        share = min(share, self.left)
        self.left -= share
        self.listener(share)


_METER: ContextVar[_Meter | None] = ContextVar("meter", default=None)


@contextmanager
def reporting(listener: Callable[[float], None]) -> Iterator[None]:
    """Tell `listener` of this thread's work in the block, in shares that add up to 1. It stops the work by raising."""
    meter = _Meter(listener)
    token = _METER.set(meter)
    try:
        yield
    finally:
        _METER.reset(token)
    meter.advance(1.0)


@contextmanager
def part(share: float) -> Iterator[None]:
    """Count the block as this share of the work around it."""
    whole = _METER.get()
    if whole is None:
        yield
        return
    with reporting(lambda done: whole.advance(done * share)):
        yield


def advance(share: float) -> None:
    meter = _METER.get()
    if meter is not None:
        meter.advance(share)


def slices(total: int, size: int) -> Iterator[tuple[int, int]]:
    """Cut range(total) into (start, stop) of at most `size`, and advance after each."""
    for start in range(0, total, size):
        stop = min(start + size, total)
        yield start, stop
        advance((stop - start) / total)
