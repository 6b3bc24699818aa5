"""Checking a database, and bringing it to the current format."""

from dataclasses import dataclass

from corpusdb.command.result import Result
from corpusdb.command.workspace import Workspace


@dataclass(frozen=True)
class Problem:
    """`rows` of `table` are wrong in one way. --repair drops them if they are `repairable`."""

    table: str
    problem: str
    rows: int
    example: str
    repairable: bool


@dataclass(frozen=True)
class Checked(Result):
    """`problems` are those that remain after `dropped` derived rows were removed."""

    database: str
    ok: bool
    problems: list[Problem]
    dropped: int


@dataclass(frozen=True)
class Upgraded(Result):
    database: str
    before: str
    after: str
    backup: str | None


def check(workspace: Workspace, repair: bool) -> Checked:
    from corpusdb.store import integrity

    with workspace.monitor.progress("Checking", 0):
        with workspace.store.reading() as session:
            faults = integrity.faults(session)
        dropped = 0
        if faults and repair:
            with workspace.store.writing() as session:
                dropped, faults = integrity.repair(session), integrity.faults(session)
                session.outcome = "The repair was stored."
    return Checked(workspace.store.shown, not faults, [Problem(*fault) for fault in faults], dropped)


def upgrade(workspace: Workspace) -> Upgraded:
    before, after, backup = workspace.store.upgrade()
    return Upgraded(workspace.store.shown, before, after, None if backup is None else str(backup))
