"""The commands that do more than call their method and print its result."""

import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import click

from corpusdb.cli.command import ANY_PATH, TerminalMonitor, current_output, warn, write
from corpusdb.cli.derive import Derived
from corpusdb.command.declaration import declarations
from corpusdb.command.result import FORMATS, Result
from corpusdb.database import Database
from corpusdb.files import write_file
from corpusdb.render.document import SCREEN_ROWS


class Special(NamedTuple):
    """What a command has in place of that which follows from its method. Its help is the docstring of `run`, if any."""

    run: Callable[..., Result | None] | None = None
    parameters: list[click.Parameter] | None = None
    formats: tuple[str, ...] = FORMATS


def _demo(db: Database) -> Result:
    """Try corpusdb on a bundled, synthetic corpus.

    It runs `compare` and `agreement`. The database is temporary, unless --db is given.
    """
    if click.get_current_context().params["db"]:
        return db.demo()
    with tempfile.TemporaryDirectory(prefix="corpusdb-") as folder:
        return Database(Path(folder) / "demo.duckdb", TerminalMonitor()).demo()


def _order(db: Database, every: bool, update: bool, dry_run: bool, **given: Any) -> Result:
    if every and "name" in given and not given.keys() & {"text", "top"}:
        return db.order_all(update=update, dry_run=dry_run, **given)
    if "text" in given and not (every or update or dry_run or given.keys() & {"name", "where"}):
        if given.pop("jobs", None) is not None:
            TerminalMonitor().tell("Warning: --jobs has no effect on one text.")
        return db.order(**given)
    raise click.UsageError("Give either TEXT, with --top if you like, or --all --as NAME.")


def _order_parameters() -> list[click.Parameter]:
    """Those of both `order` and `order_all`, since the one command serves the two methods."""
    methods = [each for each in declarations(Database) if each.name in ("order", "order_all")]
    merged = {parameter.name: parameter for method in methods for parameter in Derived(method).parameters}
    merged["text"], merged["name"].required = click.Argument(["text"], required=False), False
    every = click.Option(["--all", "every"], is_flag=True, help="Order every text, and store that as a system's work.")
    return [every, *merged.values()]


def _export(db: Database, **given: Any) -> Result | None:
    result = db.export(**given)
    if result.content is None:
        return result
    write(result.content)
    for note in result.notes:
        TerminalMonitor().tell(note)
    warn(result)
    return None


def _collect(db: Database, **given: Any) -> Result:
    # The link that it prints while it serves would spoil the JSON or CSV that follows.
    with redirect_stdout(sys.stdout if current_output().format == "table" else sys.stderr):
        return db.collect(**given)


def _check(db: Database, repair: bool) -> None:
    """Verify the database. Exits with 1 if anything is wrong."""
    result = db.check(repair=repair)
    current_output().emit(result)
    click.get_current_context().exit(0 if result.ok else 1)


def completion(_db: Database, shell: str) -> None:
    """Print the script that completes commands in a shell.

    For example, add to ~/.bashrc: eval "$(corpusdb completion bash)"
    """
    from click.shell_completion import shell_complete

    root = click.get_current_context().find_root().command
    shell_complete(root, {}, "corpusdb", "_CORPUSDB_COMPLETE", f"{shell}_source")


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
        warn(run(what, _values(pairs), parquet=output.path))
        TerminalMonitor().tell(f"Wrote {output.path}.")
    else:
        output.emit(run(what, _values(pairs), limit=SCREEN_ROWS if output.is_terminal else None))


def _sql(db: Database, query: str | None = None, file: str | None = None, pairs: tuple[str, ...] = ()) -> None:
    """Run your own read-only SQL over the views.

    QUERY is SQL, a file that holds it, or - for standard input. Without one, a terminal gets a prompt.
    """
    from corpusdb.services.corpus.sql.command import read_query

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


def _query(db: Database, show: bool, name: str | None = None, pairs: tuple[str, ...] = ()) -> Result | None:
    """List the named queries, or run one.

    The parameter `corpus` may be left out if the database has only one.
    """
    from corpusdb.services.corpus.sql.command import describe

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


_PARAM = click.Option(["--param", "pairs"], multiple=True, metavar="KEY=VALUE", help="A value for $KEY. Repeatable.")
_FILE = click.Option(["--file"], type=ANY_PATH, metavar="FILE", help="Read the query from a file.")
_SHOW = click.Option(["--show"], is_flag=True, help="Print the query's parameters and SQL instead of running it.")

SPECIAL = {
    "demo": Special(_demo),
    "order": Special(_order, _order_parameters()),
    "check": Special(_check),
    "export": Special(_export, formats=()),  # its --output is the corpus, and that of `report` is the page
    "collect": Special(_collect),
    "report": Special(formats=()),
    "sql": Special(_sql, [click.Argument(["query"], required=False), _FILE, _PARAM], (*FORMATS, "parquet")),
    "query": Special(_query, [click.Argument(["name"], required=False), _PARAM, _SHOW], (*FORMATS, "parquet")),
}
