"""The list of changes to the corpora. Every change is made inside `recording`, which also finds what it loses."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple

from corpusdb.model import ORIGINAL, RB
from corpusdb.store import lazy_schema as schema
from corpusdb.store import losses, undo
from corpusdb.store.session import Session
from corpusdb.words import natural

FATES = ("added", "changed", "removed")


class Cause(NamedTuple):
    """The command behind a change. Transactions with the same `run` make one change between them."""

    command: str
    files: Sequence[str] = ()
    run: str | None = None


@dataclass(frozen=True)
class Change:
    """A row of the view `history`. `time` is UTC, and `orderers` are the people and systems whose work it touched.

    `added`, `changed` and `removed` count corpora, texts, orderers, and each kind of thing that is said about a text.
    """

    change: int
    time: str
    corpus: str
    command: str
    files: list[str]
    orderers: list[str]
    added: dict[str, int]
    changed: dict[str, int]
    removed: dict[str, int]
    undone: bool = False


_NEXT_STEP = "(SELECT coalesce(max(step), 0) + 1 FROM base_changes)"
_ORDERERS = "(FROM base_orderers UNION FROM old_base_orderers)"  # before the change and after it


@contextmanager
def recording(
    session: Session, corpus_id: int, touched: undo.Touched, cause: Cause, successors: losses.Successors | None = None
) -> Iterator[None]:
    """Enter what the block does to a corpus in the history, and add what it loses to the session's `losses`.

    `successors` says which units stay, and under which ids, in the texts whose units change.
    """
    snapshot = undo.Snapshot(session, corpus_id, touched)
    name_before = _name(session, corpus_id)
    yield
    name = _name(session, corpus_id) or name_before or ""
    entry = _continued(session, corpus_id, cause) or begin(session, name, cause)
    if not snapshot.find_changes(entry.change):
        return
    session.losses += losses.find(session, snapshot, successors or {})
    snapshot.save(entry.change)
    counts = {fate: Counter(getattr(entry, fate)) for fate in FATES}
    for fate, what, number in _counts(session):
        counts[fate] += Counter({what: number})
    people = {*entry.orderers, *_people(session)} - {ORIGINAL, RB, ""}
    added, changed, removed = (dict(counts[fate]) for fate in FATES)
    entry = replace(entry, orderers=sorted(people, key=natural), added=added, changed=changed, removed=removed)
    put(session, corpus_id, entry, cause.run)


def _counts(session: Session) -> list[tuple[str, str, int]]:
    """How many things of each kind were added, changed and removed, by the table `altered`."""
    conditions = {
        "base_corpora": "true",
        **dict.fromkeys(schema.ABOUT_TEXTS, "true"),
        "base_orderings": f"part NOT IN (SELECT orderer_id::VARCHAR FROM {_ORDERERS} WHERE name = '{ORIGINAL}')",
        "base_orderers": "fate = 'changed'",  # an orderer comes and goes with their orderings
    }
    counts = [
        f"""SELECT fate, '{schema.DECLARED[table].logged_as}', count(*) FROM altered
            WHERE table_name = '{table}' AND {condition} GROUP BY fate"""
        for table, condition in conditions.items()
    ]
    rewritten = tuple(table for table in schema.TEXT_ITSELF if table != "base_layers")
    counts[1:1] = [
        "SELECT fate, 'texts', count(*) FROM whole_texts GROUP BY fate",
        f"""SELECT 'changed', 'texts', count(DISTINCT owner_id) FROM altered ANTI JOIN whole_texts USING (owner_id)
            WHERE table_name IN {rewritten}""",
    ]
    whole_texts = "FROM altered WHERE table_name = 'base_texts' AND fate <> 'changed'"
    return session.rows(f"WITH whole_texts AS ({whole_texts}) {' UNION ALL '.join(counts)}")


def _people(session: Session) -> list[str]:
    """Everyone whom the `altered` slots name."""
    names = [f"SELECT name FROM {_ORDERERS} WHERE orderer_id IN ({_altered('base_orderers', 'owner_id')})"]
    for table in schema.ABOUT_TEXTS:
        declared = schema.DECLARED[table]
        for column in declared.person:
            value = "part" if len(declared.slot) == 1 else f"part ->> {declared.slot.index(column)}"
            people = f"SELECT {value} FROM ({_altered(table, 'DISTINCT part')})"
            if column == "orderer_id":
                people = f"SELECT name FROM {_ORDERERS} WHERE orderer_id::VARCHAR IN ({people})"
            names.append(people)
    return [name for (name,) in session.rows(" UNION ".join(names)) if name]


def _altered(table: str, columns: str) -> str:
    return f"SELECT {columns} FROM altered WHERE table_name = '{table}'"


def _name(session: Session, corpus_id: int) -> str | None:
    return session.value("SELECT name FROM base_corpora WHERE corpus_id = $id", id=corpus_id)


def begin(session: Session, corpus: str, cause: Cause) -> Change:
    """The next entry, with nothing counted yet."""
    number = session.value("SELECT coalesce(max(change_id), 0) + 1 FROM base_changes")
    now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S")
    return Change(number, now, corpus, cause.command, list(cause.files), [], {}, {}, {})


def put(session: Session, corpus_id: int, entry: Change, run: str | None = None) -> None:
    session.rows("DELETE FROM base_changes WHERE change_id = $id", id=entry.change)
    row = vars(entry) | {"corpus_id": corpus_id, "run": run}
    row["change_id"] = row.pop("change")
    for key in (*FATES, "files", "orderers"):
        row[key] = json.dumps(row[key])
    values = [f"${key}::JSON::VARCHAR[]" if key in ("files", "orderers") else f"${key}" for key in row]
    session.rows(f"INSERT INTO base_changes (step, {', '.join(row)}) SELECT {_NEXT_STEP}, {', '.join(values)}", **row)
    if run is None:
        session.outcome = f"Change {entry.change} ({entry.command}) was stored."


def _continued(session: Session, corpus_id: int, cause: Cause) -> Change | None:
    """The corpus's last entry, if it is of the same run."""
    if cause.run is None:
        return None
    last = "SELECT arg_max(change_id, step) FROM base_changes WHERE corpus_id = $id AND NOT undone"
    same = f"SELECT change_id FROM base_changes WHERE change_id = ({last}) AND run = $run"
    return next(iter(_entries(session, f"change IN ({same})", id=corpus_id, run=cause.run)), None)


