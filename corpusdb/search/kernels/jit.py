"""How a kernel is compiled and cached, and the few primitives that kernels share."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic, typeof_impl

from corpusdb.search import loading, progress

Kernel = Callable[..., Any]

LANES = 16
S: Any = np.int64  # back to signed, since Numba makes a float of mixed signs
U: Any = np.uint64  # an unsigned index spares Numba's test for a negative one
GOLDEN = U(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio
_COMPILING = threading.RLock()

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


class LazyKernel:
    """A function that is compiled, or loaded from the cache, only when it is first needed."""

    def __init__(self, function: Kernel, signatures: tuple[str, ...]) -> None:
        self.function, self._signatures = function, signatures
        self._dispatcher: Any = None
        self._cache: _Cache | None = None
        with suppress(RuntimeError, OSError):  # no folder can hold the cache
            self._cache = _Cache(function)

    def __call__(self, *arguments: Any) -> Any:
        return (self._dispatcher or self.compiled())(*arguments)

    def compiled(self) -> Any:
        with _COMPILING:
            if self._dispatcher is None:
                dispatcher = numba.njit(nogil=True, error_model="numpy")(self.function)
                dispatcher._cache = self._cache or dispatcher._cache
                with event.install_listener("numba:compile", _Announcer()):
                    for signature in self._signatures:
                        progress.advance(0)  # a chance to stop after Ctrl-C
                        dispatcher.compile(signature)
                dispatcher.disable_compile()
                self._dispatcher = dispatcher
        return self._dispatcher


@typeof_impl.register(LazyKernel)
def _type_of_kernel(callee: LazyKernel, context: Any) -> Any:
    """This lets one kernel call another."""
    return typeof_impl(callee.compiled(), context)


class _Announcer(event.Listener):
    def on_start(self, _event: Any) -> None:
        loading.announce_compiling()

    def on_end(self, _event: Any) -> None:
        pass


def kernel(*signatures: str) -> Callable[[Kernel], Kernel]:
    """Declare a kernel."""
    return lambda function: LazyKernel(function, signatures)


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
def add_lanes(typing_context: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    """target[at:at + LANES] += source[start:start + LANES], for unsigned items, as one vector operation."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place, vector = _lanes(context, builder, signature.args[0], *args[:2])
        origin, its_vector = _lanes(context, builder, signature.args[2], *args[2:])
        more = builder.load(origin, align=2)
        more = more if its_vector == vector else builder.zext(more, vector)
        builder.store(builder.add(builder.load(place, align=2), more), place, align=2)
        return context.get_dummy_value()

    return numba.void(target, numba.intp, source, numba.intp), generate


@intrinsic
def add_chosen_lanes(typing_context: Any, target: Any, at: Any, source: Any, start: Any, chosen: Any) -> Any:
    """Like `add_lanes` for arrays of one type, but only in the lanes whose bit is set in `chosen`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place, vector = _lanes(context, builder, signature.args[0], *args[:2])
        origin, _ = _lanes(context, builder, signature.args[2], *args[2:4])
        is_chosen = builder.bitcast(args[4], ir.VectorType(ir.IntType(1), LANES))
        more = builder.select(is_chosen, builder.load(origin, align=2), vector(None))
        builder.store(builder.add(builder.load(place, align=2), more), place, align=2)
        return context.get_dummy_value()

    return numba.void(target, numba.intp, source, numba.intp, numba.uint16), generate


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
