"""Study 2: how far experts agree, and how close each metric comes to them."""

from dataclasses import dataclass

from corpusdb.model import EXP, RB
from corpusdb.services.scoring.score import scored
from corpusdb.services.studies.experts import Mean, PairTau, Panel, means
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import AGREEMENT_METRICS, Settings
from corpusdb.stats import anova
from corpusdb.stats.anova import Analysis, Anova
from corpusdb.store import taus
from corpusdb.store.selection import Purpose
from corpusdb.words import count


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
class Agreement(Finding):
    """`texts` and `left_out` are step 4's. Steps 1 to 3 need no metric, and so may have more `expert_texts`."""

    corpus: str
    signature: str
    start: str
    references: list[str]
    texts: int
    expert_texts: int
    left_out: dict[str, int]
    all_texts: Overall | None  # the experts' τ before texts that begin differently are dropped, if any are
    experts: list[Mean] | None
    tau_matrix: list[PairTau] | None
    stand_alone: list[str] | None
    kept_stand_alone: bool
    conditions: list[Mean] | None
    anova: Anova | None
    critical_difference: dict[str, float] | None
    best: list[str] | None
    above_random: list[str] | None
    below_experts: list[str] | None
    steps: Steps


def agreement(workspace: Workspace, corpus: str, settings: Settings, keep_stand_alone: bool) -> Agreement:
    with scored(workspace, "agreement", corpus, settings, AGREEMENT_METRICS) as (study, _):
        panel = Panel(study)
        first_step = panel.against_each_other() if panel.names else None
        alone = anova.stand_alone(len(panel.names), first_step) if first_step else []
        without = [] if keep_stand_alone else [panel.names[expert] for expert in alone]
        names = [EXP, *study.parameters["metrics"], RB]
        cells = taus.anova_cells(study, names, without)

        left_out, expert_texts = (study.left_out(Purpose.AGREEMENT), len(study.text_ids(Purpose.EXPERTS)))
        if thinned := len(study.text_ids(Purpose.AGREEMENT)) - len(cells):
            left_out["fewer_than_two_references"] = left_out.get("fewer_than_two_references", 0) + thinned
        overall = Overall(**study.query("overall_tau")[0]) if "different_first_units" in left_out else None
        notes, warnings = study.notes(), study.warnings(Purpose.AGREEMENT)
        kept = "kept" if keep_stand_alone else "left-out"
        signature = study.signature("exact_up_to", "random_orders", "seed", stand_alone=kept)

    if first_step and first_step.texts and panel.incomplete:
        notes.append(
            f"The tests of steps 1 to 3 use the {count(first_step.texts, 'text')} that all experts ordered, and "
            f"leave out {panel.incomplete:,}. The τ matrix uses every text that both experts of a pair ordered."
        )
    random = [RandomStep(name or None, analysis) for name, analysis in panel.against_random(alone).items()]
    last_step = anova.analyse(names, cells) if len(cells) else None
    above = below = best = None
    if last_step and last_step.anova:
        metrics = list(enumerate(names))[1:-1]
        above = [name for at, name in metrics if last_step.is_above(at, len(names) - 1)]
        below = [name for at, name in metrics if last_step.is_above(0, at)]
        best = [name for name in above if name not in below] if below else []
    return Agreement(
        corpus,
        signature,
        settings.start,
        study.references,
        len(cells),
        expert_texts,
        left_out,
        overall,
        panel.each(settings.seed) if panel.names else None,
        panel.matrix or None,
        [panel.names[expert] for expert in alone] if first_step and first_step.anova else None,
        keep_stand_alone,
        means(names, cells, settings.seed) if len(cells) else None,
        last_step.anova if last_step else None,
        last_step.critical_difference if last_step else None,
        best,
        above,
        below,
        Steps(first_step, random or None, last_step),
        notes=notes,
        warnings=warnings,
    )
