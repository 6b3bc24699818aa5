"""Looking after corpora and the database."""

from corpusdb.command.declaration import Section, command
from corpusdb.command.workspace import Workspace
from corpusdb.services.admin.maintenance import Checked, Upgraded
from corpusdb.services.admin.maintenance import check as _check_service
from corpusdb.services.admin.maintenance import upgrade as _upgrade_service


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
