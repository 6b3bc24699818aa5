"""The rated texts of a corpus: what people said of them, and what each metric says."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.study import Study, failed_checks_note, fitted_warnings, is_overfitted
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError
from corpusdb.model import ORIGINAL, Rating, digest
from corpusdb.render import phrases
from corpusdb.scoring.score import scored
from corpusdb.services.studies.shared.ratings import chosen_ratings, of_written_texts
from corpusdb.services.studies.shared.whole_texts import WholeTexts, terms
from corpusdb.settings import COMPARE_METRICS, Settings
from corpusdb.stats.clusters import Clusters, renumbered
from corpusdb.store import contents, corpora, ratings, where
from corpusdb.store.corpora import TextRow
from corpusdb.store.ratings import Rated
from corpusdb.store.selection import Purpose, Selection
from corpusdb.words import listing, quoted

# What a row judges by. The last two are numbers for a whole text, in which higher is better.
RATE, SCORE, FIELD, PREDICTION = "rate", "score", "field", "prediction"
OF_WHOLE_TEXTS = (FIELD, PREDICTION)


class Request(NamedTuple):
    """What `correlate` is asked besides its settings. `without` names raters.

    `scores` are fields, and `models` the metrics that predict ratings. The settings have only the other metrics.
    """

    scale: str | None
    without: list[str]
    within: str | None
    mean_by: str | None
    scores: Sequence[str] = ()
    models: Sequence[Metric] = ()

    @property
    def group_field(self) -> str | None:
        return self.mean_by if self.within is None else self.within

    def signature(self, study: Study, scale: str, ratings: list[Rated], fluency: str | None = None) -> str:
        options = {"scale": scale, "without": ",".join(sorted(self.without)), "within": self.within}
        options |= {"mean_by": self.mean_by, "ratings": f"{digest(ratings) >> 31:08x}"}
        options |= {"score": ",".join(self.scores), "fluency": fluency}
        return study.signature("exact_up_to", "samples", "precision", "seed", **{k: v for k, v in options.items() if v})


@dataclass(frozen=True)
class RatedPoints:
    """The points that are correlated: texts as written, or else the `orderings` that were rated.

    `names`, `units`, `groups` and each array have an entry for each point, and `ratings` call a point their `text`.
    `all_ratings` also has those of points that take no part. A judgement is NaN for a point that it does not cover.
    `overfitted` are the metrics that have learnt these very ratings.
    """

    scale: str
    ratings: list[Rated]
    all_ratings: list[Rated]
    names: list[str]
    texts: int
    orderings: int | None
    units: Array
    groups: list[str]
    judgements: dict[tuple[str, str], Array]  # by the metric, and what it judges by
    clusters: Clusters
    left_out: dict[str, int]
    signature: str
    notes: list[str]
    warnings: list[str]
    advice: list[str]
    overfitted: list[str] = field(default_factory=list)


def as_written(workspace: Workspace, corpus: str, settings: Settings, request: Request) -> RatedPoints:
    """The points are the rated texts that anything can judge. All metrics of orderings cover the same ones."""
    with ExitStack() as stack:
        if settings.metrics or not request.models:
            study, _ = stack.enter_context(scored(workspace, "compare", corpus, settings, COMPARE_METRICS))
        else:
            study = Study(stack.enter_context(workspace.store.reading()), corpus, settings, [])
        scale, given = chosen_ratings(study, request.scale, request.without)
        given, of_others = of_written_texts(given, corpus)
        group_of = groups_of(study, request.group_field)
        texts, left_out = taking_part(study, given, group_of, Purpose.COMPARE)
        by_id = _judge(study, texts) if texts else {}
        caveats, warnings, advice = study.notes() + of_others, study.warnings(Purpose.COMPARE), study.advice()
        overfitted, fluency = [], None
        if request.scores or request.models:
            if study.metrics and (unscored := study.left_out(Purpose.COMPARE)):
                caveats.append(phrases.left_out(unscored, "Texts that the metrics of orderings leave out").strip())
            rated_texts, left_out = taking_part(study, given, group_of, None)
            whole = WholeTexts(study)
            by_id |= _judge_whole(whole, request, [row.id for row in rated_texts.values()])
            texts = {name: row for name, row in rated_texts.items() if any(row.id in own for own in by_id.values())}
            left_out = dict(Counter(left_out) + Counter(no_measure=len(rated_texts) - len(texts)))
            for name in request.scores:
                study.clustering.without(name, unless_declared=True)
            if any(model.language_model for model in request.models):
                caveats, fluency = caveats + whole.notes(), whole.signature()
            for model in request.models:
                own = list(contents.load_texts(study.session, list(by_id[model.name, PREDICTION])).values())
                warnings += fitted_warnings([model], own)
                if is_overfitted(model, own):
                    overfitted.append(model.name)
        ratings = [Rated(one.text, one.rater, one.rating) for one in given if one.text in texts]
        ids, caveats = [row.id for row in texts.values()], caveats + notes(study, ratings)
        study.metrics += request.models  # for the signature
        return RatedPoints(
            scale=scale,
            ratings=ratings,
            all_ratings=[Rated(one.text, one.rater, one.rating) for one in given],
            names=list(texts),
            texts=len(texts),
            orderings=None,
            units=np.array([row.units for row in texts.values()]),
            groups=[group_of[text] for text in ids] if group_of else [],
            judgements={key: np.array([own.get(text, np.nan) for text in ids]) for key, own in by_id.items() if ids},
            clusters=study.clustering.of(ids),
            left_out=left_out,
            signature=request.signature(study, scale, ratings, fluency),
            notes=caveats,
            warnings=warnings,
            advice=advice,
            overfitted=overfitted,
        )


def _judge_whole(whole: WholeTexts, request: Request, ids: list[int]) -> dict[tuple[str, str], dict[int, float]]:
    """The values of the fields and the models by the texts' ids, negated so that lower is better."""
    found = {(model.name, PREDICTION): whole.predictions(model, ids) for model in request.models}
    found |= {(name, FIELD): whole.field(name) for name in request.scores}
    for (name, _), own in found.items():
        if own.keys().isdisjoint(ids):
            raise InputError(f"None of the texts that are rated and chosen has a value for {quoted(name)}.")
    return {key: {text: -own[text] for text in ids if text in own} for key, own in found.items()}


