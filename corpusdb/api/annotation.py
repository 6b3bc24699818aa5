"""Measuring annotation, and comparing two annotations."""

from typing import TypedDict, Unpack

from corpusdb.command.declaration import Section
from corpusdb.command.workspace import Workspace
from corpusdb.services.annotation.diff import Diff
from corpusdb.services.annotation.diff import diff as _diff_service
from corpusdb.services.annotation.measure import Measured
from corpusdb.services.annotation.measure import measure as _measure_service
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import Names, Settings, Specs


class MeasureOptions(TypedDict, total=False):
    metrics: Specs
    where: str | None


@study(Section.DATA)
def measure(
    workspace: Workspace, corpus: str, *, orderer: str | None = None, **options: Unpack[MeasureOptions]
) -> Measured:
    """Give every feature of every text, as a table for other models.

    The values are raw counts and sums in one ordering of each text. Nothing is searched or stored.

    Args:
        orderer: Whose orderings to measure. By default, each text's first reference's.
        metrics: Add this metric's score, and the features that it has learnt.

    Example:
        >>> db.measure("demo", metrics="M.KP").to_dataframe()[["text", "units", "nocb", "M.KP"]]
    """

    return _measure_service(workspace, corpus, orderer, Settings(**options))


class DiffOptions(TypedDict, total=False):
    where: str | None
    cluster: Names


@study(Section.DATA)
def diff(
    workspace: Workspace,
    corpus: str,
    other: str,
    *,
    orderer: str | None = None,
    full: bool = False,
    **options: Unpack[DiffOptions],
) -> Diff:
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

    return _diff_service(workspace, corpus, other, orderer, full, Settings(**options))
