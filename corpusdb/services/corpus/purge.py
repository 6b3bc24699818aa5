"""Erasing people who withdraw, or a whole corpus: from the tables, the history and the file's bytes."""

from dataclasses import replace
from pathlib import Path

from corpusdb.errors import DatabaseError, NotFoundError
from corpusdb.model import ORIGINAL
from corpusdb.services.corpus.history import find_in_history
from corpusdb.services.corpus.remove import Loss, Removed, what_goes
from corpusdb.services.workspace import Guard, Risk, Workspace
from corpusdb.store import changes, corpora, erasure, history
from corpusdb.store.connection import Store
from corpusdb.store.session import Session
from corpusdb.words import count, listing, natural, quoted, suggestion


def purge(workspace: Workspace, name: str, orderers: list[str], *, yes: bool, dry_run: bool) -> Removed:
    """Without `orderers` the whole corpus goes. What was removed before, and is only in the history, can go too."""
    corpus_names: list[str] = []
    people: list[str] = []

    def change(session: Session, guard: Guard) -> Removed:
        ids = find_in_history(session, name)
        corpus_names[:] = erasure.corpus_names(session, ids)
        people[:] = _all_their_names(session, name, ids, orderers)
        guard(_for_good(name, orderers, people))
        entry = history.begin(session, name, history.Cause("remove --purge"))
        removed = _erase_people(session, name, ids, people) if orderers else _erase_corpus(session, name, ids)
        counts = {
            "corpora": int(removed.whole),
            "texts": removed.texts,
            "orderings": removed.orderings,
            "ratings": removed.ratings,
        }
        history.put(session, ids[-1], replace(entry, removed={key: n for key, n in counts.items() if n}))
        return removed

    removed = workspace.write(change, yes=yes, dry_run=dry_run, erase=True)
    backups = [str(path) for path in workspace.store.copies() if _may_hold(workspace, path, corpus_names, people)]
    warnings = [f"The backup {path} still holds what is erased here. Delete it, or purge it too." for path in backups]
    return replace(removed, purged=True, backups=backups, warnings=[*removed.warnings, *warnings])


def _for_good(corpus: str, orderers: list[str], all_names: list[str]) -> Risk:
    what = listing(map(quoted, orderers)) if orderers else f"the corpus {quoted(corpus)}"
    if others := [quoted(name) for name in all_names if name not in orderers]:
        what += f" (also called {listing(others)})"
    return Risk(f"This would erase {what} for good: `undo` cannot take it back.", [what], "--dry-run shows what goes")


def _all_their_names(session: Session, corpus: str, ids: list[int], orderers: list[str]) -> list[str]:
    known = erasure.people(session, ids) - {ORIGINAL}
    for orderer in orderers:
        if orderer not in known:
            advice = suggestion(orderer, sorted(known, key=natural))
            raise NotFoundError(
                f"Neither {quoted(corpus)} nor its history has anyone called {quoted(orderer)}. {advice}"
            )
    return erasure.with_former_names(session, ids, orderers)


def _erase_corpus(session: Session, name: str, ids: list[int]) -> Removed:
    corpus = corpora.find(session, name)
    loss = what_goes(session, corpus, [], []) if corpus else Loss([], [], [])
    erasure.erase_corpora(session, ids)
    return Removed(name, True, len(loss.texts), len(loss.orderings), changes.sweep(session), len(loss.ratings))


def _erase_people(session: Session, name: str, ids: list[int], people: list[str]) -> Removed:
    erased = erasure.erase_people(session, ids, people)
    warnings = []
    if texts := erasure.texts_that_mention(session, ids, people):
        warnings.append(
            f"The name still stands in the id, the metadata or a note of {count(len(texts), 'text')} "
            f"({listing(texts, 3)}). Those were left as they are."
        )
    for other in corpora.names(session):
        if other != name and not erasure.people(session, history.corpus_ids(session, other)).isdisjoint(people):
            warnings.append(f"The corpus {quoted(other)} has someone of that name too, and was left as it is.")
    return Removed(name, False, 0, erased.orderings, changes.sweep(session), erased.ratings, warnings=warnings)


def _may_hold(workspace: Workspace, backup: Path, corpus_names: list[str], people: list[str]) -> bool:
    try:
        with Store(backup, workspace.monitor.tell).reading() as session:
            ids = [number for name in corpus_names for number in history.corpus_ids(session, name)]
            if not ids or not people:
                return bool(ids)
            return not erasure.people(session, ids).isdisjoint(people)
    except DatabaseError:  # what cannot be read cannot be cleared
        return True
