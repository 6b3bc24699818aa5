"""The command for running a model over a corpus."""

from typing import Any

import click

from corpusdb.cli import options
from corpusdb.cli.command import command, dry_run_option
from corpusdb.database import Database
from corpusdb.reports.result import Result


@command("annotate")
@options.corpus
@click.argument("annotator", metavar="entities|embeddings|lm")
@click.option(
    "--model",
    metavar="NAME_OR_FOLDER",
    help="A spaCy model for entities, else a Hugging Face one.  [default: a small English one, which --dry-run names]",
)
@click.option("--yes", is_flag=True, help="Replace people's annotation too.")
@dry_run_option
def annotate(db: Database, **given: Any) -> Result:
    """Run a model, and store its entities or its scores of pairs.

    \b
    entities    mentions, roles and CF lists  pip install '.[parse]'
    embeddings  the feature cosine            pip install '.[models]'
    lm          the feature surprisal         pip install '.[models]'

    After Ctrl-C, the same command does the rest.
    """
    return db.annotate(**given)


COMMANDS = [annotate]