def notes(study: Study, ratings: list[Rated]) -> list[str]:
    raters = {rating.rater for rating in ratings}
    caveats = failed_checks_note(name for name in study.failed_checks if name in raters)
    scope_of = scopes(study)
    if mixed := [metric.name for metric in study.metrics if len(metric.parts) == 1 and metric.name not in scope_of]:
        caveats.append(f"A formula that mixes scopes has no score per term, so only the rate judges {listing(mixed)}.")
    return caveats


def groups_of(selection: Selection, group_field: str | None) -> dict[int, str] | None:
    """The value of that field, for each text that has one."""
    if group_field is None:
        return None
    groups = where.groups(selection.session, selection.corpus, group_field)
    return {number: str(value) for value, ids in groups.items() if value is not None for number in ids}


def taking_part(
    study: Study, rated: list[Rating], group_of: dict[int, str] | None, purpose: Purpose | None
) -> tuple[dict[str, TextRow], dict[str, int]]:
    """The texts that take part, by name, and how many of the others there are by cause. Without a purpose, any can."""
    scorable = set(study.text_ids(purpose) if purpose else corpora.text_ids(study.session, study.corpus))
    texts, left_out = {}, Counter(study.left_out(purpose) if purpose else {})
    has_rating = {rating.text for rating in rated}
    for name, row in sorted(corpora.text_rows(study.session, study.corpus).items()):
        if row.id not in scorable:
            continue
        if name not in has_rating:
            left_out["no_rating"] += 1
        elif group_of is not None and row.id not in group_of:
            left_out["no_group"] += 1
        else:
            texts[name] = row
    return texts, dict(left_out)


def _judge(study: Study, texts: dict[str, TextRow]) -> dict[tuple[str, str], dict[int, float]]:
    """For each metric and what it judges by, each text's value by its id."""
    if not study.metrics:
        return {}
    rates = {(row["metric"], row["text"]): row["rate"] for row in study.query("text_rates")}
    judgements, units = {}, np.array([row.units for row in texts.values()])
    scope_of = scopes(study)
    for metric in study.metrics:
        judgements[metric.name, RATE] = np.array([rates[metric.name, name] for name in texts], float)
        if scope := scope_of.get(metric.name):
            scores = ratings.original_scores(study.session, study.corpus, metric.name)
            scores |= _scores(study, metric, [row.id for name, row in texts.items() if name not in scores])
            judgements[metric.name, SCORE] = np.array([scores[name] for name in texts]) / terms(scope, units)
    ids = [row.id for row in texts.values()]
    return {key: dict(zip(ids, values.tolist(), strict=True)) for key, values in judgements.items()}


def scopes(study: Study) -> dict[str, str]:
    """The scope of each metric that has a score per term.

    A formula of several parts has none. Nor has one that mixes scopes, since whatever divided its score would leave
    the text's length in.
    """
    stored, found = corpora.stored_features(study.session, study.corpus), {}
    for metric in study.metrics:
        own = {feature.scope or stored.get(name) for name, feature in metric.features.items()}
        if len(metric.parts) == 1 and len(own) == 1 and (scope := own.pop()):
            found[metric.name] = scope
    return found


def _scores(study: Study, metric: Metric, ids: list[int]) -> dict[str, float]:
    """The scores of these texts as written. An upgraded database may hold rates without their scores."""
    if not ids:
        return {}
    from corpusdb.search.space import Space

    scores, orderings = {}, contents.load_orderings(study.session, ids)
    for number, text in contents.load_scorable(study.session, ids, metric.needs).items():
        [original] = [ordering.units for ordering in orderings[number] if ordering.orderer == ORIGINAL]
        scoring = Space(text.evidence).scoring(metric)
        [scores[text.name]] = scoring.parts(scoring.score([[text.unit_ids.index(unit) for unit in original]])[0])
    return scores


def as_arrays(rated: list[Rated]) -> tuple[Array, Array, Array]:
    """The ratings, and the numbers of their texts and raters. A rater without a name is -1."""
    text, rater = (renumbered(np.array([getattr(each, key) for each in rated], object)) for key in ("text", "rater"))
    is_named = np.array([bool(each.rater) for each in rated], bool)
    return np.array([each.rating for each in rated], float), text, np.where(is_named, rater, -1)
