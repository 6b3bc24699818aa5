"""What `fit` finds."""

from dataclasses import dataclass, field

from corpusdb.command.result import Result
from corpusdb.services.studies.fit.gain import HeldOut
from corpusdb.services.studies.fit.model_folder import FineTuning
from corpusdb.stats.significance import SignTest
from corpusdb.stats.verdict import Verdict


@dataclass(frozen=True, kw_only=True)
class Fitted(Result):
    """`formula` is learnt from all texts. `fold_formulas` are those that the cross-validated figure judges.

    `cross_validated` has the learnt metric and the best of the `baselines`. `sign_test` takes texts to be independent,
    and `verdict` does not. `significant_gain` needs the verdict, and the better mean too. With an `encoder` there is
    only one fold, of the texts that it reports on.
    """

    corpus: str
    signature: str
    name: str
    formula: str
    precedence_pairs: int | None
    earliest_words: list[str]
    latest_words: list[str]
    objective: str
    features: list[str]
    references: list[str]
    texts: int
    left_out: dict[str, int]
    fold_by: str | None
    cross_validated: list[HeldOut]
    sign_test: SignTest
    significant_gain: bool
    verdict: Verdict
    clusters: dict[str, int]
    baselines: list[HeldOut]
    chance: float = field(repr=False)
    fold_formulas: list[str]
    exported: str | None
    encoder: FineTuning | None
