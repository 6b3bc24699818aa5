"""Systems' orderings against the references, between chance and the humans."""

import itertools
from dataclasses import dataclass, field, replace

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import FREE, HUMAN, RB, SYSTEM
from corpusdb.services.studies import verdicts
from corpusdb.services.studies.measures import MEASURES, POOLED, Estimate, Figures, Measured
from corpusdb.services.studies.systems import Submissions
from corpusdb.services.studies.verdicts import Referee, System
from corpusdb.services.study import Study
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import Settings
from corpusdb.stats import means
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.verdict import Verdict, adjusted
from corpusdb.store.selection import Purpose
from corpusdb.store.session import Session
from corpusdb.words import count

HUMANS = "humans"


@dataclass(frozen=True)
class PairedTest:
    """`a`'s mean minus `b`'s. Holm adjusts over the tests of one measure and one `family`: systems, RB or humans.

    Where the comparison is not fair, `withheld` says why, and there is neither p nor winner. `verdict` has
    all that is known of the difference, and the keys before it repeat its main parts.
    """

    measure: str
    family: str
    a: str
    b: str
    difference: float
    p: float | None
    p_holm: float | None
    winner: str | None
    withheld: str | None
    verdict: Verdict


@dataclass(frozen=True)
class Scope:
    texts: int
    rows: list[Figures]
    tests: list[PairedTest]


@dataclass(frozen=True)
class Evaluation(Finding):
    """`valid` has the texts that all systems ordered validly, and `all` scores the rest as chance.

    `leave_one_out` is like `all`, on texts with several references, each left out in turn. `leader` is the best
    of the systems that can be judged. `clusters` counts the values of each field by which texts are clustered.
    """

    corpus: str
    signature: str
    start: str
    references: list[str]
    texts: int
    left_out: dict[str, int]
    systems: list[System]
    valid: Scope | None
    all: Scope | None
    leave_one_out: Scope | None
    leader: str | None
    clusters: dict[str, int]
    text_values: dict[str, list[float]] = field(default_factory=dict, repr=False)  # each text's τ in `all`
    text_ids: list[int] = field(default_factory=list, repr=False, compare=False)
    text_chance: list[float] = field(default_factory=list, repr=False)


def evaluate(workspace: Workspace, corpus: str, settings: Settings, infer_start: bool = False) -> Evaluation:
    """With `infer_start`, the start is taken from what the systems did, and not from the settings."""
    with workspace.store.reading() as session:
        study, submitted, start_note = _open(session, corpus, settings, infer_start)
        left_out, signature, notes = (
            study.left_out(Purpose.EVALUATE),
            study.signature("seed"),
            study.notes(independence=False),
        )
    if submitted.unordered:
        left_out["no_system"] = submitted.unordered
    if start_note:
        notes.append(start_note)
    with workspace.monitor.progress(f"Evaluating {count(submitted.texts, 'text')}", submitted.texts) as advance:
        measured = submitted.measure(advance)

    start = study.settings.start
    referee = Referee(submitted.systems, start, _suspects(submitted, measured) if start == FREE else [])
    tables = _Tables(submitted, referee)
    everything = tables.scope(measured.whole, np.ones(submitted.texts, bool))
    sound = submitted.valid.all(axis=1)
    return Evaluation(
        corpus=corpus,
        signature=signature,
        start=start,
        references=study.references,
        texts=submitted.texts,
        left_out=left_out,
        systems=submitted.systems,
        valid=everything if sound.all() else tables.scope(measured.whole, sound),
        all=everything,
        leave_one_out=tables.scope(measured.left_out, ~np.isnan(measured.left_out["tau"][:, -1])),
        leader=referee.leader({row.name: row.tau.mean for row in everything.rows}) if everything else None,
        clusters=submitted.clusters.counts,
        text_ids=submitted.ids,
        text_chance=measured.whole["tau"][:, -1].tolist(),
        text_values=dict(zip([*submitted.names, RB], measured.whole["tau"].T.tolist(), strict=True)),
        notes=notes + referee.notes(),
        warnings=referee.warnings(),
    )


def _open(
    session: Session, corpus: str, settings: Settings, infer_start: bool
) -> tuple[Study, Submissions, str | None]:
    """The study, its orderings, and why it has the start that it has."""
    study = Study(session, corpus, replace(settings, start=FREE) if infer_start else settings, [])
    submitted = Submissions(study)
    if not infer_start:
        return study, submitted, None
    start, note = verdicts.choose_start(submitted.systems)
    if start != FREE:
        study = Study(session, corpus, replace(settings, start=start), [])
        submitted = Submissions(study)  # without the texts of two units, which now have one ordering
    return study, submitted, note


