"""Metrics against people's ratings of whole texts."""

import itertools
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.errors import InputError, UsageError
from corpusdb.model import FREE, ORIGINAL, digest
from corpusdb.services.scoring.score import scored
from corpusdb.services.studies.rated import RATE, SCORE, Rater, by_text, chosen_ratings, groups_of, judge, taking_part
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import COMPARE_METRICS, Settings, as_list
from corpusdb.stats import ALPHA, correlation
from corpusdb.stats.correlation import KENDALL, PEARSON, SPEARMAN, MeanOf, Paired, Resampled, WithinGroups
from corpusdb.stats.significance import with_holm
from corpusdb.store import corpora
from corpusdb.store.selection import Purpose, Selection
from corpusdb.words import count, quoted


@dataclass(frozen=True)
class Correlation:
    """Positive values mean agreement. They are None where the metric or the ratings never vary.

    `low` and `high` are the 95% interval of Kendall's τ-b, and `p_holm` is that τ's against 0. `n` counts the texts,
    or the groups, that have a say.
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
    p: float | None = None
    p_holm: float | None = None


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


class Points(NamedTuple):
    """The texts, or the groups of `mean_by`. `values` has a list for each correlation, in which lower is better."""

    names: list[str]
    ratings: list[float]
    values: list[list[float]]


@dataclass(frozen=True)
class Correlations(Finding):
    """`bound` is the mean over `raters` of each one's correlation with the mean of the others."""

    corpus: str
    signature: str
    scale: str
    texts: int
    left_out: dict[str, int]
    within: str | None
    mean_by: str | None
    groups: int | None
    raters: int
    correlations: list[Correlation]
    bound: Correlation | None
    tests: list[CorrelationTest]
    points: Points = field(repr=False)


class _Design(NamedTuple):
    """What is correlated and resampled. `group` has the number of each text's group, among `names`.

    Where neither `within` nor `means` is set, each text is a group of its own.
    """

    group: Array
    names: list[str]
    within: bool
    means: bool

    def correlated(self, x: Array, y: Array, texts: Array) -> Paired | WithinGroups:
        """The correlation of two values that some of the texts have."""
        if self.within:
            return WithinGroups(x, y, self.group[texts])
        return Paired(self.points(x, texts), self.points(y, texts), np.unique(self.group[texts]))

    def points(self, values: Array, texts: Array) -> Array:
        if not self.means:
            return values
        group = np.unique(self.group[texts], return_inverse=True)[1]
        return np.bincount(group, values) / np.bincount(group)


def correlate(
    workspace: Workspace,
    corpus: str,
    settings: Settings,
    scale: str | None = None,
    within: str | None = None,
    mean_by: str | None = None,
) -> Correlations:
    """A text is judged as it was written, with a free start. `settings.without` names raters."""
    if within is not None and mean_by is not None:
        raise UsageError("--within correlates inside groups, and --mean-by between them. Give one of the two.")
    without, grouping = as_list(settings.without), mean_by if within is None else within
    settings = replace(settings, start=FREE, orderers=ORIGINAL, without=None)
    with workspace.store.reading() as session:  # to find a mistake before the scoring, and not after it
        selection = Selection(session, corpus, replace(settings, orderers=None))
        chosen_ratings(selection, scale, without)
        groups_of(selection, grouping)
        if ORIGINAL not in corpora.orderers(session, selection.corpus):
            raise InputError(f"Ratings judge texts as they were written, and {quoted(corpus)} has no original orders.")

    with scored(workspace, "compare", corpus, settings, COMPARE_METRICS) as (study, _):
        scale, rated = chosen_ratings(study, scale, without)
        group_of = groups_of(study, grouping)
        texts, left_out = taking_part(study, rated, group_of)
        rated = [rating for rating in rated if rating.text in texts]
        judgements = judge(study, texts) if texts else {}
        options = {"scale": scale, "without": ",".join(sorted(without)), "within": within, "mean_by": mean_by}
        options["ratings"] = f"{digest(rated) >> 31:08x}"
        signature = study.signature(
            "exact_up_to", "samples", "precision", "seed", **{k: v for k, v in options.items() if v}
        )
        notes, warnings = study.notes(), study.warnings(Purpose.COMPARE)

    labels = list(texts) if group_of is None else [group_of[row.id] for row in texts.values()]
    names, group = np.unique(np.array(labels, object), return_inverse=True)
    design = _Design(group, names.tolist(), within=within is not None, means=mean_by is not None)
    means, raters = by_text(rated, list(texts))
    with workspace.monitor.progress(f"Resampling {count(len(texts), 'text')}", correlation.RESAMPLES) as advance:
        resampled, bound = _resampled(design, judgements, means, raters, settings.seed, advance)
    every = np.arange(len(texts))
    return Correlations(
        corpus=corpus,
        signature=signature,
        scale=scale,
        texts=len(texts),
        left_out=left_out,
        within=within,
        mean_by=mean_by,
        groups=None if grouping is None else len(names),
        raters=len(raters),
        correlations=_correlations(resampled),
        bound=None if bound is None else _correlation("raters", "rating", bound),
        tests=_tests(resampled),
        points=Points(
            names=design.names if design.means else list(texts),
            ratings=design.points(means, every).tolist(),
            values=[design.points(values, every).tolist() for values in judgements.values()],
        ),
        notes=notes,
        warnings=warnings,
    )


