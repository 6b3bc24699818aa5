"""The command, and its receipt."""

from typing import Annotated

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Section, command
from corpusdb.command.result import layout
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.render.document import Document, summary
from corpusdb.services.corpus.history import counted
from corpusdb.services.corpus.remove import purge as purging
from corpusdb.services.corpus.remove.removal import Removed, check_removal, take_out
from corpusdb.settings import Names, as_list
from corpusdb.words import count, listing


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
    check_removal(texts, orderers, purge)
    if purge:
        return purging.purge(workspace, corpus, orderers, yes=yes, dry_run=dry_run)
    return take_out(workspace, corpus, texts, orderers, yes=yes, dry_run=dry_run)


@layout(Removed)
def _summary(found: Removed) -> Document:
    what = listing([*counted({"orderings": 0} | found.gone), count(found.scores, "stored score")])
    what = f"the corpus {found.corpus}, with {what}" if found.whole else f"{what} from {found.corpus}"
    if found.dry_run:
        sentence = f"Would {'erase' if found.purged else 'remove'} {what}."
    elif found.purged:
        sentence = f"Erased {what}, and the rows that its history had saved. `undo` stops here."
    else:
        sentence = f"Removed {what}. `undo` takes this back."
    return summary(found, "corpus", "whole", "texts", "orderings", "scores", "ratings").close(found, sentence)
