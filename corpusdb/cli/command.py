"""What every command shares: opening the database, and printing or saving the result."""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import click

from corpusdb.command.progress import ConsoleMonitor
from corpusdb.command.result import FORMATS, Result
from corpusdb.database import Database
from corpusdb.errors import InputError
from corpusdb.files import check_output, format_of, write_file
from corpusdb.render.document import printable

ANY_PATH = click.Path(readable=False)  # our own messages say what is wrong with a file


class TerminalMonitor(ConsoleMonitor):
    is_command_line = True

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
        is_study = result.command is not None
        # A warning appears once in each place. A report keeps its own, since it may be saved and passed on.
        is_report = self.format in ("markdown", "latex", "html") or (self.format == "table" and is_study)
        is_out_of_sight = self.path is not None or (sys.stderr.isatty() and sys.stdout.seekable())
        if is_out_of_sight or not is_report:
            warn(result)
        if result.warnings and not is_report and self.path is None and self.format == "table":
            result = replace(result, warnings=[], advice=[])
        text = result._render(self.format, self.table)
        if self.path is None:
            write(text)
        else:
            write_file(self.path, text)


def warn(result: Any) -> None:
    for warning in result.warnings:
        ConsoleMonitor().tell(f"Warning: {warning}")
    for advice in result.advice if result.warnings else ():
        ConsoleMonitor().tell(advice)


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


def make_command(
    database_class: type[Database],
    name: str,
    run: Callable[..., Result | None],
    parameters: list[click.Parameter],
    about: str | None,
    formats: tuple[str, ...] = FORMATS,
) -> click.Command:
    """`run` gets the database, and those of the `parameters` that were given. What it returns is printed.

    With `formats` the command also has --format, --output and --table.
    """

    has_own_output = any(parameter.name == "output" for parameter in parameters)

    def callback(db: str | None, **given: Any) -> None:
        database, output = database_class(db, TerminalMonitor()), Output("table", None, None)
        if formats:
            path = None if has_own_output or (path := given.pop("output")) == "-" else path
            if path is not None:
                check_output(path, database.path)
            possible = ("table", "sql") if given.get("show") else formats  # `query --show` writes the query itself
            output = Output(given.pop("format_out") or format_of(path, possible), path, given.pop("table"))
            if output.format == "parquet" and path is None:
                raise click.UsageError("Parquet needs --output FILE.")
        click.get_current_context().obj = output
        result = run(database, **{key: value for key, value in given.items() if value not in (None, ())})
        if result is not None:
            output.emit(result)

    default = "table" if has_own_output else "table, or as --output ends"
    printing = [
        click.Option(["--format", "format_out"], type=click.Choice(formats), help=f"[default: {default}]"),
        click.Option(["--output"], type=ANY_PATH, metavar="FILE", help="Write the result to a file."),
        click.Option(["--table"], metavar="NAME", help="Only this table of the result."),
    ]
    if has_own_output:
        printing = [option for option in printing if option.name != "output"]
    database = click.Option(
        ["--db"], type=ANY_PATH, metavar="FILE", help="The database.  [default: $CORPUSDB_DB, else corpus.duckdb]"
    )
    return _Command(name, callback=callback, params=[*parameters, *(printing if formats else ()), database], help=about)


def current_output() -> Output:
    return click.get_current_context().obj