def _resampled(
    design: _Design,
    judgements: dict[tuple[str, str], Array],
    means: Array,
    raters: list[Rater],
    seed: int,
    advance: correlation.Advance,
) -> tuple[dict[tuple[str, str], Resampled], Resampled | None]:
    """The metrics' correlations, and the raters' bound."""
    if not judgements:
        return {}, None
    every = np.arange(len(means))
    metrics = [design.correlated(-values, means, every) for values in judgements.values()]
    bound = MeanOf([design.correlated(rater.own, rater.others, rater.texts) for rater in raters])
    *of_metrics, of_raters = correlation.resample([*metrics, bound], len(design.names), seed, advance)
    return dict(zip(judgements, of_metrics, strict=True)), None if of_raters.value(KENDALL) is None else of_raters


def _correlation(metric: str, by: str, resampled: Resampled) -> Correlation:
    (low, high), spearman, pearson = (resampled.interval(which) for which in (KENDALL, SPEARMAN, PEARSON))
    return Correlation(
        metric=metric,
        by=by,
        kendall=resampled.value(KENDALL),
        spearman=resampled.value(SPEARMAN),
        pearson=resampled.value(PEARSON),
        low=low,
        high=high,
        spearman_low=spearman[0],
        spearman_high=spearman[1],
        pearson_low=pearson[0],
        pearson_high=pearson[1],
        n=resampled.size,
    )


def _correlations(resampled: dict[tuple[str, str], Resampled]) -> list[Correlation]:
    ps = with_holm([correlation.p_value(each) for each in resampled.values()])
    return [
        replace(_correlation(metric, by, each), p=p, p_holm=p_holm)
        for ((metric, by), each), (p, p_holm) in zip(resampled.items(), ps, strict=True)
    ]


def _tests(resampled: dict[tuple[str, str], Resampled]) -> list[CorrelationTest]:
    """A test for every two metrics that judge by the same thing. Holm adjusts over all of them."""
    defined = [key for key, each in resampled.items() if each.value(KENDALL) is not None]
    pairs = [(a, b) for by in (RATE, SCORE) for a, b in itertools.combinations(defined, 2) if a[1] == b[1] == by]
    ps = with_holm([correlation.p_value(resampled[a].minus(resampled[b])) for a, b in pairs])
    tests = []
    for (a, b), (p, p_holm) in zip(pairs, ps, strict=True):
        gap = float(resampled[a].observed[KENDALL] - resampled[b].observed[KENDALL])
        winner = (a if gap > 0 else b)[0] if p_holm is not None and p_holm < ALPHA else None
        tests.append(CorrelationTest(by=a[1], a=a[0], b=b[0], difference=gap, p=p, p_holm=p_holm, winner=winner))
    return tests
