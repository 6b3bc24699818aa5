"""Erasing people who withdraw, or a whole corpus: from the tables, the history and the file's bytes."""

from dataclasses import replace
from pathlib import Path

from corpusdb.errors import DatabaseError, NotFoundError
from corpusdb.metrics import fingerprints
from corpusdb.model import ORIGINAL, RB
from corpusdb.services.corpus.history import find_in_history
from corpusdb.services.corpus.remove import Removed
from corpusdb.services.gate import Guard, Risk, gone
from corpusdb.services.workspace import Workspace
from corpusdb.store import changes, contents, corpora, erasure, history, metrics, spelling, traces
from corpusdb.store.connection import Store
from corpusdb.store.session import Session
from corpusdb.words import count, listing, natural, quoted, suggestion

_LOGGED = ("texts", "orderings", "ratings", "preferences")


def purge(workspace: Workspace, name: str, orderers: list[str], *, yes: bool, dry_run: bool) -> Removed:
    """Without `orderers` the whole corpus goes. What was removed before, and is only in the history, can go too."""
    corpus_names: list[str] = []
    people: list[str] = []

    def change(session: Session, guard: Guard) -> Removed:
        ids = find_in_history(session, name)
        corpus_names[:] = erasure.corpus_names(session, ids)
        entry = history.begin(session, name, history.Cause("remove --purge"))
        if orderers:
            people[:] = _all_their_names(session, name, ids, orderers)
            removed = _erase_people(session, guard, name, ids, orderers, people)
        else:
            removed = _erase_corpus(session, guard, name, ids, corpus_names)
        counts = {"corpora": 1} if removed.whole else {}
        counts |= {kind: number for kind, number in removed.gone.items() if orderers or kind in _LOGGED}
        history.put(session, ids[-1], replace(entry, removed=counts))
        return removed

    removed = workspace.write(change, yes=yes, dry_run=dry_run, erase=True)
    backups = [str(path) for path in workspace.store.copies() if _may_hold(workspace, path, corpus_names, people)]
    warnings = [
        f"The backup {path} still holds what is erased here. Delete it, or run this purge with --db {path}."
        for path in backups
    ]
    return replace(removed, purged=True, backups=backups, warnings=[*removed.warnings, *warnings])


def _for_good(what: str) -> Risk:
    return Risk(f"This would erase {what} for good: `undo` cannot take it back.", [what], "--dry-run shows what goes")


def _erase_corpus(session: Session, guard: Guard, name: str, ids: list[int], all_names: list[str]) -> Removed:
    learnt = _learnt_from(session, ids, all_names)
    metric_names = listing(sorted(set(learnt.values())))
    guard(
        _for_good(f"the corpus {quoted(name)}" + (f" and what was learnt from it ({metric_names})" if learnt else ""))
    )
    outdated = changes.remove_corpus(session, corpus) if (corpus := corpora.find(session, name)) else 0
    numbers, session.losses = gone(session.losses), []  # the question above covers them
    erasure.erase_corpora(session, ids)
    erasure.erase_metrics(session, list(learnt))
    removed = Removed.counting(name, True, numbers, outdated + changes.sweep(session))
    note = f"A learnt metric holds words of its texts, so these go too: {metric_names}. Exported copies are left."
    return replace(removed, notes=[note] if learnt else [])


def _learnt_from(session: Session, ids: list[int], names: list[str]) -> dict[int, str]:
    """The name, by id, of each definition of a metric that `fit` learnt from these corpora."""
    learnt = {}
    for number, metric in metrics.learnt(session).items():
        if metric.fitted_on not in names:
            continue
        # Another corpus may have taken a name that this one once had.
        other = corpora.find(session, str(metric.fitted_on))
        if other and other.id not in ids:
            texts = contents.load_texts(session, [row.id for row in corpora.text_rows(session, other).values()])
            if any(fingerprints.is_among(text, metric.seen) for text in texts.values()):
                continue
        learnt[number] = metric.name
    return learnt


def _all_their_names(session: Session, corpus: str, ids: list[int], orderers: list[str]) -> list[str]:
    """After a purge, a name may be left only in free text. It can be purged again once that is corrected."""
    known = traces.people(session, ids) - {ORIGINAL, RB}
    for orderer in orderers:
        if orderer in known:
            continue
        in_free_text = traces.in_free_text(session, [orderer]) if spelling.is_distinctive(orderer) else ()
        is_miscased = orderer.casefold() in map(str.casefold, known)
        if is_miscased or not any(trace.corpus == corpus and trace.is_in_history for trace in in_free_text):
            advice = suggestion(orderer, sorted(known, key=natural))
            raise NotFoundError(
                f"Neither {quoted(corpus)} nor its history has anyone called {quoted(orderer)}. {advice}"
            )
    return erasure.with_other_names(session, ids, orderers)


def _erase_people(
    session: Session, guard: Guard, name: str, ids: list[int], given: list[str], people: list[str]
) -> Removed:
    others = [quoted(person) for person in people if person not in given]
    guard(_for_good(listing(map(quoted, given)) + (f" (also called {listing(others)})" if others else "")))
    erased = erasure.erase_people(session, ids, people)
    removed = Removed.counting(name, False, erased, changes.sweep(session))
    notes = []
    if short := [quoted(person) for person in people if not spelling.is_searchable(person)]:
        notes.append(
            f"File names, notes and metadata were not searched for {listing(short)}, since a number or a single "
            "letter may mean anything there."
        )
    warnings = _namesakes(session, ids, people) + _in_free_text(session, people)
    return replace(removed, notes=notes, warnings=warnings)


def _namesakes(session: Session, ids: list[int], people: list[str]) -> list[str]:
    warnings = []
    for number, other in traces.corpus_names(session).items():
        if number not in ids and not traces.people(session, [number]).isdisjoint(people):
            which = "corpus" if corpora.find(session, other) else "removed corpus"
            warnings.append(
                f"The {which} {quoted(other)} has someone of that name too, and was left as it is. If it is the same "
                "person, purge them there as well."
            )
    return warnings


def _in_free_text(session: Session, people: list[str]) -> list[str]:
    """A warning that lists where a name still stands. Only the user can judge whether it means the person."""
    places: dict[str, list[str]] = {}
    for trace in traces.in_free_text(session, list(filter(spelling.is_searchable, people))):
        what = f"an earlier version of {trace.what}" if trace.is_in_history else trace.what
        texts = places.setdefault(f"{what} in {quoted(trace.corpus)}" if trace.corpus else what, [])
        if trace.text is not None and trace.text not in texts:
            texts.append(trace.text)
    if not places:
        return []
    where = [
        f"{place} ({count(len(texts), 'text')}: {listing(texts, 3)})" if texts else place
        for place, texts in places.items()
    ]
    return [
        f"The name still stands in {'; '.join(where)}. Those were left as they are. To clear a note or metadata, "
        "correct it with `ingest --update` and purge the name again. The rest goes only with its whole corpus."
    ]


def _may_hold(workspace: Workspace, backup: Path, corpus_names: list[str], people: list[str]) -> bool:
    try:
        with Store(backup, workspace.monitor.tell).reading() as session:
            ids = [number for name in corpus_names for number in history.corpus_ids(session, name)]
            if not people:
                return bool(ids) and any(traces.has_content(session, number) for number in ids)
            return not traces.people(session, ids).isdisjoint(people)
    except DatabaseError:  # what cannot be read cannot be cleared
        return True
