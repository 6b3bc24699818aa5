"""`remove`: taking out a corpus, some of its texts, or some people's work."""

from typing import Annotated

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Section, command
from corpusdb.command.gate import Guard, gone
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, NotFoundError, UsageError
from corpusdb.model import ORIGINAL
from corpusdb.services.corpus.remove.purge import erase
from corpusdb.services.corpus.remove.result import Removed
from corpusdb.settings import Names, as_list
from corpusdb.store import changes, corpora, people
from corpusdb.store.session import Session
from corpusdb.words import listing, quoted


@command(Section.UPKEEP)
def remove(
    workspace: Workspace,
    corpus: str,
    *,
    texts: Annotated[Names, Flag("--text", "ID")] = None,
    orderers: Names = None,
    purge: bool = False,
    yes: bool = False,
    dry_run: bool = False,
) -> Removed:
    """Remove a corpus, or some of its texts, orderings or ratings.

    Args:
        texts: Only this text.
        orderers: Only this orderer's orderings and ratings; with `texts`, only of those texts.
        purge: Erase the orderers, or the corpus, from the history and the file's bytes too. `undo` cannot
            take that back. Backups still hold them, and the result lists those.
        yes: Consent to a purge, or to losing people's orderings, ratings or annotation.
        dry_run: Say what would change, and change nothing.

    Example:
        >>> db.remove("demo", orderers="E3", yes=True).orderings
        16
    """
    if any(names is not None and not as_list(names) for names in (texts, orderers)):
        raise UsageError("The list of what to remove is empty. Leave it out to remove the whole corpus.")
    texts, orderers = as_list(texts), as_list(orderers)
    if ORIGINAL in orderers:
        raise InputError(
            "`original` is the order in which units are listed. To drop it, ingest with --unordered --update."
        )
    if purge and texts:
        raise UsageError("--purge erases an --orderer or a whole corpus, not single texts. Leave --text out.")
    if purge:
        return erase(workspace, corpus, orderers, yes=yes, dry_run=dry_run)

    def change(session: Session, _guard: Guard) -> Removed:
        stored = corpora.get(session, corpus)
        rows = corpora.text_rows(session, stored)
        ids = [rows[name].id if name in rows else corpora.text_id(session, stored, name) for name in texts or rows]
        if orderers:
            known = people.names(session, stored)
            corpora.choose_orderers(session, stored, [orderer for orderer in orderers if orderer not in known])
            outdated = changes.remove_work(session, stored, orderers, ids)
            if not session.losses:
                raise NotFoundError(f"{quoted(orderers[0])} did not order or rate these texts. See `corpusdb show`.")
        elif texts:
            logged = f"remove --text {listing(texts, 3)}"
            removal = changes.Changes(stored.centering, removed_texts=texts, command=logged)
            outdated = changes.apply(session, corpus, removal)
        else:
            outdated = changes.remove_corpus(session, stored)
        return Removed.counting(corpus, not texts and not orderers, gone(session.losses), outdated)

    return workspace.write(change, yes=yes, dry_run=dry_run)
