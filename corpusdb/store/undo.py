"""Keeping the rows that a change overwrites, and exchanging them for the present ones.

A corpus's rows fall into slots: one ordering, one rating, a text's units, and so on. For each slot that a
change alters, `base_undo` keeps the rows that it held before, as JSON, or one NULL if it was empty. A new
text takes a single NULL, since deleting a text deletes all that belongs to it.

Undoing a change saves the present rows in their place. So redoing it is the same exchange once more.
"""

import json
from collections.abc import Collection, Mapping
from typing import NamedTuple

from corpusdb.store import lazy_schema as schema
from corpusdb.store.session import Session

_COLUMNS = "change_id, table_name, owner_id, part, saved"


class Touched(NamedTuple):
    """The ids of the stored texts that a change may alter: in any way, or only in the tables that are `about` them."""

    texts: Collection[int] = ()
    about: Mapping[str, Collection[int]] = {}


def next_id(session: Session, table: str) -> int:
    """An id that no row has, and that no row which `undo` or `redo` could bring back has."""
    used = [
        f"SELECT max({schema.DECLARED[table].owner}) AS id FROM {table}",
        f"SELECT max(owner_id) FROM base_undo WHERE table_name = '{table}'",
    ]
    if table == "base_corpora":
        used.append("SELECT max(corpus_id) FROM base_changes")
    return session.value(f"SELECT coalesce(max(id), 0) + 1 FROM ({' UNION ALL '.join(used)})")


def _slot(table: str) -> str:
    return f"{schema.DECLARED[table].owner}, {schema.DECLARED[table].part}"


class Snapshot:
    """A corpus's own rows and those of some of its texts, copied before a change so that it can be told after.

    For each table that is `watched`, the copy is the temporary table old_TABLE, and the query gives the same rows
    as they are now.
    """

    def __init__(self, session: Session, corpus_id: int, touched: Touched) -> None:
        self._session = session
        self._first_new_text = next_id(session, "base_texts")
        self.watched = {
            table: f"SELECT * FROM {table} WHERE corpus_id = {corpus_id}"
            for table in schema.OF_CORPORA
            if table not in schema.OF_TEXTS
        }
        self._watch(schema.TEXT_ITSELF, touched.texts)
        for table in schema.ABOUT_TEXTS:
            self._watch([table], {*touched.texts, *touched.about.get(table, ())})
        for table, rows in self.watched.items():
            session.rows(f"CREATE OR REPLACE TEMP TABLE old_{table} AS {rows}")

    def _watch(self, tables: list[str], text_ids: Collection[int]) -> None:
        if not text_ids:
            return
        chosen = f"ids_for_{tables[0]}"
        self._session.rows(f"CREATE OR REPLACE TEMP TABLE {chosen} AS SELECT unnest('{list(text_ids)}'::INTEGER[])")
        self.watched |= {table: f"SELECT * FROM {table} WHERE text_id IN (FROM {chosen})" for table in tables}

    def new_rows(self, table: str) -> str:
        """A query for the rows of the texts that the change added."""
        return f"SELECT * FROM {table} WHERE text_id >= {self._first_new_text}"

    def find_changes(self, change_id: int) -> bool:
        """Fill the temporary table `altered` with the slots that differ now, and say whether there are any.

        Those that an earlier transaction of the same change has saved are left out.
        """
        slots = [self._altered_slots(table) for table in self.watched]
        for table in ("base_texts", *schema.ABOUT_TEXTS):
            slots.append(f"SELECT '{table}', {_slot(table)}, 'added' FROM ({self.new_rows(table)})")
        self._session.rows(
            f"""CREATE OR REPLACE TEMP TABLE altered AS
                SELECT * FROM ({" UNION ALL ".join(slots)})
                ANTI JOIN (FROM base_undo WHERE change_id = {change_id}) USING (table_name, owner_id, part)"""
        )
        return bool(self._session.value("SELECT count(*) FROM altered"))

    def _altered_slots(self, table: str) -> str:
        return f"""
            SELECT '{table}' AS table_name, owner_id, part,
                   CASE WHEN old.content IS NULL THEN 'added' WHEN new.content IS NULL THEN 'removed'
                        ELSE 'changed' END AS fate
            FROM ({_slot_digests(table, f"old_{table}")}) old
            FULL JOIN ({_slot_digests(table, f"({self.watched[table]})")}) new USING (owner_id, part)
            WHERE old.content IS DISTINCT FROM new.content"""

    def save(self, change_id: int) -> None:
        """Keep what the `altered` slots held."""
        kept = [
            f"""SELECT table_name, owner_id, part, NULL AS saved FROM altered WHERE fate = 'added'
                AND NOT (table_name IN {tuple(schema.ABOUT_TEXTS)} AND owner_id >= {self._first_new_text})"""
        ]
        for (table,) in self._session.rows("SELECT DISTINCT table_name FROM altered WHERE fate <> 'added'"):
            kept.append(_as_saved(table, f"old_{table}", _is_among(table, "altered")))
        self._session.rows(
            f"INSERT INTO base_undo ({_COLUMNS}) SELECT {change_id}, * FROM ({' UNION ALL '.join(kept)})"
        )


