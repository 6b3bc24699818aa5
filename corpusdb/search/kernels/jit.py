"""How a kernel is compiled and cached, and the few primitives that kernels share."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

Array = NDArray[Any]
Kernel = Callable[..., Any]

LANES = 16
S: Any = np.int64  # back to signed, since Numba makes a float of mixed signs
U: Any = np.uint64  # an unsigned index spares Numba's test for a negative one
GOLDEN = U(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio

inline: Callable[[Kernel], Kernel] = numba.njit(inline="always", error_model="numpy")


def kernel(*signatures: str) -> Callable[[Kernel], Kernel]:
    """Compile on import, or load what an earlier import compiled."""

    def compiled(function: Kernel) -> Kernel:
        try:
            return numba.njit(list(signatures), cache=True, nogil=True, error_model="numpy")(function)
        except (RuntimeError, OSError):  # no folder can hold the cache
            return numba.njit(list(signatures), nogil=True, error_model="numpy")(function)

    return compiled


@intrinsic
def add_lanes(typing_context: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    """target[at:at + LANES] += source[start:start + LANES], as one vector operation on unsigned numbers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def vector(which: int) -> tuple[Any, Any]:
            kind = signature.args[which]
            data = context.make_array(kind)(context, builder, args[which]).data
            lanes = ir.VectorType(ir.IntType(kind.dtype.bitwidth), LANES)
            place = builder.bitcast(builder.gep(data, [args[which + 1]]), lanes.as_pointer())
            return place, builder.load(place, align=4)

        (place, old), (_, more) = vector(0), vector(2)
        more = more if more.type == old.type else builder.zext(more, old.type)
        builder.store(builder.add(old, more), place, align=4)
        return context.get_dummy_value()

    return numba.void(target, numba.intp, source, numba.intp), generate


@inline
def random_word(state: Any) -> tuple[Any, Any]:
    """The next state and 64 random bits, by SplitMix64. It is the same on every machine."""
    state += GOLDEN
    word = (state ^ (state >> U(30))) * U(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> U(27))) * U(0x94D049BB133111EB)
    return state, word ^ (word >> U(31))
