"""How far a search has got, and a way to stop it, from any depth of the code that drives the kernels.

A kernel cannot be interrupted. So long work is cut into slices of a fraction of a second, with a call of `advance`
after each. All amounts are shares of the innermost `part`, which need not know what it is a part of.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar


class _Meter:
    """Within its block, it passes shares on to a listener, and in the end all of its `weight`.

    It is a class and no generator, since each of a hundred thousand short texts has several parts.
    """

    def __init__(self, listener: Callable[[float], None], weight: float) -> None:
        self.listener, self.weight, self.left = listener, weight, 1.0

    def advance(self, share: float) -> None:
        share = min(share, self.left)
        self.left -= share
        self.listener(share * self.weight)

    def __enter__(self) -> None:
        self.token = _METER.set(self)

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        _METER.reset(self.token)
        if error is None:
            self.listener(self.left * self.weight)


_METER: ContextVar[_Meter | None] = ContextVar("meter", default=None)
_UNHEARD = nullcontext()


def reporting(listener: Callable[[float], None]) -> AbstractContextManager[None]:
    """Tell `listener` of this thread's work in the block, in shares that add up to 1. It stops the work by raising."""
    return _Meter(listener, 1.0)


def part(share: float) -> AbstractContextManager[None]:
    """Count the block as this share of the work around it."""
    whole = _METER.get()
    return _UNHEARD if whole is None else _Meter(whole.advance, share)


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
