"""The commands for looking after corpora and the database."""

from typing import Any

import click

from corpusdb.cli import options
from corpusdb.cli.command import command, current_output
from corpusdb.database import Database
from corpusdb.reports.result import Result


@command("list")
def list_corpora(db: Database) -> Result:
    """List the corpora."""
    return db.list()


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


COMMANDS = [list_corpora, remove, check, upgrade, completion]
