"""Fitting a metric, and judging it on texts that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

from corpusdb import features as listed
from corpusdb import layers
from corpusdb.errors import InputError
from corpusdb.features import centering, grid
from corpusdb.files import StrPath, check_output, write_file
from corpusdb.metrics import files as metric_files
from corpusdb.metrics import fingerprints
from corpusdb.metrics.built_in import BUILT_IN, check_metric_name
from corpusdb.metrics.metric import Metric
from corpusdb.model import ORIGINAL, Text, digest
from corpusdb.search import loading
from corpusdb.services.scoring.runners import run_all
from corpusdb.services.study import Study
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import Settings, check_choice
from corpusdb.stats.signs import SignTest, sign_test
from corpusdb.store import contents, metrics
from corpusdb.store.selection import Purpose
from corpusdb.words import count, listing, quoted, suggestion

if TYPE_CHECKING:
    from corpusdb.learning.learner import Example

OBJECTIVES = ("rate", "tau")
BASELINE = BUILT_IN["M.NOCB"]
FEWEST_GROUPS = 10
FEATURES, PRECEDENCE = listed.FUSED, "precedence"
UNIT_FEATURES = [feature.name for feature in centering.FEATURES]
GRID_FEATURES = [feature.name for feature in grid.ROLE_FEATURES]
_GROUPS = {"centering": UNIT_FEATURES, "grid": GRID_FEATURES}


@dataclass(frozen=True)
class HeldOut:
    """A mean over all texts, each judged by a formula that was learnt without it."""

    metric: str
    value: float


@dataclass(frozen=True)
class Fitted(Finding):
    """`formula` is learnt from all texts. `fold_formulas` are those that the cross-validated figure judges."""

    corpus: str
    signature: str
    name: str
    formula: str
    precedence_pairs: int | None
    objective: str
    features: list[str]
    references: list[str]
    texts: int
    left_out: dict[str, int]
    cross_validated: list[HeldOut]
    sign_test: SignTest
    significant_gain: bool
    fold_formulas: list[str]
    exported: str | None


def _features(asked: Sequence[str], roles: float, facts: float, corpus: str) -> list[str]:
    """`roles` and `facts` are the shares of texts that have them. Unasked, a feature must suit most texts."""
    known = (*FEATURES, PRECEDENCE)
    shares = dict.fromkeys(known, 1.0) | dict.fromkeys(GRID_FEATURES, roles) | {PRECEDENCE: facts}
    supported = [feature for feature in known if shares[feature] > 0.5]
    words = [word for spec in asked for word in spec.replace(",", " ").lower().split()]
    chosen = {f for word in words for f in (supported if word == "all" else _GROUPS.get(word.rstrip("_*"), [word]))}
    for feature in sorted(chosen):
        if feature not in known:
            advice = suggestion(feature, (*_GROUPS, *known), 30)
            raise InputError(f"There is no feature {quoted(feature)}. {advice}")
        if not shares[feature]:
            lacks = "facts" if feature == PRECEDENCE else "roles"
            raise InputError(f"{feature} needs a corpus with {lacks}, and {quoted(corpus)} has none. Leave it out.")
    return [feature for feature in known if feature in chosen] or supported


def _groups(texts: Sequence[Text], seed: int) -> list[int]:
    """A seeded label for each text, which it shares with the other pieces of its document and with its copies."""
    parent: dict[str, str] = {}

    def root(key: str) -> str:
        while parent.setdefault(key, key) != key:
            key = parent[key]
        return key

    wholes = [f"text {fingerprints.of_whole(text)}" for text in texts]
    for text, whole in zip(texts, wholes, strict=True):
        if text.document is not None:
            low, high = sorted((root(whole), root(f"document {text.document}")))
            parent[high] = low
    return [digest("fold", seed, root(whole)) for whole in wholes]


def _judge(example: "Example", metric: Metric, objective: str, settings: Settings) -> tuple[Fraction, Fraction]:
    """The text's figure under `metric` and under the baseline, by the machinery of the two studies."""
    from corpusdb.search import best
    from corpusdb.search.estimators import Estimator
    from corpusdb.search.merged_space import MergedSpace
    from corpusdb.stats import orderings

    space, sums = example.space, [Fraction(), Fraction()]
    tables = [space.costs(metric), space.costs(BASELINE)]
    for first, references in example.by_first.items():
        if objective == "tau":
            signs = orderings.signs(references).sum(axis=0)
            for at, costs in enumerate(tables):
                sums[at] += Fraction(
                    round(float(signs @ best.summary(MergedSpace(costs, first)).mean_signs) / len(signs), 12)
                )
            continue
        own = [costs.score(references).tolist() for costs in tables]
        found = Estimator(settings).estimate(space, tables, own, first)
        for at, all_counts in enumerate(found):
            sums[at] += sum(estimate.rate for estimate in all_counts)
    return sums[0] / len(example.references), sums[1] / len(example.references)


