"""The command line. Each command follows from a method of `Database`, which it calls."""

import atexit
import gc
import io
import os
import sys
from typing import Any

import click

from corpusdb import journal
from corpusdb.cli.command import make_command
from corpusdb.cli.derive import Derived
from corpusdb.cli.special import SPECIAL, Special, completion
from corpusdb.command.declaration import Declaration, Section, declarations
from corpusdb.command.result import Result
from corpusdb.database import Database
from corpusdb.errors import CorpusDBError, UsageError
from corpusdb.render.document import printable
from corpusdb.version import __version__

_ABOUT = """Which metric of coherence explains how people order sentences, and how far do they agree?

Start with `corpusdb demo`. Every command has its own --help.
"""


class _Commands(click.Group):
    def __init__(self, sections: dict[Section, list[click.Command]]) -> None:
        commands = [command for section in sections.values() for command in section]
        super().__init__("corpusdb", commands, help=_ABOUT, context_settings={"help_option_names": ["-h", "--help"]})
        self.sections = sections

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section, commands in self.sections.items():
            with formatter.section(section.value):
                formatter.write_dl([(str(each.name), (each.help or "").partition("\n")[0]) for each in commands])

    def invoke(self, ctx: click.Context) -> Any:
        done = ctx.with_resource(journal.kept())
        try:
            return super().invoke(ctx)
        except CorpusDBError as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except MemoryError:
            raise click.ClickException("Out of memory. Free some, or lower --exact-up-to or --jobs.") from None
        except KeyboardInterrupt:
            click.echo(f"\nInterrupted. {printable(done.account())}", err=True)
            ctx.exit(130)
        except BrokenPipeError:
            ctx.exit(0)


def _command(database: type[Database], declaration: Declaration) -> click.Command:
    def call_method(db: Database, **given: Any) -> Result:
        return getattr(db, declaration.name)(**given)

    special, derived = SPECIAL.get(declaration.name, Special()), Derived(declaration)
    parameters = special.parameters or derived.parameters
    about = (special.run and special.run.__doc__) or derived.help
    return make_command(database, declaration.name, special.run or call_method, parameters, about, special.formats)


def command_line(database: type[Database]) -> click.Group:
    """A command for each method that the class declares."""
    sections: dict[Section, list[click.Command]] = {section: [] for section in Section}
    for declaration in declarations(database):
        if declaration.section is not None:
            sections[declaration.section].append(_command(database, declaration))
    shell = click.Argument(["shell"], type=click.Choice(["bash", "zsh", "fish"]))
    sections[Section.UPKEEP].append(make_command(database, "completion", completion, [shell], completion.__doc__, ()))
    group = _Commands(sections)
    group.commands["sql"].ignore_unknown_options = True  # a query may begin with a -- comment
    return click.version_option(__version__, prog_name="corpusdb", message="%(prog)s %(version)s")(group)


cli = command_line(Database)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # files and pipes get UTF-8, whatever the locale
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    if any(argument != argument.encode(errors="replace").decode() for argument in sys.argv):
        sys.exit("Error: An argument is not valid UTF-8. Check the terminal's encoding, or rename the file.")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for SciPy's BLAS, which loads too late for a study to limit
    try:
        cli(prog_name="corpusdb")
    finally:
        _flush_quietly()
        # Once the command is over, Python's last collections would walk all of Numba's objects to no purpose.
        atexit.register(gc.freeze)


def _flush_quietly() -> None:
    """Python flushes the streams once more as it exits, and would complain of a closed pipe or a full disk."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
