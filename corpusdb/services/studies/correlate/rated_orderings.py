"""Ratings of orderings for `correlate`. Each ordering that was rated is a point, and is scored as it was seen."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.model import ORIGINAL, RB, Rating
from corpusdb.search import loading
from corpusdb.services.studies.correlate import rated
from corpusdb.services.studies.correlate.rated import RATE, SCORE, RatedPoints, Request
from corpusdb.services.studies.shared.ratings import chosen_ratings
from corpusdb.services.studies.shared.whole_texts import terms
from corpusdb.settings import COMPARE_METRICS, Settings, as_list
from corpusdb.stats.clusters import CandidateField, renumbered
from corpusdb.store import contents, corpora
from corpusdb.store.contents import Scorable
from corpusdb.store.ratings import Rated
from corpusdb.store.selection import Purpose
from corpusdb.words import listing, natural

OF = "of"  # the field that says whose ordering a point is
# Original and random orderings are there by design. So many other orderers are a sample, as systems are in SummEval.
_SAMPLE_OF_ORDERERS = 3


class _Point(NamedTuple):
    text: str
    of: str
    units: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.text}: {self.of} ({' '.join(self.units)})"


def sample(workspace: Workspace, corpus: str, settings: Settings, request: Request) -> RatedPoints:
    """The orderings of one text are a cluster, whatever else is."""
    clustered = as_list(settings.cluster)
    with workspace.store.reading() as session:
        of_texts = replace(settings, orderers=None, cluster=[name for name in clustered if name != OF])
        study = Study(session, corpus, of_texts, COMPARE_METRICS)
        scale, given = chosen_ratings(study, request.scale, request.without)
        group_of = None if request.group_field == OF else rated.groups_of(study, request.group_field)
        texts, left_out = rated.taking_part(study, given, group_of, Purpose.RATE)
        scorable = contents.load_scorable(session, [row.id for row in texts.values()], study.parameters["layers"])
        by_point, unknown = _by_point(study, [rating for rating in given if rating.text in texts], texts, scorable)
        ids, of = [texts[point.text].id for point in by_point], np.array([point.of for point in by_point], object)
        ratings = [Rated(point.name, one.rater, one.rating) for point, own in by_point.items() for one in own]
        study.settings = settings
        signature = request.signature(study, scale, ratings)
        notes, warnings = study.notes_on_texts() + study.notes_on_metrics(), study.warnings(Purpose.RATE)
        notes, scope_of = notes + rated.notes(study, ratings), rated.scopes(study)
        advice = study.advice()
    clusters = study.clustering.of(ids).joined({"text": np.array(ids)} | ({OF: of} if OF in clustered else {}))
    if not clustered and len(set(of) - {ORIGINAL, RB}) >= _SAMPLE_OF_ORDERERS:
        clusters.candidates[OF] = CandidateField(renumbered(of), sorted(set(of)))
    if OF not in (*clustered, request.group_field) and len(set(of)) > 1:
        orderers = listing(sorted({point.of for point in by_point}, key=natural))
        notes.append(f"The orderings are those of {orderers}, so a correlation may only say which of those is better.")
        advice.append("To correlate within each orderer, give `--within of`.")
    if unknown:
        notes.append(f"Ratings left out, since their ordering is not known or lacks a unit: {unknown:,}.")
    if settings.precision is not None:
        warnings.append("--precision has no effect on orderings that were rated.")
    units = np.array([len(point.units) for point in by_point])
    judgements = {}
    rates, scores = _score(workspace, study.metrics, settings, list(by_point), scorable)
    for row, metric in enumerate(study.metrics if ids else ()):
        judgements[metric.name, RATE] = rates[row]
        if scope := scope_of.get(metric.name):
            judgements[metric.name, SCORE] = scores[row] / terms(scope, units)
    groups = list(of) if request.group_field == OF else [group_of[text] for text in ids] if group_of else []
    return RatedPoints(
        scale=scale,
        ratings=ratings,
        all_ratings=[Rated(_ordering_of(one), one.rater, one.rating) for one in given],
        names=[point.name for point in by_point],
        texts=len(set(ids)),
        orderings=len(by_point),
        units=units,
        groups=groups,
        judgements=judgements,
        clusters=clusters,
        left_out=dict(Counter(left_out) + Counter(no_rating=len(texts) - len(set(ids)))),
        signature=signature,
        notes=notes,
        warnings=warnings,
        advice=advice,
    )


def _ordering_of(rating: Rating) -> str:
    """A name that the ratings of one ordering share."""
    return repr((rating.text, rating.of, None if rating.of == ORIGINAL else rating.units))


def _by_point(
    study: Study, ratings: list[Rating], texts: dict[str, corpora.TextRow], scorable: dict[int, Scorable]
) -> tuple[dict[_Point, list[Rating]], int]:
    """The ratings of each ordering that can be scored, and how many others there are."""
    orderings = contents.load_orderings(study.session, list(scorable))
    written = {o.text: o.units for own in orderings.values() for o in own if o.orderer == ORIGINAL}
    by_point: dict[_Point, list[Rating]] = {}
    unknown = 0
    for rating in ratings:
        units = rating.units or (written.get(rating.text) if rating.of == ORIGINAL else None)
        if units is None or sorted(units) != sorted(scorable[texts[rating.text].id].unit_ids):
            unknown += 1
        else:
            by_point.setdefault(_Point(rating.text, rating.of, units), []).append(rating)
    return dict(sorted(by_point.items())), unknown


def _score(
    workspace: Workspace, metrics: list[Metric], settings: Settings, points: list[_Point], scorable: dict[int, Scorable]
) -> tuple[Array, Array]:
    """The points' rates and scores, with a row for each metric. All the orderings of a text share one search."""
    loading.announce_to(workspace.monitor.tell)
    from corpusdb.search.estimators import Estimator
    from corpusdb.search.space import Space

    places: dict[str, list[int]] = {}
    for at, point in enumerate(points):
        places.setdefault(point.text, []).append(at)
    texts = [text for text in scorable.values() if text.name in places]
    rates, scores = np.zeros((2, len(metrics), len(points)))
    with workspace.monitor.progress("Scoring", len(texts)) as advance:
        for text in texts:
            space, own = Space(text.evidence), places[text.name]
            orders = [[text.unit_ids.index(unit) for unit in points[at].units] for at in own]
            scorings = [space.scoring(metric) for metric in metrics]
            packed = [scoring.score(orders).tolist() for scoring in scorings]
            for row, estimates in enumerate(Estimator(settings).estimate(space, scorings, packed, None)):
                rates[row, own] = [float(estimate.rate) for estimate in estimates]
                scores[row, own] = [scorings[row].parts(score)[0] for score in packed[row]]
            advance(1)
    return rates, scores
