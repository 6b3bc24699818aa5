"""Everything about one corpus, gathered for the report page."""

from dataclasses import dataclass, replace

from corpusdb.errors import DatabaseError
from corpusdb.services.corpus.profile import Profile, profile
from corpusdb.services.scoring.score import scored
from corpusdb.services.signatures import signature
from corpusdb.services.studies.agreement import Agreement, agreement
from corpusdb.services.studies.compare import Comparison, compare
from corpusdb.services.studies.evaluate import Evaluation, evaluate
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import COMPARE_METRICS, Settings
from corpusdb.store.selection import Selection


@dataclass(frozen=True)
class TextRate:
    text: str
    units: int
    metric: str
    method: str
    rate: float


@dataclass(frozen=True)
class Overview(Finding):
    """`evaluate` is None for a corpus without systems."""

    output: str
    settings: Settings
    profile: Profile
    compare: Comparison
    rates: list[TextRate]
    agreement: Agreement
    evaluate: Evaluation | None
    figures: list[str]


def overview(workspace: Workspace, corpus: str, output: str, settings: Settings, keep_stand_alone: bool) -> Overview:
    about = profile(workspace, corpus, settings)
    first = compare(workspace, corpus, settings, False, None, "classification")
    with scored(workspace, "compare", corpus, settings, COMPARE_METRICS) as (study, _):
        rates = [
            TextRate(r["text"], r["units"], r["metric"], r["method"], r["rate"]) for r in study.query("text_rates")
        ]
    second = agreement(workspace, corpus, settings, keep_stand_alone)
    systems = evaluate(workspace, corpus, replace(settings, metrics=None)) if about.system else None
    with workspace.store.reading() as session:
        now = signature(session, Selection(session, corpus, settings).corpora)
    if now != about.signature:
        raise DatabaseError("The corpus was changed while its report was being made. Run this again.")
    warnings = list(dict.fromkeys(first.warnings + second.warnings))
    return Overview(output, settings, about, first, rates, second, systems, [], warnings=warnings)
