"""Metrics against people's ratings of whole texts."""

import itertools
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.errors import InputError, UsageError
from corpusdb.model import FREE, ORIGINAL
from corpusdb.services.studies import rated, rated_orderings
from corpusdb.services.studies.rated import RATE, SCORE, Rater, Request, Sample
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import Settings, as_list
from corpusdb.stats.correlation import PEARSON, SPEARMAN
from corpusdb.stats.correlation_tests import Correlated, Design
from corpusdb.stats.reliability import krippendorff_alpha, mean_pairwise_tau
from corpusdb.stats.verdict import UNDECLARED, Verdict, adjusted
from corpusdb.store import corpora
from corpusdb.store.selection import Selection
from corpusdb.words import advice, count, listing, quoted

Key = tuple[str, str]  # a metric, and what it judges by


@dataclass(frozen=True)
class Correlation:
    """Positive values mean agreement. They are None where the metric or the ratings never vary.

    `low` and `high` are the 95% interval of Kendall's τ-b, and `p_holm` is that τ's against 0. `n` counts the texts,
    or the groups, that have a say. Within groups, `weighted` is the mean τ if each counts by its number of texts.
    """

    metric: str
    by: str
    kendall: float | None
    spearman: float | None
    pearson: float | None
    low: float | None
    high: float | None
    spearman_low: float | None
    spearman_high: float | None
    pearson_low: float | None
    pearson_high: float | None
    n: int
    p: float | None
    p_holm: float | None
    weighted: float | None
    verdict: Verdict


@dataclass(frozen=True)
class CorrelationTest:
    """`a`'s Kendall's τ minus `b`'s, both judging `by` the same thing."""

    by: str
    a: str
    b: str
    difference: float
    p: float | None
    p_holm: float | None
    winner: str | None
    verdict: Verdict


class Points(NamedTuple):
    """The texts, or the groups of `mean_by`. `values` has a list for each correlation, in which lower is better."""

    names: list[str]
    ratings: list[float]
    values: list[list[float]]


@dataclass(frozen=True)
class Correlations(Finding):
    """`bound` is the mean over `raters` of each one's correlation with the mean of the others.

    `alpha` is Krippendorff's for the ratings, and `between_raters` the mean τ-b of two raters. `length` is the
    correlation of shortness alone. `clusters` counts the values of each field that the tests allow for, and
    `undeclared` names those for which verdicts are withheld. `group_sizes` are the least and the most texts in a group.
    `orderings` counts those that were rated, and is None if all ratings are of texts as written.
    """

    corpus: str
    signature: str
    scale: str
    texts: int
    orderings: int | None
    left_out: dict[str, int]
    within: str | None
    mean_by: str | None
    groups: int | None
    raters: int
    correlations: list[Correlation]
    bound: Correlation | None
    tests: list[CorrelationTest]
    length: Correlation | None
    alpha: float | None
    between_raters: float | None
    clusters: dict[str, int]
    undeclared: list[str]
    group_sizes: list[int] | None
    points: Points = field(repr=False)


def correlate(
    workspace: Workspace,
    corpus: str,
    settings: Settings,
    scale: str | None = None,
    within: str | None = None,
    mean_by: str | None = None,
) -> Correlations:
    """What was rated is judged with a free start. `settings.without` names raters."""
    if within is not None and mean_by is not None:
        raise UsageError("--within correlates inside groups, and --mean-by between them. Give one of the two.")
    request = Request(scale, as_list(settings.without), within, mean_by)
    sample = _sample(workspace, corpus, replace(settings, start=FREE, orderers=ORIGINAL, without=None), request)
    grouping, judgements, notes = request.grouping, sample.judgements, list(sample.notes)

    names, group = np.unique(np.array(sample.groups, object), return_inverse=True)
    design = Design(sample.clusters, None if grouping is None else (grouping, group), within is not None, settings.seed)
    means, raters = rated.by_text(sample.ratings, sample.names)
    judge = _Judge(design, means, sample.other_fields)
    with workspace.monitor.progress(f"Testing {count(sample.texts, 'text')}", len(judgements)) as advance:
        correlations, tests = judge.metrics(judgements, advance)
    length, bound, undeclared = judge.shortness(sample.units), judge.raters(raters), sorted(judge.undeclared)
    if not undeclared and any(row and row.verdict.withheld == UNDECLARED for row in (length, bound)):
        notes.append(
            f"The ratings differ by {listing(sorted(judge.in_ratings))}, so a baseline's interval is withheld."
            + advice(" See --cluster.")
        )
    sizes = [size for size in np.bincount(group).tolist() if size > 1]
    values, text, rater = rated.as_arrays(sample.ratings)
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
        bound=bound,
        tests=tests,
        length=length,
        alpha=krippendorff_alpha(values, text),
        between_raters=mean_pairwise_tau(values, text, rater),
        clusters=design.clusters.counts,
        undeclared=undeclared,
        group_sizes=[min(sizes), max(sizes)] if sizes else None,
        points=Points(
            names=names.tolist() if design.between else sample.names,
            ratings=design.points(means).tolist(),
            values=[design.points(own).tolist() for own in judgements.values()],
        ),
        notes=notes,
        warnings=sample.warnings + _about_undeclared(undeclared, as_list(settings.cluster)),
    )


