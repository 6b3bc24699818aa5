"""The objective `rating`: learning people's ratings from measures of whole texts."""

from collections import Counter

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence import measures
from corpusdb.coherence.metrics import fingerprints
from corpusdb.coherence.metrics.metric import RATING, Metric
from corpusdb.command.clustering import DOCUMENT
from corpusdb.command.study import Study, failed_checks_note
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError
from corpusdb.model import digest
from corpusdb.models.learning import ridge
from corpusdb.services.studies.fit.rating_measures import ALL, choose_measures, refuse_rating
from corpusdb.services.studies.fit.rating_result import SHORTNESS, Agreeing, FittedRatings
from corpusdb.services.studies.fit.request import Request, store_metric
from corpusdb.services.studies.fit.training_texts import join_sources
from corpusdb.services.studies.shared.ratings import by_text, chosen_ratings, of_written_texts
from corpusdb.services.studies.shared.whole_texts import FIELD, WholeTexts, complete
from corpusdb.settings import Settings, as_list
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.correlation_tests import CorrelationDesign
from corpusdb.stats.score_fields import without_scores
from corpusdb.stats.verdict import PairTest, Verdict
from corpusdb.store import contents, corpora, where
from corpusdb.store.ratings import Rated
from corpusdb.words import listing, quoted


def fit_ratings(workspace: Workspace, request: Request) -> FittedRatings:
    settings, without = request.settings, as_list(request.settings.without)
    with workspace.store.reading() as session:
        study = Study(session, request.corpus, Settings(where=settings.where, cluster=settings.cluster), [])
        scale, given = chosen_ratings(study, request.scale, without)
        given, of_others = of_written_texts(given, request.corpus)
        rows, whole = corpora.text_rows(session, study.corpus), WholeTexts(study)
        rated = [rows[name].id for name in sorted({rating.text for rating in given})]
        if not rated:
            raise InputError(f"--without leaves no rating of {quoted(request.corpus)}. Keep a rater.")
        columns, notes = choose_measures(study, whole, request.features, rated)
        ids, table = complete(columns, rated)
        unused = dict(+Counter(no_rating=len(rows) - len(rated), no_measure=len(rated) - len(ids)))
        loaded = contents.load_texts(session, ids)
        texts = [loaded[number] for number in ids]
        sources, warnings = join_sources(texts, request.corpus, unused)
        names = {text.id: None for text in texts}
        ratings = [Rated(one.text, one.rater, one.rating) for one in given if one.text in names]
        means, raters = by_text(ratings, list(names))
        if not np.ptp(means):
            raise InputError(f"All these texts have the mean rating {means[0]:g}, so there is nothing to learn.")
        fields = [name for name in columns if not whole.is_measure(name)]
        for name in fields:
            refuse_rating(name, table[:, list(columns).index(name)], means, raters)
            study.clustering.without(name.removeprefix(FIELD), unless_declared=True)
        clusters = _held_out(study, ids, means, table, request.fold_by)
        language_model = whole.language_model if columns.keys() & set(measures.OF_MODEL) else None
        study.require([], [need for name in columns if name in whole.features for need in whole.features[name].needs])
        notes += study.notes_on_texts() + study.notes_on_metrics() + (whole.notes() if language_model else [])
        notes += failed_checks_note(name for name in study.failed_checks if name in {one.rater for one in ratings})
        signature = study.signature(
            objective=RATING,
            features=",".join(columns) if request.features else ALL,
            scale=scale or None,
            without=",".join(sorted(without)) or None,
            fold_by=request.fold_by,
            ratings=f"{digest(ratings) >> 31:08x}",
            fluency=language_model and whole.signature(),
            seed=settings.seed,
        )
    workspace.store.check_writable()
    notes += of_others
    advice = []
    if whole.plain and not whole.of_model:
        advice.append("`annotate CORPUS fluency` adds a language model's measures.")
    if fields:
        notes.append(f"It learns from {listing(fields)} too. If people gave those values, it is no automatic metric.")

    source = np.array(sources.labels(settings.seed))
    random = np.random.default_rng(settings.seed)
    units = ridge.Units(list(clusters.labels.values()), source)
    predictions, model = ridge.held_out(table, means, units, random), ridge.learn(table, means, units.shuffled(random))
    metric = Metric(
        request.name,
        (),
        fitted_on=request.corpus,
        seen=fingerprints.of_all(texts),
        kind=RATING,
        weights=dict(zip(columns, _rounded(model.weights), strict=True)),
        standards=dict(zip(columns, zip(model.means.tolist(), model.deviations.tolist(), strict=True), strict=True)),
        intercept=model.intercept,
        language_model=language_model,
    )
    notes += store_metric(workspace, metric, request.export)

    tested = clusters if clusters.labels else clusters.joined({DOCUMENT: source})
    tested.holds_for = clusters.holds_for
    design = CorrelationDesign(tested, seed=settings.seed)
    learnt = CorrelationDesign(tested, seed=settings.seed, is_cross_validated=True).correlate(predictions, means)
    shortness = design.correlate(-np.array([len(text.units) for text in texts], float), means)
    verdict, gain = learnt.verdict(), None
    if learnt.value() is not None and shortness.value() is not None:
        gain = PairTest(a=request.name, b=SHORTNESS, verdict=learnt.minus(shortness))
    bound = design.correlate_each(raters) if raters else None
    return FittedRatings(
        corpus=request.corpus,
        signature=signature,
        name=request.name,
        objective=RATING,
        scale=scale,
        features=list(columns),
        weights=dict(metric.weights),
        texts=len(ids),
        left_out=unused,
        clusters=clusters.counts,
        cross_validated=[_row(request.name, verdict), _row(SHORTNESS, shortness.verdict())],
        bound=None if bound is None or bound.value() is None else _row("raters", bound.estimate()),
        verdict=verdict,
        gain=gain,
        significant_gain=verdict.is_above and (gain is None or gain.verdict.is_above),
        exported=None if request.export is None else str(request.export),
        notes=notes,
        warnings=warnings,
        advice=advice,
    )


def _row(metric: str, verdict: Verdict) -> Agreeing:
    return Agreeing(metric=metric, value=verdict.estimate, verdict=verdict)


def _rounded(weights: Array) -> list[float]:
    """Further digits differ from one processor to another."""
    return [float(f"{weight:z.6g}") for weight in weights]


def _held_out(study: Study, ids: list[int], means: Array, table: Array, fold_by: str | None) -> Clusters:
    """The fields that were named, and those by which the ratings vary."""
    clusters = study.clustering.of(ids)
    if fold_by is not None:
        groups = where.groups(study.session, study.corpus, fold_by)
        value_of = {number: f"={value}" for value, own in groups.items() if value is not None for number in own}
        if len({value_of[number] for number in ids if number in value_of}) < 2:
            raise InputError(f"--fold-by needs two values to hold one out, and {quoted(fold_by)} has fewer.")
        clusters = clusters.joined({fold_by: [value_of.get(number, str(at)) for at, number in enumerate(ids)]})
    ratings, *measured = map(CorrelationDesign(clusters).scores, (means, *np.nan_to_num(table.T)))
    found = without_scores(clusters, ratings, measured).found_in(ratings)
    if single := [name for name, values in found.counts.items() if values < 2]:
        raise InputError(f"These texts have one value of {single[0]}, so none is held out. Give another --cluster.")
    return found
