"""Checking a database, and bringing it to the current format."""

from dataclasses import dataclass

from corpusdb.command.declaration import Section, command
from corpusdb.command.result import Result, layout
from corpusdb.command.workspace import Workspace
from corpusdb.render.document import Document, summary
from corpusdb.words import count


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


@command(Section.UPKEEP)
def check(workspace: Workspace, *, repair: bool = False) -> Checked:
    """Verify the database.

    Args:
        repair: Drop the derived rows that are wrong, and nothing else.

    Example:
        >>> db.check().ok
        True
    """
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


@command(Section.UPKEEP)
def upgrade(workspace: Workspace) -> Upgraded:
    """Back the database up and migrate it, if its format is older.

    Example:
        >>> db.upgrade().backup is None  # it was current
        True
    """
    before, after, backup = workspace.store.upgrade()
    return Upgraded(workspace.store.shown, before, after, None if backup is None else str(backup))


@layout(Checked)
def _problems(found: Checked) -> Document:
    document = Document()
    document.keep("problems", found.problems)
    for problem in found.problems:
        document.say(f"{problem.table}: rows that {problem.problem}: {problem.rows:,}, such as {problem.example}.")
    if found.dropped:
        document.say(f"Dropped {count(found.dropped, 'derived row')}, to be computed again when needed.")
    remedies = {
        True: "`check --repair` drops the derived rows.",
        False: (
            "Rows of the corpus itself are never dropped: restore a backup, or export it and ingest it "
            "under a new name."
        ),
    }
    advice = " ".join(remedies[repairable] for repairable in dict.fromkeys(p.repairable for p in found.problems))
    return document.close(
        found,
        f"{found.database} is sound."
        if found.ok
        else f"{found.database} has {count(len(found.problems), 'problem')}. {advice}",
    )


@layout(Upgraded)
def _summary(found: Upgraded) -> Document:
    sentence = f"{found.database} has format {found.after}" + (
        " now." if found.backup else ", which is current. Nothing was changed."
    )
    return summary(found, "database", "before", "after", "backup").close(found, sentence)
