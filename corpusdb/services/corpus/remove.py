"""Removing a corpus, some of its texts, or some orderers' orderings."""

from dataclasses import dataclass

from corpusdb.errors import InputError, NotFoundError
from corpusdb.model import ORIGINAL
from corpusdb.services.workspace import Guard, Receipt, Workspace, lost_orderings
from corpusdb.store import changes, corpora
from corpusdb.store.session import Session
from corpusdb.words import quoted


@dataclass(frozen=True)
class Removed(Receipt):
    corpus: str
    whole: bool
    texts: int
    orderings: int
    scores: int


def remove(workspace: Workspace, name: str, texts: list[str], orderers: list[str], yes: bool, dry_run: bool) -> Removed:
    """Given both texts and orderers, only those orderers' orderings of those texts go."""
    if ORIGINAL in orderers:
        raise InputError(
            "`original` is the order in which units are listed. To drop it, ingest with --unordered --update."
        )

    def write(session: Session, guard: Guard) -> Removed:
        corpus = corpora.get(session, name)
        ids = [corpora.text_id(session, corpus, text) for text in texts]
        ids = ids or [row.id for row in corpora.text_rows(session, corpus).values()]
        corpora.choose_orderers(session, corpus, orderers)
        lost = [
            ordering
            for found in corpora.load_orderings(session, ids).values()
            for ordering in found
            if ordering.orderer != ORIGINAL and (not orderers or ordering.orderer in orderers)
        ]
        if orderers and not lost:
            raise NotFoundError(f"{quoted(orderers[0])} did not order these texts. See `corpusdb show`.")
        guard(lost_orderings(lost))
        if not texts and not orderers:
            return Removed(name, True, len(ids), len(lost), changes.remove_corpus(session, corpus))
        change = changes.Changes(corpus.centering, removed_texts=[] if orderers else texts)
        change.removed_orderings = [(ordering.text, ordering.orderer) for ordering in lost]
        return Removed(name, False, len(change.removed_texts), len(lost), changes.apply(session, name, change))

    return workspace.write(write, yes=yes, dry_run=dry_run)
