"""Deleting a person, or a whole corpus, from the present tables and from the history alike."""

import json
from collections import Counter
from collections.abc import Collection

from corpusdb.store import contents, former_names, history, people, spelling, traces
from corpusdb.store.digests import text_digest
from corpusdb.store.history import Change
from corpusdb.store.schema import DECLARED, OF_CORPORA
from corpusdb.store.session import Session
from corpusdb.store.spelling import ERASED, Names
from corpusdb.store.traces import ever, is_among


def _is_logged_for(corpora: list[int]) -> str:
    return f"change_id IN (SELECT change_id FROM base_changes WHERE {is_among(corpora)})"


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
            UNION SELECT former FROM {ever(session, "base_former_names")}
                  WHERE {is_among(corpora)} AND kind = '{former_names.CORPUS}'"""
    )
    return sorted(name for (name,) in rows)


def erase_corpora(session: Session, corpora: list[int]) -> None:
    """The rows that belong to them are left for the sweep."""
    session.rows(f"DELETE FROM base_undo WHERE {_is_logged_for(corpora)}")
    _forget_unfinished_work(session)
    for table in ("base_changes", *(name for name, declared in OF_CORPORA.items() if declared.owner == "corpus_id")):
        session.rows(f"DELETE FROM {table} WHERE {is_among(corpora)}")


def erase_metrics(session: Session, metric_ids: list[int]) -> None:
    """Their scores are left for the sweep."""
    session.rows("DELETE FROM base_metrics WHERE list_contains($ids::INTEGER[], metric_id)", ids=metric_ids)


def erase_people(session: Session, corpora: list[int], names: list[str]) -> Counter[str]:
    """Returns what went from the present tables, by kind. The scores of their orderings are left for the sweep."""
    theirs = [entry for entry in history.entries(session, corpora) if not set(names).isdisjoint(entry.orderers)]
    _erase_from_file_names(session, corpora, names, theirs)
    for entry in theirs:
        if entry.undone and _renames_a_person(entry):  # first, since its rows give the name to someone's id
            _forget(session, entry)
    erased = _delete_their_rows(session, corpora, names)
    for entry in theirs:
        others = [name for name in entry.orderers if name not in names]
        if history.has_saved_rows(session, entry) or (entry.undone and others and not _renames_a_person(entry)):
            sql = "UPDATE base_changes SET orderers = $others::VARCHAR[] WHERE change_id = $id"
            session.rows(sql, others=others, id=entry.change)
        else:
            _forget(session, entry)
    if distinctive := list(filter(spelling.is_distinctive, names)):
        _scrub_history(session, corpora, distinctive)
    _forget_unfinished_work(session)
    return erased


def _forget(session: Session, entry: Change) -> None:
    for table in ("base_undo", "base_changes"):
        session.rows(f"DELETE FROM {table} WHERE change_id = $id", id=entry.change)


def _forget_unfinished_work(session: Session) -> None:
    """A checkpoint does not say what it was computed from."""
    session.rows("DELETE FROM base_checkpoints")


def _delete_their_rows(session: Session, corpora: list[int], names: list[str]) -> Counter[str]:
    orderers = f"SELECT orderer_id FROM {ever(session, 'base_orderers')} WHERE {is_among(corpora)}"
    ids = [number for (number,) in session.rows(f"{orderers} AND list_contains($names, name)", names=names)]
    erased: Counter[str] = Counter()
    for table in people.WITH_PEOPLE:
        condition = f"{people.is_theirs(table, ids)} AND {traces.texts_of(session, corpora)}"
        erased[str(DECLARED[table].logged_as)] = _delete(session, corpora, table, condition, names)
    _delete(session, corpora, "base_orderers", people.is_theirs("base_orderings", ids), names)  # by `orderer_id`
    is_former = f"{is_among(corpora)} AND kind = '{former_names.ORDERER}' AND list_contains($names, former)"
    _delete(session, corpora, "base_former_names", is_former, names)
    return erased


def _delete(session: Session, corpora: list[int], table: str, condition: str, names: list[str]) -> int:
    """Delete the slots that ever held a row with the condition, and all that the history keeps of them."""
    slot = f"{DECLARED[table].owner}, {DECLARED[table].part}"
    session.rows(
        f"""DELETE FROM base_undo WHERE {_is_logged_for(corpora)} AND table_name = '{table}'
            AND (owner_id, part) IN (SELECT ({slot}) FROM ({_slots_ever(session, table)}) WHERE {condition})""",
        names=names,
    )
    return session.value(f"DELETE FROM {table} WHERE {condition}", names=names)


def _slots_ever(session: Session, table: str) -> str:
    """A query for a table's rows, past and present. A slot that was saved as empty gives just its own columns."""
    declared = DECLARED[table]
    columns = [f"owner_id AS {declared.owner}"]
    for at, column in enumerate(declared.slot):
        value = "part" if len(declared.slot) == 1 else f"(part ->> {at})"
        columns.append(f'{value}{"::INTEGER" if column == "orderer_id" else ""} AS "{column}"')
    empty = f"SELECT {', '.join(columns)} FROM (FROM base_undo WHERE table_name = '{table}' AND saved IS NULL)"
    return f"FROM {ever(session, table)} UNION ALL BY NAME {empty}"


