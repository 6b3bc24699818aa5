"""A command's arguments, options and help, derived from the signature and docstring of its method."""

import inspect
import os
import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, get_origin

import click

from corpusdb.arguments import alternatives, flag_name, flag_of
from corpusdb.command.declaration import Declaration
from corpusdb.settings import OPTIONS, Settings

_ENTRY = re.compile(r"^    (\w+): (.*(?:\n {8}.*)*)", re.MULTILINE)  # of a docstring's Args, with the lines after it
_SECTION = re.compile(r"^(?:Args|Example):", re.MULTILINE)


class Derived:
    """The `parameters` and `help` of a method's command."""

    def __init__(self, declaration: Declaration) -> None:
        own = inspect.signature(declaration.function).parameters
        self._hints, self._arguments = declaration.hints, declaration.arguments

        docstring = inspect.getdoc(declaration.function) or ""
        meanings = {name: self._meaning(text) for name, text in _ENTRY.findall(docstring)}
        paragraphs = [self._with_flags(_SECTION.split(docstring)[0].strip())]
        self.parameters: list[click.Parameter] = []
        for name, hint in self._hints.items():
            required = flag_of(hint).required or (name in own and own[name].default is inspect.Parameter.empty)
            if name not in self._arguments:
                self.parameters.append(_option(name, hint, required, meanings.get(name) or _shared_meaning(name)))
                continue
            self.parameters.append(argument := _argument(name, hint, required))
            if name in meanings:
                paragraphs.append(f"{argument.human_readable_name}: {meanings[name]}")
        self.help = "\n\n".join(paragraphs)

    def _meaning(self, entry: str) -> str:
        """What only holds for Python stands last in an entry, after the words "In Python"."""
        return self._with_flags(" ".join(entry.split()).partition(" In Python")[0])

    def _with_flags(self, text: str) -> str:
        """A docstring's `parameter` as the command line spells it."""
        for name in self._hints.keys() & re.findall(r"`(\w+)`", text):
            spelling = name.upper() if name in self._arguments else flag_name(name, self._hints[name])
            text = text.replace(f"`{name}`", spelling)
        return text


def _shared_meaning(name: str) -> str:
    if name not in OPTIONS:
        return ""
    meaning, default = flag_of(OPTIONS[name]).help, getattr(Settings, name)
    return meaning if default is None or default is False else f"{meaning}  [default: {default}]"


def _kinds(hint: Any) -> list[Any]:
    return [get_origin(each) or each for each in alternatives(hint)]


def _takes_several(hint: Any) -> bool:
    return any(isinstance(kind, type) and issubclass(kind, Iterable) and kind is not str for kind in _kinds(hint))


def _number_or_word(value: str) -> int | str:
    return int(value) if value.isdecimal() else value


def _type(hint: Any) -> tuple[click.ParamType | Callable[[str], Any], str | None]:
    """How to read a value, and what the help calls it by default."""
    kinds = _kinds(hint)
    if choices := flag_of(hint).choices:
        return click.Choice(choices), None
    if os.PathLike in kinds:
        return click.Path(readable=False), "FILE"
    if str in kinds:
        return str, "NAME"
    if Literal in kinds:
        return _number_or_word, "N"
    return (float, "X") if float in kinds else (int, "N")


def _argument(name: str, hint: Any, required: bool) -> click.Argument:
    nargs = -1 if _takes_several(hint) else 1
    return click.Argument([name], type=_type(hint)[0], required=required, nargs=nargs, metavar=flag_of(hint).metavar)


def _option(name: str, hint: Any, required: bool, meaning: str) -> click.Option:
    names = [flag_name(name, hint), name]
    if bool in _kinds(hint):
        return click.Option(names, is_flag=True, help=meaning)
    (kind, metavar), several = _type(hint), _takes_several(hint)
    meaning += " Repeatable." if several else ""
    metavar = flag_of(hint).metavar or metavar
    return click.Option(names, type=kind, metavar=metavar, required=required, multiple=several, help=meaning)
