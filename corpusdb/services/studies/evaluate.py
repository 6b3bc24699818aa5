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
from corpusdb.stats import ALPHA
from corpusdb.stats.intervals import bootstrap
from corpusdb.stats.significance import paired_t_test, with_holm
from corpusdb.store.selection import Purpose
from corpusdb.store.session import Session
from corpusdb.words import count

HUMANS = "humans"


@dataclass(frozen=True)
class PairedTest:
    """`a`'s mean minus `b`'s. Holm adjusts over the tests of one measure and one `family`: systems, RB or humans.

    Where the comparison is not fair, `withheld` says why, and there is neither p nor winner.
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


@dataclass(frozen=True)
class Scope:
    texts: int
    rows: list[Figures]
    tests: list[PairedTest]


@dataclass(frozen=True)
class Evaluation(Finding):
    """`valid` has the texts that all systems ordered validly, and `all` scores the rest as chance.

    `leave_one_out` is like `all`, on texts with several references, each left out in turn. `leader` is the best
    of the systems that can be judged.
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
    text_values: dict[str, list[float]] = field(default_factory=dict, repr=False)  # each text's τ in `all`


def evaluate(workspace: Workspace, corpus: str, settings: Settings, infer_start: bool = False) -> Evaluation:
    """With `infer_start`, the start is taken from what the systems did, and not from the settings."""
    with workspace.store.reading() as session:
        study, submitted, start_note = _open(session, corpus, settings, infer_start)
        left_out, signature, notes = study.left_out(Purpose.EVALUATE), study.signature("seed"), study.notes()
    if submitted.unordered:
        left_out["no_system"] = submitted.unordered
    if start_note:
        notes.append(start_note)
    with workspace.monitor.progress(f"Evaluating {count(submitted.texts, 'text')}", submitted.texts) as advance:
        measured = submitted.measure(advance)

    start = study.settings.start
    referee = Referee(submitted.systems, start, _suspects(submitted, measured) if start == FREE else [])
    tables = _Tables(submitted, referee, settings.seed)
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
            p = paired_t_test(gains)
            is_steady = p is None and len(gains) > 1  # the same gain on every text
            if not (gains.mean() > 0 and (is_steady or (p is not None and p < ALPHA))):
                suspects.append(system.name)
    return suspects


class _Tables:
    """Figures and tests from each measure's values as [text, row]. The rows are the systems, RB and any humans."""

    def __init__(self, submitted: Submissions, referee: Referee, seed: int) -> None:
        self.submitted, self.referee, self.seed = submitted, referee, seed
        self.systems = len(submitted.names)
        self.names = [*submitted.names, RB, HUMANS]
        self.kinds = [*(SYSTEM for _ in submitted.names), "random", HUMAN]

    def scope(self, values: dict[str, Array], chosen: Array) -> Scope | None:
        if not chosen.any():
            return None
        cells = {measure: table[chosen] for measure, table in values.items()}
        rows = self._figures(cells, self.submitted.units[chosen])
        families = [("systems", list(itertools.combinations(range(self.systems), 2)))]
        for other in range(self.systems, len(rows)):
            families.append((self.names[other], [(system, other) for system in range(self.systems)]))
        gaps = not self.submitted.valid[chosen].all()
        tests = []
        for measure, (family, pairs) in itertools.product(MEASURES, families):
            tests += self._tests(cells[measure], rows, pairs, measure=measure, family=family, gaps=gaps)
        return Scope(int(chosen.sum()), rows, tests)

    def _figures(self, cells: dict[str, Array], units: Array) -> list[Figures]:
        cells = cells | {name: _pooled(cells[measure], units) for name, measure in POOLED.items()}
        flat = np.dstack(list(cells.values())).reshape(len(units), -1)  # so that all share their resamples
        estimates = iter(map(_estimate, flat.mean(axis=0).round(14).tolist(), bootstrap(flat, self.seed)))
        return [
            Figures(self.names[row], self.kinds[row], **{name: next(estimates) for name in cells})
            for row in range(cells["tau"].shape[1])
        ]

    def _tests(
        self, cells: Array, rows: list[Figures], pairs: list[tuple[int, int]], *, measure: str, family: str, gaps: bool
    ) -> list[PairedTest]:
        """The tests of one measure in one family. `gaps` says that some orderings were scored as chance."""
        means = [getattr(row, measure).mean for row in rows]
        ranked = [(a, b) if means[a] > means[b] else (b, a) for a, b in pairs]
        objections = [self.referee.objection(self.names[high], self.names[low], gaps) for high, low in ranked]
        fair = [pair for pair, objection in zip(pairs, objections, strict=True) if not objection]
        ps = dict(zip(fair, with_holm([paired_t_test(cells[:, a] - cells[:, b]) for a, b in fair]), strict=True))
        tests = []
        for (a, b), (higher, _), objection in zip(pairs, ranked, objections, strict=True):
            p, p_holm = ps.get((a, b), (None, None))
            test = PairedTest(
                measure=measure,
                family=family,
                a=self.names[a],
                b=self.names[b],
                difference=means[a] - means[b],
                p=p,
                p_holm=p_holm,
                winner=self.names[higher] if p_holm is not None and p_holm < ALPHA else None,
                withheld=objection,
            )
            tests.append(test)
        return tests


def _pooled(cells: Array, units: Array) -> Array:
    """Values whose plain mean is the mean over sentences, and which vary over texts as it does, to first order."""
    weights = (units / units.mean())[:, None]
    means = (weights * cells).mean(axis=0)
    return means + weights * (cells - means)


def _estimate(mean: float, interval: tuple[float | None, float | None]) -> Estimate:
    """No measure is above 1, though the ends of a first-order interval can be."""
    low, high = interval
    return Estimate(mean, low, None if high is None else min(high, 1.0))
