"""Metrics against people's ratings of whole texts."""

from dataclasses import replace
from typing import Annotated, Unpack

import numpy as np

from corpusdb.arguments import Flag
from corpusdb.arrays import Array
from corpusdb.coherence.metrics.metric import ORDERING, RATING
from corpusdb.coherence.metrics.specs import Spec, named_file
from corpusdb.command.declaration import Field, Section
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, UsageError
from corpusdb.model import FREE, ORIGINAL
from corpusdb.services.studies.correlate import rated, rated_orderings
from corpusdb.services.studies.correlate.judge import Judge
from corpusdb.services.studies.correlate.rated import OF_WHOLE_TEXTS, PREDICTION, RatedPoints, Request
from corpusdb.services.studies.correlate.result import Correlations, Points
from corpusdb.services.studies.shared.ratings import by_text, chosen_ratings, of_written_texts
from corpusdb.services.studies.shared.runner import study
from corpusdb.services.studies.shared.whole_texts import WholeTexts
from corpusdb.settings import NO_CLUSTERS, Names, Settings, Specs, StudyOptions, as_list
from corpusdb.stats.correlation_tests import CorrelationDesign
from corpusdb.stats.reliability import krippendorff_alpha, mean_pairwise_tau
from corpusdb.stats.verdict import clusters_of
from corpusdb.store import corpora, metrics
from corpusdb.store.session import Session
from corpusdb.words import count, quoted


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
    score: Annotated[Names, Flag(metavar="FIELD")] = None,
    scale: str | None = None,
    within: Field = None,
    mean_by: Field = None,
    **options: Unpack[CorrelateOptions],
) -> Correlations:
    """Which metric agrees with people's ratings of whole texts?

    The default metrics are those of `compare`.

    Args:
        corpus: A corpus with ratings.
        score: A numeric field of the texts, in which higher is better, to set beside the metrics.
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
    request = Request(scale, as_list(settings.without), within, mean_by, as_list(score))
    sample = _sample(workspace, corpus, replace(settings, start=FREE, orderers=ORIGINAL, without=None), request)
    group_field, judgements = request.group_field, sample.judgements

    names, group = np.unique(np.array(sample.groups, object), return_inverse=True)
    grouped = None if group_field is None else (group_field, group)
    means, raters = by_text(sample.ratings, sample.names)
    design = CorrelationDesign(sample.clusters, grouped, within is not None, settings.seed)
    judge = Judge(design, means, [(name, PREDICTION) for name in sample.overfitted])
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
        groups=None if group_field is None else len(names),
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
            values=[
                _listed(design.points(-own if by in OF_WHOLE_TEXTS else own)) for (_, by), own in judgements.items()
            ],
        ),
        notes=sample.notes,
        warnings=sample.warnings,
        advice=sample.advice,
    )


def _listed(values: Array) -> list[float | None]:
    return np.where(np.isnan(values), None, values.astype(object)).tolist()  # type: ignore[call-overload]


def _sample(workspace: Workspace, corpus: str, settings: Settings, request: Request) -> RatedPoints:
    with workspace.store.reading() as session:  # to find a mistake before the scoring, and not after it
        study = Study(session, corpus, replace(settings, orderers=None, metrics=None, cluster=NO_CLUSTERS), [])
        settings, request = _set_models_apart(session, settings, request)
        _, ratings = chosen_ratings(study, request.scale, request.without)
        is_of_whole_texts = request.scores or request.models
        if not is_of_whole_texts and not all(rating.is_as_written for rating in ratings):
            sample = rated_orderings.sample
        else:
            sample = rated.as_written
            of_written_texts(ratings, corpus)
            rated.groups_of(study, request.group_field)
            if ORIGINAL not in corpora.orderers(session, study.corpus):
                raise InputError(
                    f"Ratings judge texts as they were written, and {quoted(corpus)} has no original orders."
                )
            for name in request.scores:
                WholeTexts(study).field(name)
    return sample(workspace, corpus, settings, request)


def _set_models_apart(session: Session, settings: Settings, request: Request) -> tuple[Settings, Request]:
    """Move the metrics that predict ratings to the request. Only a file or a stored name can mean one."""
    others: list[Spec] = []
    models: list[Spec] = []
    stored = metrics.current(session)
    for spec in as_list(settings.metrics):
        may_be_model = isinstance(spec, str) and (spec.strip() in stored or named_file(spec))
        found = metrics.resolve(session, [spec], kinds=(ORDERING, RATING)) if may_be_model else []
        (models if found and found[0].kind == RATING else others).append(spec)
    return replace(settings, metrics=others), request._replace(models=metrics.resolve(session, models, kinds=[RATING]))
