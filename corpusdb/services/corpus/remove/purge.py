"""Erasing people who withdraw, or a whole corpus: from the tables, the history and the file's bytes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from corpusdb.coherence.metrics import fingerprints
from corpusdb.command.gate import Guard, Risk, gone
from corpusdb.command.workspace import Workspace
from corpusdb.errors import DatabaseError, NotFoundError
from corpusdb.judgements import KINDS
from corpusdb.model import ORIGINAL, RB
from corpusdb.services.corpus.history import find_in_history
from corpusdb.services.corpus.remove.removal import Removed
from corpusdb.store import changes, contents, corpora, erasure, history, metrics, spelling, traces
from corpusdb.store.connection import Store
from corpusdb.store.session import Session
from corpusdb.words import count, listing, natural, quoted, suggestion


@dataclass(frozen=True)
class _Target:
    """What a purge erases: some `people`, or else all, of the corpora with these `ids`. Former names count too."""

    ids: tuple[int, ...]
    corpus_names: tuple[str, ...]
    people: tuple[str, ...]

    def ids_in(self, session: Session) -> list[int]:
        """The corpora's ids in a copy of the database. Since it was made, another may have taken a name."""
        named = {number for name in self.corpus_names for number in history.corpus_ids(session, name)}
        return sorted(named.intersection(self.ids))


def purge(workspace: Workspace, name: str, orderers: list[str], *, yes: bool, dry_run: bool) -> Removed:
    """Without `orderers` the whole corpus goes. What was removed before, and is only in the history, can go too."""
    store = workspace.store
    holding = cache(lambda target: [path for path in store.copies() if _may_hold(workspace, path, target)])
    targets: list[_Target] = []  # the change is made again after the user was asked

    def change(session: Session, guard: Guard) -> Removed:
        ids = find_in_history(session, name)
        people = _all_their_names(session, name, ids, orderers) if orderers else []
        targets.append(target := _Target(tuple(ids), tuple(erasure.corpus_names(session, ids)), tuple(people)))
        removed, sentences = _erase(session, name, target, orderers)
        if backups := [path.name for path in holding(target) if store.is_backup(path)]:
            sentences.append(f"The same goes from the backup {listing(backups)}, which is upgraded for that.")
        question = " ".join(sentences)
        guard(Risk(question, [question], "--dry-run shows what goes"))
        return removed

    removed = workspace.write(change, yes=yes, dry_run=dry_run, erase=True)
    target, notes, left = targets[-1], list(removed.notes), []
    for path in holding(target):
        if not store.is_backup(path) or not (dry_run or _purge_backup(workspace, path, target)):
            left.append(str(path))
        else:
            notes.append(f"The backup {path.name} {'would be' if dry_run else 'was'} purged too.")
    warnings = [
        f"The copy {path} still holds what is erased here. Delete it, or run this purge with --db {path}."
        for path in left
    ]
    return replace(removed, purged=True, backups=left, notes=notes, warnings=[*removed.warnings, *warnings])


def _purge_backup(workspace: Workspace, path: Path, target: _Target) -> bool:
    """False if the file is damaged, read-only or in use."""
    try:
        with Store(path, workspace.monitor.tell).erasing() as session:
            ids = target.ids_in(session)
            _erase(session, traces.corpus_names(session)[ids[-1]], replace(target, ids=tuple(ids)), target.people)
    except DatabaseError:
        return False
    return True


def _erase(session: Session, name: str, target: _Target, given: Sequence[str]) -> tuple[Removed, list[str]]:
    """Erase the target, and log that. Also gives the sentences that ask for consent."""
    entry = history.begin(session, name, history.Cause("remove --purge"))
    if target.people:
        removed, sentences = _erase_people(session, name, target, given)
    else:
        removed, sentences = _erase_corpus(session, name, target)
    counts = {"corpora": 1} | _logged(removed.gone) if removed.whole else removed.gone
    history.put(session, target.ids[-1], replace(entry, removed=counts))
    return removed, sentences


def _logged(numbers: Mapping[str, int]) -> dict[str, int]:
    kinds = ("texts", "orderings", *(kind.name for kind in KINDS))
    return {kind: numbers[kind] for kind in kinds if numbers.get(kind)}