def _sample(workspace: Workspace, corpus: str, settings: Settings, request: Request) -> Sample:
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

    If both differ by one of `other_fields`, they may agree only as far as a few values of that field happen to, so the
    verdict is withheld. `undeclared` gathers the fields that have had that effect on a metric.
    """

    def __init__(self, design: Design, ratings: Array, other_fields: dict[str, Array]) -> None:
        self._design, self._ratings, self._fields = design, ratings, other_fields
        self.in_ratings = design.differing_by(ratings, other_fields) if other_fields else set()
        self.undeclared: set[str] = set()

    def _in_both(self, values: Array) -> set[str]:
        return self.in_ratings and self.in_ratings & self._design.differing_by(values, self._fields)

    def metrics(
        self, judgements: dict[Key, Array], advance: Callable[[int], None]
    ) -> tuple[list[Correlation], list[CorrelationTest]]:
        correlated, verdicts, in_doubt = {}, [], set()
        for key, values in judgements.items():
            correlated[key] = self._design.correlate(-values, self._ratings)
            verdict = correlated[key].verdict()
            if verdict.p is not None and (fields := self._in_both(values)):
                verdict = verdict.withhold(UNDECLARED)
                self.undeclared |= fields
                in_doubt.add(key)
            verdicts.append(verdict)
            advance(1)
        tested = zip(correlated.items(), adjusted(verdicts), strict=True)
        return [self._row(key, each, verdict) for (key, each), verdict in tested], _tests(correlated, in_doubt)

    def shortness(self, units: Array) -> Correlation | None:
        """It is a baseline, and so no part of the family that Holm's adjustment runs over."""
        correlated = self._design.correlate(-units, self._ratings) if len(units) else None
        if correlated is None or correlated.value() is None:
            return None
        verdict = correlated.verdict()
        return self._row(
            ("shortness", "units"), correlated, verdict.withhold(UNDECLARED) if self._in_both(units) else verdict
        )

    def raters(self, raters: list[Rater]) -> Correlation | None:
        correlated = self._design.correlate_each(raters) if raters else None
        if correlated is None or correlated.value() is None:
            return None
        verdict = correlated.estimate()
        return self._row(("raters", "rating"), correlated, verdict.withhold(UNDECLARED) if self.in_ratings else verdict)

    def _row(self, key: Key, correlated: Correlated, verdict: Verdict) -> Correlation:
        spearman, pearson = ((None, None) if verdict.withheld else correlated.interval(c) for c in (SPEARMAN, PEARSON))
        return Correlation(
            metric=key[0],
            by=key[1],
            kendall=correlated.value(),
            spearman=correlated.value(SPEARMAN),
            pearson=correlated.value(PEARSON),
            low=verdict.low,
            high=verdict.high,
            spearman_low=spearman[0],
            spearman_high=spearman[1],
            pearson_low=pearson[0],
            pearson_high=pearson[1],
            n=correlated.size,
            p=verdict.p,
            p_holm=verdict.p_holm,
            weighted=correlated.weighted_by_size(),
            verdict=verdict,
        )


def _tests(correlated: dict[Key, Correlated], in_doubt: set[Key]) -> list[CorrelationTest]:
    """A test for every two metrics that judge by the same thing. Holm adjusts over all of them."""
    defined = [key for key, each in correlated.items() if each.value() is not None]
    pairs = [(a, b) for by in (RATE, SCORE) for a, b in itertools.combinations(defined, 2) if a[1] == b[1] == by]
    verdicts = []
    for a, b in pairs:
        verdict = correlated[a].minus(correlated[b])
        verdicts.append(verdict.withhold(UNDECLARED) if in_doubt & {a, b} else verdict)
    return [
        CorrelationTest(by, a, b, verdict.estimate or 0.0, verdict.p, verdict.p_holm, verdict.winner(a, b), verdict)
        for ((a, by), (b, _)), verdict in zip(pairs, adjusted(verdicts), strict=True)
    ]


def _about_undeclared(fields: list[str], declared: list[str]) -> list[str]:
    if not fields:
        return []
    flags = " ".join(f"--cluster {shlex.quote(name)}" for name in [*declared, *fields][:2])
    if len(declared) == 2:
        flags = f"--within {shlex.quote(fields[0])}"
    return [
        f"Both the ratings and a metric differ by {listing(fields)}, so the texts are not independent and that metric "
        "gets no verdict." + advice(f" Give {flags}; or --cluster none if they are independent all the same.")
    ]
