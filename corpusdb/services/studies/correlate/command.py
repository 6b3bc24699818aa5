"""Metrics against people's ratings of whole texts."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Unpack

import numpy as np

from corpusdb.arrays import Array
from corpusdb.command.declaration import Field, Section
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, UsageError
from corpusdb.model import FREE, ORIGINAL
from corpusdb.services.studies.correlate import rated, rated_orderings
from corpusdb.services.studies.correlate.rated import RATE, SCORE, RatedPoints, Rater, Request
from corpusdb.services.studies.correlate.result import Correlation, Correlations, CorrelationTest, Points
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import Names, Settings, Specs, StudyOptions, as_list
from corpusdb.stats.correlation import PEARSON, SPEARMAN
from corpusdb.stats.correlation_tests import Correlated, CorrelationDesign
from corpusdb.stats.reliability import krippendorff_alpha, mean_pairwise_tau
from corpusdb.stats.verdict import Verdict, adjusted, clusters_of
from corpusdb.store import corpora
from corpusdb.store.selection import Selection
from corpusdb.words import count, quoted

Key = tuple[str, str]  # a metric, and what it judges by


class CorrelateOptions(StudyOptions, total=False):
    metrics: Specs
    without: Names
    where: str | None
    cluster: Names
    exact_up_to: int
    samples: int
    precision: float | None
    seed: int
    jobs: int | None
    scheduler: str | None


@study(Section.EVERYDAY)
def correlate(
    workspace: Workspace,
    corpus: str,
    *,
    scale: str | None = None,
    within: Field = None,
    mean_by: Field = None,
    **options: Unpack[CorrelateOptions],
) -> Correlations:
    """Which metric agrees with people's ratings of whole texts?

    The default metrics are those of `compare`.

    Args:
        corpus: A corpus with ratings.
        scale: The scale of the ratings, if there are several.
        within: A field of the texts; correlate within each of its values, and average.
        mean_by: A field of the texts; correlate the means for its values.
        without: Leave this rater out.

    Example:
        >>> db.correlate("summaries", metrics="-word_overlap", within="article").correlations[0].kendall
    """
    settings = Settings(**options)
    if within is not None and mean_by is not None:
        raise UsageError("--within correlates inside groups, and --mean-by between them. Give one of the two.")
    request = Request(scale, as_list(settings.without), within, mean_by)
    sample = _sample(workspace, corpus, replace(settings, start=FREE, orderers=ORIGINAL, without=None), request)
    grouping, judgements = request.grouping, sample.judgements

    names, group = np.unique(np.array(sample.groups, object), return_inverse=True)
    grouped = None if grouping is None else (grouping, group)
    design = CorrelationDesign(sample.clusters, grouped, within is not None, settings.seed)
    means, raters = rated.by_text(sample.ratings, sample.names)
    judge = _Judge(design, means)
    with workspace.monitor.progress(f"Testing {count(sample.texts, 'text')}", len(judgements)) as advance:
        correlations, tests = judge.metrics(judgements, advance)
    sizes = [size for size in np.bincount(group).tolist() if size > 1]
    values, text, rater = rated.as_arrays(sample.all_ratings)
    return Correlations(
        corpus=corpus,
        signature=sample.signature,
        scale=sample.scale,
        texts=sample.texts,
        orderings=sample.orderings,
        left_out=sample.left_out,
        within=within,
        mean_by=mean_by,
        groups=None if grouping is None else len(names),
        raters=len(raters),
        correlations=correlations,
        bound=judge.raters(raters),
        tests=tests,
        length=judge.shortness(sample.units),
        alpha=krippendorff_alpha(values, text),
        between_raters=mean_pairwise_tau(values, text, rater),
        clusters=clusters_of(each.verdict for each in (*correlations, *tests)),
        group_sizes=[min(sizes), max(sizes)] if sizes else None,
        points=Points(
            names=names.tolist() if design.between else sample.names,
            ratings=design.points(means).tolist(),
            values=[design.points(own).tolist() for own in judgements.values()],
        ),
        notes=sample.notes,
        warnings=sample.warnings,
        advice=sample.advice,
    )


def _sample(workspace: Workspace, corpus: str, settings: Settings, request: Request) -> RatedPoints:
    with workspace.store.reading() as session:  # to find a mistake before the scoring, and not after it
        selection = Selection(session, corpus, replace(settings, orderers=None))
        _, ratings = rated.chosen_ratings(selection, request.scale, request.without)
        is_as_written = all(rating.of == ORIGINAL and rating.units is None for rating in ratings)
        if is_as_written:
            rated.groups_of(selection, request.grouping)
        if is_as_written and ORIGINAL not in corpora.orderers(session, selection.corpus):
            raise InputError(f"Ratings judge texts as they were written, and {quoted(corpus)} has no original orders.")
    return (rated.as_written if is_as_written else rated_orderings.sample)(workspace, corpus, settings, request)


class _Judge:
    """Sets values against the texts' mean ratings.

    If both vary by a field, they may agree only as far as a few values of that field happen to. So each test finds
    its own clusters.
    """

    def __init__(self, design: CorrelationDesign, ratings: Array) -> None:
        self._design, self._ratings, self._scores = design, ratings, design.scores(ratings)
        self._known: dict[tuple[Key, str], Correlated] = {}

    def _correlate(self, key: Key, values: Array, design: CorrelationDesign) -> Correlated:
        """Lower values are better. The jackknife is slow, so tests with the same clusters share it."""
        known = key, repr((list(design.clusters.labels), design.clusters.holds_for))
        if known not in self._known:
            self._known[known] = design.correlate(-values, self._ratings)
        return self._known[known]

    def _alone(self, key: Key, values: Array) -> Correlated:
        return self._correlate(key, values, self._design.found_in(self._scores, self._design.scores(values)))

    def metrics(
        self, judgements: dict[Key, Array], advance: Callable[[int], None]
    ) -> tuple[list[Correlation], list[CorrelationTest]]:
        correlated, verdicts = {}, []
        for key, values in judgements.items():
            correlated[key] = self._alone(key, values)
            verdicts.append(correlated[key].verdict())
            advance(1)
        rows = [_row(*each, verdict) for each, verdict in zip(correlated.items(), adjusted(verdicts), strict=True)]
        return rows, self._tests({key: judgements[key] for key, each in correlated.items() if each.value() is not None})

    def _tests(self, judgements: dict[Key, Array]) -> list[CorrelationTest]:
        """A test for every two metrics that judge by the same thing. Holm adjusts over all of them."""
        pairs = [(a, b) for by in (RATE, SCORE) for a, b in itertools.combinations(judgements, 2) if a[1] == b[1] == by]
        verdicts = []
        for a, b in pairs:
            gaps = self._design.scores(judgements[a]) - self._design.scores(judgements[b])
            design = self._design.found_in(self._scores, gaps)
            verdicts.append(self._correlate(a, judgements[a], design).minus(self._correlate(b, judgements[b], design)))
        return [
            CorrelationTest(by=by, a=a, b=b, verdict=verdict)
            for ((a, by), (b, _)), verdict in zip(pairs, adjusted(verdicts), strict=True)
        ]

    def shortness(self, units: Array) -> Correlation | None:
        """It is a baseline, and so no part of the family that Holm's adjustment runs over."""
        key = "shortness", "units"
        correlated = self._alone(key, units) if len(units) else None
        if correlated is None or correlated.value() is None:
            return None
        return _row(key, correlated, correlated.verdict())

    def raters(self, raters: list[Rater]) -> Correlation | None:
        correlated = self._design.found_in(self._scores).correlate_each(raters) if raters else None
        if correlated is None or correlated.value() is None:
            return None
        return _row(("raters", "rating"), correlated, correlated.estimate())


def _row(key: Key, correlated: Correlated, verdict: Verdict) -> Correlation:
    spearman, pearson = ((None, None) if verdict.withheld else correlated.interval(c) for c in (SPEARMAN, PEARSON))
    return Correlation(
        metric=key[0],
        by=key[1],
        kendall=correlated.value(),
        spearman=correlated.value(SPEARMAN),
        pearson=correlated.value(PEARSON),
        spearman_low=spearman[0],
        spearman_high=spearman[1],
        pearson_low=pearson[0],
        pearson_high=pearson[1],
        n=correlated.size,
        weighted=correlated.weighted_by_size(),
        verdict=verdict,
    )