def _leaks(centering: dict[str, str]) -> list[str]:
    leaky = [f"--{name} {value}" for name, value in centering.items() if value in ("earlier", "indirect")]
    remedy = listing("--ties row" if "ties" in option else "--realisation direct" for option in leaky)
    return [
        f"This corpus was made with {listing(leaky)}, which lets the original order leak into the CF lists. A "
        f"learnt metric can win by that alone. Ingest it with {remedy} to be sure."
    ] * bool(leaky)


def fit(
    workspace: Workspace,
    corpus: str,
    name: str,
    settings: Settings,
    asked: Sequence[str],
    objective: str | None,
    export: StrPath | None,
) -> Fitted:
    check_metric_name(name)
    if export is not None:
        check_output(export, workspace.store.path)
    with workspace.store.reading() as session:
        metrics.check_name_is_free(session, name)
        study = Study(session, corpus, settings, [])
        objective = objective or ("rate" if study.references == [ORIGINAL] else "tau")
        check_choice("objective", objective, OBJECTIVES)
        shares = {layer: about.share for layer, about in study.layers[0].items()}
        features = _features(asked, shares.get(layers.ROLES, 0), shares.get(layers.FACTS, 0), corpus)
        study.require(
            [], [layer for feature in features for layer in listed.FEATURES[feature].needs if layer != layers.FOCUS]
        )
        purpose = Purpose.BEST_ORDERS if objective == "tau" else Purpose.COMPARE
        ids, left_out = study.text_ids(purpose), study.left_out(purpose)
        texts, scorables = contents.load_texts(session, ids), contents.load_scorable(session, ids)
        orderings, notes = contents.load_orderings(session, ids), study.notes()
        signature = study.signature(
            "exact_up_to", "samples", "seed", objective=objective, features=",".join(features) if asked else "all"
        )
        old = metrics.current(session).get(name)
    groups = _groups([texts[number] for number in ids], settings.seed)
    if len(set(groups)) < FEWEST_GROUPS:
        unused = (
            f" ({sum(left_out.values()):,} cannot be used: {listing(left_out).replace('_', ' ')})" if left_out else ""
        )
        raise InputError(
            f"The corpus {quoted(corpus)} is too small to cross-validate. It has "
            f"{count(len(set(groups)), 'independent text')}"
            f"{unused}, and `fit` needs {FEWEST_GROUPS}; copies, and pieces of one document, count once. Add texts."
        )
    workspace.store.check_writable()

    loading.load(workspace.monitor.tell)
    from corpusdb.learning import learner as learning

    with workspace.monitor.progress("Learning", learning.FOLDS + 2) as advance:
        pairs = objective == "tau" or PRECEDENCE in features
        examples = []
        for number, group in zip(ids, groups, strict=True):
            references = [o.units for o in orderings[number] if o.orderer in study.references]
            examples.append(
                learning.Example(scorables[number], references, group, settings.start, settings.seed, pairs)
            )
        learner = learning.Learner(examples, features, objective)
        advance(1)
        tests: list[tuple[Example, Metric]] = []
        fold_formulas = []
        for training, held in learning.folds(examples):  # each fold chooses its own regularisation
            learnt = learner.learn(training, name)
            tests += [(example, learnt) for example in held]
            fold_formulas.append(learnt.formula)
            advance(1)
        metric = learner.learn(examples, name)

    tests.sort(key=lambda test: -test[0].space.size)
    chunks = [tests[at::64] for at in range(min(64, len(tests)))]
    figures: list[tuple[Fraction, Fraction]] = []
    with workspace.monitor.progress("Scoring held-out texts", len(chunks)) as advance:
        goal = objective
        for finished in run_all(
            lambda chunk: [_judge(e, m, goal, settings) for e, m in chunk], chunks, settings, workspace.monitor
        ):
            figures += [pair for found in finished.values() for pair in found]
            advance(len(finished))
    lower, greater = sum(own < other for own, other in figures), sum(own > other for own, other in figures)
    test = sign_test(name, BASELINE.name, lower, greater, len(figures) - lower - greater, objective == "rate")
    own, other = (float(sum(column) / len(figures)) for column in zip(*figures, strict=True))

    seen = {mark for text in texts.values() for mark in (fingerprints.of_whole(text), *fingerprints.of_sentences(text))}
    metric = replace(metric, fitted_on=corpus, seen=frozenset(seen))
    with workspace.store.writing() as session:
        metrics.check_name_is_free(session, name)
        metrics.define(session, metric)
    if old and old[1] != metrics.to_definition(metric):
        notes.append(f"It takes the place of the earlier {name}, which was {old[1].formula}.")
    if export is not None:
        write_file(export, metric_files.to_file(metric), workspace.store.path)
    return Fitted(
        corpus,
        signature,
        name,
        metric.formula,
        len(metric_files.to_record(metric)[PRECEDENCE]["pairs"]) if metric.own else None,
        objective,
        features,
        study.references,
        len(ids),
        left_out,
        [HeldOut(name, own), HeldOut(BASELINE.name, other)],
        test,
        test.winner == name and (own < other) == (objective == "rate"),
        fold_formulas,
        None if export is None else str(export),
        notes=notes,
        warnings=_leaks(study.corpus.centering),
    )
