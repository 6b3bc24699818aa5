"""The commands for getting data in."""

from typing import Any

import click

from corpusdb.cli import options
from corpusdb.cli.command import command, dry_run_option
from corpusdb.database import Database
from corpusdb.formats import FORMATS, LAYOUTS
from corpusdb.model import CENTERING, HUMAN, SYSTEM
from corpusdb.reports.result import Result


def _parameter(name: str, meaning: str) -> options.Decorator:
    return click.option(
        f"--{name}",
        type=click.Choice(CENTERING[name]),
        help=f"{meaning}  [default: the corpus's, else {CENTERING[name][0]}]",
    )


@command("ingest")
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False), metavar="PATH...")
@click.option("--corpus", required=True, metavar="NAME", help="The corpus to create or add to.")
@click.option("--from", "source", type=click.Choice(FORMATS), help="The format.  [default: told from the content]")
@click.option("--update", is_flag=True, help="Take changes to what is stored.")
@click.option("--replace", is_flag=True, help="Make the files the whole corpus.")
@options.yes
@dry_run_option
@click.option("--skip-bad", is_flag=True, help="Leave out bad orderings, texts and files, and list them.")
@click.option(
    "--kind",
    type=click.Choice([HUMAN, SYSTEM]),
    help="Whose the orderings are, where the files do not say.  [default: human; system with --as]",
)
@click.option("--unordered", is_flag=True, help="The order in which units are listed means nothing.")
@click.option("--prefix", metavar="TEXT", help="Put this before each text id.")
@click.option(
    "--layout", type=click.Choice(LAYOUTS), help="Of plain text: a sentence a line, a text a line, or a text a file."
)
@click.option(
    "--separator",
    metavar="STRING",
    help="What stands between the sentences of a line or a cell; \\t is a tab.  [default: a splitter cuts them]",
)
@click.option("--column", "columns", multiple=True, metavar="OURS=THEIRS", help="Your name for a column. Repeatable.")
@click.option("--as", "name", metavar="NAME", help="The orderer, where the files name none.")
@click.option("--index-base", type=int, metavar="0|1", help="The number by which orderings call the first unit.")
@click.option("--encoding", metavar="NAME", help="Of files that are neither Unicode nor Windows-1252.")
@_parameter("rank", "Rank a CF list by grammatical role or by word order.")
@_parameter("unit", "Take sentences or finite clauses as units.")
@_parameter("realisation", "indirect lets a bridging anaphor realise its antecedent.")
@_parameter("ties", "Break ties in a grid by first mention or by row.")
@click.option("--split", metavar="paragraph|N|none", help="Cut documents into paragraphs, or into runs of N units.")
def ingest(db: Database, source: str | None = None, **given: Any) -> Result:
    """Read files or folders into a corpus, in one transaction."""
    return db.ingest(format=source, **given)


COMMANDS = [ingest]
