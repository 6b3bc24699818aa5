"""The objectives `rate` and `tau`: learning a formula that scores orderings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from corpusdb.coherence import layers
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.features.precedence import Precedence
from corpusdb.coherence.features.scorer import Scorer
from corpusdb.coherence.features.words import Words
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.study import RANK_FAIRLY, RECONSTRUCTION, TIES, Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, UsageError
from corpusdb.model import ORIGINAL, digest
from corpusdb.models.annotators.loading import producer_name
from corpusdb.search import loading
from corpusdb.services.studies.fit.choices import choose_baselines, choose_features
from corpusdb.services.studies.fit.gain import gain
from corpusdb.services.studies.fit.model_folder import FineTuning, check_folder, write_folder
from corpusdb.services.studies.fit.request import Request, store_metric
from corpusdb.services.studies.fit.result import Fitted
from corpusdb.services.studies.fit.training_texts import TrainingTexts, load_training_texts
from corpusdb.services.studies.shared import encoding
from corpusdb.settings import Settings, as_list, check_range
from corpusdb.store.session import Session
from corpusdb.words import count, quoted

if TYPE_CHECKING:
    from corpusdb.services.studies.fit.cross_validation import Fold

_WORDS_SHOWN = 15


@dataclass(frozen=True, kw_only=True)
class _Plan:
    """All that is read from the database before the learning begins."""

    features: list[Feature]
    objective: str
    texts: TrainingTexts
    baselines: list[Metric]
    leaks: dict[str, list[str]]  # by the name of the learnt metric, and of each baseline
    references: list[str]
    signature: str
    notes: list[str]
    warnings: list[str]
    advice: list[str]


def fit_orderings(workspace: Workspace, request: Request) -> Fitted:
    corpus, name, settings = request.corpus, request.name, request.settings
    folder = _check_fine_tuning(request)
    with workspace.store.reading() as session:
        plan = _plan(session, corpus, name, settings, request)
    workspace.store.check_writable()

    loading.announce_to(workspace.monitor.tell)
    from corpusdb.models.learning.learner import given_metric, within_limit
    from corpusdb.services.studies.fit.cross_validation import CrossValidation

    examples = plan.texts.examples(given_metric(plan.features))
    job = digest("folds", plan.signature, [feature.name for feature in plan.features], [m.name for m in plan.baselines])
    validation = CrossValidation(workspace, settings, job, plan.objective, plan.baselines)
    tuned = None
    if folder is None:
        metric, folds = validation.run(examples, plan.features, name)
    else:
        from corpusdb.services.studies.fit.fine_tuning import Tuning

        tuned = Tuning(validation, str(request.model), request.epochs, folder).run(examples, plan.features, name)
        metric, folds = tuned.metric, [tuned.fold]
    metric = replace(metric, fitted_on=corpus, seen=plan.texts.seen)
    if any(not feature.model for feature in metric.own):
        metric = replace(metric, call=settings.call)

    notes = list(plan.notes)
    if any(feature.model for feature in metric.own) and len(within_limit(examples)) < len(examples):
        notes.append(f"Its tables were learnt from a random {count(len(within_limit(examples)), 'text')}.")
    notes += store_metric(workspace, metric, None if folder else request.export, job)
    if folder and tuned:
        write_folder(folder, metric, tuned.files)
        texts = encoding.lacking(workspace, [corpus], settings, tuned.report.feature)[corpus]
        encoding.store_scores(workspace, corpus, texts, tuned.network, metric)
    return _finding(metric, folds, replace(plan, notes=notes), request, tuned.report if tuned else None)


def _check_fine_tuning(request: Request) -> Path | None:
    """Returns the folder to write, if an encoder is to be fine-tuned."""
    if request.model is None:
        if request.epochs is not None:
            raise UsageError("--epochs is for fine-tuning. Give --model too, or leave it out.")
        return None
    if request.epochs is not None:
        check_range("epochs", request.epochs, 1, 100)
    return check_folder(request.export)


def _plan(session: Session, corpus: str, name: str, settings: Settings, request: Request) -> _Plan:
    scorers = [each for each in request.features if isinstance(each, Scorer)]
    study = Study(session, corpus, replace(settings, metrics=scorers), [])
    objective = request.objective or ("rate" if study.references == [ORIGINAL] else "tau")
    asked = [each for each in request.features if isinstance(each, str)]
    features, notes = choose_features(study, asked, [feature for metric in study.metrics for feature in metric.own])
    with_all = Metric("all", (tuple((feature.name, 1) for feature in features),), own=tuple(features))
    if request.model is not None and layers.SENTENCES not in study.layers[0]:
        raise InputError(f"An encoder reads sentences, and no text of {quoted(corpus)} has one for every unit.")
    also_needed = [] if request.model is None else [layers.SENTENCES]
    texts = load_training_texts(study, with_all, objective == "tau", request.fold_by, also_needed)

    decisive = {
        "objective": objective,
        "features": ",".join(with_all.features) if request.features else "all",
        "fold_by": request.fold_by,
        "model": request.model and producer_name(request.model),
        "epochs": request.epochs,
    }
    warnings = [
        f"{encoder.name} was fine-tuned on some of these texts, so the cross-validated figure is too good."
        for encoder in study.encoders(with_all.features)
        if encoder.seen & texts.seen
    ]
    baselines = choose_baselines(features, texts.scorables)
    leaks = {metric.name: study.leaks(metric.features.values()) for metric in baselines} | {name: study.leaks(features)}
    return _Plan(
        features=features,
        objective=objective,
        texts=texts,
        baselines=baselines,
        leaks=leaks,
        references=study.references,
        signature=study.signature("exact_up_to", "samples", "seed", **decisive),
        notes=[*study.notes(), *notes, *texts.notes],
        warnings=[*warnings, *texts.warnings],
        advice=[RANK_FAIRLY] if any(TIES in causes for causes in leaks.values()) else [],
    )


def _finding(
    metric: Metric, folds: Sequence["Fold"], plan: _Plan, request: Request, encoder: FineTuning | None
) -> Fitted:
    names = [each.name for each in (metric, *plan.baselines)]
    leaky = [name for name in names if plan.leaks[name]]
    held_out = gain(names, folds, plan.texts, plan.objective == "rate", leaky, request.settings.samples)

    pairs = None
    earliest: list[str] = []
    latest: list[str] = []
    for feature in metric.own:
        if isinstance(feature.model, Precedence):
            pairs = len(feature.model.pairs)
        if isinstance(feature.model, Words):
            earliest, latest = feature.model.extremes(_WORDS_SHOWN)
    return Fitted(
        corpus=str(metric.fitted_on),
        signature=plan.signature,
        name=metric.name,
        formula=metric.formula,
        precedence_pairs=pairs,
        earliest_words=earliest,
        latest_words=latest,
        objective=plan.objective,
        features=[feature.name for feature in plan.features],
        references=plan.references,
        texts=len(plan.texts.scorables),
        left_out=plan.texts.left_out,
        fold_by=request.fold_by,
        cross_validated=[held_out.learnt, held_out.baseline],
        sign_test=held_out.sign_test,
        significant_gain=held_out.is_significant,
        verdict=held_out.verdict,
        clusters=held_out.verdict.clusters,
        baselines=held_out.baselines,
        chance=held_out.chance,
        fold_formulas=[fold.formula for fold in folds],
        exported=None if request.export is None else str(request.export),
        encoder=encoder,
        notes=[*plan.notes, RECONSTRUCTION] if held_out.baseline.metric.startswith("PF.") else plan.notes,
        warnings=as_list([*plan.leaks[metric.name], *plan.leaks[held_out.baseline.metric], *plan.warnings]),
        advice=plan.advice,
    )
