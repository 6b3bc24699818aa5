"""Setting people's judgements against each other, against metrics and against systems."""

from __future__ import annotations

from typing import Unpack

from corpusdb.api.base import Base, Names, Options
from corpusdb.arguments import checked
from corpusdb.model import FIXED
from corpusdb.reports.result import Result
from corpusdb.settings import Settings


class People(Base):
    @checked(but=("precision",))
    def agreement(self, corpus: str, *, keep_stand_alone: bool = False, **options: Unpack[Options]) -> Result:
        """Study 2: the experts' τ with each other, with chance and with the metrics.

        Args:
            corpus: A corpus in which texts have several human orderings.
            keep_stand_alone: Keep the experts who stand alone in the last step.
            **options: The scoring options. The default metrics are PF.BFP, PF.NOCB, PF.KP and M.NOCB.

        Example:
            >>> found = db.agreement("demo", metrics=["PF.BFP", "M.NOCB"])
            >>> found.flagged
            ['E3']
        """
        from corpusdb.services.studies.agreement import agreement

        return Result(agreement(self._workspace, corpus, Settings(**options), keep_stand_alone))

    @checked()
    def evaluate(
        self,
        corpus: str,
        *,
        start: str | None = None,
        orderers: Names = None,
        without: Names = None,
        where: str | None = None,
        seed: int = 0,
    ) -> Result:
        """Set systems' orderings against the references, between chance and the humans.

        Args:
            corpus: A corpus with systems' orderings.
            start: "fixed" if the systems were given the first unit, else "free". By default, as they did.
            orderers: The references; by default the humans, or else the original order.
            without: Orderers not to take as references.
            where: An SQL condition that chooses the texts.
            seed: The seed of the intervals, and of chance on long texts.

        Example:
            >>> db.ingest("outputs.csv", "stories", kind="system")
            >>> db.evaluate("stories").to_dataframe()
        """
        from corpusdb.services.studies.evaluate import evaluate

        settings = Settings(
            start=FIXED if start is None else start, orderers=orderers, without=without, where=where, seed=seed
        )
        return Result(evaluate(self._workspace, corpus, settings, infer_start=start is None))
