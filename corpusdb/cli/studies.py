"""The commands that compute."""

import tempfile
from pathlib import Path
from typing import Any

import click

from corpusdb.cli import options
from corpusdb.cli.command import TerminalMonitor, command
from corpusdb.database import Database
from corpusdb.reports.result import Result

_corpus = click.argument("corpus")


@command("demo", needs_pandas=True)
def demo(db: Database) -> Result:
    """Run both studies on a bundled, synthetic corpus.

    The database is temporary, unless --db is given.
    """
    if click.get_current_context().params["db"]:
        return db.demo()
    with tempfile.TemporaryDirectory(prefix="corpusdb-") as folder:
        return Database(Path(folder) / "demo.duckdb", TerminalMonitor()).demo()


@command("compare")
@_corpus
@click.option("--all-pairs", is_flag=True, help="Test every two metrics, not each against the first.")
@click.option("--against", metavar="CORPUS", help="Test each metric against itself on a corpus with the same text ids.")
@click.option(
    "--task",
    type=click.Choice(["classification", "discrimination"]),
    help="discrimination gives the share of orderings that score worse, start free.",
)
@options.scoring(but=("random_orders",))
def compare(db: Database, **given: Any) -> Result:
    """Study 1: classification rates and sign tests.

    The default metrics are M.NOCB, M.CHEAP, M.KP and M.BFP.
    """
    return db.compare(**given)


@command("agreement", needs_pandas=True)
@_corpus
@options.keep_stand_alone
@options.scoring()
def agreement(db: Database, **given: Any) -> Result:
    """Study 2: τ of experts and metrics, ANOVA and Tukey's test.

    The default metrics are PF.BFP, PF.NOCB, PF.KP and M.NOCB.
    """
    return db.agreement(**given)


@command("evaluate", needs_pandas=True)
@_corpus
@options.scoring("start", "orderers", "seed")
def evaluate(db: Database, **given: Any) -> Result:
    """Set systems' orderings against the references."""
    return db.evaluate(**given)


@command("order")
@_corpus
@click.argument("text", required=False)
@click.option(
    "--top", type=int, metavar="K", help="Show the K lowest-scoring orderings.  [default: up to 3 of the best]"
)
@click.option("--all", "every", is_flag=True, help="Order every text, and store the orderings as a system's.")
@click.option("--as", "name", metavar="NAME", help="That system's name.")
@click.option("--update", is_flag=True, help="Replace that system's earlier orderings.")
@options.scoring("metrics", "start", "orderers", "exact_up_to", "seed", "jobs")
def order(db: Database, every: bool, update: bool, **given: Any) -> Result:
    """Find the best orderings of a text under one metric.

    The default metric is M.NOCB.
    """
    if every and "name" in given and not given.keys() & {"text", "top"}:
        return db.order_all(update=update, **given)
    if "text" in given and not (every or update or "name" in given):
        return db.order(**given)
    raise click.UsageError("Give either TEXT, with --top if you like, or --all --as NAME.")


@command("fit")
@_corpus
@click.option("--name", required=True, metavar="NAME", help="What to call the metric.")
@click.option(
    "--features",
    multiple=True,
    metavar="LIST",
    help=(
        "Features, precedence, or the groups centering and grid, split by commas.  [default: all that the "
        "corpus supports]"
    ),
)
@click.option("--objective", type=click.Choice(["rate", "tau"]), help="[default: tau with human orderings, else rate]")
@options.export
@options.scoring("start", "orderers", "exact_up_to", "samples", "seed", "jobs")
def fit(db: Database, **given: Any) -> Result:
    """Learn a metric, and cross-validate it against M.NOCB."""
    return db.fit(**given)


@command("metrics")
@click.argument("name", required=False)
@options.export
def metrics(db: Database, **given: Any) -> Result:
    """List the metrics, or print or export one."""
    return db.metrics(**given)


@command("score")
@_corpus
@options.scoring()
def score(db: Database, **given: Any) -> Result:
    """Compute and store scores ahead of the studies.

    The default is all seven built-in metrics. The studies compute whatever is missing by themselves.
    """
    return db.score(**given)


@command("report", formats=(), needs_pandas=True)
@_corpus
@click.option(
    "--output", required=True, type=click.Path(readable=False), metavar="FILE.html", help="The page to write."
)
@click.option("--figures", type=click.Path(file_okay=False), metavar="DIR", help="Also write the plots as PDF.")
@options.keep_stand_alone
@options.scoring()
def report(db: Database, **given: Any) -> Result:
    """Write everything as one HTML page, with plots."""
    return db.report(**given)


COMMANDS = [demo, compare, agreement, evaluate, order, fit, metrics, score, report]
