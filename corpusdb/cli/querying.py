"""The commands that run SQL."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import click

from corpusdb.cli.command import TerminalMonitor, command, current_output, write
from corpusdb.database import Database
from corpusdb.files import write_file
from corpusdb.reports import FORMATS
from corpusdb.reports.result import Result

TERMINAL_ROWS = 50

_param = click.option("--param", "pairs", multiple=True, metavar="KEY=VALUE", help="A value for $KEY. Repeatable.")


def _values(pairs: tuple[str, ...]) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        key = key.strip().replace("-", "_")
        if not equals or key in values:
            raise click.UsageError(f"--param {pair!r} must be KEY=VALUE, with each KEY once. Split a list by commas.")
        values[key] = value
    return values


def _answer(run: Callable[..., Result], what: str, pairs: tuple[str, ...]) -> None:
    output = current_output()
    if output.format == "parquet":
        for warning in run(what, _values(pairs), parquet=output.path).warnings:
            TerminalMonitor().tell(f"Warning: {warning}")
        TerminalMonitor().tell(f"Wrote {output.path}.")
    else:
        output.emit(run(what, _values(pairs), limit=TERMINAL_ROWS if output.is_terminal else None))


@command("sql", formats=(*FORMATS, "parquet"))
@click.argument("query", required=False)
@click.option("--file", type=click.Path(readable=False), metavar="FILE", help="Read the query from a file.")
@_param
def sql(db: Database, query: str | None = None, file: str | None = None, pairs: tuple[str, ...] = ()) -> None:
    """Run your own read-only SQL over the views.

    QUERY is SQL, a file that holds it, or - for standard input. Without one, a terminal gets a prompt.
    """
    from corpusdb.services.admin.querying import read_query

    if query and query.startswith("--") and "\n" not in query:  # a query may well begin with a comment
        raise click.NoSuchOption(query)
    if query is not None and file is not None:
        raise click.UsageError("Give either QUERY or --file.")
    if query is None and file is None and sys.stdin.isatty():
        from corpusdb.cli.prompt import converse

        converse(db, lambda typed: _answer(db.sql, typed, pairs))
    elif file is None and query in (None, "-"):
        _answer(db.sql, read_query(sys.stdin.buffer.read()), pairs)
    elif query is None or os.path.isfile(query) or (query.endswith(".sql") and " " not in query):
        _answer(db.sql, read_query(Path(file or str(query))), pairs)
    else:
        _answer(db.sql, query, pairs)


@command("query", formats=(*FORMATS, "parquet"))
@click.argument("name", required=False)
@_param
@click.option("--show", is_flag=True, help="Print the query's parameters and SQL instead of running it.")
def named(db: Database, show: bool, name: str | None = None, pairs: tuple[str, ...] = ()) -> Result | None:
    """List the named queries, or run one.

    The parameter `corpus` may be left out if the database has only one.
    """
    from corpusdb.services.admin.querying import describe

    if name is None and (show or pairs):
        raise click.UsageError("Give the NAME of a query.")
    if name is None:
        return db.query()
    if not show:
        _answer(db.query, name, pairs)
    elif path := current_output().path:
        write_file(path, describe(name).queries[0].sql)
    else:
        write(describe(name).queries[0].sql)
    return None


sql.ignore_unknown_options = True
COMMANDS = [sql, named]
