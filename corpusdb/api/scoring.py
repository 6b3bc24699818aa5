"""Scoring orderings under metrics."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack, overload

from corpusdb.api.runner import Base, Field, GroupedResult, MaybeNone, Section, all_but, command, once, study
from corpusdb.arguments import Flag, flag_name
from corpusdb.errors import UsageError
from corpusdb.model import FIXED, FREE
from corpusdb.reports.result import Plot, Result
from corpusdb.settings import OPTIONS, TASKS, Options, Settings, check_choice
from corpusdb.words import listing

if TYPE_CHECKING:
    from corpusdb.services.corpus.profile import Profile
    from corpusdb.services.scoring.explain import Explained
    from corpusdb.services.scoring.order import Ordered
    from corpusdb.services.scoring.order_all import OrderedAll
    from corpusdb.services.scoring.score import Scored
    from corpusdb.services.studies.compare import Comparison, Rate, RateTest
    from corpusdb.services.studies.insertion import Accuracy, Insertion
else:
    Profile = Explained = Ordered = OrderedAll = Scored = Comparison = Insertion = object


class ProfileResult(
    Result,
    Profile,
    layout="corpora.profile",
    figures=[
        Plot("transitions", "corpus.transitions", "The transitions in each orderer's orderings.", "orderers"),
        Plot("lengths", "corpus.lengths", "Texts by their number of units.", "orderers"),
    ],
):
    """What a corpus holds."""


class ExplainResult(
    Result,
    Explained,
    layout="explain.explained",
    figures=[Plot("coherence", "text.coherence", "Coherence along the text.")],
):
    """One ordering of one text, step by step."""

    def _page(self) -> str:
        from corpusdb.reports import text_page

        return text_page.explained(self._finding)


class CompareResult(
    Result,
    Comparison,
    layout="compare.comparison",
    figures=[Plot("rates", "rates.rates", "The classification rate of each text.", "metrics")],
    methods="rates",
    measure="Classification rate",
    bounds=(0, 100),
):
    """Each metric's classification rate, and the sign tests."""

    metrics: "list[Rate] | MaybeNone"
    sign_tests: "list[RateTest] | MaybeNone"


class InsertionResult(
    Result,
    Insertion,
    layout="insertion.insertion",
    figures=[Plot("insertion", "rates.insertion", "The insertion accuracy of each text.")],
    measure="Insertion accuracy",
    bounds=(0, 1),
):
    """Each metric's insertion accuracy, and the sign tests."""

    metrics: "list[Accuracy] | MaybeNone"
    sign_tests: "list[RateTest] | MaybeNone"


class ScoreResult(Result, Scored, layout="summaries.scored"):
    """How much was computed and stored."""


class OrderResult(Result, Ordered, layout="order.ordered"):
    """The best orderings of one text."""


class OrderAllResult(Result, OrderedAll, layout="order.ordered_all"):
    """What was stored as a system's orderings."""


_ORDERING = ("metrics", "start", "orderers", "without", "exact_up_to", "effort", "seed")


def _flags_given(options: Mapping[str, Any], names: Iterable[str]) -> list[str]:
    return [flag_name(name, OPTIONS[name]) for name in names if options.get(name) not in (None, (), [])]


