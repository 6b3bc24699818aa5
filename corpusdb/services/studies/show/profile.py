"""What one corpus is like."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from corpusdb.command.result import Result
from corpusdb.command.signatures import ordered_parameters, signature
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.services.corpus.listing import Sizes
from corpusdb.settings import Settings, as_list
from corpusdb.store import corpora, where

if TYPE_CHECKING:
    from corpusdb.services.studies.show.transition_groups import TransitionGroup, TransitionTest


@dataclass(frozen=True)
class OrdererProfile:
    name: str
    kind: str
    anonymous: bool
    orderings: int
    failures: int
    transitions: dict[str, int]
    partial: int
    runs: int  # 0 unless they are named


@dataclass(frozen=True)
class LayerProfile:
    """How many texts have a layer, and the models that made it."""

    layer: str
    texts: int
    producers: list[str]


@dataclass(frozen=True)
class Profile(Result, Sizes):
    signature: str
    centering: dict[str, str]
    references: list[str]
    lengths: dict[int, int]  # texts by their number of units
    examples: list[str]  # a few text ids
    orderers: list[OrdererProfile]
    layers: list[LayerProfile]
    fields: list[str]  # of `meta`
    ratings: int
    preferences: int
    by: str | None
    transition_groups: "list[TransitionGroup] | None"
    transition_tests: "list[TransitionTest] | None"


def profile(workspace: Workspace, name: str, settings: Settings, by: str | None = None) -> Profile:
    with workspace.store.reading() as session:
        study = Study(session, name, replace(settings, metrics=None), [])
        rows = corpora.text_rows(session, study.corpus)
        transitions = _transitions(study)
        options = {key: value for key, value in (("where", settings.where), ("by", by)) if value}
        groups = tests = None
        if by is not None:
            from corpusdb.services.studies.show.transition_groups import transition_groups

            groups, tests = transition_groups(study, by)
            options |= {"cluster": ",".join(sorted(as_list(settings.cluster)))} if settings.cluster else {}
        return Profile(
            **corpora.sizes(session, study.corpus),
            signature=signature(session, [study.corpus], options=options),
            centering=ordered_parameters(study.corpus.centering),
            references=study.references,
            lengths=dict(sorted(Counter(row.units for row in rows.values()).items())),
            examples=list(rows)[:3],
            orderers=[
                OrdererProfile(
                    o.name, o.kind, o.anonymous, o.orderings, o.failures, transitions.get(o.name, {}), o.partial, o.runs
                )
                for o in corpora.orderers(session, study.corpus).values()
            ],
            layers=[
                LayerProfile(layer, round(about.share * len(rows)), about.producers)
                for layer, about in study.layers[0].items()
            ],
            fields=list(where.meta_fields(session, study.corpus)),
            ratings=corpora.count_ratings(session, study.corpus),
            preferences=corpora.count_preferences(session, study.corpus),
            by=by,
            transition_groups=groups,
            transition_tests=tests,
            notes=study.notes(),
        )


def _transitions(study: Study) -> dict[str, dict[str, int]]:
    """How often each transition occurs in each orderer's orderings."""
    counts: dict[str, dict[str, int]] = {}
    parameters = {"corpus": study.corpus.name, "text_ids": study.corpus.parameters["only"]}
    for row in study.session.query("transition_frequencies", parameters):
        counts.setdefault(row["orderer"], {})[row["transition"]] = row["count"]
    return counts
