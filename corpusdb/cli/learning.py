"""The commands for learning metrics."""

from typing import Any

import click

from corpusdb.cli import options
from corpusdb.cli.command import command
from corpusdb.database import Database
from corpusdb.reports.result import Result


@command("fit")
@options.corpus
@click.option("--name", required=True, metavar="NAME", help="What to call the metric.")
@click.option(
    "--features",
    multiple=True,
    metavar="LIST",
    help=(
        "Features such as words, stored scores, or the groups centering, grid and all, split by commas.  [default: "
        "all that the corpus supports]"
    ),
)
@click.option("--objective", type=click.Choice(["rate", "tau"]), help="[default: tau with human orderings, else rate]")
@click.option("--fold-by", metavar="FIELD", help="Keep texts with the same value of this field in one fold.")
@options.export
@options.scoring("start", "orderers", "without", "where", "exact_up_to", "samples", "seed", "jobs")
def fit(db: Database, **given: Any) -> Result:
    """Learn a metric, and test it on held-out texts."""
    return db.fit(**given)


@command("metrics")
@click.argument("name", required=False)
@options.export
def metrics(db: Database, **given: Any) -> Result:
    """List the metrics, or print or export one."""
    return db.metrics(**given)


COMMANDS = [fit, metrics]
