"""Listing the changes to the corpora, taking the last one back, and making it again."""

from dataclasses import replace

from corpusdb.command.declaration import Section, command
from corpusdb.command.gate import Guard, Risk
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, NotFoundError
from corpusdb.services.corpus.history.result import History, Redone, Undone
from corpusdb.store import changes, corpora, erasure, history
from corpusdb.store import undo as saved_rows
from corpusdb.store.history import Change
from corpusdb.store.session import Session
from corpusdb.words import count, listing, quoted, suggestion

_SEE_LOG = "`log` lists the changes"


def find_in_history(session: Session, name: str) -> list[int]:
    """The ids of the corpus with this name, and of removed ones that had it."""
    if ids := history.corpus_ids(session, name):
        return ids
    raise NotFoundError(f"There is no corpus {quoted(name)}. {suggestion(name, corpora.names(session))}")


def _entries(session: Session, corpus: str | None) -> list[Change]:
    return history.entries(session, None if corpus is None else find_in_history(session, corpus))


@command(Section.UPKEEP)
def log(workspace: Workspace, corpus: str | None = None) -> History:
    """List the changes to the corpora, newest first.

    The view `history` has the same rows.

    Args:
        corpus: Only the changes to this corpus, which may have been removed.

    Example:
        >>> db.log("demo").changes[-1].added["texts"]
        16
    """
    with workspace.store.reading() as session:
        return History(_entries(session, corpus))


@command(Section.UPKEEP)
def undo(workspace: Workspace, corpus: str | None = None, *, yes: bool = False, dry_run: bool = False) -> Undone:
    """Take the last change back.

    Run again, it takes back the one before. Nothing is lost: `redo` brings a change back.

    Args:
        corpus: The last change to this corpus, whatever has happened to others since.
        yes: Consent to passing over a purge, which cannot be undone, to another corpus's last change.
        dry_run: Say what would change, and change nothing.

    Example:
        >>> removed = db.remove("demo", texts="cup", yes=True)
        >>> db.undo().change.removed["texts"]
        1
    """

    def in_transaction(session: Session, guard: Guard) -> Undone:
        last, purges = _to_undo(session, corpus)
        which = f"change {last.change} ({last.command}) to {quoted(last.corpus)}"
        sentence = f"This would undo {which}, since the purge after it cannot be undone."
        guard(Risk(sentence, [(last.change, purge.change) for purge in purges], _SEE_LOG))
        return Undone(last.corpus, last, _reverse(session, last))

    with workspace.store.reading() as session:  # an older file is not upgraded to be told that there is nothing
        _to_undo(session, corpus)
    return workspace.write(in_transaction, yes=yes, dry_run=dry_run)


@command(Section.UPKEEP)
def redo(
    workspace: Workspace,
    corpus: str | None = None,
    *,
    change: int | None = None,
    yes: bool = False,
    dry_run: bool = False,
) -> Redone:
    """Take the last `undo` back.

    Args:
        corpus: The change to this corpus that was undone last.
        change: Redo the change that has this number in `log`.
        yes: Consent to redoing a change on top of others that were made since.
        dry_run: Say what would change, and change nothing.

    Example:
        >>> undone = db.undo()
        >>> db.redo().change.change == undone.change.change
        True
    """

    def in_transaction(session: Session, guard: Guard) -> Redone:
        entry = _to_redo(session, corpus, change)
        undone_since, made_since = history.since_undone(session, entry)
        if undone_since:
            raise InputError(
                f"Change {entry.change} was made on top of change {undone_since[0]}, which is undone. Nothing was "
                f"changed. Run `redo --change {undone_since[0]}` first."
            )
        if in_the_way := saved_rows.overlap(session, entry.change, made_since):
            raise _conflict(entry, in_the_way)
        later = count(len(made_since), "later change")
        sentence = f"This would redo change {entry.change} ({entry.command}) on top of {later}."
        guard(Risk(sentence, [(entry.change, other) for other in made_since], _SEE_LOG))
        outdated = _reverse(session, entry)
        if made_since and history.has_repeated_names(session):
            raise _conflict(entry, made_since)
        return Redone(entry.corpus, replace(entry, undone=False), outdated)

    with workspace.store.reading() as session:
        _to_redo(session, corpus, change)
    return workspace.write(in_transaction, yes=yes, dry_run=dry_run)


def _reverse(session: Session, entry: Change) -> int:
    """Returns how many stored results no longer hold."""
    history.reverse(session, entry)
    if name := history.name_in_dispute(session):
        raise InputError(f"Another corpus is now called {quoted(name)}. Nothing was changed. Rename that one first.")
    erasure.mend_digests(session)
    return changes.sweep(session)


def _to_undo(session: Session, corpus: str | None) -> tuple[Change, list[Change]]:
    """The last change that can be undone, and the later ones that a purge has made final."""
    purges: list[Change] = []
    for entry in history.latest_first(session, _entries(session, corpus)):
        if entry.undone:
            continue
        if history.has_saved_rows(session, entry):
            return entry, purges
        purges.append(entry)
    if purges:
        raise NotFoundError(
            f"There is no change to undo: the history of {quoted(purges[0].corpus)} stops at the purge in change "
            f"{purges[0].change}. A purge is for good, and drops the rows that were saved before it."
        )
    raise NotFoundError(f"There is no change to undo. {_SEE_LOG} that were recorded.")


def _to_redo(session: Session, corpus: str | None, number: int | None) -> Change:
    """The change with this number, or else the one that was undone last."""
    undone = [entry for entry in _entries(session, corpus) if entry.undone and number in (None, entry.change)]
    for entry in history.latest_first(session, undone):
        if history.has_saved_rows(session, entry):
            return entry
    if undone:
        raise NotFoundError(
            f"Change {undone[0].change} cannot be redone, since its rows were purged or never kept. Run its command "
            f"again: {undone[0].command} {listing(undone[0].files)}".strip()
        )
    problem = "There is no change to redo." if number is None else f"There is no undone change {number}."
    raise NotFoundError(f"{problem} {_SEE_LOG}, and marks those that are undone.")


def _conflict(entry: Change, others: list[int]) -> InputError:
    which = f"change {others[0]} has" if len(others) == 1 else f"changes {listing(others)} have"
    return InputError(
        f"Change {entry.change} ({entry.command}) cannot be redone now, since {which} altered the same things. Nothing "
        f"was changed, and its rows are kept. To get them back, `undo` up to change {others[0]}, and then run "
        f"`redo --change {entry.change}`."
    )
