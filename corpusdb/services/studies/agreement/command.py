"""How far experts agree, and how close each metric comes to them."""

from typing import Any, Literal, NamedTuple, Unpack, overload

import numpy as np

from corpusdb.arrays import Array
from corpusdb.command.declaration import Field, Section
from corpusdb.command.workspace import Workspace
from corpusdb.model import EXP, FIXED, RB
from corpusdb.scoring.score import scored
from corpusdb.services.studies.agreement.experts import Mean, Panel, shared
from corpusdb.services.studies.agreement.result import Agreement, Overall, RandomStep, Steps, every_verdict
from corpusdb.services.studies.shared.groups.by_field import Grouped
from corpusdb.services.studies.shared.runner import study
from corpusdb.services.studies.shared.start import settings_with_start
from corpusdb.settings import AGREEMENT_METRICS, Names, ScoringOptions
from corpusdb.stats import anova, bounds
from corpusdb.stats.anova import Analysis
from corpusdb.stats.clusters import Clusters, renumbered
from corpusdb.stats.crossed import Crowd
from corpusdb.stats.reliability import kendall_w
from corpusdb.stats.verdict import clusters_of
from corpusdb.store.selection import Purpose
from corpusdb.store.taus import References, Taus
from corpusdb.words import count


class AgreementOptions(ScoringOptions, total=False):
    cluster: Names
    random_orders: int | Literal["all"]


@overload
def agreement(
    db: Any, /, corpus: str, *, keep_stand_alone: bool = False, by: None = None, **options: Unpack[AgreementOptions]
) -> Agreement: ...


@overload
def agreement(
    db: Any, /, corpus: str, *, keep_stand_alone: bool = False, by: str, **options: Unpack[AgreementOptions]
) -> Grouped: ...


@study(Section.EVERYDAY)
def agreement(
    workspace: Workspace,
    corpus: str,
    *,
    keep_stand_alone: bool = False,
    by: Field = None,
    **options: Unpack[AgreementOptions],
) -> Agreement | Grouped:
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
    settings, notes = settings_with_start(workspace, corpus, options)
    with scored(workspace, "agreement", corpus, settings, AGREEMENT_METRICS) as (study, _):
        left_out = study.left_out(Purpose.AGREEMENT)
        notes, warnings = [*study.notes_with_leaks(), *notes], study.warnings(Purpose.AGREEMENT)
        advice = study.advice()
        unfair = bounds.Advantages(study.leaky, study.overfitted(Purpose.AGREEMENT))
        kept = "kept" if keep_stand_alone else "left-out"
        signature = study.signature("exact_up_to", "random_orders", "seed", stand_alone=kept)

        everyone = References(study)
        panel = Panel(everyone)
        first_step = panel.against_each_other() if panel.names else None
        alone = anova.stand_alone(len(panel.names), first_step) if first_step else []
        stand_alone = [panel.names[expert] for expert in alone]
        references, taus = everyone, panel.taus  # those of step 4
        if stand_alone and not keep_stand_alone:
            references = References(study, without=stand_alone)
            taus = references.taus()

    is_fixed = settings.start == FIXED
    experts = panel.each(is_fixed, study.clustering.of(everyone.text_ids.tolist())) if panel.names else None
    random = [RandomStep(name, analysis) for name, analysis in panel.against_random(alone).items()]
    if first_step and 0 < first_step.texts < panel.texts:
        notes.append(
            f"The tests of steps 1 to 3 use the {count(first_step.texts, 'text')} that all experts ordered, and leave "
            f"out {panel.texts - first_step.texts:,}. The τ matrix and the flags use every text."
        )

    if "too_long" in left_out:
        advice.append("A higher --exact-up-to takes in longer texts.")
    if first_step and not first_step.conditions:
        advice.append("To run step 1, choose some experts with --orderer.")

    is_scored = ~np.isnan(taus.cells[:, 0])
    names, cells = references.conditions, taus.cells[is_scored]
    last_step = anova.analyse(names, cells) if len(cells) else None
    compared = np.unique(everyone.text[everyone.is_compared])
    if thinned := len(np.unique(everyone.text[everyone.is_scored])) + everyone.unrelated - len(cells):
        left_out["fewer_than_two_references"] = left_out.get("fewer_than_two_references", 0) + thinned
    above, below, paper_best = _by_tukey(last_step) if last_step and last_step.anova else (None, None, None)

    clusters = study.clustering.of(references.text_ids[is_scored].tolist())
    crowd = _crowd(references, taus, clusters)
    people = crowd or bounds.IndependentTexts(cells, clusters)
    verdicts = bounds.against_bounds(people, names[1:-1], unfair) if len(cells) else []
    leads = bounds.against_each_other(people, names[1:-1], unfair) if len(cells) else []
    w, w_by_chance = _concordance(everyone, panel.taus, is_fixed)
    if len(cells):
        by_text = _by_text(references, np.flatnonzero(is_scored), names, cells, is_fixed)
    else:  # no metric could score any text, so --by has only the experts' τ
        by_text = _by_text(everyone, compared, [EXP], panel.taus.by_text[compared, None], is_fixed)
    return Agreement(
        corpus=corpus,
        signature=signature,
        start=settings.start,
        references=study.references,
        texts=len(cells),
        expert_texts=len(compared),
        left_out=left_out,
        all_texts=_overall(panel.taus.by_text) if "different_first_units" in left_out else None,
        experts=experts,
        tau_matrix=panel.matrix() or None,
        stand_alone=stand_alone if first_step and first_step.anova else None,
        kept_stand_alone=keep_stand_alone,
        conditions=_conditions(names, cells, clusters, crowd) if len(cells) else None,
        anova=last_step.anova if last_step else None,
        critical_difference=last_step.critical_difference if last_step else None,
        best=bounds.best(verdicts, leads) if verdicts else None,
        paper_best=paper_best,
        above_random=above,
        below_experts=below,
        steps=Steps(experts=first_step, random=random or None, metrics=last_step),
        flagged=[expert.name for expert in experts or () if expert.flagged],
        panel_texts=panel.texts,
        crossed=crowd.every_pair(names) if crowd else None,
        verdicts=verdicts or None,
        leads=leads if verdicts else None,
        clusters=clusters_of(every_verdict(verdicts, leads)),
        kendall_w=w,
        kendall_w_chance=w_by_chance,
        text_values=by_text.values,
        text_ids=by_text.ids,
        text_chance=by_text.chance,
        notes=notes,
        warnings=warnings,
        advice=advice,
    )


