"""The list of changes to the corpora."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple

from corpusdb.model import ORIGINAL
from corpusdb.store import undo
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
    """A row of the view `history`. `time` is UTC, and `orderers` are those whose orderings or ratings it touched.

    `added`, `changed` and `removed` count corpora, texts, orderings, ratings, pair_scores and orderers.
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


_EVER_ORDERERS = "(FROM base_orderers UNION FROM old_base_orderers)"
_COUNTS = f"""
    WITH whole_texts AS (FROM altered WHERE table_name = 'base_texts' AND fate <> 'changed')
    SELECT fate, 'corpora', count(*) FROM altered WHERE table_name = 'base_corpora' GROUP BY fate
    UNION ALL
    SELECT fate, 'texts', count(*) FROM whole_texts GROUP BY fate
    UNION ALL
    SELECT 'changed', 'texts', count(DISTINCT owner_id) FROM altered ANTI JOIN whole_texts USING (owner_id)
    WHERE table_name IN {undo.TEXT_CONTENT}
    UNION ALL
    SELECT fate, 'orderings', count(*) FROM altered WHERE table_name = 'base_orderings'
        AND part NOT IN (SELECT orderer_id::VARCHAR FROM {_EVER_ORDERERS} WHERE name = '{ORIGINAL}') GROUP BY fate
    UNION ALL
    SELECT fate, 'ratings', count(*) FROM altered WHERE table_name = 'base_ratings' GROUP BY fate
    UNION ALL
    SELECT fate, 'pair_scores', count(*) FROM altered WHERE table_name = 'base_pair_scores' GROUP BY fate
    UNION ALL
    SELECT fate, 'orderers', count(*) FROM altered
    WHERE table_name = 'base_orderers' AND fate = 'changed' GROUP BY fate"""
_PEOPLE = f"""
    SELECT name FROM {_EVER_ORDERERS}
    WHERE orderer_id::VARCHAR IN (SELECT part FROM altered WHERE table_name = 'base_orderings')
       OR orderer_id IN (SELECT owner_id FROM altered WHERE table_name = 'base_orderers')
    UNION
    SELECT part ->> 0 FROM (SELECT DISTINCT part FROM altered WHERE table_name = 'base_ratings')"""


@contextmanager
def recording(session: Session, corpus_id: int, touched: undo.Touched, cause: Cause) -> Iterator[None]:
    """Enter what the block does to a corpus in the history, unless that comes to nothing."""
    snapshot = undo.Snapshot(session, corpus_id, touched)
    name_before = _name(session, corpus_id)
    yield
    name = _name(session, corpus_id) or name_before or ""
    entry = _continued(session, corpus_id, cause) or begin(session, name, cause)
    if not snapshot.find_changes(entry.change):
        return
    snapshot.save(entry.change)
    counts = {fate: Counter(getattr(entry, fate)) for fate in FATES}
    for fate, what, number in session.rows(_COUNTS):
        counts[fate] += Counter({what: number})
    people = {*entry.orderers, *(name for (name,) in session.rows(_PEOPLE))} - {ORIGINAL, ""}
    added, changed, removed = (dict(counts[fate]) for fate in FATES)
    entry = replace(entry, orderers=sorted(people, key=natural), added=added, changed=changed, removed=removed)
    put(session, corpus_id, entry, cause.run)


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
    session.rows(f"INSERT INTO base_changes ({', '.join(row)}) VALUES ({', '.join(values)})", **row)


def _continued(session: Session, corpus_id: int, cause: Cause) -> Change | None:
    """The corpus's last entry, if it is of the same run."""
    if cause.run is None:
        return None
    last = "SELECT max(change_id) FROM base_changes WHERE corpus_id = $id AND NOT undone"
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
    """The corpus that has this name, and those that had it when they were removed."""
    rows = session.rows(
        """SELECT corpus_id FROM base_corpora WHERE name = $name
           UNION
           SELECT corpus_id FROM base_changes ANTI JOIN base_corpora USING (corpus_id)
           GROUP BY corpus_id HAVING arg_max(corpus, change_id) = $name""",
        name=name,
    )
    return sorted(number for (number,) in rows)


def entries(session: Session, corpus_ids: list[int] | None = None) -> list[Change]:
    """The changes to these corpora, or to all. Newest first."""
    if corpus_ids is None:
        return _entries(session, "true")
    theirs = "SELECT change_id FROM base_changes WHERE list_contains($ids, corpus_id)"
    return _entries(session, f"change IN ({theirs})", ids=corpus_ids)


def can_be_undone(session: Session, entry: Change) -> bool:
    """False for a purge, which keeps nothing, and for what has been undone already."""
    return bool(session.value("SELECT 1 FROM base_undo WHERE change_id = $id LIMIT 1", id=entry.change))


def take_back(session: Session, entry: Change) -> None:
    undo.restore(session, entry.change)
    session.rows("UPDATE base_changes SET undone = true WHERE change_id = $id", id=entry.change)


def name_in_dispute(session: Session) -> str | None:
    """A name that two corpora have, as they can once a removal or a renaming is taken back."""
    return session.value("SELECT name FROM base_corpora GROUP BY name HAVING count(*) > 1")
