"""Study 2: how far experts agree, and how close each metric comes to them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import EXP, FIXED, RB
from corpusdb.services.scoring.score import scored
from corpusdb.services.studies.experts import Expert, Mean, PairTau, Panel, means, renumbered, with_others
from corpusdb.services.study import Study
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import AGREEMENT_METRICS, Settings
from corpusdb.stats import anova, crossed
from corpusdb.stats.anova import Analysis, Anova
from corpusdb.stats.crossed import Crossed
from corpusdb.stats.orderings import signs
from corpusdb.store import corpora, places, taus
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
    experts: list[Expert] | None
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
    flagged: list[str]  # the experts who are significantly below the others
    panel_texts: int  # that two named experts ordered; the tests of steps 1 to 3 take those that all ordered
    crossed: Crossed | None  # step 4 again, if people ordered different texts
    text_values: dict[str, list[float]] = field(default_factory=dict, repr=False)  # each text's τ in step 4


class _References:
    """Every reference of the texts that are long enough, with its τ with each metric and with RB."""

    def __init__(self, study: Study) -> None:
        ids = study.text_ids(Purpose.EVALUATE)
        self.names = study.references
        self.orderings = places.load(study, ids, self.names)
        text_ids = np.array(ids, int)[self.orderings.text]
        self.is_compared = np.isin(text_ids, study.text_ids(Purpose.EXPERTS))
        self.is_scored = np.isin(text_ids, study.text_ids(Purpose.AGREEMENT))
        orderers = corpora.orderers(study.session, study.corpus)
        self.is_named = ~self.are([name for name in self.names if orderers[name].anonymous])
        self.with_sources = self._with_sources(study, text_ids, np.array([orderers[name].id for name in self.names]))

    def _with_sources(self, study: Study, text_ids: Array, orderer_ids: Array) -> Array:
        """A row per ordering, and a column for each metric and then RB; NaN where the study needs no value."""
        found = np.full((len(self.orderings), len(study.metrics) + 1), np.nan)
        compared = np.flatnonzero(self.is_compared)
        for batch in self.orderings.keep(self.is_compared).batches(beside=found.shape[1], by_pairs=True):
            entries, units = compared[batch.entries], batch.places.shape[2]
            one_each = orderer_ids[self.orderings.orderer[entries[:, 0]]].tolist()
            sources = taus.mean_signs(study, text_ids[entries[:, 0]].tolist(), one_each, units)
            for at in range(entries.shape[1]):
                own = signs(np.argsort(batch.places[:, at], axis=1))
                found[entries[:, at]] = np.einsum("tp,tsp->ts", own, sources) / own.shape[1]
        return found

    def are(self, names: list[str]) -> Array:
        """Which orderings are by one of these."""
        wanted = set(names)
        return np.isin(self.orderings.orderer, [at for at, name in enumerate(self.names) if name in wanted])

    def texts(self, chosen: Array) -> int:
        return len(np.unique(self.orderings.text[chosen]))

    def panel(self) -> Panel:
        chosen = self.orderings.shared(self.is_compared & self.is_named)
        return Panel(self.orderings.keep(chosen), self.names, self.with_sources[chosen, -1])

    def text_taus(self, chosen: Array) -> Array:
        """The mean τ of the chosen orderings with each other, on each text that has two."""
        orderings = self.orderings.keep(self.orderings.shared(chosen))
        return _text_means(with_others(orderings)[:, None], renumbered(orderings.text))[:, 0]


class _LastStep(NamedTuple):
    """`cells` has a row per text and a column per condition."""

    cells: Array
    analysis: Analysis | None
    crossed: Crossed | None


def agreement(workspace: Workspace, corpus: str, settings: Settings, keep_stand_alone: bool) -> Agreement:
    with scored(workspace, "agreement", corpus, settings, AGREEMENT_METRICS) as (study, _):
        references, left_out = _References(study), study.left_out(Purpose.AGREEMENT)
        notes, warnings = study.notes(), study.warnings(Purpose.AGREEMENT)
        kept = "kept" if keep_stand_alone else "left-out"
        signature = study.signature("exact_up_to", "random_orders", "seed", stand_alone=kept)

    panel = references.panel()
    experts = panel.each(settings.start == FIXED, settings.seed) if panel.names else None
    first_step = panel.against_each_other() if panel.names else None
    alone = anova.stand_alone(len(panel.names), first_step) if first_step else []
    stand_alone = [panel.names[expert] for expert in alone]
    random = [RandomStep(name, analysis) for name, analysis in panel.against_random(alone).items()]
    if first_step and 0 < first_step.texts < panel.texts:
        notes.append(
            f"The tests of steps 1 to 3 use the {count(first_step.texts, 'text')} that all experts ordered, and leave "
            f"out {panel.texts - first_step.texts:,}. The τ matrix and the flags use every text."
        )

    names = [EXP, *study.parameters["metrics"], RB]
    cells, last_step, both_ways = _last_step(references, names, [] if keep_stand_alone else stand_alone)
    if thinned := references.texts(references.is_scored) - len(cells):
        left_out["fewer_than_two_references"] = left_out.get("fewer_than_two_references", 0) + thinned
    above, below, best = _verdicts(last_step) if last_step and last_step.anova else (None, None, None)
    return Agreement(
        corpus=corpus,
        signature=signature,
        start=settings.start,
        references=study.references,
        texts=len(cells),
        expert_texts=references.texts(references.is_compared),
        left_out=left_out,
        all_texts=_overall(references) if "different_first_units" in left_out else None,
        experts=experts,
        tau_matrix=panel.matrix() or None,
        stand_alone=stand_alone if first_step and first_step.anova else None,
        kept_stand_alone=keep_stand_alone,
        conditions=means(names, cells, settings.seed) if len(cells) else None,
        anova=last_step.anova if last_step else None,
        critical_difference=last_step.critical_difference if last_step else None,
        best=best,
        above_random=above,
        below_experts=below,
        steps=Steps(experts=first_step, random=random or None, metrics=last_step),
        flagged=[expert.name for expert in experts or () if expert.flagged],
        panel_texts=panel.texts,
        crossed=both_ways,
        text_values=_text_values(references, names, cells),
        notes=notes,
        warnings=warnings,
    )


def _text_means(values: Array, text: Array) -> Array:
    """Rounded, so that the order of adding shows nowhere."""
    return (np.column_stack([np.bincount(text, column) for column in values.T]) / np.bincount(text)[:, None]).round(15)


def _last_step(references: _References, names: list[str], without: list[str]) -> _LastStep:
    chosen = references.orderings.shared(references.is_scored & ~references.are(without))
    if not chosen.any():
        return _LastStep(np.zeros((0, len(names))), None, None)
    orderings = references.orderings.keep(chosen)
    values, text = (
        np.column_stack([with_others(orderings), references.with_sources[chosen]]),
        renumbered(orderings.text),
    )
    cells, is_named = _text_means(values, text), references.is_named[chosen]

    both_ways = None
    texts_of_each = np.unique(orderings.orderer[is_named], return_counts=True)[1]
    if (texts_of_each < len(cells)).any() and (texts_of_each > 1).any():
        # An anonymous orderer is another person on every text.
        person = np.where(is_named, orderings.orderer, len(references.names) + np.arange(len(text)))
        both_ways = crossed.analyse(names, values, text, renumbered(person))
    return _LastStep(cells, anova.analyse(names, cells), both_ways)


def _verdicts(step: Analysis) -> tuple[list[str], list[str], list[str]]:
    """The metrics that are above RB, those that are below EXP, and the best."""
    metrics, random = list(enumerate(step.conditions))[1:-1], len(step.conditions) - 1
    above = [name for at, name in metrics if step.is_above(at, random)]
    below = [name for at, name in metrics if step.is_above(0, at)]
    return above, below, [name for name in above if name not in below] if below else []


def _overall(references: _References) -> Overall:
    each = references.text_taus(np.ones(len(references.orderings), bool))
    return Overall(round(float(each.mean()), 14), len(each))


def _text_values(references: _References, names: list[str], cells: Array) -> dict[str, list[float]]:
    if len(cells):
        return dict(zip(names, cells.T.tolist(), strict=True))
    if references.is_compared.any():
        return {EXP: references.text_taus(references.is_compared).tolist()}
    return {}