def _things(numbers: Mapping[str, int]) -> str:
    """'2 orderings and 1 attention check'."""
    return listing([count(n, kind.replace("_", " ").removesuffix("s")) for kind, n in numbers.items() if n], 20)


def _erase_corpus(session: Session, name: str, target: _Target) -> tuple[Removed, list[str]]:
    learnt = _learnt_from(session, target)
    metric_names = listing(sorted(set(learnt.values())))
    outdated = changes.remove_corpus(session, corpus) if (corpus := corpora.find(session, name)) else 0
    numbers, session.losses = gone(session.losses), []  # the purge's own question covers them
    erasure.erase_corpora(session, list(target.ids))
    erasure.erase_metrics(session, list(learnt))
    removed = Removed.counting(name, True, numbers, outdated + changes.sweep(session))
    what = f"the corpus {quoted(name)}" + (f" and what was learnt from it ({metric_names})" if learnt else "")
    things = _things(_logged(numbers)) or "what was removed"
    sentence = f"This would erase {what} for good: {things}, with all its history. `undo` cannot take it back."
    note = f"A learnt metric holds words of its texts, so these go too: {metric_names}. Exported copies are left."
    return replace(removed, notes=[note] if learnt else []), [sentence]


def _learnt_from(session: Session, target: _Target) -> dict[int, str]:
    """The name, by id, of each definition of a metric that `fit` learnt from these corpora."""
    learnt = {}
    for number, metric in metrics.learnt(session).items():
        if metric.fitted_on not in target.corpus_names:
            continue
        # Another corpus may have taken a name that this one once had.
        other = corpora.find(session, str(metric.fitted_on))
        if other and other.id not in target.ids:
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
        in_free_text = traces.in_free_text(session, [orderer]) if spelling.is_searchable(orderer) else ()
        is_miscased = orderer.casefold() in map(str.casefold, known)
        if is_miscased or not any(trace.corpus == corpus and trace.is_in_history for trace in in_free_text):
            advice = suggestion(orderer, sorted(known, key=natural))
            raise NotFoundError(
                f"Neither {quoted(corpus)} nor its history has anyone called {quoted(orderer)}. {advice}"
            )
    return erasure.with_other_names(session, ids, orderers)


def _erase_people(session: Session, name: str, target: _Target, given: Sequence[str]) -> tuple[Removed, list[str]]:
    ids, people = list(target.ids), list(target.people)
    reversible = sum(history.has_saved_rows(session, entry) for entry in history.entries(session, ids))
    is_restorable = [traces.has_content(session, number) for number in ids]
    own, others = erasure.erase_people(session, ids, people)
    removed = Removed.counting(name, False, own + others, changes.sweep(session))

    who = listing(map(quoted, given), len(given))
    if other_names := [quoted(person) for person in people if person not in given]:
        who += f" (also called {listing(other_names)})"
    sentences = [f"This would erase {who} for good: {_things(own) or 'what the history holds of them'}."]
    if others:
        sentences.append(f"What others said of their orderings goes too: {_things(others)}.")
    if reversible:
        sentences.append(
            f"It drops all rows that the history of {quoted(name)} has saved, whoever made them, so "
            f"{count(reversible, 'change')} can no longer be undone or redone."
        )
    if is_restorable != [traces.has_content(session, number) for number in ids]:
        sentences.append(f"So the removed corpus {quoted(name)} goes for good, with everybody's work.")

    notes = []
    if short := [quoted(person) for person in people if not spelling.is_searchable(person)]:
        notes.append(
            f"Notes, metadata and others' files were not searched for {listing(short)}, since a number or a single "
            "letter may mean anything there."
        )
    warnings = _namesakes(session, ids, people) + _in_free_text(session, people)
    return replace(removed, notes=notes, warnings=warnings), sentences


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


def _may_hold(workspace: Workspace, backup: Path, target: _Target) -> bool:
    try:
        with Store(backup, workspace.monitor.tell).reading() as session:
            ids = target.ids_in(session)
            if not target.people:
                return any(traces.has_content(session, number) for number in ids)
            return not traces.people(session, ids).isdisjoint(target.people)
    except DatabaseError:  # what cannot be read cannot be cleared
        return True
