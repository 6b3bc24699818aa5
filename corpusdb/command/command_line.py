"""The command line that gives a study's result again, whether it was called from a shell or from Python."""

import shlex
from pathlib import PurePath

from corpusdb.arguments import flag_name
from corpusdb.coherence.features.scorer import Scorer
from corpusdb.command.declaration import Arguments, Declaration
from corpusdb.settings import as_list

_DECIDE_NOTHING = {"full", "figures", "jobs", "scheduler"}
_WRITTEN = {"output", "export"}  # files that a command may need. Their folders are the user's own business.


def command_line(declaration: Declaration, arguments: Arguments) -> str | None:
    """The command with its options that differ from the defaults. It is None with a `Scorer`, which only Python has."""
    parameters = declaration.signature.parameters
    by_place, options = [], []
    for name, hint in declaration.hints.items():
        given = arguments.get(name)
        default = None if name == "start" else parameters[name].default  # several studies choose their own start
        if name in _DECIDE_NOTHING or given == default:
            continue
        for value in as_list(given):
            if isinstance(value, Scorer):
                return None
            flag, word = flag_name(name, hint), PurePath(value).name if name in _WRITTEN else _word(value)
            if name in declaration.arguments:
                by_place.append(word)
            elif value is True:
                options.append(flag)
            else:
                options += [f"{flag}={word}"] if word.startswith("-") else [flag, word]
    name, *mode = declaration.name.split("_")  # the method `order_all` is the command `order --all`
    options = [*(f"--{word}" for word in mode), *options]
    words = [*options, "--", *by_place] if any(word.startswith("-") for word in by_place) else [*by_place, *options]
    return " ".join(map(_for_a_shell, ["corpusdb", name, *words]))


def _for_a_shell(word: str) -> str:
    """Conditions often have single quotes, which read better within double ones than as `shlex` escapes them."""
    return f'"{word}"' if "'" in word and set(word).isdisjoint('"$`!\\') else shlex.quote(word)


def _word(value: object) -> str:
    """The command line reads 2 as 2.0 where Python may be given either, and both must be spelt alike."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
