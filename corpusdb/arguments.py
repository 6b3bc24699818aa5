"""Reading the annotations of the public functions, and checking arguments against them."""

import functools
import inspect
import re
import typing
from collections.abc import Callable, Collection, Iterator, Mapping, Set
from dataclasses import dataclass
from types import SimpleNamespace, UnionType
from typing import Annotated, Any, ParamSpec, TypeVar, Union

from corpusdb.errors import ArgumentError, UsageError
from corpusdb.words import listing, quoted, suggestion

P = ParamSpec("P")
T = TypeVar("T")

# A flag may be followed by a value in quotes, by OURS=THEIRS, or by a word that may or may not be its value.
_FLAG = r"""(?<![^\s(])(?P<flag>--[a-z][a-z-]*)(?: '(?P<quoted>[^']*)'| (?P<word>-?\d+(?:\.\d+)?\b|\w+(?:=[\w*]+)?))?"""
_QUOTE_OR_FLAG = re.compile(rf"""`[^`]*`|"[^"]*"|\B'[^']*'|{_FLAG}""")
_SURROGATE = re.compile("[\ud800-\udfff]")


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


@functools.cache
def hints_of(function: Callable[..., object]) -> dict[str, Any]:
    """The annotation of each parameter, apart from `**options` and what a method or a command is called on."""
    parameters = [each for each in inspect.signature(function).parameters.values() if each.kind != each.VAR_KEYWORD]
    annotations = {each.name: each.annotation for each in parameters if each.name not in ("self", "workspace")}
    # The return type is left out, since it may name a library that only the type checker imports.
    holder = SimpleNamespace(__annotations__=annotations)
    return typing.get_type_hints(holder, inspect.unwrap(function).__globals__, include_extras=True)


def plain_type(hint: Any) -> Any:
    """A type without its `Flag`."""
    return hint.__origin__ if typing.get_origin(hint) is Annotated else hint


def alternatives(hint: Any) -> tuple[Any, ...]:
    """The types of a union, or the one type."""
    hint = plain_type(hint)
    return typing.get_args(hint) if typing.get_origin(hint) in (Union, UnionType) else (hint,)


def with_keywords(message: str, parameters: Mapping[str, tuple[str, Any]]) -> str:
    """A message with its flags spelt as Python's keywords, so that `--start free` becomes `start="free"`.

    `parameters` has each flag's keyword and type. A user's value or a command line in quotes stays as it is.
    """

    def spelt(match: re.Match[str]) -> str:
        if match["flag"] not in parameters:
            return match[0]
        name, hint = parameters[match["flag"]]
        word, after = match["word"] or "", match[0].removeprefix(match["flag"])
        if bool in alternatives(hint):
            return f"`{name}=True`{after}"
        if word.lstrip("-").replace(".", "").isdecimal():
            return f"`{name}={word}`"
        if match["quoted"] or "=" in word or word in (*flag_of(hint).choices, "none"):
            return f'`{name}="{match["quoted"] or word}"`'
        return f"`{name}`{after}"

    return _QUOTE_OR_FLAG.sub(spelt, message)


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """Make a function raise ArgumentError for a wrong type or keyword."""

    @functools.wraps(function)
    def call(*args: P.args, **keywords: P.kwargs) -> T:
        return function(**validated(function, args, keywords))  # type: ignore[call-arg]

    return call


def validated(
    function: Callable[..., object], args: tuple[Any, ...], keywords: Mapping[str, Any], idle: Collection[str] = ()
) -> dict[str, Any]:
    """The arguments of a call by name, once they fit the function's signature.

    A keyword that is `idle` is refused as having no effect on this function, and not as unknown.
    """
    signature = inspect.signature(function)
    called = f"{function.__name__}()"
    for name in keywords.keys() - signature.parameters.keys():
        if name in idle:
            raise ArgumentError(f"`{name}` has no effect on {called}. Leave it out.")
        known = [other for other in signature.parameters if other != "self"]
        advice = suggestion(name, known, 30) if known else "It takes none."
        raise ArgumentError(f"{called} has no argument {quoted(name)}. {advice}")
    try:
        given = signature.bind(*args, **keywords).arguments
    except TypeError as error:
        raise ArgumentError(f"{called}: {error}. See help() for its arguments.") from None
    return {name: _conformed(function, name, value) for name, value in given.items()}


@functools.cache
def _validator(function: Callable[..., object], name: str) -> Any:
    """Pydantic is imported by the first call from Python. The command line has typed its values, and never needs it."""
    from pydantic import ConfigDict, TypeAdapter

    config = ConfigDict(strict=True, arbitrary_types_allowed=True)
    return TypeAdapter(hints_of(function).get(name, Any), config=config)


def _conformed(function: Callable[..., object], name: str, value: Any) -> Any:
    """The value if it has the parameter's type; or else the same as a plain list or number, if that has."""
    from pydantic import ValidationError

    if isinstance(value, Iterator) and not hasattr(value, "read"):  # checking would use a generator up
        value = list(value)
    if _has_half_a_character(value) and "PathLike" not in str(hints_of(function)[name]):
        raise UsageError(f"`{name}` is {quoted(value)}, which holds half a character. Give it in Unicode.")
    for candidate in _forms(value):
        try:
            _validator(function, name).validate_python(candidate)
        except ValidationError as error:
            kinds = (each["msg"].removeprefix("Input should be ") for each in error.errors())
            wanted = dict.fromkeys(kind.replace("callable", "a function") for kind in kinds)
        else:
            return candidate
    raise ArgumentError(f"{function.__name__}(): `{name}` is {quoted(value)}. Give {listing(wanted, last='or')}.")


def _forms(value: Any) -> Iterator[Any]:
    """A set, an array or a column will do for a list, and NumPy's numbers for Python's."""
    yield value
    if hasattr(value, "tolist"):
        yield value.tolist()
    elif isinstance(value, Set):
        yield sorted(value, key=str)


def _has_half_a_character(value: Any) -> bool:
    """Python makes such a lone surrogate of a byte that is not UTF-8. It can stand in a path, and in no database."""
    if isinstance(value, dict):
        value = list(value.values())
    items = value if isinstance(value, list | tuple) else [value]
    return any(isinstance(item, str) and not item.isascii() and _SURROGATE.search(item) for item in items)
