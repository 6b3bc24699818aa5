"""`score`: computing and storing ahead what the studies would otherwise compute."""

from dataclasses import dataclass

from corpusdb.command.result import Result
from corpusdb.command.workspace import Workspace
from corpusdb.scoring.score import scored
from corpusdb.settings import Settings
from corpusdb.store import scores
from corpusdb.store.selection import Purpose
from corpusdb.words import count


@dataclass(frozen=True)
class Scored(Result):
    """`computed` counts the results of each kind that were not stored already."""

    corpus: str
    signature: str
    texts: int
    left_out: dict[str, int]
    metrics: list[str]
    computed: dict[str, int]


def score(workspace: Workspace, corpus: str, settings: Settings) -> Scored:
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