def _suspects(submitted: Submissions, measured: Measured) -> list[str]:
    """Systems from elsewhere that nearly always begin right, and are no better than that alone would make them."""
    suspects = []
    for at, system in enumerate(submitted.systems):
        if system.may_have_been_given_first:
            gains = (measured.whole["tau"][:, at] - submitted.chance_of_fixed_start())[submitted.valid[:, at]]
            verdict = means.difference(gains, submitted.clusters.keep(submitted.valid[:, at]))
            too_few_to_doubt = verdict.is_powerless and gains.min() > 0
            if not (verdict.is_above or too_few_to_doubt):
                suspects.append(system.name)
    return suspects


class _Tables:
    """Figures and tests from each measure's values as [text, row]. The rows are the systems, RB and any humans."""

    def __init__(self, submitted: Submissions, referee: Referee) -> None:
        self.submitted, self.referee = submitted, referee
        self.systems = len(submitted.names)
        self.names = [*submitted.names, RB, HUMANS]
        self.kinds = [*(SYSTEM for _ in submitted.names), "random", HUMAN]

    def scope(self, values: dict[str, Array], chosen: Array) -> Scope | None:
        if not chosen.any():
            return None
        cells = {measure: table[chosen] for measure, table in values.items()}
        clusters = self.submitted.clusters.keep(chosen)
        rows = self._figures(cells, self.submitted.units[chosen], clusters)
        families = [("systems", list(itertools.combinations(range(self.systems), 2)))]
        for other in range(self.systems, len(rows)):
            families.append((self.names[other], [(system, other) for system in range(self.systems)]))
        gaps = not self.submitted.valid[chosen].all()
        tests = []
        for measure, (family, pairs) in itertools.product(MEASURES, families):
            tests += self._tests(cells[measure], clusters, pairs, measure=measure, family=family, gaps=gaps)
        return Scope(int(chosen.sum()), rows, tests)

    def _figures(self, cells: dict[str, Array], units: Array, clusters: Clusters) -> list[Figures]:
        cells = cells | {name: _pooled(cells[measure], units) for name, measure in POOLED.items()}
        rows = []
        for row in range(cells["tau"].shape[1]):
            estimates = {
                name: _estimate(table[:, row], clusters, MEASURES[POOLED.get(name, name)].bounds, row == self.systems)
                for name, table in cells.items()
            }
            rows.append(Figures(self.names[row], self.kinds[row], **estimates))
        return rows

    def _tests(
        self, cells: Array, clusters: Clusters, pairs: list[tuple[int, int]], *, measure: str, family: str, gaps: bool
    ) -> list[PairedTest]:
        """The tests of one measure in one family. `gaps` says that some orderings were scored as chance."""
        unadjusted = []
        for a, b in pairs:
            verdict = compare_rows(cells[:, a], cells[:, b], clusters, MEASURES[measure].bounds, family == RB)
            higher, lower = (a, b) if (verdict.estimate or 0) > 0 else (b, a)
            objection = self.referee.objection(self.names[higher], self.names[lower], gaps)
            unadjusted.append(verdict.withhold(objection) if objection else verdict)
        return [
            PairedTest(
                measure=measure,
                family=family,
                a=self.names[a],
                b=self.names[b],
                difference=verdict.estimate or 0.0,
                p=verdict.p,
                p_holm=verdict.p_holm,
                winner=verdict.winner(self.names[a], self.names[b]),
                withheld=verdict.withheld,
                verdict=verdict,
            )
            for (a, b), verdict in zip(pairs, adjusted(unadjusted), strict=True)
        ]


def compare_rows(a: Array, b: Array, clusters: Clusters, bounds: means.Bounds, b_is_chance: bool) -> Verdict:
    """The verdict on the mean of `a` minus that of `b`, which are one measure's values on the same texts."""
    if b_is_chance and bounds == means.SHARE:
        return means.share_against_chance(a, b, clusters)
    return means.difference(a - b, clusters, bounds)


def _pooled(cells: Array, units: Array) -> Array:
    """Values whose plain mean is the mean over sentences, and which vary over texts as it does, to first order."""
    weights = (units / units.mean())[:, None]
    pooled = (weights * cells).mean(axis=0)
    return pooled + weights * (cells - pooled)


def _estimate(values: Array, clusters: Clusters, bounds: means.Bounds, is_chance: bool) -> Estimate:
    """Chance is known on each text, so its mean is in doubt only as far as the texts differ."""
    verdict = means.mean(values, clusters, None if is_chance else bounds)
    if verdict.low is None or verdict.high is None:
        return Estimate(verdict.estimate or 0.0, None, None)
    return Estimate(verdict.estimate or 0.0, max(verdict.low, bounds[0]), min(verdict.high, bounds[1]))
