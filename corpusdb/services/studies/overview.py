"""Everything about one corpus, gathered for the report page."""

from dataclasses import dataclass, field, replace

from corpusdb.errors import DatabaseError
from corpusdb.metrics.metric import Metric
from corpusdb.model import ORIGINAL
from corpusdb.services.corpus.profile import Profile, profile
from corpusdb.services.studies.agreement import Agreement, agreement
from corpusdb.services.studies.compare import Comparison, TextRate, compare
from corpusdb.services.studies.correlate import Correlations, correlate
from corpusdb.services.studies.evaluate import Evaluation, evaluate
from corpusdb.services.study import Study
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import COMPARE_METRICS, Settings, as_list
from corpusdb.store import corpora, ratings
from corpusdb.store.selection import Selection


@dataclass(frozen=True)
class Overview(Finding):
    """`evaluate` is None for a corpus without systems, and `correlate` has a study for each scale of its ratings.

    `scored_by` and `layers` are for the methods paragraph.
    """

    output: str
    settings: Settings
    profile: Profile
    compare: Comparison
    rates: list[TextRate]
    agreement: Agreement
    evaluate: Evaluation | None
    correlate: list[Correlations]
    figures: list[str]
    scored_by: list[Metric] = field(repr=False)
    layers: dict[str, corpora.LayerSummary] = field(repr=False)

    def studies(self) -> list[Finding]:
        found = [self.profile, self.compare, self.agreement, self.evaluate, *self.correlate]
        return [study for study in found if study is not None]


def overview(
    workspace: Workspace, corpus: str, output: str, settings: Settings, *, keep_stand_alone: bool, infer_start: bool
) -> Overview:
    """`infer_start` lets the systems be judged with the start that they had, as `evaluate` does by default."""
    with workspace.store.reading() as session:
        study = Study(session, corpus, settings, COMPARE_METRICS)
        layers, scales = study.layers[0], _scales(study)
        content = corpora.content_hash(session, study.corpus)
    about = profile(workspace, corpus, settings)
    notes = []
    if scales and ORIGINAL not in (orderer.name for orderer in about.orderers):
        scales = {}
        notes.append("The ratings are left out: they judge texts as written, and the corpus has no original orders.")

    comparison = compare(workspace, corpus, settings, all_pairs=False, against=None, task="classification")
    experts = agreement(workspace, corpus, replace(settings, precision=None), keep_stand_alone)
    systems = None
    if about.system:
        systems = evaluate(workspace, corpus, replace(settings, metrics=None), infer_start)
    correlations = [
        correlate(workspace, corpus, replace(settings, without=without), scale) for scale, without in scales.items()
    ]

    with workspace.store.reading() as session:
        now = Selection(session, corpus, settings).corpus
        if (corpora.content_hash(session, now), corpora.layers(session, now)) != (content, layers):
            raise DatabaseError("The corpus was changed while its report was being made. Run this again.")
    found = Overview(
        output=output,
        settings=_without_functions(settings),
        profile=about,
        compare=comparison,
        rates=comparison.rates,
        agreement=experts,
        evaluate=systems,
        correlate=correlations,
        figures=[],
        scored_by=study.metrics,
        layers=layers,
        notes=notes,
    )
    return replace(found, warnings=as_list(warning for study in found.studies() for warning in study.warnings))


def _scales(study: Study) -> dict[str, list[str]]:
    """Each scale of the ratings, with those of its raters whom --without leaves out."""
    scales = {}
    for scale in ratings.scales(study.session, study.corpus):
        raters = {rating.rater for rating in ratings.on_scale(study.session, study.corpus, scale)}
        scales[scale] = [name for name in as_list(study.settings.without) if name in raters]
    return scales


def _without_functions(settings: Settings) -> Settings:
    """A scorer stands in the JSON by its name."""
    specs = as_list(settings.metrics)
    if all(isinstance(spec, str) for spec in specs):
        return settings
    return replace(settings, metrics=[spec if isinstance(spec, str) else spec.name for spec in specs])
