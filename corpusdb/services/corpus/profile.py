"""What a database holds, and what one corpus is like."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from corpusdb.services.signatures import ordered_parameters, signature
from corpusdb.services.study import Study
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import Settings
from corpusdb.store import corpora


@dataclass(frozen=True)
class Sizes:
    """`shortest`, `median` and `longest` are in units; `human` and `system` count orderings."""

    corpus: str
    texts: int
    units: int
    shortest: int | None
    median: float | None
    longest: int | None
    annotated: int
    human: int
    system: int
    synthetic: bool


@dataclass(frozen=True)
class Listed(Finding):
    corpora: list[Sizes]


@dataclass(frozen=True)
class OrdererProfile:
    name: str
    kind: str
    anonymous: bool
    orderings: int
    failures: int
    transitions: dict[str, int]


@dataclass(frozen=True)
class Profile(Finding, Sizes):
    signature: str
    centering: dict[str, str]
    references: list[str]
    lengths: dict[int, int]  # texts by their number of units
    examples: list[str]  # a few text ids
    orderers: list[OrdererProfile]


def list_corpora(workspace: Workspace) -> Listed:
    with workspace.store.reading() as session:
        return Listed([Sizes(**corpora.sizes(session, corpora.get(session, name))) for name in corpora.names(session)])


def profile(workspace: Workspace, name: str, settings: Settings) -> Profile:
    with workspace.store.reading() as session:
        study = Study(session, name, replace(settings, metrics=None), [])
        sizes = corpora.sizes(session, study.corpus)
        rows = corpora.text_rows(session, study.corpus)
        transitions: dict[str, dict[str, Any]] = {}
        for row in study.query("transition_frequencies"):
            transitions.setdefault(row["orderer"], {})[row["transition"]] = row["count"]
        return Profile(
            **sizes,
            signature=signature(session, [study.corpus]),
            centering=ordered_parameters(study.corpus.centering),
            references=study.references,
            lengths=dict(sorted(Counter(row.units for row in rows.values()).items())),
            examples=list(rows)[:3],
            orderers=[
                OrdererProfile(o.name, o.kind, o.anonymous, o.orderings, o.failures, transitions.get(o.name, {}))
                for o in corpora.orderers(session, study.corpus).values()
            ],
            notes=study.notes(),
        )
