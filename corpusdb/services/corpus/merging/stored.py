"""As much of a corpus as an ingest must know."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

from corpusdb.formats import ranks
from corpusdb.formats.found import Found
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import without_decimals
from corpusdb.metrics.built_in import RESERVED
from corpusdb.model import ORIGINAL, AttentionCheck, Ordering, PairScores, Preference, Rating, Text
from corpusdb.store import contents, corpora, former_names, metrics
from corpusdb.store.corpora import Orderer
from corpusdb.store.session import Session


@dataclass
class StoredCorpus:
    """`names` has every text, and the other fields those that the files speak of. The default is no corpus yet."""

    centering: dict[str, str] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    texts: dict[str, Text] = field(default_factory=dict)
    labels: dict[str, dict[str, str]] = field(default_factory=dict)  # of each text's numbered entities
    sources: dict[str, str | None] = field(default_factory=dict)
    orderings: dict[tuple[str, str, str | None], Ordering] = field(default_factory=dict)  # by `Ordering.key`
    orderers: dict[str, Orderer] = field(default_factory=dict)
    scores: dict[tuple[str, str], PairScores] = field(default_factory=dict)
    scopes: dict[str, str] = field(default_factory=dict)  # of the stored features
    ratings: list[Rating] = field(default_factory=list)
    preferences: list[Preference] = field(default_factory=list)
    attention_checks: list[AttentionCheck] = field(default_factory=list)
    metrics: frozenset[str] = frozenset()
    # What was renamed: each former name with the present one. Sheets and pages may still be out under the former.
    former_texts: dict[str, str] = field(default_factory=dict)
    former_orderers: dict[str, str] = field(default_factory=dict)
    # The other corpora that files say they were made for, each with its present name if this database has it.
    other_corpora: dict[str, str | None] = field(default_factory=dict)

    @classmethod
    def load(cls, session: Session, name: str, intake: Intake, everything: bool) -> "StoredCorpus":
        stored = cls(metrics=frozenset(metrics.current(session)) - RESERVED)
        stored.other_corpora = _other_corpora(session, name, intake)
        corpus = corpora.find(session, name)
        if corpus is None:
            return stored
        rows = corpora.text_rows(session, corpus)
        stored.centering, stored.names = corpus.centering, list(rows)
        stored.orderers = corpora.orderers(session, corpus)
        stored.scopes = corpora.stored_features(session, corpus)
        former = former_names.load(session, corpus)
        stored.former_texts = {old: new for old, new in former.texts.items() if old not in rows}
        stored.former_orderers = {old: new for old, new in former.orderers.items() if old not in stored.orderers}
        named = _texts_named(intake) | spare_pieces(intake, rows).keys()
        named.update(
            [without_decimals(new) for old, new in stored.former_texts.items() if without_decimals(old) in named]
        )
        wanted = {text: row for text, row in rows.items() if everything or without_decimals(text) in named}
        ids = [row.id for row in wanted.values()]
        stored.sources = {text: row.source for text, row in wanted.items()}
        stored.texts = {text.id: text for text in contents.load_texts(session, ids).values()}
        if typed := {
            found.text.id for found in intake.texts if found.own and found.text != stored.texts.get(found.text.id)
        }:
            typed |= {stored.former_texts[text] for text in typed & stored.former_texts.keys()}
            labels = contents.load_labels(session, [row.id for text, row in wanted.items() if text in typed])
            stored.labels = {text: labels[row.id] for text, row in wanted.items() if row.id in labels}
        for orderings in contents.load_orderings(session, ids, partial=True).values():
            stored.orderings.update({o.key: o for o in orderings if o.orderer != ORIGINAL})
        for tables in contents.load_pair_scores(session, ids).values():
            stored.scores.update({(table.text, table.feature): table for table in tables})
        stored.ratings = list(chain.from_iterable(contents.load_ratings(session, ids).values()))
        stored.preferences = list(chain.from_iterable(contents.load_preferences(session, ids).values()))
        stored.attention_checks = list(chain.from_iterable(contents.load_attention_checks(session, ids).values()))
        return stored


def _other_corpora(session: Session, name: str, intake: Intake) -> dict[str, str | None]:
    others = {}
    answers = (intake.orderings, intake.ratings, intake.preferences, intake.attention_checks)
    for made_for in {found.corpus for finds in answers for found in finds if found.corpus}:
        renamed = former_names.corpus_now(session, made_for)
        if name not in (made_for, renamed):
            others[made_for] = made_for if corpora.find(session, made_for) else renamed
    return others


def _texts_named(intake: Intake) -> set[str]:
    names = {found.text.id for found in intake.texts} | ranks.texts_named(intake.ranks)
    for finds in intake.about_texts():
        names.update(found.text for found in finds)
    return set(map(without_decimals, names))


def spare_pieces(intake: Intake, names: Iterable[str]) -> dict[str, Found]:
    """The stored pieces that a document no longer has now that it was cut again, each with one that it has."""
    if "split" not in intake.applied:
        return {}
    cut = {document_of(found.text.id): found for found in intake.texts if not found.own}
    given = {found.text.id for found in intake.texts}
    return {name: cut[document_of(name)] for name in names if name not in given and document_of(name) in cut}


def document_of(name: str) -> str:
    """A text's id without the number that --split gives a piece."""
    return re.sub(r"#[0-9]+$", "", name)
