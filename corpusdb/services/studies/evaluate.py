"""Systems' orderings against the references, between chance and the humans."""

import itertools
from collections import Counter
from dataclasses import dataclass

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import FIXED, RB, SYSTEM, Ordering
from corpusdb.search import loading
from corpusdb.services.studies.measures import MEASURES, measure
from corpusdb.services.study import Study
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import Settings
from corpusdb.stats import ALPHA
from corpusdb.stats.intervals import bootstrap
from corpusdb.stats.paired import paired_tests
from corpusdb.store import contents, corpora
from corpusdb.store.selection import Purpose
from corpusdb.words import count

HUMANS = "humans"


@dataclass(frozen=True)
class Estimate:
    """A mean over texts, with its 95% interval."""

    mean: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Figures:
    name: str
    kind: str  # system, random or human
    tau: Estimate
    tau_best: Estimate
    perfect_match: Estimate
    position_accuracy: Estimate
    lcs: Estimate


@dataclass(frozen=True)
class PairedTest:
    """`a`'s mean minus `b`'s. Holm adjusts over the tests of one measure and one `family`: systems, RB or humans."""

    measure: str
    family: str
    a: str
    b: str
    difference: float
    p: float | None
    p_holm: float | None
    winner: str | None


@dataclass(frozen=True)
class Scope:
    texts: int
    rows: list[Figures]
    tests: list[PairedTest]


@dataclass(frozen=True)
class Validity:
    name: str
    valid: int
    failed: int
    missing: int
    valid_share: float


@dataclass(frozen=True)
class Evaluation(Finding):
    """`valid` has the texts that all systems ordered validly, and `all` scores the rest as chance.

    `leave_one_out` is like `all`, on texts with several references, each left out in turn.
    """

    corpus: str
    signature: str
    start: str
    references: list[str]
    texts: int
    left_out: dict[str, int]
    systems: list[Validity]
    valid: Scope | None
    all: Scope | None
    leave_one_out: Scope | None


def _scope(cells: Array, names: list[str], systems: int, seed: int) -> Scope | None:
    """`cells` is [text, row, measure]. The rows after the systems' are RB's, and perhaps the humans'."""
    if not len(cells):
        return None
    flat = cells.reshape(len(cells), -1)
    estimates = [
        Estimate(mean, *ends) for mean, ends in zip(flat.mean(0).round(14).tolist(), bootstrap(flat, seed), strict=True)
    ]
    kinds, size = [SYSTEM] * systems + ["random", "human"], len(MEASURES)
    rows = [Figures(name, kinds[at], *estimates[at * size : (at + 1) * size]) for at, name in enumerate(names)]
    families = {"systems": list(itertools.combinations(range(systems), 2))}
    families |= {names[other]: [(at, other) for at in range(systems)] for other in range(systems, len(names))}
    tests = []
    for (column, name), (family, pairs) in itertools.product(enumerate(MEASURES), families.items()):
        for (a, b), (p, p_holm) in zip(pairs, paired_tests(cells[:, :, column], pairs), strict=True):
            gap = estimates[a * size + column].mean - estimates[b * size + column].mean
            winner = names[a if gap > 0 else b] if p_holm is not None and p_holm < ALPHA else None
            tests.append(PairedTest(name, family, names[a], names[b], gap, p, p_holm, winner))
    return Scope(len(cells), rows, tests)


def evaluate(workspace: Workspace, corpus: str, settings: Settings) -> Evaluation:
    with workspace.store.reading() as session:
        study = Study(session, corpus, settings, [])
        systems = [name for name, orderer in corpora.orderers(session, study.corpus).items() if orderer.kind == SYSTEM]
        left_out = study.left_out(Purpose.EVALUATE)
        ids = study.text_ids(Purpose.EVALUATE)
        loaded = contents.load_orderings(session, ids)
        signature, notes = study.signature("seed"), study.notes()
    texts = [loaded[number] for number in ids if not systems or any(o.kind == SYSTEM for o in loaded[number])]
    if len(texts) < len(ids):
        left_out["no_system"] = len(ids) - len(texts)

    cells, humans = (
        np.zeros((len(texts), 2, len(systems) + 1, len(MEASURES))),
        np.zeros((len(texts), 1, len(MEASURES))),
    )
    loading.load(workspace.monitor.tell)
    with workspace.monitor.progress(f"Evaluating {count(len(texts), 'text')}", len(texts)) as advance:
        for at, orderings in enumerate(texts):
            cells[at], humans[at] = measure(orderings, study.references, systems, settings)
            advance(1)

    outcomes = Counter((o.orderer, o.valid) for orderings in texts for o in orderings)
    validity = [
        Validity(name, valid, failed, len(texts) - valid - failed, valid / len(texts))
        for name, valid, failed in ((name, outcomes[name, True], outcomes[name, False]) for name in systems if texts)
    ]
    strays = sum(_strays(orderings, study.references) for orderings in texts)
    if strays and settings.start == FIXED:
        notes.append(
            f"In {count(strays, 'ordering')} a system begins unlike every reference, while RB is given a reference's "
            "first unit. If the systems were not told the first unit, give --start free."
        )
    sound = np.array(
        [sum(o.valid and o.kind == SYSTEM for o in orderings) == len(systems) for orderings in texts], bool
    )
    several, names = ~np.isnan(humans[:, 0, 0]), [*systems, RB]
    everything = _scope(cells[:, 0], names, len(systems), settings.seed)
    return Evaluation(
        corpus,
        signature,
        settings.start,
        study.references,
        len(texts),
        left_out,
        validity,
        everything if sound.all() else _scope(cells[sound, 0], names, len(systems), settings.seed),
        everything,
        _scope(np.concatenate([cells[:, 1], humans], axis=1)[several], [*names, HUMANS], len(systems), settings.seed),
        notes=notes,
    )


def _strays(orderings: list[Ordering], references: list[str]) -> int:
    firsts = {ordering.units[0] for ordering in orderings if ordering.orderer in references}
    return sum(o.kind == SYSTEM and o.valid and o.units[0] not in firsts for o in orderings)
