"""The rated texts of a corpus: what people said of them, and what each metric says."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.errors import InputError, NotFoundError, UsageError
from corpusdb.metrics.metric import Metric
from corpusdb.model import BEFORE, ORIGINAL, WHOLE
from corpusdb.services.study import Study
from corpusdb.stats.clusters import renumbered
from corpusdb.store import contents, corpora, ratings, where
from corpusdb.store.corpora import TextRow
from corpusdb.store.ratings import Rated
from corpusdb.store.selection import Purpose, Selection
from corpusdb.words import listing, quoted, suggestion

RATE, SCORE = "rate", "score"


def chosen_ratings(selection: Selection, scale: str | None, without: list[str]) -> tuple[str, list[Rated]]:
    """The scale, and its ratings."""
    scales, name = ratings.scales(selection.session, selection.corpus), quoted(selection.corpus.name)
    if not scales:
        which = "The corpus" if selection.corpus.only is None else "The part that --where keeps of"
        raise InputError(f"{which} {name} has no ratings. `ingest` a table with the columns `text` and `rating`.")
    if scale is None and len(scales) > 1:
        raise UsageError(
            f"{name} has ratings on several scales. Give --scale {listing(map(quoted, scales), 12, 'or')}."
        )
    if scale is not None and scale not in scales:
        advice = "Its ratings name none, so leave --scale out." if scales == [""] else suggestion(scale, scales)
        raise NotFoundError(f"The corpus {name} has no scale {quoted(scale)}. {advice}")
    scale = scales[0] if scale is None else scale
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
    study: Study, rated: list[Rated], group_of: dict[int, str] | None
) -> tuple[dict[str, TextRow], dict[str, int]]:
    """The texts that take part, by name, and how many of the others there are by cause."""
    scorable, has_rating = set(study.text_ids(Purpose.COMPARE)), {rating.text for rating in rated}
    texts, left_out = {}, Counter(study.left_out(Purpose.COMPARE))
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


def judge(study: Study, texts: dict[str, TextRow]) -> dict[tuple[str, str], Array]:
    """Each text's value, by the metric and what it judges by."""
    rates = {(row["metric"], row["text"]): row["rate"] for row in study.query("text_rates")}
    judgements, units = {}, np.array([row.units for row in texts.values()])
    for metric in study.metrics:
        judgements[metric.name, RATE] = np.array([rates[metric.name, name] for name in texts], float)
        if len(metric.parts) == 1 and (scope := scope_of(study, metric)):
            scores = ratings.original_scores(study.session, study.corpus, metric.name)
            scores |= _scores(study, metric, [row.id for name, row in texts.items() if name not in scores])
            judgements[metric.name, SCORE] = np.array([scores[name] for name in texts]) / _terms(scope, units)
    return judgements


def scope_of(study: Study, metric: Metric) -> str | None:
    """None if the formula mixes scopes. Whatever divided its score would then leave the text's length in."""
    stored = corpora.stored_features(study.session, study.corpus)
    scopes = {feature.scope or stored.get(name) for name, feature in metric.features.items()}
    return scopes.pop() if len(scopes) == 1 else None


def _terms(scope: str, units: Array) -> Array:
    """How many terms the score of each text is the sum of."""
    if scope == WHOLE:
        return np.ones(len(units))
    return units * (units - 1) / 2 if scope == BEFORE else units - 1


def _scores(study: Study, metric: Metric, ids: list[int]) -> dict[str, float]:
    """The scores of these texts as written, which the first format did not store beside their rates."""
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
