"""`@command`, which makes a typed function the one declaration of a command.

The function takes a `Workspace`, and becomes a method of `Database`. The checks of its arguments follow from its
annotations, and its command line from its signature and docstring (`cli/derive.py`).
"""

import functools
import inspect
import typing
from collections.abc import Callable, Iterator
from enum import Enum
from typing import Annotated, Any, Concatenate, ParamSpec, TypeVar

from corpusdb.arguments import Flag, flag_name, flag_of, hints_of, plain_type, validated, with_keywords
from corpusdb.command.study import resolve
from corpusdb.command.workspace import Workspace
from corpusdb.errors import CorpusDBError
from corpusdb.settings import OPTIONS, Settings, new_call

P = ParamSpec("P")
R = TypeVar("R")

Arguments = dict[str, Any]
Field = Annotated[str | None, Flag(metavar="FIELD")]  # of the texts


class Section(Enum):
    """The parts of `--help`. Within each, commands stand in the order that `Database` gives them."""

    EVERYDAY = "Everyday commands"
    FURTHER = "Further studies"
    DATA = "Annotation, export and SQL"
    UPKEEP = "Corpora and the database"


class Declaration:
    """A command's function, and the section of `--help` that lists it. Without a section it is for Python only."""

    def __init__(self, function: Callable[..., Any], section: Section | None) -> None:
        self.function, self.section = function, section
        self.name = function.__name__.removesuffix("_")  # as in `list_`
        unpacked = typing.get_args(function.__annotations__.get("options"))
        # The types of the shared options that the function takes as `**options`.
        self.options: dict[str, Any] = unpacked[0].__annotations__ if unpacked else {}
        self.hints = {name: OPTIONS.get(name, hint) for name, hint in hints_of(function).items()}
        self.hints |= {name: hint for name, hint in OPTIONS.items() if name in self.options}

    @property
    def flags(self) -> dict[str, tuple[str, Any]]:
        """For each flag, its keyword and type."""
        return {flag_name(name, hint): (name, hint) for name, hint in self.hints.items()}

    @property
    def arguments(self) -> list[str]:
        """The parameters that the command line takes by place: those that Python does, unless a `Flag` names them."""
        own = inspect.signature(self.function).parameters
        by_place = [name for name in self.hints if name in own and own[name].kind == own[name].POSITIONAL_OR_KEYWORD]
        return [name for name in by_place if flag_of(self.hints[name]).name is None]

    @property
    def signature(self) -> inspect.Signature:
        """The method's signature as `help` shows it: with the shared options spelt out, and with plain types."""
        signature = inspect.signature(self.function)
        parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
        for name in self.hints:
            if name in self.options:
                hint, default = self.options[name], getattr(Settings, name)
                if name == "start" and "start: " in (self.function.__doc__ or ""):
                    hint, default = hint | None, None  # the command describes how it chooses its own
                own = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)
            else:
                own = signature.parameters[name]
            parameters.append(own.replace(annotation=plain_type(own.annotation)))
        return signature.replace(parameters=parameters)

    def run(self, workspace: Workspace, arguments: Arguments, call: str) -> Any:
        """Run the command on checked arguments. All runs with one `call` share the stored results of its scorers."""
        arguments = {name: value for name, value in arguments.items() if value is not None or name not in self.options}
        if self.options:
            arguments["call"] = call
        if arguments.get("where") is not None:
            arguments["where"] = resolve(workspace, arguments["corpus"], arguments["where"])
        return self.work(workspace, arguments)

    def work(self, workspace: Workspace, arguments: Arguments) -> Any:
        return self.function(workspace, **arguments)

    def method(self) -> Any:
        """The method of `Database`."""

        @functools.wraps(self.function)
        def method(db: Any, *args: Any, **keywords: Any) -> Any:
            if db._workspace.monitor.is_command_line:
                return run(method, db._workspace, *args, **keywords)
            arguments = validated(method, (db, *args), keywords, idle=OPTIONS if self.options else ())
            del arguments["self"]
            try:
                return self.run(db._workspace, arguments, new_call())
            except CorpusDBError as error:
                others = {flag: each for other in declarations(type(db)) for flag, each in other.flags.items()}
                error.reword(lambda message: with_keywords(message, others | self.flags))
                raise

        method.__name__ = self.name
        vars(method).update(declaration=self, __signature__=self.signature)
        if self.options:
            lines = [f"    {name}: {flag_of(self.hints[name]).help}" for name in self.hints if name in self.options]
            method.__doc__ = "\n".join([inspect.getdoc(self.function) or "", "", "Options:", *lines])
        return method


def command(
    section: Section | None,
) -> Callable[[Callable[Concatenate[Workspace, P], R]], Callable[Concatenate[Any, P], R]]:
    """Declare a command. `Database` must then name the function, which has become its method."""
    return lambda function: Declaration(function, section).method()


def run(method: Callable[Concatenate[Any, P], R], workspace: Workspace, *args: P.args, **keywords: P.kwargs) -> R:
    """Run a command on arguments that need no checking: from within another, or from the command line."""
    declared = declaration_of(method)
    return declared.run(workspace, dict(zip(declared.hints, args, strict=False)) | keywords, new_call())


def declaration_of(method: Any) -> Declaration:
    return method.declaration


def declarations(database: type) -> Iterator[Declaration]:
    """Those of a class's methods, in the order in which it names them."""
    for base in reversed(database.__mro__):
        yield from (member.declaration for member in vars(base).values() if hasattr(member, "declaration"))
