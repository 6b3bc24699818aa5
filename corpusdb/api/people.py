"""Setting people's judgements against each other, against metrics and against systems."""

from typing import TYPE_CHECKING, Annotated, Any, Unpack, overload

from corpusdb.api.runner import Arguments, Base, Field, GroupedResult, MaybeNone, Section, all_but, command, once, study
from corpusdb.arguments import Flag
from corpusdb.model import CHANCE, FAILURE_RULES, FIXED
from corpusdb.reports.result import Plot, Result
from corpusdb.settings import Names, Options, Settings, as_list

if TYPE_CHECKING:
    from corpusdb.services.studies.agreement import Agreement, Overall
    from corpusdb.services.studies.consensus import Consensus
    from corpusdb.services.studies.correlate import Correlations
    from corpusdb.services.studies.evaluate import Evaluation
    from corpusdb.services.studies.experts import Expert, Mean, PairTau
    from corpusdb.services.studies.overview import Survey
    from corpusdb.services.studies.rankings import Scope
    from corpusdb.stats.anova import Anova
else:
    Agreement = Consensus = Correlations = Evaluation = object


class AgreementResult(
    Result,
    Agreement,
    layout="agreement.agreement",
    figures=[
        Plot("conditions", "people.conditions", "The metrics between the experts and chance.", "conditions"),
        Plot("experts", "people.experts", "Each person's τ with the others.", "experts"),
        Plot("tau_matrix", "people.tau_matrix", "Mean τ of each pair of experts.", "tau_matrix"),
    ],
    methods="agreement",
    measure="τ with the experts",
    bounds=(-1, 1),
):
    """The experts' τ with each other, with chance and with the metrics."""

    experts: "list[Expert] | MaybeNone"
    tau_matrix: "list[PairTau] | MaybeNone"
    conditions: "list[Mean] | MaybeNone"
    anova: "Anova | MaybeNone"
    all_texts: "Overall | MaybeNone"


class EvaluateResult(
    Result,
    Evaluation,
    layout="evaluate.evaluation",
    figures=[
        Plot("systems", "systems.systems", "The systems' τ with the references.", "paper"),
        Plot(
            "by_position", "systems.by_position", "How often a unit stands where the reference has it.", "by_position"
        ),
    ],
    methods="systems",
    measure="τ with the references",
    bounds=(-1, 1),
):
    """The systems' scores against the references."""

    all: "Scope | MaybeNone"
    valid: "Scope | MaybeNone"
    leave_one_out: "Scope | MaybeNone"


class CorrelateResult(
    Result,
    Correlations,
    layout="correlate.correlations",
    figures=[Plot("ratings", "ratings.scatter", "The metrics against the ratings.", "correlations")],
    methods="ratings",
):
    """The metrics' correlations with the ratings."""


class ConsensusResult(Result, Consensus, layout="consensus.consensus"):
    """The orderings nearest to all the references."""


def _if_systems(survey: "Survey", options: Arguments) -> list[Arguments]:
    return [options] if survey.profile.system else []


def _for_each_scale(survey: "Survey", options: Arguments) -> list[Arguments]:
    return [options | {"scale": scale, "without": raters} for scale, raters in survey.raters_left_out.items()]


