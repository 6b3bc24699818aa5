"""What the methods of every area share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypedDict

from corpusdb.services.workspace import Workspace

Names = str | Sequence[str] | None


class Options(TypedDict, total=False):
    """The scoring options. They are the command line's flags; `metrics` and `orderers` take one name or a list."""

    metrics: Names
    start: str
    orderers: Names
    exact_up_to: int
    samples: int
    seed: int
    random_orders: int | Literal["all"]
    store_permutations: int
    jobs: int | None
    scheduler: str | None


class Base:
    path: Path
    _workspace: Workspace