def _entries(session: Session, condition: str, **parameters: object) -> list[Change]:
    rows = session.rows(
        f"""SELECT change, time::VARCHAR, corpus, command, files, orderers, added, changed, removed, undone
            FROM history WHERE {condition} ORDER BY change DESC""",
        **parameters,
    )
    return [
        Change(*head, json.loads(added), json.loads(changed), json.loads(removed), undone)  # type: ignore[call-arg]
        for *head, added, changed, removed, undone in rows
    ]


def corpus_ids(session: Session, name: str) -> list[int]:
    """The corpus that has this name, and those that had it when they were removed or undone."""
    rows = session.rows(
        """SELECT corpus_id FROM base_corpora WHERE name = $name
           UNION
           SELECT corpus_id FROM base_changes ANTI JOIN base_corpora USING (corpus_id)
           GROUP BY corpus_id HAVING arg_max(corpus, step) = $name""",
        name=name,
    )
    return sorted(number for (number,) in rows)


def entries(session: Session, corpus_ids: list[int] | None = None) -> list[Change]:
    """The changes to these corpora, or to all. Newest first."""
    if corpus_ids is None:
        return _entries(session, "true")
    theirs = "SELECT change_id FROM base_changes WHERE list_contains($ids, corpus_id)"
    return _entries(session, f"change IN ({theirs})", ids=corpus_ids)


def latest_first(session: Session, changes: list[Change]) -> list[Change]:
    """By when each was last made, undone or redone."""
    steps: dict[int, int] = dict(session.rows("SELECT change_id, step FROM base_changes"))
    return sorted(changes, key=lambda entry: -steps[entry.change])


def has_saved_rows(session: Session, entry: Change) -> bool:
    """Whether it can be undone or redone. A purge keeps no rows, and drops those of its corpus's earlier changes."""
    return bool(session.value("SELECT 1 FROM base_undo WHERE change_id = $id LIMIT 1", id=entry.change))


def _standing_beside(entry: Change) -> str:
    """A query for the other changes to the same corpus that can be undone."""
    return f"""SELECT change_id FROM base_changes
               WHERE corpus_id = (SELECT corpus_id FROM base_changes WHERE change_id = {entry.change})
                 AND change_id <> {entry.change} AND NOT undone AND change_id IN (SELECT change_id FROM base_undo)"""


def since_undone(session: Session, entry: Change) -> tuple[list[int], list[int]]:
    """The changes to its corpus that were undone after this one was, and those that were made or redone."""
    then = set(session.value("SELECT rests_on FROM base_changes WHERE change_id = $id", id=entry.change))
    now = {number for (number,) in session.rows(_standing_beside(entry))}
    undone = {number for (number,) in session.rows("SELECT change_id FROM base_changes WHERE undone")}
    return sorted(then & undone), sorted(now - then)


def reverse(session: Session, entry: Change) -> None:
    """Undo a change that stands, or redo one that is undone."""
    undo.exchange(session, entry.change)
    rests_on = "NULL" if entry.undone else f"(SELECT coalesce(list(change_id), []) FROM ({_standing_beside(entry)}))"
    changed = f"undone = NOT undone, step = {_NEXT_STEP}, rests_on = {rests_on}"
    session.rows(f"UPDATE base_changes SET {changed} WHERE change_id = $id", id=entry.change)
    session.outcome = f"Change {entry.change} ({entry.command}) was {'redone' if entry.undone else 'undone'}."


def has_repeated_names(session: Session) -> bool:
    """Whether a corpus has two texts or orderers of one name, as when a redone change and a later one both add it."""
    from corpusdb.store import keys  # it loads SQLAlchemy

    return any(keys.faults(session, ("base_texts", "base_orderers")))


def name_in_dispute(session: Session) -> str | None:
    """A name that two corpora have, as they can once a change is undone or redone."""
    return session.value("SELECT name FROM base_corpora GROUP BY name HAVING count(*) > 1")
