"""Looking after corpora and the database."""

from __future__ import annotations

from corpusdb.api.base import Base, Names
from corpusdb.arguments import checked
from corpusdb.errors import UsageError
from corpusdb.reports.result import Result
from corpusdb.settings import as_list


class Managing(Base):
    @checked()
    def list(self) -> Result:
        """The corpora and their sizes.

        Example:
            >>> [each.corpus for each in db.list().corpora]
            ['demo']
        """
        from corpusdb.services.corpus.profile import list_corpora

        return Result(list_corpora(self._workspace))

    @checked()
    def remove(
        self,
        corpus: str,
        *,
        texts: Names = None,
        orderers: Names = None,
        purge: bool = False,
        yes: bool = False,
        dry_run: bool = False,
    ) -> Result:
        """Remove a corpus, some of its texts, or some people's orderings and ratings.

        Args:
            corpus: The corpus's name.
            texts: Only these texts.
            orderers: Only these orderers' orderings and ratings; with `texts`, only of those texts.
            purge: Erase the orderers, or the corpus, from the history and the file's bytes too. `undo` cannot
                take that back. The result's `backups` still hold them.
            yes: Consent to a purge, or to losing people's orderings or ratings.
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
            return Result(purging.purge(self._workspace, corpus, orderers, yes=yes, dry_run=dry_run))
        return Result(remove(self._workspace, corpus, texts, orderers, yes=yes, dry_run=dry_run))

    @checked()
    def rename(
        self, corpus: str, to: str, *, text: str | None = None, orderer: str | None = None, dry_run: bool = False
    ) -> Result:
        """Rename a corpus, or one of its texts or orderers. Sheets that carry the old name still come back.

        Args:
            corpus: The corpus's name.
            to: The new name.
            text: Rename this text instead.
            orderer: Rename this orderer or rater instead.
            dry_run: Say what would change, and change nothing.

        Example:
            >>> db.rename("demo", orderer="E1", to="P01").new
            'P01'
        """
        from corpusdb.services.corpus.rename import rename

        return Result(rename(self._workspace, corpus, to, text=text, orderer=orderer, dry_run=dry_run))

    @checked()
    def log(self, corpus: str | None = None) -> Result:
        """The changes to the corpora, newest first. The view `history` has the same rows.

        Args:
            corpus: Only the changes to this corpus, which may have been removed.

        Example:
            >>> db.log("demo").changes[-1].added["texts"]
            16
        """
        from corpusdb.services.corpus.history import log

        return Result(log(self._workspace, corpus))

    @checked()
    def undo(self, corpus: str | None = None, *, yes: bool = False, dry_run: bool = False) -> Result:
        """Take the last change back. Called again, it takes back the one before.

        Args:
            corpus: The last change to this corpus, whatever has happened to others since.
            yes: Consent to passing over a purge, which cannot be undone, to the change before it.
            dry_run: Say what would change, and change nothing.

        Example:
            >>> removed = db.remove("demo", texts="cup", yes=True)
            >>> db.undo().change.removed["texts"]
            1
        """
        from corpusdb.services.corpus.history import undo

        return Result(undo(self._workspace, corpus, yes=yes, dry_run=dry_run))

    @checked()
    def check(self, *, repair: bool = False) -> Result:
        """Verify the database.

        Args:
            repair: Drop the derived rows that are wrong, and nothing else.

        Example:
            >>> db.check().ok
            True
        """
        from corpusdb.services.admin.maintenance import check

        return Result(check(self._workspace, repair))

    @checked()
    def upgrade(self) -> Result:
        """Back the database up and migrate it, if its format is older.

        Example:
            >>> db.upgrade().backup is None  # it was current
            True
        """
        from corpusdb.services.admin.maintenance import upgrade

        return Result(upgrade(self._workspace))
