"""Deleting a person, or a whole corpus, from the present tables and from the history alike.

The rows that the history has saved may hold a person's work in any form, so all those of the corpus go.
"""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import PurePath
from typing import NamedTuple

from corpusdb.judgements import KINDS
from corpusdb.store import contents, former_names, history, people, spelling, traces
from corpusdb.store import lazy_schema as schema
from corpusdb.store.digests import text_digest
from corpusdb.store.history import Change
from corpusdb.store.session import Session
from corpusdb.store.spelling import Names
from corpusdb.store.traces import is_among, with_saved_rows

ERASED = "(erased)"


def _renames_a_person(entry: Change) -> bool:
    return entry.command.startswith("rename") and bool(entry.orderers)


def with_other_names(session: Session, corpora: list[int], names: Collection[str]) -> list[str]:
    """All the names that these people have had, also by a renaming that was undone."""
    known = set(names)
    for corpus in corpora:
        renamed = former_names.of_kind(session, corpus, former_names.ORDERER)
        present = {renamed.get(name, name) for name in known}
        known |= present | {former for former, name in renamed.items() if name in present}
    # A name that an undone renaming gave or took is someone else's if any change that stands has it.
    entries = history.entries(session, corpora)
    standing = {name for entry in entries if not entry.undone for name in entry.orderers}
    standing |= traces.people(session, corpora, with_history=False)
    for entry in reversed(entries):
        if entry.undone and _renames_a_person(entry) and not known.isdisjoint(entry.orderers):
            known |= set(entry.orderers) - standing
    return sorted(known)


def corpus_names(session: Session, corpora: list[int]) -> list[str]:
    """All the names that these corpora have had."""
    rows = session.rows(
        f"""SELECT name FROM base_corpora WHERE {is_among(corpora)}
            UNION SELECT corpus FROM base_changes WHERE {is_among(corpora)}
            UNION SELECT former FROM {with_saved_rows(session, "base_former_names")}
                  WHERE {is_among(corpora)} AND kind = '{former_names.CORPUS}'"""
    )
    return sorted(name for (name,) in rows)


def erase_corpora(session: Session, corpora: list[int]) -> None:
    """The rows that belong to them are left for the sweep."""
    _drop_saved_rows(session, corpora)
    owned = [table for table, declared in schema.OF_CORPORA.items() if declared.owner == "corpus_id"]
    for table in ("base_changes", *owned):
        session.rows(f"DELETE FROM {table} WHERE {is_among(corpora)}")


def erase_metrics(session: Session, metric_ids: list[int]) -> None:
    """Their scores are left for the sweep."""
    session.rows("DELETE FROM base_metrics WHERE list_contains($ids::INTEGER[], metric_id)", ids=metric_ids)


class Erased(NamedTuple):
    """How many things of each kind went: the people's `own`, and `others`' judgements of their orderings.

    `untraced` are the fields of metadata that stay, though they may have come from these people's rows.
    """

    own: Counter[str]
    others: Counter[str]
    untraced: list[str]


def erase_people(session: Session, corpora: list[int], names: list[str]) -> Erased:
    """The scores of their orderings are left for the sweep."""
    orderers = f"base_orderers WHERE {is_among(corpora)} AND list_contains($names, name)"
    ids = [number for (number,) in session.rows(f"SELECT orderer_id FROM {orderers}", names=names)]
    in_corpora = f"text_id IN (SELECT text_id FROM base_texts WHERE {is_among(corpora)})"
    erased, their_texts = Erased(Counter(), Counter(), _trace_old_fields(session, corpora, names)), set()
    for table in people.tables():
        author = schema.DECLARED[table].person[0]
        is_own = "true" if author == "orderer_id" else f"list_contains($names, {author})"
        rows = f"FROM {table} WHERE {in_corpora} AND {people.is_theirs(table, ids)}"
        for text_id, is_theirs in session.rows(f"SELECT text_id, {is_own} {rows}", names=names):
            (erased.own if is_theirs else erased.others)[str(schema.DECLARED[table].logged_as)] += 1
            their_texts.add(text_id)
        session.rows(f"DELETE {rows}", names=names)
    erased.own["metadata_fields"] = _erase_fields(session, in_corpora, names)
    session.rows(f"DELETE FROM {orderers}", names=names)
    is_former = f"{is_among(corpora)} AND kind = '{former_names.ORDERER}' AND list_contains($names, former)"
    session.rows(f"DELETE FROM base_former_names WHERE {is_former}", names=names)
    _erase_from_file_names(session, corpora, names, their_texts)
    _drop_saved_rows(session, corpora)
    return erased


def _drop_saved_rows(session: Session, corpora: list[int]) -> None:
    logged = f"SELECT change_id FROM base_changes WHERE {is_among(corpora)}"
    session.rows(f"DELETE FROM base_undo WHERE change_id IN ({logged})")
    session.rows("DELETE FROM base_checkpoints")  # a checkpoint does not say what it was computed from


