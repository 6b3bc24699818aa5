"""How a kernel is compiled and cached, and the few primitives that kernels share."""

import threading
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic, typeof_impl

from corpusdb.search import loading, progress

Kernel = Callable[..., Any]

LANES = 16
S: Any = np.int64  # back to signed, since Numba makes a float of mixed signs
U: Any = np.uint64  # an unsigned index spares Numba's test for a negative one
GOLDEN = U(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio
_COMPILING = threading.RLock()

inline: Callable[[Kernel], Kernel] = numba.njit(inline="always", error_model="numpy")


class LazyKernel:
    """A function that is compiled, or loaded from the cache, only when it is first needed."""

    def __init__(self, function: Kernel, signatures: tuple[str, ...]) -> None:
        self.function, self._signatures = function, signatures
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._dispatcher or self.compiled())(*arguments)

    def compiled(self) -> Any:
        with _COMPILING:
            if self._dispatcher is None:
                with event.install_listener("numba:compile", _Announcer()):
                    try:
                        self._dispatcher = self._compile(cache=True)
                    except (RuntimeError, OSError):  # no folder can hold the cache, or its disk is full
                        self._dispatcher = self._compile(cache=False)
        return self._dispatcher

    def _compile(self, cache: bool) -> Any:
        dispatcher = numba.njit(cache=cache, nogil=True, error_model="numpy")(self.function)
        for signature in self._signatures:
            progress.advance(0)  # a chance to stop after Ctrl-C
            try:
                dispatcher.compile(signature)
            except Exception:  # unpickling a damaged cache can raise anything, and `recompile` empties it
                dispatcher.recompile()
                dispatcher.compile(signature)
        dispatcher.disable_compile()
        return dispatcher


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


@intrinsic
def prefetch(typing_context: Any, target: Any, at: Any) -> Any:
    """Start fetching target[at] into the processor's cache, to be written soon."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = builder.bitcast(_lanes(context, builder, signature.args[0], *args)[0], ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (1, 3, 1)]  # for writing, into every level, and as data
        kind = ir.FunctionType(ir.VoidType(), [place.type, *(flag.type for flag in flags)])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [place.type], kind), [place, *flags])
        return context.get_dummy_value()

    return numba.void(target, numba.intp), generate


@inline
def random_word(state: Any) -> tuple[Any, Any]:
    """The next state and 64 random bits, by SplitMix64. It is the same on every machine."""
    state += GOLDEN
    word = (state ^ (state >> U(30))) * U(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> U(27))) * U(0x94D049BB133111EB)
    return state, word ^ (word >> U(31))
