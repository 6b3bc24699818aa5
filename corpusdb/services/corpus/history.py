"""Listing the changes to the corpora, and taking the last one back."""

from dataclasses import dataclass

from corpusdb.errors import InputError, NotFoundError
from corpusdb.services.workspace import Finding, Guard, Receipt, Risk, Workspace
from corpusdb.store import changes, corpora, history
from corpusdb.store.history import Change
from corpusdb.store.session import Session
from corpusdb.words import quoted, suggestion


@dataclass(frozen=True)
class History(Finding):
    """`changes` are newest first."""

    changes: list[Change]


@dataclass(frozen=True)
class Undone(Receipt):
    """`change` was taken back: what it removed or changed is restored, and what it added is gone."""

    corpus: str
    change: Change
    outdated_scores: int


def find_in_history(session: Session, name: str) -> list[int]:
    """The ids of the corpus with this name, and of removed ones that had it."""
    if ids := history.corpus_ids(session, name):
        return ids
    raise NotFoundError(f"There is no corpus {quoted(name)}. {suggestion(name, corpora.names(session))}")


def _entries(session: Session, corpus: str | None) -> list[Change]:
    return history.entries(session, None if corpus is None else find_in_history(session, corpus))


def log(workspace: Workspace, corpus: str | None) -> History:
    with workspace.store.reading() as session:
        return History(_entries(session, corpus))


def undo(workspace: Workspace, corpus: str | None, *, yes: bool, dry_run: bool) -> Undone:
    def change(session: Session, guard: Guard) -> Undone:
        last, purges = _last_change(session, corpus)
        sentence = f"This would undo change {last.change} ({last.command}), since the purge after it cannot be undone."
        guard(Risk(sentence, [(last.change, purge.change) for purge in purges], "`log` lists the changes"))
        history.take_back(session, last)
        if name := history.name_in_dispute(session):
            raise InputError(
                f"Another corpus is now called {quoted(name)}. Nothing was changed. Rename that one first."
            )
        return Undone(last.corpus, last, changes.sweep(session))

    with workspace.store.reading() as session:  # an older file has no history, and is not upgraded to be told so
        _last_change(session, corpus)
    return workspace.write(change, yes=yes, dry_run=dry_run)


def _last_change(session: Session, corpus: str | None) -> tuple[Change, list[Change]]:
    """The last change that can be undone, and the purges since."""
    purges: list[Change] = []
    for entry in _entries(session, corpus):
        if history.can_be_undone(session, entry):
            return entry, purges
        if not entry.undone:
            purges.append(entry)
    why = "A purge is for good." if purges else "`log` lists the changes that were recorded."
    raise NotFoundError(f"There is no change to undo. {why}")
