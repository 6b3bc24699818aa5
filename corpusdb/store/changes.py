"""Writing a set of changes to one corpus."""

import itertools
import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from corpusdb.model import ORIGINAL, Ordering, Text, digest
from corpusdb.store import corpora, scores
from corpusdb.store.digests import Summary, summarise
from corpusdb.store.session import Row, Session

_AT_ONCE = 5_000  # texts whose rows are in memory together
_COLUMNS = {
    "base_texts": "text_id corpus_id name units ordered first named_focus meta document source "
    + " ".join(Summary._fields),
    "base_units": "text_id unit position sentence",
    "base_entities": "text_id entity",
    "base_facts": "text_id unit predicate",
    "base_arguments": "text_id unit position entity",
    "base_mentions": "text_id unit position entity role form",
    "base_cf_lists": "text_id unit cf roles",
}


@dataclass
class Changes:
    """What to put into a corpus and what to take out, by name. A text brings its `original` ordering."""

    centering: dict[str, str]
    texts: list[tuple[Text, str | None]] = field(default_factory=list)  # each with its source
    orderings: list[Ordering] = field(default_factory=list)
    orderers: dict[str, tuple[str, bool]] = field(default_factory=dict)  # kind, and whether anonymous
    removed_texts: list[str] = field(default_factory=list)
    removed_orderings: list[tuple[str, str]] = field(default_factory=list)  # text and orderer; replaced ones too


def _next_id(session: Session, table: str, column: str) -> int:
    return session.value(f"SELECT coalesce(max({column}), 0) + 1 FROM {table}")


def apply(session: Session, name: str, changes: Changes) -> int:
    """Make the changes, and return how many stored results they outdated."""
    known = corpora.find(session, name)
    corpus = known or corpora.Corpus(_next_id(session, "base_corpora", "corpus_id"), name, {})
    session.rows("DELETE FROM base_corpora WHERE name = $name", name=name)
    row = (corpus.id, name, json.dumps(changes.centering, sort_keys=True))
    session.insert("base_corpora", "corpus_id name centering", [row])

    text_ids = {text: row.id for text, row in corpora.text_rows(session, corpus).items()}
    orderer_ids = _put_orderers(session, corpus, changes)
    replaced = [text.id for text, _ in changes.texts if text.id in text_ids]
    gone = [(text_ids[text],) for text in (*replaced, *changes.removed_texts)]
    for table in _COLUMNS:
        _delete(session, table, "text_id", gone)
    pairs = [*changes.removed_orderings, *((text, ORIGINAL) for text in replaced)]
    _delete(session, "base_orderings", "text_id orderer_id", [(text_ids[t], orderer_ids[o]) for t, o in pairs])

    numbers = itertools.count(max(_next_id(session, "base_texts", "text_id"), max(text_ids.values(), default=0) + 1))
    text_ids |= {text.id: next(numbers) for text, _ in changes.texts if text.id not in text_ids}
    for start in range(0, len(changes.texts), _AT_ONCE):
        _insert_texts(session, corpus.id, text_ids, changes.texts[start : start + _AT_ONCE])
    originals = (Ordering(text.id, ORIGINAL, text.unit_ids) for text, _ in changes.texts if text.ordered)
    rows = [
        (text_ids[o.text], orderer_ids[o.orderer], o.units, o.valid, digest(o.units))
        for o in itertools.chain(originals, changes.orderings)
    ]
    session.insert("base_orderings", "text_id orderer_id units valid digest", rows)
    outdated = _sweep(session) if gone or pairs else 0
    session.rows("DELETE FROM base_orderers WHERE orderer_id NOT IN (SELECT orderer_id FROM base_orderings)")
    return outdated


def remove_corpus(session: Session, corpus: corpora.Corpus) -> int:
    session.rows("DELETE FROM base_corpora WHERE corpus_id = $id", id=corpus.id)
    return _sweep(session)


def _sweep(session: Session) -> int:
    from corpusdb.store.keys import delete_orphans

    return delete_orphans(session) + scores.delete_stale(session)


def _delete(session: Session, table: str, key: str, rows: list[Row]) -> None:
    if rows:
        match = " AND ".join(f"{table}.{column} = batch.{column}" for column in key.split())
        with session.batch(key, rows):
            session.rows(f"DELETE FROM {table} USING batch WHERE {match}")


def _put_orderers(session: Session, corpus: corpora.Corpus, changes: Changes) -> dict[str, int]:
    ids = {name: orderer.id for name, orderer in corpora.orderers(session, corpus).items()}
    wanted = {ORIGINAL: (ORIGINAL, False), **changes.orderers}
    numbers = itertools.count(_next_id(session, "base_orderers", "orderer_id"))
    _delete(session, "base_orderers", "orderer_id", [(ids[name],) for name in wanted if name in ids])
    ids |= {name: next(numbers) for name in wanted if name not in ids}
    rows = [(ids[name], corpus.id, name, *about) for name, about in wanted.items()]
    session.insert("base_orderers", "orderer_id corpus_id name kind anonymous", rows)
    return ids


def _insert_texts(
    session: Session, corpus_id: int, ids: dict[str, int], texts: Iterable[tuple[Text, str | None]]
) -> None:
    rows: dict[str, list[Row]] = {table: [] for table in _COLUMNS}
    about, units, entities, facts, arguments, mentions, cf_lists = rows.values()
    for text, source in texts:
        number = ids[text.id]
        head = (number, corpus_id, text.id, len(text.units), text.ordered, text.first, text.page_focus)
        about.append((*head, text.meta, text.document, source, *summarise(text)))
        named: set[str] = set()
        for position, unit in enumerate(text.units, 1):
            units.append((number, unit.id, position, unit.sentence))
            if unit.cf is not None:
                cf_lists.append((number, unit.id, unit.cf, unit.roles))
                named.update(unit.cf)
            if unit.fact:
                facts.append((number, unit.id, unit.fact.predicate))
                arguments += [(number, unit.id, *argument) for argument in enumerate(unit.fact.args, 1)]
                named.update(unit.fact.args)
            for at, mention in enumerate(unit.mentions, 1):
                mentions.append((number, unit.id, at, *mention))
                named.add(mention.entity)
        entities += [(number, entity) for entity in sorted(named)]
    for table, columns in _COLUMNS.items():
        session.insert(table, columns, rows[table])
