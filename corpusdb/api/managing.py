"""Looking after corpora and the database."""

from typing import Annotated

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Section, command
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.services.admin.maintenance import Checked, Upgraded
from corpusdb.services.admin.maintenance import check as _check_service
from corpusdb.services.admin.maintenance import upgrade as _upgrade_service
from corpusdb.services.corpus import purge as purging
from corpusdb.services.corpus.remove import Removed, check_removal
from corpusdb.services.corpus.remove import remove as _remove_service
from corpusdb.settings import Names, as_list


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
    return _remove_service(workspace, corpus, texts, orderers, yes=yes, dry_run=dry_run)


@command(Section.UPKEEP)
def check(workspace: Workspace, *, repair: bool = False) -> Checked:
    """Verify the database.

    Args:
        repair: Drop the derived rows that are wrong, and nothing else.

    Example:
        >>> db.check().ok
        True
    """

    return _check_service(workspace, repair)


@command(Section.UPKEEP)
def upgrade(workspace: Workspace) -> Upgraded:
    """Back the database up and migrate it, if its format is older.

    Example:
        >>> db.upgrade().backup is None  # it was current
        True
    """

    return _upgrade_service(workspace)
