"""The commands for setting people's judgements against each other, against metrics and against systems."""

from typing import Any

from corpusdb.cli import options
from corpusdb.cli.command import command
from corpusdb.database import Database
from corpusdb.reports.result import Result


@command("agreement", needs_pandas=True)
@options.corpus
@options.keep_stand_alone
@options.scoring()
def agreement(db: Database, **given: Any) -> Result:
    """Study 2: τ of experts and metrics, ANOVA and Tukey's test.

    The default metrics are PF.BFP, PF.NOCB, PF.KP and M.NOCB.
    """
    return db.agreement(**given)


@command("evaluate", needs_pandas=True)
@options.corpus
@options.scoring("start", "orderers", "seed")
def evaluate(db: Database, **given: Any) -> Result:
    """Set systems' orderings against the references."""
    return db.evaluate(**given)


COMMANDS = [agreement, evaluate]