def _trace_old_fields(session: Session, corpora: list[int], names: list[str]) -> list[str]:
    """Where these people's rows came before an upgrade, no field of metadata is on record as theirs.

    A `note` or `seconds` on a text that only they judged was their judgement's, so it is put on record here.
    Any other field of their texts may as well be the researcher's, so it is only returned.
    """
    old_changes = f"FROM base_changes JOIN base_untraced_changes USING (change_id) WHERE {is_among(corpora)}"
    if not session.value(f"SELECT count(*) {old_changes} AND list_has_any(orderers, $names)", names=names):
        return []
    judged = " UNION ".join(f"SELECT text_id, rater FROM {kind.table}" for kind in KINDS)
    rows = session.rows(
        f"""SELECT text_id, field, list_has_all($names, raters) AND field IN ('note', 'seconds')
            FROM (SELECT text_id, unnest(json_keys(meta)) AS field FROM base_texts WHERE {is_among(corpora)})
            JOIN (SELECT text_id, list(rater) AS raters FROM ({judged}) GROUP BY text_id) USING (text_id)
            ANTI JOIN base_field_raters USING (text_id, field) WHERE list_has_any(raters, $names)""",
        names=names,
    )
    theirs = [(text_id, field, names[0]) for text_id, field, is_theirs in rows if is_theirs]
    session.insert("base_field_raters", "text_id field rater", theirs)
    return sorted({field for _, field, is_theirs in rows if not is_theirs})


def _erase_fields(session: Session, in_corpora: str, names: list[str]) -> int:
    """Take from the texts' metadata each field that came from these raters' rows alone, and count them."""
    only_theirs = session.rows(
        f"""SELECT text_id, meta, list(field)
            FROM (SELECT text_id, field FROM base_field_raters WHERE {in_corpora}
                  GROUP BY ALL HAVING bool_and(list_contains($names, rater)))
            JOIN base_texts USING (text_id) GROUP BY ALL""",
        names=names,
    )
    sql = f"DELETE FROM base_field_raters WHERE {in_corpora} AND list_contains($names, rater) RETURNING text_id"
    touched = {number for (number,) in session.rows(sql, names=names)}
    rows = []
    for text_id, meta, fields in only_theirs:
        kept = {field: value for field, value in json.loads(meta).items() if field not in fields}
        rows.append((text_id, json.dumps(kept, sort_keys=True, ensure_ascii=False)))
    _update_texts(session, "meta", rows)
    _renew_digests(session, touched)
    return sum(len(fields) for *_, fields in only_theirs)


def _update_texts(session: Session, column: str, rows: Sequence[tuple[int, object]]) -> None:
    if rows:
        with session.batch("text_id value", rows):
            session.rows(f"UPDATE base_texts SET {column} = value FROM batch WHERE batch.text_id = base_texts.text_id")


def _renew_digests(session: Session, text_ids: Collection[int]) -> None:
    texts = contents.load_texts(session, list(text_ids))
    _update_texts(session, "digest", [(number, text_digest(text)) for number, text in texts.items()])


def _erase_from_file_names(session: Session, corpora: list[int], names: list[str], their_texts: set[int]) -> None:
    """Clear the log and the texts' sources, since a sheet is usually called after whoever filled it in.

    A name such as E1 may stand in another file's name by chance, so it counts only in files that brought their work.
    """
    anywhere, in_their_files = Names(filter(spelling.is_distinctive, names)), Names(names)
    their_files: set[str] = set()
    for entry in history.entries(session, corpora):
        others = [name for name in entry.orderers if name not in names]
        is_theirs = others != entry.orderers
        their_files.update(PurePath(file).name for file in entry.files if is_theirs)
        matcher = in_their_files if is_theirs else anywhere
        files = [ERASED if matcher.are_in(file) else file for file in entry.files]
        verb, _, arguments = entry.command.partition(" ")
        is_named = matcher.are_in(arguments) or (is_theirs and _renames_a_person(entry))
        if is_theirs or is_named or files != entry.files:
            session.rows(
                """UPDATE base_changes SET orderers = $others::VARCHAR[], files = $files::VARCHAR[], command = $command
                   WHERE change_id = $id""",
                others=others, files=files, command=f"{verb} {ERASED}" if is_named else entry.command, id=entry.change,
            )  # fmt: skip
    sources = (
        f"SELECT source, list(text_id) FROM base_texts WHERE {is_among(corpora)} AND source NOTNULL GROUP BY source"
    )
    for source, text_ids in session.rows(sources):
        is_theirs = PurePath(source).name in their_files or not their_texts.isdisjoint(text_ids)
        if (in_their_files if is_theirs else anywhere).are_in(source):
            _update_texts(session, "source", [(number, ERASED) for number in text_ids])


def mend_digests(session: Session) -> None:
    """An upgraded history may hold a text whose metadata a purge has edited. It comes back with a stale digest."""
    edited = session.rows(f"SELECT text_id FROM base_texts WHERE contains(meta, '{ERASED}')")
    _renew_digests(session, [number for (number,) in edited])
