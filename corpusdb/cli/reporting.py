"""The commands for several studies at once."""

import tempfile
from pathlib import Path
from typing import Any

import click

from corpusdb.cli import options
from corpusdb.cli.command import TerminalMonitor, command
from corpusdb.database import Database
from corpusdb.reports.result import Result


@command("demo")
def demo(db: Database) -> Result:
    """Run both studies on a bundled, synthetic corpus.

    The database is temporary, unless --db is given.
    """
    if click.get_current_context().params["db"]:
        return db.demo()
    with tempfile.TemporaryDirectory(prefix="corpusdb-") as folder:
        return Database(Path(folder) / "demo.duckdb", TerminalMonitor()).demo()


@command("report", formats=())
@options.corpus
@click.option(
    "--output", required=True, type=click.Path(readable=False), metavar="FILE.html", help="The page to write."
)
@click.option("--figures", type=click.Path(file_okay=False), metavar="DIR", help="Also write the plots as PDF.")
@options.keep_stand_alone
@options.scoring()
def report(db: Database, **given: Any) -> Result:
    """Write everything as one HTML page, with plots."""
    return db.report(**given)


COMMANDS = [demo, report]
