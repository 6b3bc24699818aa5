"""The commands for looking after corpora and the database."""

from typing import Any

import click

from corpusdb.cli import options
from corpusdb.cli.command import command, current_output, dry_run_option
from corpusdb.database import Database
from corpusdb.reports.result import Result


@command("list")
def list_corpora(db: Database) -> Result:
    """List the corpora."""
    return db.list()


@command("remove")
@click.argument("corpus")
@click.option("--text", "texts", multiple=True, metavar="ID", help="Only this text. Repeatable.")
@click.option(
    "--orderer",
    "orderers",
    multiple=True,
    metavar="NAME",
    help="Only this orderer's orderings and ratings. Repeatable.",
)
@click.option("--purge", is_flag=True, help="Erase the orderer, or the corpus, from the history and the file for good.")
@options.yes
@dry_run_option
def remove(db: Database, **given: Any) -> Result:
    """Remove a corpus, or some of its texts or orderings."""
    return db.remove(**given)


@command("rename")
@options.corpus
@click.option("--to", required=True, metavar="NAME", help="The new name.")
@click.option("--text", metavar="ID", help="Rename this text, not the corpus.")
@click.option("--orderer", metavar="NAME", help="Rename this orderer or rater, not the corpus.")
@dry_run_option
def rename(db: Database, **given: Any) -> Result:
    """Rename a corpus, a text or an orderer.

    Sheets that carry the old name still come back.
    """
    return db.rename(**given)


@command("log")
@click.argument("corpus", required=False)
def log(db: Database, **given: Any) -> Result:
    """List the changes to the corpora, newest first."""
    return db.log(**given)


@command("undo")
@click.argument("corpus", required=False)
@click.option("--yes", is_flag=True, help="Pass over a purge, which cannot be undone, to the change before it.")
@dry_run_option
def undo(db: Database, **given: Any) -> Result:
    """Take the last change back.

    With CORPUS, the last change to that corpus. Run it again to take back the one before.
    """
    return db.undo(**given)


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


COMMANDS = [list_corpora, log, undo, rename, remove, check, upgrade, completion]
