"""Storing what a user's function says of each pair of units, as a feature that formulas can use."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from corpusdb.coherence import features
from corpusdb.command.declaration import command
from corpusdb.command.gate import Guard
from corpusdb.command.result import Receipt, layout
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, UsageError
from corpusdb.model import BEFORE, NEXT, PairScores, Text
from corpusdb.models.annotators.function import PairFunction
from corpusdb.render.document import Document, summary
from corpusdb.search import memory
from corpusdb.services.corpus.annotating import each_text, say_left_out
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


@command(None)
def add_feature(
    workspace: Workspace,
    corpus: str,
    name: str,
    function: Callable[..., Any],
    scope: str = "next",
    *,
    batch: bool = False,
    dry_run: bool = False,
) -> FeatureAdded:
    """Store what your function says of each pair of units, as a feature for formulas.

    The function is run now, and only its values are kept. They replace any feature of this name in the corpus.

    Args:
        name: What formulas call the feature. Lower is better, so they give a similarity a minus sign.
        function: takes two units, a and b, and gives a number. A unit is a string with its wording, and has
            `sentence`, `cf` and `fact` as well. Units come sorted by their content, and have no ids.
        scope: "next" sums the values over neighbours, a just before b; "before" over all pairs with a
            anywhere before b.
        batch: The function takes the list of a text's units, and gives the matrix [a, b]. Its diagonal is ignored.
        dry_run: Run the function, and store nothing.

    Example:
        >>> db.add_feature("stories", "longer", lambda a, b: len(b) - len(a), scope="before")
        >>> db.compare("stories", metrics=["-longer"])
    """
    name = features.own_name(name)
    if scope not in (NEXT, BEFORE):
        raise UsageError(
            f"scope is {quoted(scope)}. Give 'next' or 'before', or use corpusdb.Scorer for whole orderings."
        )
    with workspace.store.reading() as session:
        holdings = inventory.of_feature(session, corpora.get(session, corpus), name)
    tables = _score(workspace, holdings, PairFunction(name, function, batch), scope)
    if not tables:
        raise InputError(
            f"No text of {quoted(corpus)} has a sentence, fact or CF list for every unit, so there is nothing to "
            "score. Add them with `ingest --update`."
        )

    def write(session: Session, _guard: Guard) -> FeatureAdded:
        stored = corpora.get(session, corpus)
        if inventory.of_feature(session, stored, name) != holdings:
            raise InputError(
                f"The corpus {quoted(corpus)} changed while the function ran. Nothing was stored: try again."
            )
        # The earlier scores all go, so that one name never stands for two functions or two scopes.
        earlier = {holding.name for holding in holdings if holding.has_layer}
        not_scored = earlier - {table.text for table in tables}
        change = changes.Changes(stored.centering, scores=tables, command=f"add_feature {name}")
        change.removed_scores = [(text, name) for text in sorted(not_scored)]
        changes.apply(session, corpus, change)
        units = {holding.name: holding.units for holding in holdings}
        return FeatureAdded(
            corpus=corpus,
            feature=name,
            scope=scope,
            texts=len(tables),
            pairs=sum(units[table.text] * (units[table.text] - 1) for table in tables),
            replaced=len(earlier),
            left_out={NO_CONTENT: len(holdings) - len(tables)} if len(tables) < len(holdings) else {},
        )

    return workspace.write(write, dry_run=dry_run)


def _score(workspace: Workspace, holdings: list[Holding], function: PairFunction, scope: str) -> list[PairScores]:
    cells = sum(holding.units**2 for holding in holdings)
    remedy = "Cut long texts with `ingest --split`, raise CORPUSDB_MEMORY, or free some memory."
    memory.require(cells * _BYTES_PER_PAIR, f"Scoring {cells:,} pairs", remedy)
    tables = []
    with workspace.monitor.progress(f"Scoring {count(len(holdings), 'text')}", cells) as advance:
        for holding, text in each_text(workspace, holdings):
            if _has_content(text):
                tables.append(PairScores(text.id, function.name, scope, function.table(text).ravel().tolist()))
            advance(holding.units**2)
    return tables


def _has_content(text: Text) -> bool:
    return all(unit.sentence or unit.fact or unit.cf is not None for unit in text.units)


@layout(FeatureAdded)
def _summary(finding: FeatureAdded) -> Document:
    document = summary(finding, "corpus", "feature", "scope", "texts", "pairs", "replaced")
    say_left_out(document, finding.left_out)
    if finding.replaced:
        document.say(
            f"This takes the place of the earlier {finding.feature} of {count(finding.replaced, 'text')}.", "note"
        )
    verb = "Would store" if finding.dry_run else "Stored"
    size = f"{count(finding.pairs, 'pair')} in {count(finding.texts, 'text')}"
    return document.close(
        finding,
        f"{verb} {finding.feature}, of scope {finding.scope}, for {size} of {finding.corpus}. Lower is better: if high "
        f"values are good, the metric is -{finding.feature}.",
    )
