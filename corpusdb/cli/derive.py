"""A command's arguments, options and help, derived from the signature and docstring of its method."""

import inspect
import os
import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, get_origin

import click

from corpusdb.api.runner import Declaration
from corpusdb.arguments import alternatives, flag_name, flag_of, hints_of
from corpusdb.settings import OPTIONS, Settings

_ENTRY = re.compile(r"^    (\w+): (.*(?:\n {8}.*)*)", re.MULTILINE)  # of a docstring's Args, with the lines after it


def parameters(declaration: Declaration) -> list[click.Parameter]:
    """A parameter that can be given by place is an argument, unless its `Flag` has a name. The rest are options."""
    hints, meanings = _hints(declaration), _meanings(declaration)
    signature = inspect.signature(declaration.method).parameters
    derived: list[click.Parameter] = []
    for name, hint in hints.items():
        own = signature.get(name)
        required = own is not None and own.default is own.empty
        if own is not None and own.kind == own.POSITIONAL_OR_KEYWORD and flag_of(hint).name is None:
            derived.append(_argument(name, hint, required))
        else:
            derived.append(_option(name, hint, required, meanings.get(name) or _shared_meaning(name)))
    return derived


def help_text(declaration: Declaration) -> str:
    """The docstring up to its Args or Example, and what it says of the command's arguments."""
    about = re.split(r"^(?:Args|Example):", inspect.getdoc(declaration.method) or "", flags=re.MULTILINE)[0]
    meanings = _meanings(declaration)
    arguments = [str(each.name) for each in parameters(declaration) if isinstance(each, click.Argument)]
    described = [f"{name.upper()}: {meanings[name]}" for name in arguments if name in meanings]
    return "\n\n".join([_with_flags(about.strip(), _hints(declaration), arguments), *described])


def _hints(declaration: Declaration) -> dict[str, Any]:
    shared = {name: hint for name, hint in OPTIONS.items() if name in declaration.options}
    # A method may also name a shared option in its signature, and then has the same flag for it.
    return {name: OPTIONS.get(name, hint) for name, hint in hints_of(declaration.method).items()} | shared


def _meanings(declaration: Declaration) -> dict[str, str]:
    """What the docstring says of each parameter. It may also say what a shared option means for this method."""
    hints, signature = _hints(declaration), inspect.signature(declaration.method).parameters.values()
    by_place = [each.name for each in signature if each.kind == each.POSITIONAL_OR_KEYWORD]
    arguments = [name for name in by_place if name in hints and flag_of(hints[name]).name is None]
    entries = _ENTRY.findall(inspect.getdoc(declaration.method) or "")
    # What only holds for Python stands last, after these words.
    texts = {name: " ".join(text.split()).partition(" In Python")[0] for name, text in entries}
    return {name: _with_flags(text, hints, arguments) for name, text in texts.items()}


def _with_flags(text: str, hints: dict[str, Any], arguments: list[str]) -> str:
    """A docstring's `parameter` as the command line spells it."""
    for name, hint in hints.items():
        text = text.replace(f"`{name}`", name.upper() if name in arguments else flag_name(name, hint))
    return text


def _shared_meaning(name: str) -> str:
    if name not in OPTIONS:
        return ""
    meaning, default = flag_of(OPTIONS[name]).help, getattr(Settings, name)
    return meaning if default is None else f"{meaning}  [default: {default}]"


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
