"""Scoring orderings under metrics."""

from __future__ import annotations

from typing import Unpack

from corpusdb.api.base import Base, Options
from corpusdb.errors import UsageError
from corpusdb.model import FIXED, FREE
from corpusdb.reports.result import Result
from corpusdb.settings import Settings


class Scoring(Base):
    def show(
        self, corpus: str, text: str | None = None, *, orderer: str | None = None, **options: Unpack[Options]
    ) -> Result:
        """A corpus's profile; or one text as `orderer` ordered it, explained under each metric."""
        if text is None:
            from corpusdb.services.corpus.profile import profile

            if orderer or any(options.values()):
                raise UsageError("These options explain one text. Give its id after the corpus.")
            return Result(profile(self._workspace, corpus, Settings()))
        from corpusdb.services.scoring.explain import explain

        return Result(explain(self._workspace, corpus, text, orderer, Settings(**options)))

    def score(self, corpus: str, **options: Unpack[Options]) -> Result:
        """Compute and store all that the two studies need."""
        from corpusdb.services.scoring.score import score

        return Result(score(self._workspace, corpus, Settings(**options)))

    def compare(
        self,
        corpus: str,
        *,
        all_pairs: bool = False,
        against: str | None = None,
        task: str = "classification",
        **options: Unpack[Options],
    ) -> Result:
        """Study 1: classification rates and sign tests."""
        from corpusdb.services.studies.compare import compare

        options.setdefault("start", FREE if task == "discrimination" else FIXED)
        return Result(compare(self._workspace, corpus, Settings(**options), all_pairs, against, task))

    def order(self, corpus: str, text: str, *, top: int | None = None, **options: Unpack[Options]) -> Result:
        """The best orderings of one text under one metric."""
        from corpusdb.services.scoring.order import order

        return Result(order(self._workspace, corpus, text, Settings(**options), top))

    def order_all(self, corpus: str, name: str, *, update: bool = False, **options: Unpack[Options]) -> Result:
        """Store a best ordering of every text as those of the system `name`."""
        from corpusdb.services.scoring.order import order_all

        return Result(order_all(self._workspace, corpus, name, Settings(**options), update))
