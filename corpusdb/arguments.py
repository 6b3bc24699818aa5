"""Reading the annotations of the public functions, and checking arguments against them."""

import functools
import inspect
import numbers
import os
import re
import typing
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, Literal, ParamSpec, TypeVar, Union

from corpusdb.errors import ArgumentError, UsageError
from corpusdb.words import listing, quoted, suggestion

P = ParamSpec("P")
T = TypeVar("T")

_SURROGATE = re.compile("[\ud800-\udfff]")
_WORDS: dict[Any, str] = {
    NoneType: "None",
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "a string",
    os.PathLike: "a path",
    Callable: "a function",
    Mapping: "a dict",
}


@dataclass(frozen=True)
class Flag:
    """How the command line spells a parameter, where its name and type do not tell. It goes in `Annotated`.

    Only a shared option has its `help` here. That of any other parameter is in its method's docstring.
    """

    name: str | None = None
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    help: str = ""
    required: bool = False  # though the parameter has a default, since one before it does


def flag_of(hint: Any) -> Flag:
    return next((extra for extra in getattr(hint, "__metadata__", ()) if isinstance(extra, Flag)), Flag())


def flag_name(name: str, hint: Any) -> str:
    return flag_of(hint).name or f"--{name.replace('_', '-')}"


def hints_of(function: Callable[..., object]) -> dict[str, Any]:
    """The annotation of each parameter, apart from `self` and `**options`."""
    function = inspect.unwrap(function)
    parameters = inspect.signature(function).parameters.values()
    annotations = {each.name: each.annotation for each in parameters if each.kind != each.VAR_KEYWORD}
    annotations.pop("self", None)
    # The return type is left out, since it may name a library that only the type checker imports.
    holder = SimpleNamespace(__annotations__=annotations)
    return typing.get_type_hints(holder, function.__globals__, include_extras=True)


def checked(
    options: Mapping[str, Any] | None = None, inapplicable: Collection[str] = ()
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Make a function raise ArgumentError for a wrong type or keyword, and take NumPy's numbers as Python's.

    `options` has the type of each keyword that its `**options` takes. Other keywords among the `inapplicable` are
    refused as having no effect, and not as unknown.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @functools.cache  # on the first call, so that importing stays quick
        def parameters() -> _Parameters:
            return _Parameters(function, options or {}, inapplicable)

        @functools.wraps(function)
        def call(*args: Any, **keywords: Any) -> T:
            bound = parameters().bind(args, keywords)
            return function(*bound.args, **bound.kwargs)

        return call

    return decorate


class _Parameters:
    """What one function takes."""

    def __init__(
        self, function: Callable[..., object], options: Mapping[str, Any], inapplicable: Collection[str]
    ) -> None:
        self.name = f"{function.__qualname__.removesuffix('.__init__').rpartition('.')[2]}()"
        self.signature = inspect.signature(function)
        self.hints = {"self": Any, **hints_of(function), **options}
        self.inapplicable = inapplicable

    def bind(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> inspect.BoundArguments:
        for name in keywords:
            if name not in self.hints:
                raise self._unknown(name)
        try:
            self.signature.bind(*args, **keywords)
        except TypeError as error:
            raise ArgumentError(f"{self.name}: {error}. See help() for its arguments.") from None
        by_place = [self._conformed(name, value) for name, value in zip(self.signature.parameters, args, strict=False)]
        by_name = {name: self._conformed(name, value) for name, value in keywords.items()}
        return self.signature.bind(*by_place, **by_name)

    def _unknown(self, name: str) -> ArgumentError:
        known = [other for other in self.hints if other != "self" and not other.startswith("_")]
        if name in self.inapplicable:
            return ArgumentError(f"`{name}` has no effect on {self.name}. Leave it out.")
        advice = suggestion(name, known, 30) if known else "It takes none."
        return ArgumentError(f"{self.name} has no argument {quoted(name)}. {advice}")

    def _conformed(self, name: str, value: Any) -> Any:
        hint, value = self.hints[name], _plain(value)
        if not _fits(value, hint):
            wanted = listing(dict.fromkeys(map(_in_words, alternatives(hint))), last="or")
            raise ArgumentError(f"{self.name}: `{name}` is {quoted(value)}. Give {wanted}.")
        if _has_half_a_character(value) and not _takes_paths(hint):
            raise UsageError(f"`{name}` is {quoted(value)}, which holds half a character. Give it in Unicode.")
        return value


def _has_half_a_character(value: Any) -> bool:
    """Python makes such a lone surrogate of a byte that is not UTF-8. It can stand in a path, and in no database."""
    if isinstance(value, dict):
        value = list(value.values())
    items = value if isinstance(value, list | tuple) else [value]
    return any(isinstance(item, str) and not item.isascii() and _SURROGATE.search(item) for item in items)


def _takes_paths(hint: Any) -> bool:
    return any((typing.get_origin(each) or each) is os.PathLike for each in alternatives(hint))


def _plain(value: Any) -> Any:
    """NumPy's numbers as Python's; and a generator as a list, which can be checked without being used up."""
    if type(value).__module__ == "numpy" and isinstance(value, numbers.Number | str):
        return value.item()  # type: ignore[union-attr]
    if isinstance(value, Iterator) and not hasattr(value, "read"):
        return list(value)
    return value


def alternatives(hint: Any) -> tuple[Any, ...]:
    """The types of a union, or the one type."""
    if typing.get_origin(hint) is Annotated:
        hint = hint.__origin__
    return typing.get_args(hint) if typing.get_origin(hint) in (Union, UnionType) else (hint,)


def _fits(value: Any, hint: Any) -> bool:
    return any(_is_a(value, alternative) for alternative in alternatives(hint))


def _is_a(value: Any, hint: Any) -> bool:
    kind, inner = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind is Literal:  # a wrong choice gets its own message later
        return isinstance(value, type(inner[0]))
    if kind is Any or not isinstance(kind, type):
        return True
    if kind is bool:
        return value is None or (getattr(value, "ndim", 0) == 0 and value in (True, False))
    if kind in (int, float):
        return isinstance(value, int | kind) and not isinstance(value, bool)
    if issubclass(kind, Mapping):
        return isinstance(value, Mapping) and (not inner or all(_fits(key, inner[0]) for key in value))
    if inner and issubclass(kind, Iterable):
        return _is_collection(value, inner[0])
    return isinstance(value, kind)


def _is_collection(value: Any, item_hint: Any) -> bool:
    """A set, an array or a column will do for a list. What lists of lists hold is for the function to check."""
    if not isinstance(value, Iterable) or isinstance(value, bytes) or getattr(value, "ndim", 1) == 0:
        return False
    if hasattr(value, "read"):  # an open file
        return False
    item_kind = typing.get_origin(item_hint)
    if isinstance(item_kind, type) and issubclass(item_kind, Iterable) and not issubclass(item_kind, Mapping):
        return True
    return all(_fits(_plain(item), item_hint) for item in value)


def _in_words(hint: Any) -> str:
    kind, inner = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind is Literal:
        return listing(map(repr, inner), last="or")
    if kind in _WORDS:
        return _WORDS[kind]
    if inner:
        return "a list of strings" if str in alternatives(inner[0]) else "a list"
    return f"a {getattr(kind, '__name__', kind)}"