class _ByText(NamedTuple):
    values: dict[str, list[float]]
    ids: list[int]
    chance: list[float]


def _by_text(references: References, texts: Array, names: list[str], cells: Array, is_fixed: bool) -> _ByText:
    """What `--by` needs of these texts. Chance is that of the whole search space, which RB only samples."""
    units = references.units[np.searchsorted(references.text, texts)]
    values = dict(zip(names, cells.T.tolist(), strict=True)) if len(texts) else {}
    return _ByText(values, references.text_ids[texts].tolist(), (is_fixed * 2 / units).tolist())


def _crowd(references: References, taus: Taus, clusters: Clusters) -> Crowd | None:
    """The τ of step 4, with the people as a sample. It is None if nobody is known to have ordered two texts."""
    entries = shared(references.text, references.is_scored)
    text = renumbered(references.text[entries])
    texts_of_each = np.unique(references.person[entries & references.is_named], return_counts=True)[1]
    if not (texts_of_each > 1).any():
        return None
    # An anonymous orderer is another person on every text.
    person = np.where(references.is_named, references.person, len(references.names) + np.arange(len(entries)))
    return Crowd(taus.by_entry[entries], text, renumbered(person[entries]), clusters)


def _conditions(names: list[str], cells: Array, clusters: Clusters, crowd: Crowd | None) -> list[Mean]:
    """Chance is the same whoever ordered a text, so its interval need not allow for people."""
    texts, conditions = bounds.IndependentTexts(cells, clusters), []
    for at, name in enumerate(names):
        verdict = (texts if crowd is None or name == RB else crowd).mean(at)
        conditions.append(Mean(name, round(float(cells[:, at].mean()), 14), verdict.low, verdict.high, len(cells)))
    return conditions


def _by_tukey(step: Analysis) -> tuple[list[str], list[str], list[str]]:
    """The metrics that are above RB, those that are below EXP, and the best by the paper's rule."""
    metrics, random = list(enumerate(step.conditions))[1:-1], len(step.conditions) - 1
    above = [name for at, name in metrics if step.is_above(at, random)]
    below = [name for at, name in metrics if step.is_above(0, at)]
    return above, below, [name for name in above if name not in below] if below else []


def _overall(text_taus: Array) -> Overall:
    return Overall(round(float(text_taus.mean()), 14), len(text_taus))


def _concordance(references: References, taus: Taus, is_fixed: bool) -> tuple[float | None, float | None]:
    """The mean of Kendall's W over the texts that take part, and what it would be by chance."""
    chosen = references.is_compared & references.is_complete
    texts, first, orderings = np.unique(references.text[chosen], return_index=True, return_counts=True)
    if not len(texts):
        return None, None
    each = kendall_w(taus.text_rho[texts], orderings, references.units[chosen][first], is_fixed)
    return round(float(each.mean()), 14), round(float(np.mean(1 / orderings)), 14)
