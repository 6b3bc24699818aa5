"""`compare --task insertion`: how often a metric puts a unit back where it was taken from."""

import itertools
from dataclasses import dataclass, field
from fractions import Fraction
from statistics import fmean

import numpy as np

from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.model import FREE
from corpusdb.scoring.runners import run_all
from corpusdb.search import loading
from corpusdb.services.studies.compare.rivals import NOTHING_TO_COMPARE, Compared, Rivals, check_rivals, rate_tests
from corpusdb.services.studies.shared.groups.by_field import TextMeasure
from corpusdb.settings import COMPARE_METRICS, Settings
from corpusdb.stats.verdict import clusters_of
from corpusdb.store import contents, corpora, rates
from corpusdb.store.contents import Scorable
from corpusdb.store.selection import Purpose
from corpusdb.words import count

_CHUNKS = 200

Job = tuple[Scorable, list[tuple[str, ...]]]  # a text and its references


@dataclass(frozen=True)
class Accuracy:
    """A mean over texts, from 0 to 1. Higher is better."""

    metric: str
    formula: str
    corpus: str
    accuracy: float


@dataclass(frozen=True)
class Insertion(Compared):
    """`chance` is the mean of 1/n. In `sign_tests`, the greater accuracy wins."""

    chance: float | None
    metrics: list[Accuracy] | None
    text_values: dict[str, list[float]] = field(repr=False)
    text_chance: list[float] = field(repr=False)

    _measure = TextMeasure("Insertion accuracy", (0, 1))


def insertion(workspace: Workspace, corpus: str, settings: Settings, all_pairs: bool, against: str | None) -> Insertion:
    if settings.start != FREE:
        raise UsageError("--task insertion tries every unit in every place. Leave out --start.")
    tests = check_rivals(corpus, against, all_pairs)
    with workspace.store.reading() as session:
        study = Study(session, corpus, settings, COMPARE_METRICS, against)
        taking_part = set(study.text_ids(Purpose.COMPARE))
        ids = {name: row.id for name, row in corpora.text_rows(session, study.corpus).items() if row.id in taking_part}
        jobs, clusters = _jobs(study, list(ids)), study.clustering.of(ids.values())
        signature = study.signature(task="insertion", tests=tests)
        left_out, notes, leaky = study.left_out(Purpose.COMPARE), study.notes_with_leaks(), study.leaky
        overfitted, advice, openings = study.overfitted(Purpose.COMPARE), study.advice(), rates.openings(study)
        warnings = study.warnings(Purpose.COMPARE) if jobs[corpus] else [NOTHING_TO_COMPARE]

    accuracies: dict[tuple[str, str], list[Fraction]] = {}  # by metric and corpus
    for name, texts in jobs.items():
        rows = _run(workspace, texts, study.metrics, settings)
        for at, metric in enumerate(study.metrics if texts else ()):
            accuracies[metric.name, name] = [row[at] for row in rows]
    values = {key: list(map(float, own)) for key, own in accuracies.items()}
    formulas = {metric.name: metric.formula for metric in study.metrics}
    chance = [1 / len(text.unit_ids) for text, _ in jobs[corpus]]
    signed = rate_tests(_rivals(accuracies, chance, tests), clusters, leaky, overfitted, lower_wins=False)
    return Insertion(
        corpus=corpus,
        against=against,
        signature=signature,
        task="insertion",
        start=settings.start,
        references=study.references,
        texts=len(chance),
        left_out=left_out,
        chance=fmean(chance) if chance else None,
        metrics=[Accuracy(m, formulas[m], name, fmean(own)) for (m, name), own in values.items()] or None,
        sign_tests=signed or None,
        leaky=leaky,
        text_values={f"{m} on {name}" if against else m: own for (m, name), own in values.items()},
        clusters=clusters_of(test.verdict for test in signed),
        text_ids=list(ids.values()),
        openings=openings,
        text_chance=chance,
        notes=notes,
        warnings=warnings,
        advice=advice,
    )


def _jobs(study: Study, names: list[str]) -> dict[str, list[Job]]:
    """Each corpus's texts, in the same order."""
    jobs = {}
    for corpus in study.corpora:
        rows, references = corpora.text_rows(study.session, corpus), set(study.references_of(corpus))
        ids = [rows[name].id for name in names]
        texts = contents.load_scorable(study.session, ids, study.parameters["layers"])
        orderings = contents.load_orderings(study.session, ids)
        jobs[corpus.name] = [(texts[n], [o.units for o in orderings[n] if o.orderer in references]) for n in ids]
    return jobs


def _accuracies(job: Job, metrics: list[Metric]) -> list[Fraction]:
    """One text's accuracy under each metric: the mean over its references."""
    from corpusdb.search.insertion import accuracy
    from corpusdb.search.space import Space

    text, references = job
    space, numbers = Space(text.evidence), {unit: at for at, unit in enumerate(text.unit_ids)}
    orders = [[numbers[unit] for unit in reference] for reference in references]
    scorings = [space.scoring(metric) for metric in metrics]
    return [sum((accuracy(scoring, order) for order in orders), Fraction()) / len(orders) for scoring in scorings]


def _run(workspace: Workspace, jobs: list[Job], metrics: list[Metric], settings: Settings) -> list[list[Fraction]]:
    size = max(1, len(jobs) // _CHUNKS)
    chunks = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    done: dict[int, list[list[Fraction]]] = {}
    loading.announce_to(workspace.monitor.tell)
    with workspace.monitor.progress(f"Inserting the units of {count(len(jobs), 'text')}", len(chunks)) as advance:
        for finished in run_all(
            lambda chunk: [_accuracies(job, metrics) for job in chunk], chunks, settings, workspace.monitor
        ):
            done |= finished
            advance(len(finished))
    return [row for at in range(len(chunks)) for row in done[at]]


def _rivals(accuracies: dict[tuple[str, str], list[Fraction]], chance: list[float], tests: str) -> list[Rivals]:
    pairs = list(itertools.combinations(accuracies, 2))
    if tests == "corpora":
        pairs = [(a, b) for a, b in pairs if a[0] == b[0]]
    elif tests == "baseline":
        pairs = pairs[: len(accuracies) - 1]
    named = 1 if tests == "corpora" else 0  # which half of a key tells the two sides apart
    rivals = []
    for a, b in pairs:
        signs = np.array([(x > y) - (x < y) for x, y in zip(accuracies[a], accuracies[b], strict=True)])
        values = np.array(accuracies[a], float) - chance, np.array(accuracies[b], float) - chance
        rivals.append(Rivals(a[named], b[named], a[0] if tests == "corpora" else None, signs, values))
    return rivals