class Scoring(Base):
    @overload
    def show(
        self, corpus: str, text: None = None, *, by: str | None = None, **options: Unpack[Options]
    ) -> ProfileResult: ...
    @overload
    def show(
        self, corpus: str, text: str, *, orderer: str | None = None, full: bool = False, **options: Unpack[Options]
    ) -> ExplainResult: ...
    @command(Section.EVERYDAY, "metrics", "start", "where", "cluster", "exact_up_to", "effort", "samples", "seed")
    def show(
        self,
        corpus: str,
        text: str | None = None,
        *,
        orderer: str | None = None,
        full: bool = False,
        by: Field = None,
        **options: Unpack[Options],
    ) -> ProfileResult | ExplainResult:
        """What is in a corpus, or why does one text score as it does?

        With `text`, one ordering of it is explained step by step under each metric. As HTML, that is a page on which
        the entities are marked.

        Args:
            text: The id of the text to explain.
            orderer: Whose ordering of `text` to explain. By default, the first reference's.
            full: Print every unit of a long text, and not only its weakest joins.
            by: For a profile, count the references' transitions for each value of this field, and test between them.

        Example:
            >>> db.show("demo", "amphora", orderer="E1", metrics="M.BFP").metrics[0].rate
        """
        if by is None and _flags_given(options, ["cluster"]):
            raise UsageError("--cluster is for the tests of --by. Give both, or neither.")
        if text is None:
            from corpusdb.services.corpus.profile import profile

            if orderer or full or _flags_given(options, ["effort", *all_but("where", "cluster")]):
                raise UsageError("These options explain one text. Give its id after the corpus.")
            return ProfileResult(profile(self._workspace, corpus, Settings(**options), by))
        from corpusdb.services.scoring.explain import explain

        if by is not None:
            raise UsageError("--by groups the texts of a corpus. Leave out the text's id.")
        return ExplainResult(explain(self._workspace, corpus, text, Settings(**options), orderer=orderer, full=full))

    @command(Section.FURTHER, *all_but("cluster"))
    def score(self, corpus: str, **options: Unpack[Options]) -> ScoreResult:
        """Compute and store scores ahead of the studies.

        The studies compute whatever is missing by themselves. The default is all seven built-in metrics.

        Example:
            >>> db.score("demo", start="free").computed["counts"]
        """
        from corpusdb.services.scoring.score import score

        return ScoreResult(score(self._workspace, corpus, Settings(**options)))

    @overload
    def compare(  # type: ignore[overload-overlap]
        self, corpus: str, *, task: Literal["insertion"], by: None = None, **options: Any
    ) -> InsertionResult: ...
    @overload
    def compare(
        self,
        corpus: str,
        *,
        all_pairs: bool = False,
        against: str | None = None,
        task: str = "classification",
        by: None = None,
        **options: Unpack[Options],
    ) -> CompareResult: ...
    @overload
    def compare(self, corpus: str, *, by: str, **options: Any) -> GroupedResult: ...
    @study(Section.EVERYDAY, *all_but("random_orders"), in_report=once)
    def compare(
        self,
        corpus: str,
        *,
        all_pairs: bool = False,
        against: Annotated[str | None, Flag(metavar="CORPUS")] = None,
        task: Annotated[str, Flag(choices=TASKS)] = "classification",
        by: Field = None,
        **options: Any,
    ) -> CompareResult | InsertionResult | GroupedResult:
        """Which metric best explains the order of the sentences?

        It gives each metric's classification rate, with sign tests between the metrics. The default metrics are
        M.NOCB, M.CHEAP, M.KP and M.BFP. Plain text gets those that it supports.

        Args:
            all_pairs: Test every two metrics, and not each against the first.
            against: Test each metric against itself on this corpus, which has the same text ids.
            task: The default is "classification". "discrimination" gives the share of orderings that score worse, and
                "insertion" how often a unit is put back in its place. Both have a free start.
            by: Run the study for each value of this field, and test between those groups.

        Example:
            >>> result = db.compare("demo", metrics=["M.NOCB", "mine=2*nocb - shared"], where="units <= 10")
            >>> result.metrics[0].average_rate, result.sign_tests[0].winner
        """
        from corpusdb.services.studies.compare import compare

        check_choice("task", task, TASKS)
        options.setdefault("start", FIXED if task == "classification" else FREE)
        if task == "insertion":
            from corpusdb.services.studies.insertion import insertion

            unused = ("exact_up_to", "samples", "precision", "seed", "store_permutations", "scheduler")
            if flags := listing(_flags_given(options, unused)):
                raise UsageError(f"{flags} would have no effect: --task insertion tries every place, on this machine.")
            return InsertionResult(insertion(self._workspace, corpus, Settings(**options), all_pairs, against))
        return CompareResult(compare(self._workspace, corpus, Settings(**options), all_pairs, against, task))

    @command(Section.FURTHER, *_ORDERING)
    def order(
        self,
        corpus: str,
        text: str,
        *,
        top: Annotated[int | None, Flag(metavar="K")] = None,
        **options: Unpack[Options],
    ) -> OrderResult:
        """Which orderings of a text does a metric like best?

        It takes one metric, by default M.NOCB.

        Args:
            text: The id of the text to order.
            top: Give this many of the lowest-scoring orderings. By default, up to three of the best.

        Example:
            >>> db.order("demo", "amphora", metrics="PF.BFP").orderings[0].units
        """
        from corpusdb.services.scoring.order import order

        return OrderResult(order(self._workspace, corpus, text, Settings(**options), top))

    @command(None, *_ORDERING, "where", "jobs")
    def order_all(
        self,
        corpus: str,
        name: Annotated[str, Flag("--as")],
        *,
        update: bool = False,
        dry_run: bool = False,
        **options: Unpack[Options],
    ) -> OrderAllResult:
        """Store a best ordering of every text, as those of a system that `evaluate` can score.

        Args:
            name: The name of the system whose orderings they become.
            update: Replace that system's earlier orderings of these texts.
            dry_run: Only say what would be stored.

        Example:
            >>> db.order_all("demo", "centering", metrics="PF.BFP", start="free").texts
        """
        from corpusdb.services.scoring.order_all import order_all

        settings, infer_start = Settings(**options), "start" not in options
        return OrderAllResult(
            order_all(self._workspace, corpus, name, settings, infer_start=infer_start, update=update, dry_run=dry_run)
        )
