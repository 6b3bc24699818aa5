"""`score`: computing and storing ahead what the studies would otherwise compute."""

from dataclasses import dataclass
from typing import Literal, Unpack

from corpusdb.command.declaration import Section
from corpusdb.command.result import Result, layout
from corpusdb.command.workspace import Workspace
from corpusdb.render.document import Column, Document, label
from corpusdb.render.phrases import left_out, whole
from corpusdb.scoring.score import scored
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import ScoringOptions, Settings
from corpusdb.store import scores
from corpusdb.store.selection import Purpose
from corpusdb.words import count, listing


@dataclass(frozen=True)
class Scored(Result):
    """`computed` counts the results of each kind that were not stored already."""

    corpus: str
    signature: str
    texts: int
    left_out: dict[str, int]
    metrics: list[str]
    computed: dict[str, int]


class ScoreOptions(ScoringOptions, total=False):
    samples: int
    precision: float | None
    random_orders: int | Literal["all"]


@study(Section.FURTHER)
def score(workspace: Workspace, corpus: str, **options: Unpack[ScoreOptions]) -> Scored:
    """Compute and store scores ahead of the studies.

    The studies compute whatever is missing by themselves. The default is all seven built-in metrics.

    Example:
        >>> db.score("demo", start="free").computed["counts"]
    """
    settings = Settings(**options)
    with scored(workspace, "score", corpus, settings, ["all"]) as (study, computed):
        left_out, texts = study.left_out(Purpose.COMPARE), len(study.text_ids(Purpose.COMPARE))
        notes = study.notes()
        if long := study.left_out(Purpose.BEST_ORDERS).get("too_long"):
            notes.append(f"Sampled, and too long for exact BestOrders: {count(long, 'text')}.")
        return Scored(
            corpus,
            study.signature("exact_up_to", "samples", "precision", "seed", "random_orders"),
            texts,
            left_out,
            study.parameters["metrics"],
            {table.removeprefix("base_"): computed[table] for table in scores.TABLES},
            notes=notes,
        )


@layout(Scored)
def _summary(finding: Scored) -> Document:
    document = Document(f"Scores of {finding.corpus}", finding.signature)
    about = f"{count(finding.texts, 'text')}; {listing(finding.metrics, 20)}."
    document.say(about + left_out(finding.left_out, "Texts without counts"))
    rows = [{"result": name.replace("_", " "), "computed": number} for name, number in finding.computed.items()]
    document.table("computed", "", rows, label("Result", "result"), Column("Computed now", "computed", whole))
    done = sum(finding.computed.values())
    return document.close(
        finding,
        f"Computed and stored {count(done, 'result')}." if done else "Nothing was missing, so nothing was computed.",
    )
