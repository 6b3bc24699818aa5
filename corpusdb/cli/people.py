"""The commands for setting people's judgements against each other, against metrics and against systems."""

from typing import Any

import click

from corpusdb.cli import options
from corpusdb.cli.command import command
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


COMMANDS = [agreement, evaluate]
