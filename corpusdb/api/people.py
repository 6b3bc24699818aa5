"""Setting people's judgements against each other, against metrics and against systems."""

from __future__ import annotations

from dataclasses import replace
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
        found = by_groups(self._workspace, corpus, Settings(**options), by, study)
        if "samples" in options:  # released programs may pass it, so it is no error
            idle = "The number of samples has no effect here, since BestOrders are never sampled."
            found = replace(found, warnings=[*found.warnings, idle])
        return Result(found)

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

    @checked("start", "orderers", "without", "where", "exact_up_to", "seed")
    def consensus(
        self,
        corpus: str,
        text: str | None = None,
        *,
        name: str | None = None,
        update: bool = False,
        dry_run: bool = False,
        **options: Unpack[Options],
    ) -> Result:
        """The orderings with the highest mean τ with the references, and the texts on which people differ most.

        Args:
            corpus: A corpus in which texts have several human orderings.
            text: One text's id; by default all texts.
            name: Store the orderings as a system of this name.
            update: Replace that system's earlier orderings.
            dry_run: Only say what would be stored.
            **options: `start`, `orderers`, `without`, `where`, `exact_up_to` and `seed`.

        Example:
            >>> db.consensus("demo", without="E3").orders[0].units
        """
        from corpusdb.services.studies.consensus import consensus

        settings = Settings(**options)
        return Result(
            consensus(self._workspace, corpus, settings, text=text, orderer=name, update=update, dry_run=dry_run)
        )

    @checked("metrics", "without", "where", "exact_up_to", "samples", "precision", "seed", "jobs", "scheduler")
    def correlate(
        self,
        corpus: str,
        *,
        scale: str | None = None,
        within: str | None = None,
        mean_by: str | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Set metrics against people's ratings of whole texts.

        Args:
            corpus: A corpus with ratings.
            scale: The scale of the ratings, if there are several.
            within: A field of the texts; correlate within each of its values, and average.
            mean_by: A field of the texts; correlate the means for its values.
            **options: `metrics`, `where`, `exact_up_to`, `samples`, `precision`, `seed`, `jobs` and `scheduler`;
                and `without`, which names raters.

        Example:
            >>> db.correlate("summaries", metrics="-word_overlap", within="article").correlations[0].kendall
        """
        from corpusdb.services.studies.correlate import correlate

        return Result(correlate(self._workspace, corpus, Settings(**options), scale, within, mean_by))