class People(Base):
    @overload
    def agreement(
        self, corpus: str, *, keep_stand_alone: bool = False, by: None = None, **options: Unpack[Options]
    ) -> AgreementResult: ...
    @overload
    def agreement(self, corpus: str, *, by: str, **options: Any) -> GroupedResult: ...
    @study(Section.EVERYDAY, *all_but("precision", "samples"), in_report=once)
    def agreement(
        self, corpus: str, *, keep_stand_alone: bool = False, by: Field = None, **options: Any
    ) -> AgreementResult | GroupedResult:
        """How far do people agree, and which metric orders as they do?

        It gives the experts' τ with each other, with chance and with the metrics, and names a metric best if it is
        significantly above chance and every other. The default metrics are PF.BFP, PF.NOCB, PF.KP and M.NOCB.

        Args:
            corpus: A corpus in which texts have several human orderings.
            keep_stand_alone: Keep the experts who stand alone in the last step.
            by: A field of the texts; the study is run for each of its values.
            start: Whether the first unit stays first. By default, only if people began nine texts in ten alike.

        Example:
            >>> db.agreement("demo", metrics=["PF.BFP", "M.NOCB"]).flagged
            ['E3']
        """
        from corpusdb.services.studies.agreement import agreement

        settings, infer_start = Settings(**options), "start" not in options
        finding = agreement(
            self._workspace, corpus, settings, infer_start=infer_start, keep_stand_alone=keep_stand_alone
        )
        return AgreementResult(finding)

    @overload
    def evaluate(
        self,
        corpus: str,
        *,
        start: str | None = None,
        orderers: Names = None,
        without: Names = None,
        where: str | None = None,
        cluster: Names = None,
        by: None = None,
        seed: int = 0,
        systems: Names = None,
        failures: str = CHANCE,
    ) -> EvaluateResult: ...
    @overload
    def evaluate(self, corpus: str, *, by: str, **options: Any) -> GroupedResult: ...
    @study(Section.EVERYDAY, in_report=_if_systems)  # type: ignore[misc]  # `**options` above is these keywords
    def evaluate(
        self,
        corpus: str,
        *,
        start: str | None = None,
        orderers: Names = None,
        without: Names = None,
        where: str | None = None,
        cluster: Names = None,
        by: Field = None,
        seed: int = 0,
        systems: Annotated[Names, Flag("--system", "NAME")] = None,
        failures: Annotated[str, Flag(choices=FAILURE_RULES)] = CHANCE,
    ) -> EvaluateResult | GroupedResult:
        """How good are the systems' orderings?

        They are set against the references, between chance and the humans.

        Args:
            corpus: A corpus with systems' orderings.
            start: "fixed" if the systems were given the first unit, else "free". By default, fixed only if
                they all were, and people began nine texts in ten alike.
            orderers: Take this orderer as a reference. By default the humans, or else the original order.
            without: Do not take this orderer as a reference.
            where: An SQL condition that chooses the texts.
            cluster: Texts that share a value of this field are not independent. Give up to two, or none.
            by: A field of the texts; the systems are evaluated for each of its values.
            seed: The seed of chance on long texts.
            systems: Evaluate only this system. By default, all.
            failures: Score a failed or missing ordering as chance, as zero, or after a repair.

        Example:
            >>> db.ingest("outputs.csv", "stories", kind="system")
            >>> db.evaluate("stories").to_dataframe()
        """
        from corpusdb.services.studies.evaluate import evaluate

        settings = Settings(
            start=FIXED if start is None else start,
            orderers=orderers,
            without=without,
            where=where,
            cluster=cluster,
            seed=seed,
        )
        finding = evaluate(
            self._workspace, corpus, settings, infer_start=start is None, systems=as_list(systems), failures=failures
        )
        return EvaluateResult(finding)

    @command(Section.FURTHER, "start", "orderers", "without", "where", "cluster", "exact_up_to", "effort", "seed")
    def consensus(
        self,
        corpus: str,
        text: str | None = None,
        *,
        name: Annotated[str | None, Flag("--as")] = None,
        update: bool = False,
        dry_run: bool = False,
        **options: Unpack[Options],
    ) -> ConsensusResult:
        """Which ordering is nearest to everyone's?

        That is the one with the highest mean τ with the references. Without `text`, it also lists the texts on which
        people differ most.

        Args:
            corpus: A corpus in which texts have several human orderings.
            text: One text's id; by default all texts.
            name: Store the orderings as a system of this name.
            update: Replace that system's earlier orderings.
            dry_run: Only say what would be stored.
            start: Whether the first unit stays first. By default, only if people began nine texts in ten alike.

        Example:
            >>> db.consensus("demo", without="E3").orders[0].units
        """
        from corpusdb.services.studies.consensus import consensus

        settings, infer_start = Settings(**options), "start" not in options
        finding = consensus(
            self._workspace,
            corpus,
            settings,
            infer_start=infer_start,
            text=text,
            orderer=name,
            update=update,
            dry_run=dry_run,
        )
        return ConsensusResult(finding)

    @study(
        Section.EVERYDAY,
        *all_but("start", "orderers", "random_orders", "store_permutations"),
        in_report=_for_each_scale,
    )
    def correlate(
        self,
        corpus: str,
        *,
        scale: str | None = None,
        within: Field = None,
        mean_by: Field = None,
        **options: Unpack[Options],
    ) -> CorrelateResult:
        """Which metric agrees with people's ratings of whole texts?

        The default metrics are those of `compare`.

        Args:
            corpus: A corpus with ratings.
            scale: The scale of the ratings, if there are several.
            within: A field of the texts; correlate within each of its values, and average.
            mean_by: A field of the texts; correlate the means for its values.
            without: Leave this rater out.

        Example:
            >>> db.correlate("summaries", metrics="-word_overlap", within="article").correlations[0].kendall
        """
        from corpusdb.services.studies.correlate import correlate

        return CorrelateResult(correlate(self._workspace, corpus, Settings(**options), scale, within, mean_by))
