"""Storing what a user's function says of each pair of units, as a feature that formulas can use."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from corpusdb.coherence import features
from corpusdb.command.gate import Guard
from corpusdb.command.result import Receipt
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, LimitError, UsageError
from corpusdb.model import BEFORE, NEXT, PairScores, Text
from corpusdb.models.annotators.function import PairFunction
from corpusdb.search import memory
from corpusdb.services.corpus.walking import each_text
from corpusdb.store import changes, corpora, inventory
from corpusdb.store.inventory import Holding
from corpusdb.store.session import Session
from corpusdb.words import count, quoted

NO_CONTENT = "a unit has no sentence, fact or CF list"
_BYTES_PER_PAIR = 100  # as a Python number, in Arrow and in the transaction


@dataclass(frozen=True)
class FeatureAdded(Receipt):
    """`replaced` counts the texts that had a feature of this name."""

    corpus: str
    feature: str
    scope: str
    texts: int
    pairs: int
    replaced: int
    left_out: dict[str, int]


def add_feature(
    workspace: Workspace,
    name: str,
    feature: str,
    function: Callable[..., Any],
    *,
    scope: str,
    batch: bool,
    dry_run: bool,
) -> FeatureAdded:
    """All texts are scored before any is written, so that a function which fails leaves nothing behind."""
    feature = features.own_name(feature)
    if scope not in (NEXT, BEFORE):
        raise UsageError(
            f"scope is {quoted(scope)}. Give 'next' or 'before', or use corpusdb.Scorer for whole orderings."
        )
    with workspace.store.reading() as session:
        holdings = inventory.of_feature(session, corpora.get(session, name), feature)
    tables = _score(workspace, holdings, PairFunction(feature, function, batch), scope)
    if not tables:
        raise InputError(
            f"No text of {quoted(name)} has a sentence, fact or CF list for every unit, so there is nothing to "
            "score. Add them with `ingest --update`."
        )

    def write(session: Session, _guard: Guard) -> FeatureAdded:
        corpus = corpora.get(session, name)
        if inventory.of_feature(session, corpus, feature) != holdings:
            raise InputError(
                f"The corpus {quoted(name)} changed while the function ran. Nothing was stored: try again."
            )
        # The earlier scores all go, so that one name never stands for two functions or two scopes.
        earlier = {holding.name for holding in holdings if holding.has_layer}
        not_scored = earlier - {table.text for table in tables}
        change = changes.Changes(corpus.centering, scores=tables, command=f"add_feature {feature}")
        change.removed_scores = [(text, feature) for text in sorted(not_scored)]
        changes.apply(session, name, change)
        units = {holding.name: holding.units for holding in holdings}
        return FeatureAdded(
            corpus=name,
            feature=feature,
            scope=scope,
            texts=len(tables),
            pairs=sum(units[table.text] * (units[table.text] - 1) for table in tables),
            replaced=len(earlier),
            left_out={NO_CONTENT: len(holdings) - len(tables)} if len(tables) < len(holdings) else {},
        )

    return workspace.write(write, dry_run=dry_run)


def _score(workspace: Workspace, holdings: list[Holding], function: PairFunction, scope: str) -> list[PairScores]:
    cells = sum(holding.units**2 for holding in holdings)
    if (need := cells * _BYTES_PER_PAIR) > (have := memory.available()):
        raise LimitError(
            f"The scores of {cells:,} pairs need about {need / 1e9:.2f} GB of memory, and {max(have, 0) / 1e9:.2f} GB "
            "is free. Cut long texts with `ingest --split`, raise CORPUSDB_MEMORY, or free some memory."
        )
    tables = []
    with workspace.monitor.progress(f"Scoring {count(len(holdings), 'text')}", cells) as advance:
        for holding, text in each_text(workspace, holdings):
            if _has_content(text):
                tables.append(PairScores(text.id, function.name, scope, function.table(text).ravel().tolist()))
            advance(holding.units**2)
    return tables


def _has_content(text: Text) -> bool:
    return all(unit.sentence or unit.fact or unit.cf is not None for unit in text.units)
