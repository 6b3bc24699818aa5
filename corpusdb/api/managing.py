"""Looking after corpora and the database."""

from typing import TYPE_CHECKING, Annotated

from corpusdb.api.runner import Base, Section, command
from corpusdb.arguments import Flag
from corpusdb.errors import UsageError
from corpusdb.reports.result import Result
from corpusdb.settings import Names, as_list

if TYPE_CHECKING:
    from corpusdb.services.admin.maintenance import Checked, Upgraded
    from corpusdb.services.corpus.history import History, Redone, Undone
    from corpusdb.services.corpus.profile import Listed
    from corpusdb.services.corpus.remove import Removed
    from corpusdb.services.corpus.rename import Renamed
else:
    Checked = Upgraded = History = Redone = Undone = Listed = Removed = Renamed = object


class ListResult(Result, Listed, layout="corpora.listed"):
    """The corpora and their sizes."""


class RemoveResult(Result, Removed, layout="receipts.removed"):
    """What was removed."""


class RenameResult(Result, Renamed, layout="history.renamed"):
    """What was renamed."""


class LogResult(Result, History, layout="history.history"):
    """The changes, newest first."""


class UndoResult(Result, Undone, layout="history.undone"):
    """The change that was taken back."""


class RedoResult(Result, Redone, layout="history.redone"):
    """The change that stands again."""


class CheckResult(Result, Checked, layout="receipts.checked"):
    """What is wrong with the database, if anything."""


class UpgradeResult(Result, Upgraded, layout="receipts.upgraded"):
    """The database's format, and its backup."""


class Managing(Base):
    @command(Section.UPKEEP)
    def list(self) -> ListResult:
        """List the corpora and their sizes.

        Example:
            >>> [each.corpus for each in db.list().corpora]
            ['demo']
        """
        from corpusdb.services.corpus.profile import list_corpora

        return ListResult(list_corpora(self._workspace))

    @command(Section.UPKEEP)
    def remove(
        self,
        corpus: str,
        *,
        texts: Annotated[Names, Flag("--text", "ID")] = None,
        orderers: Names = None,
        purge: bool = False,
        yes: bool = False,
        dry_run: bool = False,
    ) -> RemoveResult:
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
        from corpusdb.services.corpus import purge as purging
        from corpusdb.services.corpus.remove import check_removal, remove

        if any(names is not None and not as_list(names) for names in (texts, orderers)):
            raise UsageError("The list of what to remove is empty. Leave it out to remove the whole corpus.")
        texts, orderers = as_list(texts), as_list(orderers)
        check_removal(texts, orderers, purge)
        if purge:
            return RemoveResult(purging.purge(self._workspace, corpus, orderers, yes=yes, dry_run=dry_run))
        return RemoveResult(remove(self._workspace, corpus, texts, orderers, yes=yes, dry_run=dry_run))

    @command(Section.UPKEEP)
    def rename(
        self,
        corpus: str,
        to: Annotated[str, Flag("--to")],
        *,
        text: Annotated[str | None, Flag(metavar="ID")] = None,
        orderer: str | None = None,
        dry_run: bool = False,
    ) -> RenameResult:
        """Rename a corpus, or one of its texts or orderers.

        Sheets that carry the old name still come back.

        Args:
            to: The new name.
            text: Rename this text instead.
            orderer: Rename this orderer or rater instead.
            dry_run: Say what would change, and change nothing.

        Example:
            >>> db.rename("demo", orderer="E1", to="P01").new
            'P01'
        """
        from corpusdb.services.corpus.rename import rename

        return RenameResult(rename(self._workspace, corpus, to, text=text, orderer=orderer, dry_run=dry_run))

    @command(Section.UPKEEP)
    def log(self, corpus: str | None = None) -> LogResult:
        """List the changes to the corpora, newest first.

        The view `history` has the same rows.

        Args:
            corpus: Only the changes to this corpus, which may have been removed.

        Example:
            >>> db.log("demo").changes[-1].added["texts"]
            16
        """
        from corpusdb.services.corpus.history import log

        return LogResult(log(self._workspace, corpus))

    @command(Section.UPKEEP)
    def undo(self, corpus: str | None = None, *, yes: bool = False, dry_run: bool = False) -> UndoResult:
        """Take the last change back.

        Run again, it takes back the one before. Nothing is lost: `redo` brings a change back.

        Args:
            corpus: The last change to this corpus, whatever has happened to others since.
            yes: Consent to passing over a purge, which cannot be undone, to another corpus's last change.
            dry_run: Say what would change, and change nothing.

        Example:
            >>> removed = db.remove("demo", texts="cup", yes=True)
            >>> db.undo().change.removed["texts"]
            1
        """
        from corpusdb.services.corpus.history import undo

        return UndoResult(undo(self._workspace, corpus, yes=yes, dry_run=dry_run))

    @command(Section.UPKEEP)
    def redo(
        self, corpus: str | None = None, *, change: int | None = None, yes: bool = False, dry_run: bool = False
    ) -> RedoResult:
        """Take the last `undo` back.

        Args:
            corpus: The change to this corpus that was undone last.
            change: Redo the change that has this number in `log`.
            yes: Consent to redoing a change on top of others that were made since.
            dry_run: Say what would change, and change nothing.

        Example:
            >>> undone = db.undo()
            >>> db.redo().change.change == undone.change.change
            True
        """
        from corpusdb.services.corpus.history import redo

        return RedoResult(redo(self._workspace, corpus, change, yes=yes, dry_run=dry_run))

    @command(Section.UPKEEP)
    def check(self, *, repair: bool = False) -> CheckResult:
        """Verify the database.

        Args:
            repair: Drop the derived rows that are wrong, and nothing else.

        Example:
            >>> db.check().ok
            True
        """
        from corpusdb.services.admin.maintenance import check

        return CheckResult(check(self._workspace, repair))

    @command(Section.UPKEEP)
    def upgrade(self) -> UpgradeResult:
        """Back the database up and migrate it, if its format is older.

        Example:
            >>> db.upgrade().backup is None  # it was current
            True
        """
        from corpusdb.services.admin.maintenance import upgrade

        return UpgradeResult(upgrade(self._workspace))
