"""Erasing people who withdraw, or a whole corpus: from the tables, the history and the file's bytes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from corpusdb.coherence.metrics import fingerprints
from corpusdb.command.gate import Guard, Risk, gone
from corpusdb.command.workspace import Workspace
from corpusdb.errors import DatabaseError, NotFoundError
from corpusdb.judgements import KINDS
from corpusdb.model import ORIGINAL, RB
from corpusdb.services.corpus.history import in_words
from corpusdb.services.corpus.history.command import find_in_history
from corpusdb.services.corpus.remove.result import Removed
from corpusdb.store import changes, contents, corpora, erasure, history, metrics, spelling, traces
from corpusdb.store.connection import Store
from corpusdb.store.session import Session
from corpusdb.words import count, listing, natural, quoted, suggestion


@dataclass(frozen=True)
class _Target:
    """What a purge erases: some `people`, or else all, of the corpora with these `ids`. Former names count too."""

    ids: list[int]
    corpus_names: list[str]
    people: list[str]


def erase(workspace: Workspace, name: str, orderers: list[str], *, yes: bool, dry_run: bool) -> Removed:
    """Without `orderers` the whole corpus goes. What was removed before, and is only in the history, can go too."""
    targets: list[_Target] = []  # the change is made again after the user was asked

    def change(session: Session, guard: Guard) -> Removed:
        ids = find_in_history(session, name)
        people = _all_their_names(session, name, ids, orderers) if orderers else []
        targets.append(target := _Target(ids, erasure.corpus_names(session, ids), people))
        entry = history.begin(session, name, history.Cause("remove --purge"))
        if people:
            removed, question = _erase_people(session, name, target, orderers)
        else:
            removed, question = _erase_corpus(session, name, target)
        counts = {"corpora": 1} | _logged(removed.gone) if removed.whole else removed.gone
        history.put(session, ids[-1], replace(entry, removed=counts))
        guard(Risk(question, [question], "--dry-run shows what goes"))
        return removed

    removed = workspace.write(change, yes=yes, dry_run=dry_run, erase=True)
    # Purging a backup would upgrade it, and the version that it is kept for could no longer open it.
    backups = [str(path) for path in workspace.store.copies() if _may_hold(workspace, path, targets[-1])]
    warnings = [
        f"The copy {path} still holds what is erased here. Delete it, or run this purge with --db {path}."
        for path in backups
    ]
    return replace(removed, purged=True, backups=backups, warnings=[*removed.warnings, *warnings])


def _logged(numbers: Mapping[str, int]) -> dict[str, int]:
    kinds = ("texts", "orderings", *(kind.name for kind in KINDS))
    return {kind: numbers[kind] for kind in kinds if numbers.get(kind)}


def _erase_corpus(session: Session, name: str, target: _Target) -> tuple[Removed, str]:
    """Also gives the question that asks for consent."""
    learnt = _learnt_from(session, target)
    metric_names = listing(sorted(set(learnt.values())))
    outdated = changes.remove_corpus(session, corpus) if (corpus := corpora.find(session, name)) else 0
    numbers, session.losses = gone(session.losses), []  # the purge's own question covers them
    erasure.erase_corpora(session, target.ids)
    erasure.erase_metrics(session, list(learnt))
    removed = Removed.counting(name, True, numbers, outdated + changes.sweep(session))
    what = f"the corpus {quoted(name)}" + (f" and what was learnt from it ({metric_names})" if learnt else "")
    things = in_words(_logged(numbers)) or "what was removed"
    sentence = f"This would erase {what} for good: {things}, with all its history. `undo` cannot take it back."
    note = f"A learnt metric holds words of its texts, so these go too: {metric_names}. Exported copies are left."
    return replace(removed, notes=[note] if learnt else []), sentence


def _learnt_from(session: Session, target: _Target) -> dict[int, str]:
    """The name, by id, of each definition of a metric that `fit` learnt from these corpora."""
    learnt = {}
    for number, metric in metrics.learnt(session).items():
        if metric.fitted_on not in target.corpus_names:
            continue
        # Another corpus may have taken a name that this one once had.
        other = corpora.find(session, str(metric.fitted_on))
        if other and other.id not in target.ids:
            texts = contents.load_texts(session, corpora.text_ids(session, other))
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


def _erase_people(session: Session, name: str, target: _Target, given: Sequence[str]) -> tuple[Removed, str]:
    """Also gives the question that asks for consent. `given` are their names as the user typed them."""
    ids, people = target.ids, target.people
    reversible = sum(history.has_saved_rows(session, entry) for entry in history.entries(session, ids))
    is_restorable = [traces.has_content(session, number) for number in ids]
    own, others, untraced = erasure.erase_people(session, ids, people)
    removed = Removed.counting(name, False, own + others, changes.sweep(session))

    who = listing(map(quoted, given), len(given))
    if other_names := [quoted(person) for person in people if person not in given]:
        who += f" (also called {listing(other_names)})"
    sentences = [f"This would erase {who} for good: {in_words(own) or 'what the history holds of them'}."]
    if others:
        sentences.append(f"What others said of their orderings goes too: {in_words(others)}.")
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
    if untraced:
        stays = (
            f"The texts that they judged keep the metadata {listing(map(quoted, untraced), 20)}, which was stored "
            "before the upgrade with no record of whose rows gave it. If it is theirs,"
        )
        sentences.append(f"{stays} first take it out with `ingest --update`.")
        warnings.append(f"{stays} export the corpus, ingest that without it under a new name, and purge this corpus.")
    return replace(removed, notes=notes, warnings=warnings), " ".join(sentences)


def _namesakes(session: Session, ids: list[int], people: list[str]) -> list[str]:
    warnings = []
    for number, other in traces.last_names(session).items():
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


def _may_hold(workspace: Workspace, copy: Path, target: _Target) -> bool:
    try:
        with Store(copy, workspace.monitor.tell).reading() as session:
            # Since the copy was made, another corpus may have taken one of the names.
            named = {number for name in target.corpus_names for number in history.corpus_ids(session, name)}
            ids = named.intersection(target.ids)
            if not target.people:
                return any(traces.has_content(session, number) for number in ids)
            return not traces.people(session, ids).isdisjoint(target.people)
    except DatabaseError:  # what cannot be read cannot be cleared
        return True
