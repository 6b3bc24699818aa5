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
@click.option(
    "--to",
    type=click.Choice([*EXPORTS, "html"]),
    help="html is for --blank.  [default: as --output ends, else jsonl; csv for --blank]",
)
@click.option(
    "--output",
    type=click.Path(readable=False),
    help="A file, or a folder for one file per table or person.  [default: standard output]",
)
@click.option(
    "--table", type=click.Choice(["units", "orderings", "relations", "scores", "ratings"]), help="Only this table."
)
@click.option("--blank", is_flag=True, help="Shuffled texts for people to order: sheets, or pages for a browser.")
@click.option("--orderer", multiple=True, metavar="NAME", help="A person who gets them. Repeatable.")
@click.option("--per-orderer", type=int, metavar="K", help="Give each person K texts, where orderings are fewest.")
@click.option("--instructions", metavar="TEXT|FILE", help="What a page asks of the person.")
@options.scoring("where", "start", "seed")
def export(db: Database, **given: Any) -> Result | None:
    """Write a corpus out, or hand its texts to people."""
    result = db.export(**given)
    if result.content is None:
        return result
    write(result.content)
    for note in result.notes:
        TerminalMonitor().tell(note)
    for warning in result.warnings:
        TerminalMonitor().tell(f"Warning: {warning}")
    return None


COMMANDS = [export]
