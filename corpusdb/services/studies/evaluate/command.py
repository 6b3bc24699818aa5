"""Systems' orderings against the references, between chance and the humans."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Unpack, overload

import numpy as np

from corpusdb.arguments import Flag
from corpusdb.arrays import Array
from corpusdb.command.declaration import Field, Section
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.model import CHANCE, FAILURE_RULES, FIXED, FREE, RB, ZERO
from corpusdb.services.studies.evaluate import fairness, groupings
from corpusdb.services.studies.evaluate.fairness import Referee
from corpusdb.services.studies.evaluate.measures import LEFT_OUT, WHOLE, known_mean
from corpusdb.services.studies.evaluate.rankings import MeasureTest, Ranking
from corpusdb.services.studies.evaluate.result import AtPosition, Evaluation, RunMean, WorstOrdering
from corpusdb.services.studies.evaluate.scoresheet import Scoresheet
from corpusdb.services.studies.evaluate.systems import Submissions
from corpusdb.services.studies.shared.groups.by_field import Grouped
from corpusdb.services.studies.shared.runner import study
from corpusdb.services.studies.shared.start import settings_with_start
from corpusdb.settings import Names, Settings, StudyOptions, as_list
from corpusdb.stats import means
from corpusdb.stats.verdict import clusters_of
from corpusdb.store.selection import Purpose
from corpusdb.store.session import Session
from corpusdb.words import count, listing, natural, quoted

WORST = 10  # texts of each system


class EvaluateOptions(StudyOptions, total=False):
    start: str
    orderers: Names
    without: Names
    where: str | None
    cluster: Names
    seed: int


@overload
def evaluate(
    db: Any,
    /,
    corpus: str,
    *,
    by: None = None,
    systems: Names = None,
    failures: str = CHANCE,
    **options: Unpack[EvaluateOptions],
) -> Evaluation: ...


@overload
def evaluate(
    db: Any,
    /,
    corpus: str,
    *,
    by: str,
    systems: Names = None,
    failures: str = CHANCE,
    **options: Unpack[EvaluateOptions],
) -> Grouped: ...


@study(Section.EVERYDAY)
def evaluate(
    workspace: Workspace,
    corpus: str,
    *,
    by: Field = None,
    systems: Annotated[Names, Flag("--system", "NAME")] = None,
    failures: Annotated[str, Flag(choices=FAILURE_RULES)] = CHANCE,
    **options: Unpack[EvaluateOptions],
) -> Evaluation | Grouped:
    """How good are the systems' orderings?

    They are set against the references, between chance and the humans.

    Args:
        corpus: A corpus with systems' orderings.
        start: "fixed" if the systems were given the first unit, else "free". By default, fixed only if
            they all were, and people began nine texts in ten alike.
        orderers: Take this orderer as a reference. By default the humans, or else the original order.
        without: Do not take this orderer as a reference.
        by: A field of the texts; the systems are evaluated for each of its values.
        seed: The seed of chance on long texts.
        systems: Evaluate only this system. By default, all.
        failures: Score a failed or missing ordering as chance, as zero, or after a repair.

    Example:
        >>> db.ingest("outputs.csv", "stories", kind="system")
        >>> db.evaluate("stories").to_dataframe()
    """
    systems = as_list(systems)
    if failures not in FAILURE_RULES:
        raise UsageError(f"Failures cannot be scored as {quoted(failures)}. Give {listing(FAILURE_RULES, last='or')}.")
    settings, why_this_start = settings_with_start(workspace, corpus, options)
    with workspace.store.reading() as session:
        if "start" not in options and settings.start == FIXED:
            study, submitted, why_this_start = _with_the_systems_start(session, corpus, settings, systems)
        else:
            study, submitted = _open(session, corpus, settings, systems)
        signed = {"systems": ",".join(sorted(systems))} if systems else {}
        signature = study.signature("seed", **signed, **({} if failures == CHANCE else {"failures": failures}))
        left_out, notes = study.left_out(Purpose.EVALUATE), study.notes()
    for cause, texts in (("no_reference", submitted.unranked), ("no_system", submitted.unordered)):
        if texts:
            left_out[cause] = left_out.get(cause, 0) + texts
    with workspace.monitor.progress(f"Evaluating {count(submitted.texts, 'text')}", submitted.texts) as advance:
        sheet = Scoresheet(submitted, failures, advance)

    start = study.settings.start
    referee = Referee(submitted.systems, start, _suspects(sheet) if start == FREE else [])
    ranking = Ranking(sheet, referee, np.ones(submitted.texts, bool))
    everything, sound = ranking.scope(), submitted.valid.all(axis=1)
    tests = [test for test in everything.tests if test.measure == "tau"] if everything else []
    taus = {name: values.tolist() for name, values in ranking.text_values("tau").items()}
    return Evaluation(
        corpus=corpus,
        signature=signature,
        start=start,
        references=study.references,
        texts=submitted.texts,
        left_out=left_out,
        systems=submitted.systems,
        valid=everything if sound.all() else Ranking(sheet, referee, sound).scope(),
        all=everything,
        leave_one_out=Ranking(sheet, referee, ~np.isnan(sheet.humans[:, sheet.at("tau")]), LEFT_OUT).scope(),
        leader=_leader(tests),
        format_leads=ranking.format_leads(tests),
        clusters=submitted.clusters.counts | clusters_of(test.verdict for test in tests),
        highest=everything.highest if everything else {},
        failure_rule=failures,
        failures=submitted.failures,
        runs=_run_means(sheet) if everything else [],
        by_position=_by_position(sheet),
        worst=_worst(sheet),
        text_ids=submitted.ids,
        text_chance=taus[RB],
        text_values=taus,
        notes=notes + why_this_start + referee.notes() + _without_tau(sheet) + groupings.notes(sheet.groupings),
        warnings=referee.warnings(),
        advice=referee.advice(),
    )


def _open(session: Session, corpus: str, settings: Settings, systems: Sequence[str]) -> tuple[Study, Submissions]:
    study = Study(session, corpus, settings, [], partial=True)
    return study, Submissions(study, systems)


def _with_the_systems_start(
    session: Session, corpus: str, settings: Settings, systems: Sequence[str]
) -> tuple[Study, Submissions, list[str]]:
    """Where the references allow either start: the study, its orderings, and a note on why it has its start."""
    study, submitted = _open(session, corpus, replace(settings, start=FREE), systems)
    start, notes = fairness.choose_start(submitted.systems)
    if start == FIXED and groupings.need_a_free_start(submitted):
        return study, submitted, ["The start is free, so that texts of two units count: they can be cut in two ways."]
    if start == FIXED:  # texts of two units now have one ordering, and drop out
        study, submitted = _open(session, corpus, settings, systems)
    return study, submitted, notes


def _leader(tests: list[MeasureTest]) -> str | None:
    """A system without a verdict against chance, such as a consensus, is no rival."""
    against_chance = {test.a: test.verdict for test in tests if test.family == RB and not test.withheld}
    between_rivals = [test for test in tests if test.a in against_chance and test.b in against_chance]
    for name, verdict in against_chance.items():
        if verdict.is_above and all(test.winner == name for test in between_rivals if name in (test.a, test.b)):
            return name
    return None


def _of_valid_runs(sheet: Scoresheet, values: Array, system: int) -> Array:
    """From values as [text, run], each text's mean over a system's valid orderings, or NaN."""
    columns = sheet.submitted.columns[system]
    return known_mean(np.where(sheet.submitted.valid[:, columns], values[:, columns], np.nan))


def _suspects(sheet: Scoresheet) -> list[str]:
    """Systems from elsewhere that nearly always begin right, and are no better than that alone would make them."""
    submitted, suspects = sheet.submitted, []
    if not any(system.may_have_been_given_first for system in submitted.systems):
        return []
    every_gain = sheet.values[:, :, sheet.at("tau"), WHOLE] - submitted.chance_of_fixed_start()
    for at, system in enumerate(submitted.systems):
        if system.may_have_been_given_first:
            gains = _of_valid_runs(sheet, every_gain, at)
            ordered = ~np.isnan(gains)
            verdict = means.difference(gains[ordered], submitted.clusters.keep(ordered))
            too_few_to_doubt = verdict.is_powerless and gains[ordered].min() > 0
            if not (verdict.is_above or too_few_to_doubt):
                suspects.append(system.name)
    return suspects


def _run_means(sheet: Scoresheet) -> list[RunMean]:
    values, shares = sheet.values[..., WHOLE].mean(axis=0).round(14), sheet.submitted.valid.mean(axis=0)
    return [
        RunMean(*run, share, dict(zip(sheet.measures, own, strict=True)))
        for run, share, own in zip(sheet.submitted.runs, shares.tolist(), values.tolist(), strict=True)
    ]


def _by_position(sheet: Scoresheet) -> list[AtPosition]:
    submitted = sheet.submitted
    hits = {name: sheet.hits[own].mean(axis=0) for name, own in zip(submitted.names, submitted.columns, strict=True)}
    return [
        AtPosition(name, place + 1, round(float(own[place]) / texts, 14), texts)
        for name, own in (hits | {RB: sheet.chance_hits}).items()
        for place, texts in enumerate(sheet.reaching.tolist())
        if texts
    ]


def _worst(sheet: Scoresheet) -> list[WorstOrdering]:
    """Of texts with the same τ, the longer comes first, since more went wrong in it."""
    submitted, worst = sheet.submitted, []
    for at, name in enumerate(submitted.names):
        taus = _of_valid_runs(sheet, sheet.values[:, :, sheet.at("tau"), WHOLE], at).round(14)
        # Names are slow to sort, so only the texts that could be among the worst are.
        cutoff = np.sort(taus[taus < 1])[:WORST].max(initial=-1)
        own = [
            WorstOrdering(name, submitted.text_names[row], int(submitted.units[row]), float(taus[row]))
            for row in np.flatnonzero(taus <= cutoff).tolist()
        ]
        worst += sorted(own, key=lambda each: (each.tau, -each.units, natural(each.text)))[:WORST]
    return worst


def _without_tau(sheet: Scoresheet) -> list[str]:
    columns = zip(sheet.submitted.names, sheet.submitted.columns, strict=True)
    counts = [f"{number:,} of {name}'s" for name, own in columns if (number := sheet.without_tau[own].sum())]
    if not counts:
        return []
    value = "0" if sheet.failures == ZERO else "that of chance"
    return [
        f"An ordering that puts no two units of any reference in order has no τ, and gets {value}: {listing(counts)}."
    ]
