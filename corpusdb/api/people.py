"""Setting people's judgements against each other, against metrics and against systems."""

from __future__ import annotations

from typing import Unpack

from corpusdb.api.base import Base, Names, Options
from corpusdb.model import FIXED
from corpusdb.reports.result import Result
from corpusdb.settings import Settings


class People(Base):
    def agreement(self, corpus: str, *, keep_stand_alone: bool = False, **options: Unpack[Options]) -> Result:
        """Study 2: the experts' τ with each other, with chance and with the metrics."""
        from corpusdb.services.studies.agreement import agreement

        return Result(agreement(self._workspace, corpus, Settings(**options), keep_stand_alone))

    def evaluate(self, corpus: str, *, start: str = FIXED, orderers: Names = None, seed: int = 0) -> Result:
        """Systems' orderings against the references."""
        from corpusdb.services.studies.evaluate import evaluate

        return Result(evaluate(self._workspace, corpus, Settings(start=start, orderers=orderers, seed=seed)))
