"""Scoring orderings under metrics."""

from __future__ import annotations

from typing import Unpack

from corpusdb.api.base import Base, Options
from corpusdb.arguments import checked
from corpusdb.errors import UsageError
from corpusdb.model import FIXED, FREE
from corpusdb.reports.result import Result
from corpusdb.settings import TASKS, Settings, check_choice
from corpusdb.words import listing

_ORDERING = ("metrics", "start", "orderers", "without", "exact_up_to", "seed")


def _refuse(options: Options, names: tuple[str, ...], why: str) -> None:
    given = [f"--{name.replace('_', '-')}" for name in names if options.get(name) not in (None, (), [])]
    if given:
        raise UsageError(f"{listing(given).replace('--metrics', '--metric')} {why}")


class Scoring(Base):
    @checked("metrics", "start", "where", "exact_up_to", "samples", "seed")
    def show(
        self,
        corpus: str,
        text: str | None = None,
        *,
        orderer: str | None = None,
        full: bool = False,
        by: str | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """A corpus's profile; or one ordering of one text, explained step by step under each metric.

        Args:
            corpus: its name.
            text: the id of the text to explain.
            orderer: whose ordering of it. By default, the first reference's.
            full: print every unit of a long text, and not only its weakest joins.
            by: for a profile, count the references' transitions for each value of this field.
            **options: `where`; and with a text, `metrics`, `start`, `exact_up_to`, `samples` and `seed`.

        Example:
            >>> db.show("demo", "amphora", orderer="E1", metrics="M.BFP").metrics[0].rate
        """
        if text is None:
            from corpusdb.services.corpus.profile import profile

            if orderer or full or any(value not in (None, (), []) for key, value in options.items() if key != "where"):
                raise UsageError("These options explain one text. Give its id after the corpus.")
            return Result(profile(self._workspace, corpus, Settings(**options), by))
        from corpusdb.services.scoring.explain import explain

        if by is not None:
            raise UsageError("--by groups the texts of a corpus. Leave out the text's id.")
        return Result(explain(self._workspace, corpus, text, Settings(**options), orderer=orderer, full=full))

    @checked()
    def score(self, corpus: str, **options: Unpack[Options]) -> Result:
        """Compute and store all that the two studies need. They would otherwise do so themselves.

        Args:
            corpus: its name.
            **options: the scoring options. The default `metrics` are all seven built-in ones.

        Example:
            >>> db.score("demo", start="free").computed["counts"]
        """
        from corpusdb.services.scoring.score import score

        return Result(score(self._workspace, corpus, Settings(**options)))

    @checked(but=("random_orders",))
    def compare(
        self,
        corpus: str,
        *,
        all_pairs: bool = False,
        against: str | None = None,
        task: str = "classification",
        by: str | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Study 1: how well each metric explains the references, with sign tests between the metrics.

        Args:
            corpus: its name.
            all_pairs: test every two metrics, and not each against the first.
            against: test each metric against itself on this corpus, which has the same text ids.
            task: `classification`, `discrimination` or `insertion`. The last two have a free start.
            by: run the study for each value of this field, and test between those groups.
            **options: the scoring options, except `random_orders`.

        Example:
            >>> found = db.compare("demo", metrics=["M.NOCB", "mine=2*nocb - shared"], where="units <= 10")
            >>> found.metrics[0].average_rate, found.sign_tests[0].winner
        """
        from corpusdb.services.studies.compare import compare

        check_choice("task", task, TASKS)
        options.setdefault("start", FIXED if task == "classification" else FREE)
        if task == "insertion":
            idle = ("exact_up_to", "samples", "precision", "seed", "store_permutations", "scheduler")
            _refuse(options, idle, "would have no effect: --task insertion tries every place, on this machine.")

        def study(settings: Settings) -> object:
            if task != "insertion":
                return compare(self._workspace, corpus, settings, all_pairs, against, task)
            from corpusdb.services.studies.insertion import insertion

            return insertion(self._workspace, corpus, settings, all_pairs, against)

        from corpusdb.services.studies.groups import by_groups

        return Result(by_groups(self._workspace, corpus, Settings(**options), by, study))

    @checked(*_ORDERING)
    def order(self, corpus: str, text: str, *, top: int | None = None, **options: Unpack[Options]) -> Result:
        """The best orderings of one text under one metric.

        Args:
            corpus: its name.
            text: the text's id.
            top: give this many of the lowest-scoring orderings. By default, up to three of the best.
            **options: `metrics` (one), `start`, `orderers`, `without`, `exact_up_to` and `seed`.

        Example:
            >>> db.order("demo", "amphora", metrics="PF.BFP").orderings[0].units
        """
        from corpusdb.services.scoring.order import order

        return Result(order(self._workspace, corpus, text, Settings(**options), top))

    @checked(*_ORDERING, "where", "jobs")
    def order_all(
        self, corpus: str, name: str, *, update: bool = False, dry_run: bool = False, **options: Unpack[Options]
    ) -> Result:
        """Store a best ordering of every text, as those of a system that `evaluate` can score.

        Args:
            corpus: its name.
            name: the system's.
            update: replace that system's earlier orderings of these texts.
            dry_run: only say what would be stored.
            **options: those of `order`, and `where` and `jobs`.

        Example:
            >>> db.order_all("demo", "centering", metrics="PF.BFP", start="free").texts
        """
        from corpusdb.services.scoring.order_all import order_all

        return Result(order_all(self._workspace, corpus, name, Settings(**options), update=update, dry_run=dry_run))
