"""Everything about one corpus, gathered for the report page."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.result import Result
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import DatabaseError
from corpusdb.model import ORIGINAL
from corpusdb.services.studies.agreement.result import Agreement
from corpusdb.services.studies.compare.rates import Comparison
from corpusdb.services.studies.correlate.result import Correlations
from corpusdb.services.studies.evaluate.result import Evaluation
from corpusdb.services.studies.experiment.result import Experiment
from corpusdb.services.studies.report.worst_texts import WorstAnswer, WorstText, worst_answers, worst_texts
from corpusdb.services.studies.show.profile import Profile, profile
from corpusdb.settings import COMPARE_METRICS, Settings, as_list
from corpusdb.store import corpora, judgements, ratings
from corpusdb.store.selection import Selection
from corpusdb.store.session import Session


@dataclass(frozen=True)
class Overview(Result):
    """`evaluate` is None for a corpus without systems. `correlate` and `experiment` have a study for each scale.

    `scored_by` and `layers` are for the methods paragraph.
    """

    output: str
    settings: Settings
    profile: Profile
    compare: Comparison
    rates: list[dict[str, Any]]
    agreement: Agreement
    evaluate: Evaluation | None
    correlate: list[Correlations]
    experiment: list[Experiment]
    figures: list[str]
    worst_texts: list[WorstText]
    worst_answers: list[WorstAnswer] = field(repr=False)
    scored_by: list[Metric] = field(repr=False)
    layers: dict[str, corpora.LayerSummary] = field(repr=False)


@dataclass(frozen=True)
class Survey:
    """What a corpus holds, from which each study tells whether and how it enters the report.

    --without may name orderers and raters. `raters_left_out` has an entry for each scale that `correlate` can
    study, and `judges_left_out` are for `experiment`.
    """

    profile: Profile
    metrics: list[Metric]
    layers: dict[str, corpora.LayerSummary]
    content: str
    orderers_left_out: list[str]
    raters_left_out: dict[str, list[str]]
    experiment_scales: Sequence[str | None]
    judges_left_out: list[str]
    notes: list[str]


def take_survey(workspace: Workspace, corpus: str, settings: Settings) -> Survey:
    without = as_list(settings.without)
    with workspace.store.reading() as session:
        whole = corpora.get(session, corpus)
        _, judges = judgements.conditions_and_raters(session, whole)
        only_rated = set(judges) - corpora.orderers(session, whole).keys()
        orderers = [name for name in without if name not in only_rated]
        settings = replace(settings, without=orderers)
        study = Study(session, corpus, settings, COMPARE_METRICS)
        raters = {scale: _raters(session, study.corpus, scale) for scale in ratings.scales(session, study.corpus)}
        of_orderings, preferred = judgements.experiment_scales(session, study.corpus)
        layers, content = study.layers[0], corpora.content_hash(session, study.corpus)
    about = profile(workspace, corpus, settings)
    notes = []
    if raters.keys() - of_orderings and ORIGINAL not in (orderer.name for orderer in about.orderers):
        raters = {scale: raters[scale] for scale in of_orderings}
        notes.append("The ratings are left out: they judge texts as written, and the corpus has no original orders.")
    left_out = {scale: [name for name in without if name in names] for scale, names in raters.items()}
    # None stands for the one scale of the ratings together with that of the preferences.
    is_one = max(len(of_orderings), len(preferred)) == 1
    scales: Sequence[str | None] = [None] if is_one else as_list([*of_orderings, *preferred])
    judges_left_out = [name for name in without if name in judges]
    return Survey(about, study.metrics, layers, content, orderers, left_out, scales, judges_left_out, notes)


def _raters(session: Session, corpus: corpora.Corpus, scale: str) -> set[str]:
    return {rating.rater for rating in ratings.on_scale(session, corpus, scale)}


def overview(
    workspace: Workspace, survey: Survey, output: str, settings: Settings, findings: dict[str, list[Any]]
) -> Overview:
    """Gather the `findings` of each study, by its name, unless the corpus has changed since the survey."""
    with workspace.store.reading() as session:
        now = Selection(session, survey.profile.corpus, Settings(where=settings.where)).corpus
        if (corpora.content_hash(session, now), corpora.layers(session, now)) != (survey.content, survey.layers):
            raise DatabaseError("The corpus was changed while its report was being made. Run this again.")
        worst = worst_texts(session, now, findings["compare"][0])
        answers = [answer for each in findings["evaluate"] for answer in worst_answers(session, now, each)]
    every = [survey.profile, *(finding for own in findings.values() for finding in own)]
    [comparison], [experts] = findings["compare"], findings["agreement"]
    return Overview(
        output=output,
        settings=_plain(settings),
        profile=survey.profile,
        compare=comparison,
        rates=[rate._asdict() for rate in comparison.rates],
        agreement=experts,
        evaluate=next(iter(findings["evaluate"]), None),
        correlate=findings["correlate"],
        experiment=findings["experiment"],
        figures=[],
        worst_texts=worst,
        worst_answers=answers,
        scored_by=survey.metrics,
        layers=survey.layers,
        notes=survey.notes,
        warnings=as_list(warning for finding in every for warning in finding.warnings),
        advice=as_list(advice for finding in every if finding.warnings for advice in finding.advice),
    )


def _plain(settings: Settings) -> Settings:
    """The settings as the JSON has them: a scorer by its name, and the condition without its texts."""
    specs = as_list(settings.metrics)
    if not all(isinstance(spec, str) for spec in specs):
        settings = replace(settings, metrics=[spec if isinstance(spec, str) else spec.name for spec in specs])
    return replace(settings, where=settings.where and str(settings.where))
