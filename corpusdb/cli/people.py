"""The commands for setting people's judgements against each other, against metrics and against systems."""

from typing import Any

import click

from corpusdb.cli import options
from corpusdb.cli.command import command, dry_run_option
from corpusdb.database import Database
from corpusdb.model import FIXED, FREE
from corpusdb.reports.result import Result


@command("agreement")
@options.corpus
@options.keep_stand_alone
@options.by
@options.scoring(but=("precision",))
def agreement(db: Database, **given: Any) -> Result:
    """Study 2: τ of experts and metrics, ANOVA and Tukey's test.

    The default metrics are PF.BFP, PF.NOCB, PF.KP and M.NOCB.
    """
    return db.agreement(**given)


@command("evaluate")
@options.corpus
@click.option(
    "--start",
    type=click.Choice([FIXED, FREE]),
    help="Whether the systems were given the first unit.  [default: as they did]",
)
@options.by
@options.scoring("orderers", "without", "where", "seed")
def evaluate(db: Database, **given: Any) -> Result:
    """Set systems' orderings against the references."""
    return db.evaluate(**given)


@command("consensus")
@options.corpus
@click.argument("text", required=False)
@click.option("--as", "name", metavar="NAME", help="Store the orderings as this system's.")
@click.option("--update", is_flag=True, help="Replace that system's earlier orderings.")
@dry_run_option
@options.scoring("start", "orderers", "without", "where", "exact_up_to", "seed")
def consensus(db: Database, **given: Any) -> Result:
    """The orderings nearest to all the references.

    Without TEXT, it lists the texts on which people differ most.
    """
    return db.consensus(**given)


@command("correlate")
@options.corpus
@click.option("--scale", metavar="NAME", help="The scale of the ratings, if there are several.")
@click.option("--within", metavar="FIELD", help="Correlate within each value of this field, and average.")
@click.option("--mean-by", metavar="FIELD", help="Correlate the means for the values of this field.")
@click.option("--without", multiple=True, metavar="RATER", help="Leave this rater out. Repeatable.")
@options.scoring("metrics", "where", "exact_up_to", "samples", "precision", "seed", "jobs", "scheduler")
def correlate(db: Database, **given: Any) -> Result:
    """Set metrics against people's ratings of whole texts.

    The default metrics are those of `compare`.
    """
    return db.correlate(**given)


COMMANDS = [agreement, evaluate, consensus, correlate]
