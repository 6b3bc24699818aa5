"""How a kernel is compiled and cached, and the few primitives that kernels share."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

Kernel = Callable[..., Any]

LANES = 16
S: Any = np.int64  # back to signed, since Numba makes a float of mixed signs
U: Any = np.uint64  # an unsigned index spares Numba's test for a negative one
GOLDEN = U(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio

inline: Callable[[Kernel], Kernel] = numba.njit(inline="always", error_model="numpy")


class _Cache(FunctionCache):
    """Numba's cache, except that a damaged entry is compiled afresh, and that a sound one loads quickly.

    Numba first imports all that its compiler knows, which takes half a second. Compiled code needs only the runtime.
    A kernel that calls an array method such as `min` or `sum` brings much of that back, so the usual ones use loops.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that could not be replaced
            super().save_overload(sig, data)


def kernel(*signatures: str) -> Callable[[Kernel], Kernel]:
    """Compile on import, or load what an earlier import compiled."""

    def compiled(function: Kernel) -> Kernel:
        dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
        with suppress(RuntimeError, OSError):  # no folder can hold the cache
            dispatcher._cache = _Cache(function)
        for signature in signatures:
            dispatcher.compile(signature)
        dispatcher.disable_compile()
        return dispatcher

    return compiled


def _lanes(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> tuple[Any, Any]:
    """A pointer to LANES items of an array, and their vector type."""
    vector = ir.VectorType(ir.IntType(kind.dtype.bitwidth), LANES)
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer()), vector


@intrinsic
def clear_lanes(typing_context: Any, target: Any, at: Any) -> Any:
    """target[at:at + LANES] = 0, as one vector operation."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place, vector = _lanes(context, builder, signature.args[0], *args)
        builder.store(vector(None), place, align=2)
        return context.get_dummy_value()

    return numba.void(target, numba.intp), generate


@intrinsic
def sum_lanes(typing_context: Any, target: Any, at: Any, source: Any, rows: Any, count: Any) -> Any:
    """target[at:at + LANES] = the sum of source[row + at:][:LANES] over rows[:count], in unsigned vector registers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        target, at, source, rows, count = args
        place, vector = _lanes(context, builder, signature.args[0], target, at)
        starts = context.make_array(signature.args[3])(context, builder, rows).data
        total = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, count) as loop:
            start = builder.add(builder.load(builder.gep(starts, [loop.index])), at)
            origin, its_vector = _lanes(context, builder, signature.args[2], source, start)
            more = builder.load(origin, align=2)
            more = more if its_vector == vector else builder.zext(more, vector)
            builder.store(builder.add(builder.load(total), more), total)
        builder.store(builder.load(total), place, align=2)
        return context.get_dummy_value()

    return numba.void(target, numba.intp, source, rows, numba.intp), generate


@intrinsic
def copy_lanes(typing_context: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    """target[at:at + LANES] = source[start:start + LANES], as one vector operation."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place, _ = _lanes(context, builder, signature.args[0], *args[:2])
        origin, _ = _lanes(context, builder, signature.args[2], *args[2:])
        builder.store(builder.load(origin, align=1), place, align=1)
        return context.get_dummy_value()

    return numba.void(target, numba.intp, source, numba.intp), generate


@inline
def random_word(state: Any) -> tuple[Any, Any]:
    """The next state and 64 random bits, by SplitMix64. It is the same on every machine."""
    state += GOLDEN
    word = (state ^ (state >> U(30))) * U(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> U(27))) * U(0x94D049BB133111EB)
    return state, word ^ (word >> U(31))
