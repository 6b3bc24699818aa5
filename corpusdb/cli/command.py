"""What makes a function a command: the database comes in, and the result goes out."""

import functools
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

from corpusdb.cli import options
from corpusdb.database import Database
from corpusdb.errors import InputError
from corpusdb.files import check_output
from corpusdb.reports import FORMATS
from corpusdb.reports.document import printable
from corpusdb.reports.progress import ConsoleMonitor
from corpusdb.reports.result import Result, format_of

dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


class TerminalMonitor(ConsoleMonitor):
    def confirm(self, question: str) -> bool:
        return sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(printable(question), err=True)


@dataclass(frozen=True)
class Output:
    format: str
    path: str | None
    table: str | None

    @property
    def is_terminal(self) -> bool:
        return self.path is None and self.format == "table" and sys.stdout.isatty()

    def emit(self, result: Result) -> None:
        if self.is_terminal and self.table is None:
            from rich.console import Console

            console = Console()
            if not hasattr(result, "rows"):  # on a narrow screen, lines that wrap are better than figures cut short
                console.width = min(max(console.width, 80), 100)
            console.print(result)
            return
        for warning in result.warnings:
            ConsoleMonitor().tell(f"Warning: {warning}")
        if self.path is None:
            write(result.render(self.format, self.table))
        else:
            result.save(self.path, self.format, self.table)


def write(text: str) -> None:
    if sys.stdout.isatty():  # a file or a pipe gets the data as it is
        text = printable(text)
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"The output cannot be written ({error.strerror}). Check the space that is left.") from None


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Click would keep the last of a repeated option's values, and drop the others without a word."""
        if not ctx.resilient_parsing:
            _, _, given = self.make_parser(ctx).parse_args(list(args))
            for option, times in Counter(given).items():
                if times > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                    raise click.UsageError(f"{option.opts[0]} is given {times} times, and takes one value.", ctx)
        return super().parse_args(ctx, args)


def command(name: str, formats: tuple[str, ...] = FORMATS) -> Callable[[Callable[..., Result | None]], click.Command]:
    """The function gets the database, and its own options that were given.

    With `formats` the command has --format, --output and --table, and prints what the function returns.
    """

    def decorate(function: Callable[..., Result | None]) -> click.Command:
        @functools.wraps(function)
        def run(db: str | None, **given: Any) -> None:
            database, output = Database(db, TerminalMonitor()), Output("table", None, None)
            if formats:
                path = None if (path := given.pop("output")) == "-" else path
                output = Output(given.pop("format") or format_of(path), path, given.pop("table"))
                if output.format not in formats or (output.format == "parquet" and path is None):
                    raise click.UsageError("Parquet is for `sql` and `query`, and needs --output FILE.")
                if path is not None:
                    check_output(path, database.path)
            click.get_current_context().obj = output
            result = function(database, **{key: value for key, value in given.items() if value not in (None, ())})
            if result is not None:
                output.emit(result)

        made = click.command(name, cls=_Command)(run)
        if formats:
            click.option("--format", type=click.Choice(formats), help="[default: table, or as --output ends]")(made)
            click.option(
                "--output", type=click.Path(readable=False), metavar="FILE", help="Write the result to a file."
            )(made)
            click.option("--table", metavar="NAME", help="Only this table of the result.")(made)
        return options.database(made)

    return decorate


def current_output() -> Output:
    return click.get_current_context().obj
