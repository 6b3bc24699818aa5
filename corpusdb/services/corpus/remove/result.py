"""Removing a corpus, some of its texts, or some people's work."""

from dataclasses import dataclass, field

from corpusdb.command.gate import Guard, gone
from corpusdb.command.result import Receipt
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, NotFoundError, UsageError
from corpusdb.model import ORIGINAL
from corpusdb.store import changes, corpora, people
from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session
from corpusdb.words import listing, quoted


@dataclass(frozen=True)
class Removed(Receipt):
    """`gone` counts all that went from the corpus, by kind, and `scores` the stored results that went with it.

    `backups` are the files beside the database that still hold what was `purged`.
    """

    corpus: str
    whole: bool
    texts: int
    orderings: int
    scores: int
    ratings: int
    purged: bool = False
    backups: list[str] = field(default_factory=list)
    gone: dict[str, int] = field(default_factory=dict)

    @classmethod
    def counting(cls, corpus: str, whole: bool, numbers: dict[str, int], scores: int) -> "Removed":
        texts, orderings, ratings = (numbers.get(kind, 0) for kind in ("texts", "orderings", "ratings"))
        return cls(corpus, whole, texts, orderings, scores, ratings, gone={k: n for k, n in numbers.items() if n})


def check_removal(texts: list[str], orderers: list[str], purge: bool) -> None:
    if ORIGINAL in orderers:
        raise InputError(
            "`original` is the order in which units are listed. To drop it, ingest with --unordered --update."
        )
    if purge and texts:
        raise UsageError("--purge erases an --orderer or a whole corpus, not single texts. Leave --text out.")


def take_out(
    workspace: Workspace, name: str, texts: list[str], orderers: list[str], *, yes: bool, dry_run: bool
) -> Removed:
    """Given both texts and orderers, only what those orderers said of those texts goes."""

    def change(session: Session, _guard: Guard) -> Removed:
        corpus = corpora.get(session, name)
        ids = _text_ids(session, corpus, texts)
        if orderers:
            known = people.names(session, corpus)
            corpora.choose_orderers(session, corpus, [orderer for orderer in orderers if orderer not in known])
            outdated = changes.remove_work(session, corpus, orderers, ids)
            if not session.losses:
                raise NotFoundError(f"{quoted(orderers[0])} did not order or rate these texts. See `corpusdb show`.")
        elif texts:
            removal = changes.Changes(corpus.centering, removed_texts=texts)
            removal.command = f"remove --text {listing(texts, 3)}"
            outdated = changes.apply(session, name, removal).outdated
        else:
            outdated = changes.remove_corpus(session, corpus)
        return Removed.counting(name, not texts and not orderers, gone(session.losses), outdated)

    return workspace.write(change, yes=yes, dry_run=dry_run)


def _text_ids(session: Session, corpus: Corpus, names: list[str]) -> list[int]:
    """Those of the named texts, or of all."""
    rows = corpora.text_rows(session, corpus)
    return [rows[name].id if name in rows else corpora.text_id(session, corpus, name) for name in names or rows]
