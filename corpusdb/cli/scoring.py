"""The commands for scoring orderings under metrics."""

from typing import Any

import click

from corpusdb.cli import options
from corpusdb.cli.command import TerminalMonitor, command, dry_run_option
from corpusdb.database import Database
from corpusdb.reports.result import Result
from corpusdb.settings import TASKS


@command("compare")
@options.corpus
@click.option("--all-pairs", is_flag=True, help="Test every two metrics, not each against the first.")
@click.option("--against", metavar="CORPUS", help="Test each metric against itself on a corpus with the same text ids.")
@click.option(
    "--task",
    type=click.Choice(TASKS),
    help="discrimination gives the share of orderings that score worse, and insertion how often a unit is put back "
    "in its place. Both have a free start.",
)
@options.by
@options.scoring(but=("random_orders",))
def compare(db: Database, **given: Any) -> Result:
    """Study 1: classification rates and sign tests.

    The default metrics are M.NOCB, M.CHEAP, M.KP and M.BFP. Plain text gets those that it supports.
    """
    return db.compare(**given)


@command("show")
@click.argument("corpus")
@click.argument("text", required=False)
@click.option("--orderer", metavar="NAME", help="Whose ordering of TEXT to explain.  [default: the first reference]")
@click.option("--full", is_flag=True, help="Print every unit of a long text, not only its weakest joins.")
@options.by
@options.scoring("metrics", "start", "where", "exact_up_to", "samples", "seed")
def show(db: Database, **given: Any) -> Result:
    """Profile a corpus, or explain one text's scores."""
    return db.show(**given)


@command("order")
@options.corpus
@click.argument("text", required=False)
@click.option(
    "--top", type=int, metavar="K", help="Show the K lowest-scoring orderings.  [default: up to 3 of the best]"
)
@click.option("--all", "every", is_flag=True, help="Order every text, and store the orderings as a system's.")
@click.option("--as", "name", metavar="NAME", help="That system's name.")
@click.option("--update", is_flag=True, help="Replace that system's earlier orderings.")
@dry_run_option
@options.scoring("metrics", "start", "orderers", "without", "where", "exact_up_to", "seed", "jobs")
def order(db: Database, every: bool, update: bool, dry_run: bool, **given: Any) -> Result:
    """Find the best orderings of a text under one metric.

    The default metric is M.NOCB.
    """
    if every and "name" in given and not given.keys() & {"text", "top"}:
        return db.order_all(update=update, dry_run=dry_run, **given)
    if "text" in given and not (every or update or dry_run or given.keys() & {"name", "where"}):
        if given.pop("jobs", None) is not None:
            TerminalMonitor().tell("Warning: --jobs has no effect on one text.")
        return db.order(**given)
    raise click.UsageError("Give either TEXT, with --top if you like, or --all --as NAME.")


@command("score")
@options.corpus
@options.scoring()
def score(db: Database, **given: Any) -> Result:
    """Compute and store scores ahead of the studies.

    The default is all seven built-in metrics. The studies compute whatever is missing by themselves.
    """
    return db.score(**given)


COMMANDS = [compare, show, order, score]
