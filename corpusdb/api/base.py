"""What the methods of every area share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypedDict

from corpusdb.features.scorer import Scorer
from corpusdb.services.workspace import Workspace

Names = str | Sequence[str] | None


class Options(TypedDict, total=False):
    """The scoring options. They are the command line's flags; `Names` is one name or a list."""

    metrics: str | Scorer | Sequence[str | Scorer] | None
    start: str
    orderers: Names
    without: Names
    where: str | None
    exact_up_to: int
    samples: int
    precision: float | None
    seed: int
    random_orders: int | Literal["all"]
    store_permutations: int
    jobs: int | None
    scheduler: str | None


class Base:
    path: Path
    _workspace: Workspace
