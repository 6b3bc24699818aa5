"""Looking after corpora and the database."""

from __future__ import annotations

from corpusdb.api.base import Base, Names
from corpusdb.errors import UsageError
from corpusdb.reports.result import Result
from corpusdb.settings import as_list


class Managing(Base):
    def list(self) -> Result:
        """The corpora and their sizes."""
        from corpusdb.services.corpus.profile import list_corpora

        return Result(list_corpora(self._workspace))

    def remove(
        self, corpus: str, *, texts: Names = None, orderers: Names = None, yes: bool = False, dry_run: bool = False
    ) -> Result:
        """Remove a corpus, some texts, or some orderers' orderings. Losing a human ordering needs `yes`."""
        from corpusdb.services.corpus.remove import remove

        if any(names is not None and not as_list(names) for names in (texts, orderers)):
            raise UsageError("The list of what to remove is empty. Leave it out to remove the whole corpus.")
        return Result(remove(self._workspace, corpus, as_list(texts), as_list(orderers), yes, dry_run))

    def check(self, *, repair: bool = False) -> Result:
        """Verify the database. `repair` drops derived rows that are wrong, and nothing else."""
        from corpusdb.services.admin.maintenance import check

        return Result(check(self._workspace, repair))

    def upgrade(self) -> Result:
        """Back the database up and migrate it, if its format is older."""
        from corpusdb.services.admin.maintenance import upgrade

        return Result(upgrade(self._workspace))
