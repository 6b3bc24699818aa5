"""What `consensus` finds."""

from dataclasses import dataclass

from corpusdb.command.result import Receipt
from corpusdb.stats.verdict import Verdict


@dataclass(frozen=True)
class Order:
    """One of the `count` orderings with the highest mean `tau` with the references.

    `held_out_tau` is the mean τ of each reference with the consensus of the others, and `experts_tau` that of the
    references with each other. A pair that a reference omits or ties casts no vote, and its τ is τ-b.
    """

    text: str
    units: list[str]
    count: int | None
    tau: float
    held_out_tau: float
    experts_tau: float | None
    references: int
    proven: bool
    gap: float


@dataclass(frozen=True)
class Consensus(Receipt):
    """`sentences` words the consensus, if one `text` was asked for. `orderer` is the name it was stored under.

    `held_out` has the interval of `mean_held_out_tau`, which allows for the `clusters`.
    """

    corpus: str
    text: str | None
    signature: str
    start: str
    references: list[str]
    texts: int
    left_out: dict[str, int]
    mean_tau: float | None
    mean_held_out_tau: float | None
    mean_experts_tau: float | None
    held_out: Verdict
    clusters: dict[str, int]
    orders: list[Order]
    sentences: list[str | None] | None
    orderer: str | None