def _slot_digests(table: str, rows: str) -> str:
    """A digest of each slot's rows, in whatever order they stand."""
    declared = schema.DECLARED[table]
    return f"""SELECT {declared.owner} AS owner_id, {declared.part} AS part,
                      sum(md5_number_lower(to_json(r))::HUGEINT) AS content
               FROM {rows} r GROUP BY ALL"""


def _is_among(table: str, slots: str) -> str:
    return f"({_slot(table)}) IN (SELECT (owner_id, part) FROM {slots} WHERE table_name = '{table}')"


def _as_saved(table: str, rows: str, condition: str) -> str:
    return f"SELECT '{table}', {_slot(table)}, to_json(r)::VARCHAR FROM {rows} r WHERE {condition}"


def saved_rows(session: Session, table: str, source: str = "base_undo") -> str:
    """A query for the rows of `table` that `source` has saved, with that table's columns."""
    types = json.dumps({name: kind for name, kind, *_ in session.rows(f"DESCRIBE {table}")})
    return f"""SELECT unnest(from_json(saved, '{types}')) FROM {source}
               WHERE table_name = '{table}' AND saved IS NOT NULL"""


def exchange(session: Session, change_id: int) -> None:
    """Put a change's saved rows into their slots, and save those that stood there.

    What belongs to a text that goes is saved too, and is left for the sweep to delete.
    """
    session.rows(f"CREATE OR REPLACE TEMP TABLE coming AS FROM base_undo WHERE change_id = {change_id}")
    session.rows(f"DELETE FROM base_undo WHERE change_id = {change_id}")
    _save_present_rows(session, change_id)
    for (table,) in session.rows("SELECT DISTINCT table_name FROM coming"):
        session.rows(f"DELETE FROM {table} WHERE {_is_among(table, 'coming')}")
        session.rows(f"INSERT INTO {table} BY NAME {saved_rows(session, table, 'coming')}")


def _save_present_rows(session: Session, change_id: int) -> None:
    text_goes = "text_id IN (SELECT owner_id FROM coming WHERE table_name = 'base_texts' AND saved IS NULL)"
    for table in schema.OF_CORPORA:
        condition = _is_among(table, "coming") + (f" OR {text_goes}" if table in schema.OF_TEXTS else "")
        session.rows(
            f"INSERT INTO base_undo ({_COLUMNS}) SELECT {change_id}, * FROM ({_as_saved(table, table, condition)})"
        )
    # A slot that is empty now takes a NULL. For a text that is absent, its own NULL stands for all its slots.
    session.rows(
        f"""INSERT INTO base_undo ({_COLUMNS})
            SELECT DISTINCT change_id, table_name, owner_id, part, NULL
            FROM coming ANTI JOIN base_undo USING (change_id, table_name, owner_id, part)
            WHERE table_name = 'base_texts' OR table_name NOT IN {tuple(schema.OF_TEXTS)}
               OR owner_id IN (SELECT text_id FROM base_texts)"""
    )


def overlap(session: Session, change_id: int, others: list[int]) -> list[int]:
    """Those of the other changes that may not commute with this one.

    Two changes commute if they share no slot, neither rewrites a text or an orderer that the other touches, and
    neither changes the corpus's own row or gives anything a new name.
    """
    slots = f"""
        SELECT DISTINCT change_id, table_name, owner_id, part, table_name IN {tuple(schema.OF_TEXTS)} AS is_of_text,
               table_name IN {tuple(schema.TEXT_ITSELF)} AS rewrites,
               table_name IN ('base_corpora', 'base_former_names') AS affects_all,
               CASE table_name WHEN 'base_orderers' THEN owner_id::VARCHAR
                               WHEN 'base_orderings' THEN part END AS orderer
        FROM base_undo"""
    rows = session.rows(
        f"""WITH mine AS ({slots} WHERE change_id = $id),
                 theirs AS ({slots} WHERE list_contains($others::INTEGER[], change_id))
            SELECT change_id FROM theirs WHERE affects_all OR EXISTS (FROM mine WHERE affects_all)
            UNION
            SELECT theirs.change_id FROM theirs JOIN mine USING (table_name, owner_id, part)
            UNION
            SELECT theirs.change_id FROM theirs JOIN mine USING (owner_id)
            WHERE theirs.is_of_text AND mine.is_of_text AND (theirs.rewrites OR mine.rewrites)
            UNION
            SELECT theirs.change_id FROM theirs JOIN mine USING (orderer)
            WHERE 'base_orderers' IN (theirs.table_name, mine.table_name)""",
        id=change_id,
        others=others,
    )
    return sorted(number for (number,) in rows)
