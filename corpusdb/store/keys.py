"""The keys of the metadata, enforced here because the database does not know them."""

import functools
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from duckdb_sqlalchemy import Dialect
from sqlalchemy import ColumnElement, ForeignKeyConstraint, Table, UniqueConstraint, and_, exists, func, select

from corpusdb.store.schema import DECLARED, metadata
from corpusdb.store.session import Session


class Fault(NamedTuple):
    """Rows that are wrong in one way. Those of a `derived` table can be dropped and computed again."""

    table: str
    problem: str
    rows: int
    example: str
    derived: bool


def _sql(statement: Any) -> str:
    return str(statement.compile(dialect=Dialect(), compile_kwargs={"literal_binds": True}))


def _is_derived(table: Table) -> bool:
    return table.info["derived"]


def _references() -> Iterator[tuple[Table, ForeignKeyConstraint, ColumnElement[bool]]]:
    """Each foreign key, parents' first, with the condition that holds for a row that breaks it."""
    for table in metadata.sorted_tables:
        for key in sorted(table.foreign_key_constraints, key=lambda key: key.referred_table.name):
            yield table, key, ~exists().where(and_(*(link.parent == link.column for link in key.elements)))


def _unique_keys() -> Iterator[tuple[Table, list[Any]]]:
    for table in metadata.sorted_tables:
        for key in (table.primary_key, *(c for c in table.constraints if isinstance(c, UniqueConstraint))):
            if len(key):
                yield table, list(key)


@functools.cache
def _cascade() -> list[tuple[str, bool]]:
    """The statements that delete rows without a parent, each with whether its table is derived."""
    return [(_sql(table.delete().where(broken)), _is_derived(table)) for table, _, broken in _references()]


def delete_orphans(session: Session, derived_only: bool = False) -> int:
    """Cascade deletions, and return how many derived rows went."""
    deleted = 0
    for statement, is_derived in _cascade():
        if is_derived:
            deleted += session.value(statement)
        elif not derived_only:
            session.rows(statement)
    return deleted


def delete_repeated_results(session: Session) -> int:
    """Drop every copy of a derived row that stands twice, since nothing says which one is right."""
    deleted = 0
    for table, key in _unique_keys():
        if _is_derived(table):
            same = f"count(*) OVER (PARTITION BY {', '.join(column.name for column in key)})"
            repeated = f"SELECT rowid FROM {table.name} QUALIFY {same} > 1"
            deleted += session.value(f"DELETE FROM {table.name} WHERE rowid IN ({repeated})")
    return deleted


def faults(session: Session, tables: Collection[str] = DECLARED) -> Iterator[Fault]:
    checks = [
        (table, "repeat a key", select(*key).group_by(*key).having(func.count() > 1)) for table, key in _unique_keys()
    ]
    checks += [
        (table, f"refer to no row of {key.referred_table.name}", select(*key.columns).where(broken))
        for table, key, broken in _references()
    ]
    for table, problem, statement in checks:
        if table.name in tables:
            yield from faulty_rows(session, table.name, problem, _sql(statement))


def faulty_rows(session: Session, table: str, problem: str, rows: str) -> Iterator[Fault]:
    """A fault if the query `rows` finds any."""
    for number, example in session.rows(f"SELECT count(*), min(bad)::VARCHAR FROM ({rows}) bad HAVING count(*) > 0"):
        yield Fault(table, problem, number, example[:200], _is_derived(metadata.tables[table]))