def _erase_from_file_names(session: Session, corpora: list[int], names: list[str], theirs: list[Change]) -> None:
    """A sheet is usually called after whoever filled it in.

    A name such as E1 may stand in another file's name by chance, so it counts only in the changes that were theirs.
    """
    anywhere = Names(filter(spelling.is_distinctive, names))
    in_their_changes = Names(filter(spelling.is_searchable, names))
    their_numbers = [entry.change for entry in theirs]
    for entry in history.entries(session, corpora):
        matcher = in_their_changes if entry.change in their_numbers else anywhere
        files = [ERASED if matcher.are_in(file) else file for file in entry.files]
        command = anywhere.erased_from(entry.command)
        if (files, command) != (entry.files, entry.command):
            sql = "UPDATE base_changes SET files = $files::VARCHAR[], command = $command WHERE change_id = $id"
            session.rows(sql, files=files, command=command, id=entry.change)

    brought = f"""SELECT owner_id FROM base_undo
                  WHERE table_name = 'base_texts' AND list_contains({their_numbers}::INTEGER[], change_id)"""
    sources = session.rows(
        f"""SELECT source, bool_or(text_id IN ({brought})) FROM {ever(session, "base_texts")}
            WHERE {is_among(corpora)} AND source IS NOT NULL GROUP BY source"""
    )
    named = [source for source, is_theirs in sources if (in_their_changes if is_theirs else anywhere).are_in(source)]
    session.rows(
        f"UPDATE base_texts SET source = '{ERASED}' WHERE {is_among(corpora)} AND list_contains($named, source)",
        named=named,
    )
    session.rows(
        f"""UPDATE base_undo SET saved = json_merge_patch(saved, '{json.dumps({"source": ERASED})}')
            WHERE {_is_logged_for(corpora)} AND table_name = 'base_texts'
              AND list_contains($named, saved ->> 'source')""",
        named=named,
    )


def _scrub_history(session: Session, corpora: list[int], names: list[str]) -> None:
    """Take the names out of earlier versions of notes and metadata, which no command could correct."""
    matcher = Names(names)
    for table, declared in OF_CORPORA.items():
        for column in declared.scrubbed:
            condition, words = traces.may_spell(f"(saved ->> '{column}')", names)
            saved = f"base_undo WHERE {_is_logged_for(corpora)} AND table_name = '{table}' AND {condition}"
            for row, value in session.rows(f"SELECT rowid, saved ->> '{column}' FROM {saved}", words=words):
                if matcher.are_in(value):
                    scrubbed = matcher.erased_from_json(value) if column == "meta" else matcher.erased_from(value)
                    sql = "UPDATE base_undo SET saved = json_merge_patch(saved, $patch) WHERE rowid = $row"
                    session.rows(sql, patch=json.dumps({column: scrubbed}), row=row)


def mend_digests(session: Session) -> None:
    """A text that comes back from the history with a name scrubbed from its metadata needs a new digest."""
    ids = [number for (number,) in session.rows(f"SELECT text_id FROM base_texts WHERE contains(meta, '{ERASED}')")]
    for number, text in contents.load_texts(session, ids).items():
        session.rows("UPDATE base_texts SET digest = $digest WHERE text_id = $id", digest=text_digest(text), id=number)
