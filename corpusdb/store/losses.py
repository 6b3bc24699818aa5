"""Reading what a change took away from the rows that it overwrote. `schema.py` declares what there is to lose."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from corpusdb.store import lazy_schema as schema
from corpusdb.store.declarations import Content
from corpusdb.store.session import Session
from corpusdb.store.undo import Snapshot

Successors = Mapping[int, Mapping[str, str]]  # for each text whose units have changed, the new id of each that stays


class Loss(NamedTuple):
    """Some things of one kind that went from one text, by one `person` if they have an author."""

    name: str
    noun: str
    text: str
    person: str | None
    needs_consent: bool
    number: int


def find(session: Session, snapshot: Snapshot, successors: Successors) -> list[Loss]:
    """What has gone from the `altered` slots.

    A row that lists units stays only if it lists their successors. So one that is unaltered is lost too, if other
    sentences have taken the ids that it lists.
    """
    overwritten = {table for (table,) in session.rows("SELECT DISTINCT table_name FROM altered WHERE fate <> 'added'")}
    session.rows("CREATE OR REPLACE TEMP TABLE successors (text_id INTEGER, had VARCHAR[], has VARCHAR[])")
    rows = [(text, list(units), list(units.values())) for text, units in successors.items()]
    session.insert("successors", "text_id had has", rows)
    losses: list[Loss] = []
    for table in snapshot.watched:
        for content in schema.DECLARED[table].contents:
            if table in overwritten or (successors and content.unit_lists):
                losses += _of_one_kind(session, snapshot, table, content)
    return losses


def _of_one_kind(session: Session, snapshot: Snapshot, table: str, content: Content) -> Iterator[Loss]:
    old = f"SELECT *, {content.is_peoples_work} AS is_peoples_work FROM old_{table} WHERE {content.rows}"
    for units in content.unit_lists:
        carried = f"list_transform({units}, lambda unit: has[list_position(had, unit)])"
        old = f"""SELECT o.* REPLACE (if(had IS NULL, {units}, {carried}) AS {units}) FROM ({old}) o
                  LEFT JOIN successors USING (text_id)"""
    if "unit" in content.identity:
        # A unit without a successor is known by its id, unless another unit has moved there.
        now = "coalesce(has[list_position(had, unit)], if(list_contains(has, unit), NULL, unit))"
        old = f"SELECT o.* REPLACE ({now} AS unit) FROM ({old}) o LEFT JOIN successors USING (text_id)"
    same = " AND ".join(f"new.{column} IS NOT DISTINCT FROM old.{column}" for column in content.identity)
    stays = f"EXISTS (FROM ({snapshot.watched[table]} AND {content.rows}) new WHERE {same})"
    texts = "old_base_texts UNION ALL FROM base_texts ANTI JOIN old_base_texts USING (text_id)"
    rows = session.rows(
        f"""SELECT t.name, person, needs_consent, count(*)
            FROM (SELECT text_id, {_author(table)} AS person,
                         is_peoples_work AND NOT {content.is_replaced} AS needs_consent
                  FROM ({old}) old WHERE NOT {stays})
            JOIN (FROM {texts if "base_texts" in snapshot.watched else "base_texts"}) t USING (text_id)
            GROUP BY text_id, t.name, person, needs_consent ORDER BY text_id, person"""
    )
    return (Loss(content.name, content.noun, *row) for row in rows)


def _author(table: str) -> str:
    column = next(iter(schema.DECLARED[table].person), None)
    if column == "orderer_id":
        return "(SELECT name FROM old_base_orderers o WHERE o.orderer_id = old.orderer_id)"
    return f"nullif({column}, '')" if column else "NULL::VARCHAR"
