"""A small corpus, and ways to look at and write its rows, for the tests of changes."""

import duckdb

from corpusdb.store import changes, corpora
from corpusdb.store.schema import OF_CORPORA

from helpers import AMPHORA, TORC, text

A = text("a", AMPHORA, {"E0": range(6), "E1": [0, 2, 1, 3, 4, 5]})
T = text("t", TORC, {"E0": range(4), "E1": [0, 2, 1, 3]})


def content(db):
    """Every row that `undo` must restore."""
    with duckdb.connect(str(db.path), read_only=True) as connection:
        return {table: connection.execute(f"FROM {table} ORDER BY ALL").fetchall() for table in OF_CORPORA}


def write(db, corpus="c", **what):
    with db._workspace.store.writing() as session:
        changes.apply(session, corpus, changes.Changes(corpora.get(session, corpus).centering, **what))
