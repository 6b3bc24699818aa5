"""The rated texts of a corpus: what people said of them, and what each metric says."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.study import Study, failed_checks_note
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, NotFoundError
from corpusdb.model import BEFORE, ORIGINAL, WHOLE, Rating, digest
from corpusdb.scoring.score import scored
from corpusdb.services.studies.shared.scales import choose_scale
from corpusdb.settings import COMPARE_METRICS, Settings
from corpusdb.stats.clusters import Clusters, renumbered
from corpusdb.store import contents, corpora, ratings, where
from corpusdb.store.corpora import TextRow
from corpusdb.store.ratings import Rated
from corpusdb.store.selection import Purpose, Selection
from corpusdb.words import listing, quoted, suggestion

RATE, SCORE = "rate", "score"


class Request(NamedTuple):
    """What `correlate` is asked besides its settings. `without` names raters."""

    scale: str | None
    without: list[str]
    within: str | None
    mean_by: str | None

    @property
    def grouping(self) -> str | None:
        return self.mean_by if self.within is None else self.within

    def signature(self, study: Study, scale: str, ratings: list[Rated]) -> str:
        options = {"scale": scale, "without": ",".join(sorted(self.without)), "within": self.within}
        options |= {"mean_by": self.mean_by, "ratings": f"{digest(ratings) >> 31:08x}"}
        return study.signature("exact_up_to", "samples", "precision", "seed", **{k: v for k, v in options.items() if v})


@dataclass(frozen=True)
class RatedPoints:
    """The points that are correlated: texts as written, or else the `orderings` that were rated.

    `names`, `units`, `groups` and each array have an entry for each point, and `ratings` call a point their `text`.
    `all_ratings` also has those of points that take no part.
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


def as_written(workspace: Workspace, corpus: str, settings: Settings, request: Request) -> RatedPoints:
    with scored(workspace, "compare", corpus, settings, COMPARE_METRICS) as (study, _):
        scale, given = chosen_ratings(study, request.scale, request.without)
        group_of = groups_of(study, request.grouping)
        texts, left_out = taking_part(study, given, group_of, Purpose.COMPARE)
        ratings = [Rated(one.text, one.rater, one.rating) for one in given if one.text in texts]
        ids = [row.id for row in texts.values()]
        return RatedPoints(
            scale=scale,
            ratings=ratings,
            all_ratings=[Rated(one.text, one.rater, one.rating) for one in given],
            names=list(texts),
            texts=len(texts),
            orderings=None,
            units=np.array([row.units for row in texts.values()]),
            groups=[group_of[text] for text in ids] if group_of else [],
            judgements=_judge(study, texts) if texts else {},
            clusters=study.clustering.of(ids),
            left_out=left_out,
            signature=request.signature(study, scale, ratings),
            notes=study.notes() + notes(study, ratings),
            warnings=study.warnings(Purpose.COMPARE),
            advice=study.advice(),
        )


def notes(study: Study, ratings: list[Rated]) -> list[str]:
    raters = {rating.rater for rating in ratings}
    caveats = failed_checks_note(name for name in study.failed_checks if name in raters)
    scope_of = scopes(study)
    if mixed := [metric.name for metric in study.metrics if len(metric.parts) == 1 and metric.name not in scope_of]:
        caveats.append(f"A formula that mixes scopes has no score per term, so only the rate judges {listing(mixed)}.")
    return caveats


def chosen_ratings(selection: Selection, scale: str | None, without: list[str]) -> tuple[str, list[Rating]]:
    """The scale, and its ratings."""
    scales, name = ratings.scales(selection.session, selection.corpus), quoted(selection.corpus.name)
    if not scales:
        which = "The corpus" if selection.corpus.only is None else "The part that --where keeps of"
        raise InputError(f"{which} {name} has no ratings. `ingest` a table with the columns `text` and `rating`.")
    scale = choose_scale(scale, scales, name, "ratings")
    rated = ratings.on_scale(selection.session, selection.corpus, scale)
    raters = sorted({rating.rater for rating in rated} - {""})
    for rater in without:
        if rater not in raters:
            raise NotFoundError(f"These ratings of {name} have no rater {quoted(rater)}. {suggestion(rater, raters)}")
    return scale, [rating for rating in rated if rating.rater not in without]


def groups_of(selection: Selection, grouping: str | None) -> dict[int, str] | None:
    """The value of that field, for each text that has one."""
    if grouping is None:
        return None
    groups = where.groups(selection.session, selection.corpus, grouping)
    return {number: str(value) for value, ids in groups.items() if value is not None for number in ids}


def taking_part(
    study: Study, rated: list[Rating], group_of: dict[int, str] | None, purpose: Purpose
) -> tuple[dict[str, TextRow], dict[str, int]]:
    """The texts that take part, by name, and how many of the others there are by cause."""
    scorable, has_rating = set(study.text_ids(purpose)), {rating.text for rating in rated}
    texts, left_out = {}, Counter(study.left_out(purpose))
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


def _judge(study: Study, texts: dict[str, TextRow]) -> dict[tuple[str, str], Array]:
    """Each text's value, by the metric and what it judges by."""
    rates = {(row["metric"], row["text"]): row["rate"] for row in study.query("text_rates")}
    judgements, units = {}, np.array([row.units for row in texts.values()])
    scope_of = scopes(study)
    for metric in study.metrics:
        judgements[metric.name, RATE] = np.array([rates[metric.name, name] for name in texts], float)
        if scope := scope_of.get(metric.name):
            scores = ratings.original_scores(study.session, study.corpus, metric.name)
            scores |= _scores(study, metric, [row.id for name, row in texts.items() if name not in scores])
            judgements[metric.name, SCORE] = np.array([scores[name] for name in texts]) / terms(scope, units)
    return judgements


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


def terms(scope: str, units: Array) -> Array:
    """How many terms the score of each text is the sum of."""
    if scope == WHOLE:
        return np.ones(len(units))
    return units * (units - 1) / 2 if scope == BEFORE else units - 1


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


class Rater(NamedTuple):
    """One rater's ratings of the texts that someone else rated too, beside the mean of those others."""

    texts: Array
    own: Array
    others: Array


def by_text(rated: list[Rated], texts: Sequence[str]) -> tuple[Array, list[Rater]]:
    """Each text's mean rating, and the raters who have a name and share a text."""
    values: dict[str, list[float]] = defaultdict(list)
    for rating in rated:
        values[rating.text].append(rating.rating)
    totals, number = {text: math.fsum(own) for text, own in values.items()}, {text: at for at, text in enumerate(texts)}
    shared = defaultdict(list)
    for text, rater, value in rated:
        if rater and len(values[text]) > 1:
            shared[rater].append((number[text], value, (totals[text] - value) / (len(values[text]) - 1)))
    raters = [Rater(*map(np.array, zip(*rows, strict=True))) for _, rows in sorted(shared.items())]
    return np.array([totals[text] / len(values[text]) for text in texts]), raters


def as_arrays(rated: list[Rated]) -> tuple[Array, Array, Array]:
    """The ratings, and the numbers of their texts and raters. A rater without a name is -1."""
    text, rater = (renumbered(np.array([getattr(each, key) for each in rated], object)) for key in ("text", "rater"))
    is_named = np.array([bool(each.rater) for each in rated], bool)
    return np.array([each.rating for each in rated], float), text, np.where(is_named, rater, -1)
