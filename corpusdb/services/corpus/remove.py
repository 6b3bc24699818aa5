"""Removing a corpus, some of its texts, or some people's orderings and ratings."""

from dataclasses import dataclass, field
from typing import NamedTuple

from corpusdb.errors import InputError, NotFoundError, UsageError
from corpusdb.model import ORIGINAL, Ordering, Rating
from corpusdb.services.workspace import Guard, Receipt, Workspace, lost_orderings, lost_ratings
from corpusdb.store import changes, contents, corpora, renaming
from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session
from corpusdb.words import listing, quoted


@dataclass(frozen=True)
class Removed(Receipt):
    """`backups` are the files beside the database that still hold what was `purged`."""

    corpus: str
    whole: bool
    texts: int
    orderings: int
    scores: int
    ratings: int
    purged: bool = False
    backups: list[str] = field(default_factory=list)


class Loss(NamedTuple):
    texts: list[str]
    orderings: list[Ordering]
    ratings: list[Rating]


def check_removal(texts: list[str], orderers: list[str], purge: bool) -> None:
    if ORIGINAL in orderers:
        raise InputError(
            "`original` is the order in which units are listed. To drop it, ingest with --unordered --update."
        )
    if purge and texts:
        raise UsageError("--purge erases an --orderer or a whole corpus, not single texts. Leave --text out.")


def what_goes(session: Session, corpus: Corpus, texts: list[str], orderers: list[str]) -> Loss:
    """Given both texts and orderers, only what those orderers said of those texts goes."""
    ids = {name: row.id for name, row in corpora.text_rows(session, corpus).items()}
    if texts:
        ids = {name: ids.get(name) or corpora.text_id(session, corpus, name) for name in texts}
    chosen = list(ids.values())
    orderings = [
        o for found in contents.load_orderings(session, chosen).values() for o in found if o.orderer != ORIGINAL
    ]
    ratings = [rating for found in contents.load_ratings(session, chosen).values() for rating in found]
    if not orderers:
        return Loss(list(ids), orderings, ratings)
    raters = renaming.raters(session, corpus)
    corpora.choose_orderers(session, corpus, [name for name in orderers if name not in raters])
    orderings = [ordering for ordering in orderings if ordering.orderer in orderers]
    ratings = [rating for rating in ratings if rating.rater in orderers]
    if not orderings and not ratings:
        raise NotFoundError(f"{quoted(orderers[0])} did not order or rate these texts. See `corpusdb show`.")
    return Loss([], orderings, ratings)


def remove(
    workspace: Workspace, name: str, texts: list[str], orderers: list[str], *, yes: bool, dry_run: bool
) -> Removed:
    def change(session: Session, guard: Guard) -> Removed:
        corpus = corpora.get(session, name)
        loss = what_goes(session, corpus, texts, orderers)
        guard(lost_orderings(loss.orderings), lost_ratings(loss.ratings))
        whole = not texts and not orderers
        if whole:
            outdated = changes.remove_corpus(session, corpus)
        else:
            removal = changes.Changes(
                corpus.centering,
                removed_texts=loss.texts,
                removed_orderings=[(ordering.text, ordering.orderer) for ordering in loss.orderings],
                removed_ratings=[(rating.text, rating.rater, rating.scale) for rating in loss.ratings],
                command="remove --orderer" if orderers else f"remove --text {listing(texts, 3)}",
            )
            outdated = changes.apply(session, name, removal).outdated
        return Removed(name, whole, len(loss.texts), len(loss.orderings), outdated, len(loss.ratings))

    return workspace.write(change, yes=yes, dry_run=dry_run)
