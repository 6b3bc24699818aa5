"""The command line. Each command parses its options, calls one method of `Database`, and prints."""

import atexit
import gc
import io
import os
import sys
from typing import Any

import click

from corpusdb.cli import annotating, exporting, ingesting, learning, managing, people, querying, reporting, scoring
from corpusdb.errors import CorpusDBError, UsageError
from corpusdb.reports.document import printable
from corpusdb.version import __version__

_SECTIONS = {
    "Data in and out": [*ingesting.COMMANDS, *annotating.COMMANDS, *exporting.COMMANDS],
    "Studies": [*scoring.COMMANDS, *people.COMMANDS, *learning.COMMANDS, *reporting.COMMANDS],
    "Corpora and the database": managing.COMMANDS,
    "Queries": querying.COMMANDS,
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(str(command.name), command.get_short_help_str(64)) for command in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CorpusDBError as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except MemoryError:
            raise click.ClickException("Out of memory. Free some, or lower --exact-up-to or --jobs.") from None
        except KeyboardInterrupt:
            click.echo("\nInterrupted. What was finished is stored, and the same command does the rest.", err=True)
            ctx.exit(130)
        except BrokenPipeError:
            ctx.exit(0)


@click.group(
    "corpusdb",
    cls=_Commands,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="corpusdb", message="%(prog)s %(version)s")
def cli() -> None:
    """Which metric of coherence explains how people order sentences, and how far do they agree?

    Start with `corpusdb demo`. Every command has its own --help.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # files and pipes get UTF-8, whatever the locale
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    if any(argument != argument.encode(errors="replace").decode() for argument in sys.argv):
        sys.exit("Error: An argument is not valid UTF-8. Check the terminal's encoding, or rename the file.")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that the search needs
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
