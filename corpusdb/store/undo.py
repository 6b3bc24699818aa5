"""Keeping the rows that a change overwrites, and putting them back.

A corpus's rows fall into slots: one ordering, one rating, a text's units, and so on. For each slot that a
change alters, `base_undo` keeps the rows that it held before, as JSON, or one NULL if it was empty. A new
text takes a single NULL, since deleting a text deletes all that belongs to it.
"""

import json
from collections.abc import Collection
from typing import NamedTuple

from corpusdb.store.session import Session


class Slot(NamedTuple):
    """`owner` is a column with an id, and `part` an expression that tells one owner's slots apart."""

    owner: str
    part: str = "''"


_OF_CORPUS = {
    "base_corpora": Slot("corpus_id"),
    "base_former_names": Slot("corpus_id", "json_array(kind, former)::VARCHAR"),
    "base_orderers": Slot("orderer_id"),
}
# What is said about a text, as against the text itself. The history counts these apart.
_ABOUT_TEXT = {
    "base_orderings": Slot("text_id", "orderer_id::VARCHAR"),
    "base_ratings": Slot("text_id", "json_array(rater, scale)::VARCHAR"),
    "base_pair_scores": Slot("text_id", "feature"),
}
TEXT_CONTENT = (
    "base_texts", "base_units", "base_entities", "base_facts", "base_arguments", "base_mentions", "base_cf_lists",
    "base_relations",
)  # fmt: skip
SLOTS = {
    **_OF_CORPUS,
    **{table: Slot("text_id") for table in TEXT_CONTENT},
    "base_layers": Slot("text_id", "layer"),
    **_ABOUT_TEXT,
}


class Touched(NamedTuple):
    """The ids of the stored texts that a change may alter: in any way, or only in what is said about them."""

    texts: Collection[int] = ()
    orderings: Collection[int] = ()
    ratings: Collection[int] = ()
    pair_scores: Collection[int] = ()


def next_id(session: Session, table: str) -> int:
    """An id that no row has, and that no row which `undo` could bring back has."""
    used = [
        f"SELECT max({SLOTS[table].owner}) AS id FROM {table}",
        f"SELECT max(owner_id) FROM base_undo WHERE table_name = '{table}'",
    ]
    if table == "base_corpora":
        used.append("SELECT max(corpus_id) FROM base_changes")
    return session.value(f"SELECT coalesce(max(id), 0) + 1 FROM ({' UNION ALL '.join(used)})")


class Snapshot:
    """A corpus's own rows and those of some of its texts, copied before a change so that it can be told after."""

    def __init__(self, session: Session, corpus_id: int, touched: Touched) -> None:
        self._session = session
        self._first_new_text = next_id(session, "base_texts")
        self._watched = {table: f"SELECT * FROM {table} WHERE corpus_id = {corpus_id}" for table in _OF_CORPUS}
        self._watch([table for table in SLOTS if table not in _OF_CORPUS | _ABOUT_TEXT], touched.texts)
        self._watch(["base_orderings"], {*touched.texts, *touched.orderings})
        self._watch(["base_ratings"], {*touched.texts, *touched.ratings})
        self._watch(["base_pair_scores"], {*touched.texts, *touched.pair_scores})
        for table, rows in self._watched.items():
            session.rows(f"CREATE OR REPLACE TEMP TABLE old_{table} AS {rows}")

    def _watch(self, tables: list[str], text_ids: Collection[int]) -> None:
        if not text_ids:
            return
        chosen = f"ids_for_{tables[0]}"
        self._session.rows(f"CREATE OR REPLACE TEMP TABLE {chosen} AS SELECT unnest('{list(text_ids)}'::INTEGER[])")
        self._watched |= {table: f"SELECT * FROM {table} WHERE text_id IN (FROM {chosen})" for table in tables}

    def find_changes(self, change_id: int) -> bool:
        """Fill the temporary table `altered` with the slots that differ now, and say whether there are any.

        Those that an earlier transaction of the same change has saved are left out.
        """
        found = [self._altered_slots(table) for table in self._watched]
        found += [self._new_slots(table) for table in ("base_texts", *_ABOUT_TEXT)]
        self._session.rows(
            f"""CREATE OR REPLACE TEMP TABLE altered AS
                SELECT * FROM ({" UNION ALL ".join(found)})
                ANTI JOIN (FROM base_undo WHERE change_id = {change_id}) USING (table_name, owner_id, part)"""
        )
        return bool(self._session.value("SELECT count(*) FROM altered"))

    def _altered_slots(self, table: str) -> str:
        owner, part = SLOTS[table]
        return f"""
            SELECT '{table}' AS table_name, owner_id, part,
                   CASE WHEN old.content IS NULL THEN 'added' WHEN new.content IS NULL THEN 'removed'
                        ELSE 'changed' END AS fate
            FROM ({_contents(f"old_{table}", owner, part)}) old
            FULL JOIN ({_contents(f"({self._watched[table]})", owner, part)}) new USING (owner_id, part)
            WHERE old.content IS DISTINCT FROM new.content"""

    def _new_slots(self, table: str) -> str:
        part = SLOTS[table].part
        return f"SELECT '{table}', text_id, {part}, 'added' FROM {table} WHERE text_id >= {self._first_new_text}"

    def save(self, change_id: int) -> None:
        """Keep what the `altered` slots held."""
        kept = [
            f"""SELECT table_name, owner_id, part, NULL AS saved FROM altered WHERE fate = 'added'
                AND NOT (table_name IN {tuple(_ABOUT_TEXT)} AND owner_id >= {self._first_new_text})"""
        ]
        for (table,) in self._session.rows("SELECT DISTINCT table_name FROM altered WHERE fate <> 'added'"):
            owner, part = SLOTS[table]
            kept.append(
                f"""SELECT '{table}', {owner}, {part}, to_json(old)::VARCHAR FROM old_{table} old
                    WHERE ({owner}, {part}) IN (SELECT (owner_id, part) FROM altered WHERE table_name = '{table}')"""
            )
        columns = "change_id, table_name, owner_id, part, saved"
        self._session.rows(f"INSERT INTO base_undo ({columns}) SELECT {change_id}, * FROM ({' UNION ALL '.join(kept)})")


def _contents(rows: str, owner: str, part: str) -> str:
    """A digest of each slot's rows, in whatever order they stand."""
    return f"""SELECT {owner} AS owner_id, {part} AS part, sum(md5_number_lower(to_json(r))::HUGEINT) AS content
               FROM {rows} r GROUP BY ALL"""


def restore(session: Session, change_id: int) -> None:
    """Put back what a change overwrote. What belonged to a text that it added is left for the sweep."""
    for (table,) in session.rows("SELECT DISTINCT table_name FROM base_undo WHERE change_id = $id", id=change_id):
        owner, part = SLOTS[table]
        kept = f"base_undo WHERE change_id = {change_id} AND table_name = '{table}'"
        session.rows(f"DELETE FROM {table} WHERE ({owner}, {part}) IN (SELECT (owner_id, part) FROM {kept})")
        types = json.dumps({name: kind for name, kind, *_ in session.rows(f"DESCRIBE {table}")})
        session.rows(
            f"INSERT INTO {table} BY NAME SELECT unnest(from_json(saved, '{types}')) FROM {kept} AND saved IS NOT NULL"
        )
    session.rows("DELETE FROM base_undo WHERE change_id = $id", id=change_id)
