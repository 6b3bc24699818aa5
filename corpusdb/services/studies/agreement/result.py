"""What `agreement` finds."""

from dataclasses import dataclass, field

from corpusdb.command.result import Result
from corpusdb.services.studies.agreement.experts import Expert, Mean, PairTau
from corpusdb.services.studies.shared.groups.by_field import TextMeasure
from corpusdb.stats.anova import Analysis, Anova
from corpusdb.stats.bounds import Between
from corpusdb.stats.crossed import Crossed
from corpusdb.stats.verdict import PairTest, Verdict


@dataclass(frozen=True)
class RandomStep:
    """Step 3 for the majority (`expert` is None), or for one expert who stands alone."""

    expert: str | None
    analysis: Analysis


@dataclass(frozen=True)
class Steps:
    """The tests of steps 1, 3 and 4 in full."""

    experts: Analysis | None
    random: list[RandomStep] | None
    metrics: Analysis | None


@dataclass(frozen=True)
class Overall:
    tau: float
    texts: int


@dataclass(frozen=True)
class Agreement(Result):
    """`texts` and `left_out` are step 4's. Steps 1 to 3 need no metric, and so may have more `expert_texts`.

    `best` has the metric that is significantly above RB and every other, by the `verdicts` and the `leads`, which
    allow for people and `clusters`. `paper_best`, `above_random` and `below_experts` are by Tukey's test, as in the
    2005 paper. `kendall_w` is a mean over the `expert_texts` whose references are complete.
    """

    corpus: str
    signature: str
    start: str
    references: list[str]
    texts: int
    expert_texts: int
    left_out: dict[str, int]
    all_texts: Overall | None  # the experts' τ before texts that begin differently are dropped, if any are
    experts: list[Expert] | None
    tau_matrix: list[PairTau] | None
    stand_alone: list[str] | None
    kept_stand_alone: bool
    conditions: list[Mean] | None
    anova: Anova | None
    critical_difference: dict[str, float] | None
    best: list[str] | None
    paper_best: list[str] | None
    above_random: list[str] | None
    below_experts: list[str] | None
    steps: Steps
    flagged: list[str]  # the experts who are significantly below the others
    panel_texts: int  # that two named experts ordered; the tests of steps 1 to 3 take those that all ordered
    crossed: Crossed | None  # every pair of step 4, if anyone is known to have ordered several texts
    verdicts: list[Between] | None
    leads: list[PairTest] | None
    clusters: dict[str, int]
    kendall_w: float | None
    kendall_w_chance: float | None
    text_values: dict[str, list[float]] = field(default_factory=dict, repr=False)  # each text's τ in step 4
    text_ids: list[int] = field(default_factory=list, repr=False, compare=False)
    text_chance: list[float] = field(default_factory=list, repr=False)

    _measure = TextMeasure("τ with the experts", (-1, 1))


def every_verdict(verdicts: list[Between], leads: list[PairTest]) -> list[Verdict]:
    """Those of step 4, against either bound and between metrics."""
    against_bounds = [verdict for each in verdicts for verdict in (each.above_chance, each.below_experts)]
    return [*against_bounds, *(test.verdict for test in leads)]
