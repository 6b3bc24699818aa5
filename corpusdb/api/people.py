"""Setting people's judgements against each other, against metrics and against systems."""

from __future__ import annotations

from functools import partial
from typing import Unpack

from corpusdb.api.base import Base, Names, Options
from corpusdb.arguments import checked
from corpusdb.model import FIXED
from corpusdb.reports.result import Result
from corpusdb.settings import Settings


class People(Base):
    @checked(but=("precision",))
    def agreement(
        self, corpus: str, *, keep_stand_alone: bool = False, by: str | None = None, **options: Unpack[Options]
    ) -> Result:
        """Study 2: the experts' τ with each other, with chance and with the metrics.

        Args:
            corpus: A corpus in which texts have several human orderings.
            keep_stand_alone: Keep the experts who stand alone in the last step.
            by: A field of the texts; the study is run for each of its values.
            **options: The scoring options. The default metrics are PF.BFP, PF.NOCB, PF.KP and M.NOCB.

        Example:
            >>> found = db.agreement("demo", metrics=["PF.BFP", "M.NOCB"])
            >>> found.flagged
            ['E3']
        """
        from corpusdb.services.studies.agreement import agreement
        from corpusdb.services.studies.groups import by_groups

        study = partial(agreement, self._workspace, corpus, keep_stand_alone=keep_stand_alone)
        return Result(by_groups(self._workspace, corpus, Settings(**options), by, study))

    @checked()
    def evaluate(
        self,
        corpus: str,
        *,
        start: str | None = None,
        orderers: Names = None,
        without: Names = None,
        where: str | None = None,
        by: str | None = None,
        seed: int = 0,
    ) -> Result:
        """Set systems' orderings against the references, between chance and the humans.

        Args:
            corpus: A corpus with systems' orderings.
            start: "fixed" if the systems were given the first unit, else "free". By default, as they did.
            orderers: The references; by default the humans, or else the original order.
            without: Orderers not to take as references.
            where: An SQL condition that chooses the texts.
            by: A field of the texts; the systems are evaluated for each of its values.
            seed: The seed of the intervals, and of chance on long texts.

        Example:
            >>> db.ingest("outputs.csv", "stories", kind="system")
            >>> db.evaluate("stories").to_dataframe()
        """
        from corpusdb.services.studies.evaluate import evaluate
        from corpusdb.services.studies.groups import by_groups

        settings = Settings(
            start=FIXED if start is None else start, orderers=orderers, without=without, where=where, seed=seed
        )
        study = partial(evaluate, self._workspace, corpus, infer_start=start is None)
        return Result(by_groups(self._workspace, corpus, settings, by, study))
