"""The commands for getting a corpus out, and handing texts to people."""

from typing import Any

import click

from corpusdb.cli import options
from corpusdb.cli.command import TerminalMonitor, command, write
from corpusdb.database import Database
from corpusdb.formats import EXPORTS
from corpusdb.reports.result import Result


@command("export", formats=())
@click.argument("corpus")
@click.option("--to", type=click.Choice(EXPORTS), help="[default: as --output ends, else jsonl; csv for --blank]")
@click.option(
    "--output",
    type=click.Path(readable=False),
    help="A file, or a folder for one file per table.  [default: standard output]",
)
@click.option("--table", type=click.Choice(["units", "orderings"]), help="Only this table.")
@click.option("--blank", is_flag=True, help="A shuffled sheet for an expert to fill in.")
@click.option("--orderer", metavar="NAME", help="That expert's name.")
@options.scoring("start", "seed")
def export(db: Database, **given: Any) -> Result | None:
    """Write a corpus out, or a blank sheet for an expert."""
    result = db.export(**given)
    if result.content is None:
        return result
    write(result.content)
    for note in result.notes:
        TerminalMonitor().tell(note)
    return None


COMMANDS = [export]
