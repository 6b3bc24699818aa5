"""Measuring annotation, and comparing two annotations."""

from typing import TypedDict, Unpack

from corpusdb.command.declaration import Section
from corpusdb.command.workspace import Workspace
from corpusdb.services.annotation.diff import Diff
from corpusdb.services.annotation.diff import diff as _diff_service
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import Names, Settings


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
