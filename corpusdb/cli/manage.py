"""The commands that fill, inspect and maintain a database."""

from typing import Any

import click

from corpusdb.cli import options
from corpusdb.cli.command import TerminalMonitor, command, current_output, write
from corpusdb.database import Database
from corpusdb.formats import EXPORTS, FORMATS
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
@click.option("--update", is_flag=True, help="Take changes to stored texts and orderings.")
@click.option("--replace", is_flag=True, help="Make the files the whole corpus.")
@options.yes
@click.option("--skip-bad", is_flag=True, help="Leave out bad orderings, texts and files, and list them.")
@click.option(
    "--kind",
    type=click.Choice([HUMAN, SYSTEM]),
    help="Whose the orderings are, where the files do not say.  [default: human]",
)
@click.option("--unordered", is_flag=True, help="The order in which units are listed means nothing.")
@click.option("--prefix", metavar="TEXT", help="Put this before each text id.")
@_parameter("rank", "Rank a CF list by grammatical role or by word order.")
@_parameter("unit", "Take sentences or finite clauses as units.")
@_parameter("realisation", "indirect lets a bridging anaphor realise its antecedent.")
@_parameter("ties", "Break ties in a grid by first mention or by row.")
@click.option("--split", metavar="paragraph|N|none", help="Cut documents into paragraphs, or into runs of N units.")
def ingest(db: Database, source: str | None = None, **given: Any) -> Result:
    """Read files or folders into a corpus, in one transaction."""
    return db.ingest(format=source, **given)


@command("list")
def list_corpora(db: Database) -> Result:
    """List the corpora."""
    return db.list()


@command("show")
@click.argument("corpus")
@click.argument("text", required=False)
@click.option("--orderer", metavar="NAME", help="Whose ordering of TEXT to explain.  [default: the first reference]")
@options.scoring("metrics", "start", "exact_up_to", "samples", "seed")
def show(db: Database, **given: Any) -> Result:
    """Profile a corpus, or explain one text's scores."""
    return db.show(**given)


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


@command("remove")
@click.argument("corpus")
@click.option("--text", "texts", multiple=True, metavar="ID", help="Only this text. Repeatable.")
@click.option("--orderer", "orderers", multiple=True, metavar="NAME", help="Only this orderer's orderings. Repeatable.")
@options.yes
def remove(db: Database, **given: Any) -> Result:
    """Remove a corpus, or some of its texts or orderings."""
    return db.remove(**given)


@command("check")
@click.option("--repair", is_flag=True, help="Drop derived rows that are wrong. Nothing else is ever dropped.")
def check(db: Database, repair: bool) -> None:
    """Verify the database. Exits with 1 if anything is wrong."""
    result = db.check(repair=repair)
    current_output().emit(result)
    click.get_current_context().exit(0 if result.ok else 1)


@command("upgrade")
def upgrade(db: Database) -> Result:
    """Back up a database of an older format, and migrate it."""
    return db.upgrade()


@command("completion", formats=())
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(_db: Database, shell: str) -> None:
    """Print the script that completes commands in a shell.

    For example, add to ~/.bashrc: eval "$(corpusdb completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(
        click.get_current_context().find_root().command, {}, "corpusdb", "_CORPUSDB_COMPLETE", f"{shell}_source"
    )


COMMANDS = [ingest, list_corpora, show, export, remove, check, upgrade, completion]
