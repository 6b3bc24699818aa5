"""Measuring annotation, and comparing two annotations."""

from typing import TYPE_CHECKING, Unpack

from corpusdb.api.runner import Base, Section, study
from corpusdb.reports.result import Result
from corpusdb.settings import Options, Settings

if TYPE_CHECKING:
    from corpusdb.services.annotation.diff import Diff
    from corpusdb.services.annotation.measure import Measured
else:
    Diff = Measured = object


class MeasureResult(Result, Measured, layout="measure.measured"):
    """The features of each text."""

    _is_wide = True


class DiffResult(Result, Diff, layout="diff.diff"):
    """How far two annotations agree, and the units in which they differ."""


class Annotation(Base):
    @study(Section.DATA, "metrics", "where")
    def measure(self, corpus: str, *, orderer: str | None = None, **options: Unpack[Options]) -> MeasureResult:
        """Give every feature of every text, as a table for other models.

        The values are raw counts and sums in one ordering of each text. Nothing is searched or stored.

        Args:
            orderer: Whose orderings to measure. By default, each text's first reference's.
            metrics: Add this metric's score, and the features that it has learnt.

        Example:
            >>> db.measure("demo", metrics="M.KP").to_dataframe()[["text", "units", "nocb", "M.KP"]]
        """
        from corpusdb.services.annotation.measure import measure

        return MeasureResult(measure(self._workspace, corpus, orderer, Settings(**options)))

    @study(Section.DATA, "where", "cluster")
    def diff(
        self, corpus: str, other: str, *, orderer: str | None = None, full: bool = False, **options: Unpack[Options]
    ) -> DiffResult:
        """Where do two annotations of the same texts differ?

        It gives Cohen's κ on transitions and on NOCB, and lists the units that differ. Texts are paired by id and
        units by wording, and the names of entities play no part.

        Args:
            other: The corpus with the other annotation.
            orderer: Read both annotations in this ordering of `corpus`. By default, as the texts were written.
            full: Print every unit that differs, and not only the first few.

        Example:
            >>> db.diff("people", "model").kappa.nocb
        """
        from corpusdb.services.annotation.diff import diff

        return DiffResult(diff(self._workspace, corpus, other, orderer, full, Settings(**options)))
