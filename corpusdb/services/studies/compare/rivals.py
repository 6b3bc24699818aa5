"""What the tasks of `compare` share: the sign tests between two metrics or two corpora, and the keys of the result."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.command.result import Result
from corpusdb.errors import UsageError
from corpusdb.stats import means
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.significance import SignTest, holm, sign_test
from corpusdb.stats.verdict import FITTED, LEAK, Verdict, adjusted

if TYPE_CHECKING:
    import pyarrow

NOTHING_TO_COMPARE = "No text could be scored, so there are no figures."


@dataclass(frozen=True)
class RateTest(SignTest):
    """`a` and `b` are metrics; or they are corpora, and `metric` names the one that both were scored with.

    The keys of `SignTest` are the papers' test, which takes texts to be independent and makes no adjustment. `verdict`
    allows for clusters and for the number of tests. It is on the share of texts on which `a` is better, less that on
    which `b` is, and it names the `winner`.
    """

    p_holm: float
    overlapping: int
    metric: str | None
    winner: str | None
    verdict: Verdict


@dataclass(frozen=True)
class Compared(Result):
    """The keys of every task. `leaky` names the metrics that the original order has leaked into."""

    corpus: str
    against: str | None
    signature: str
    task: str
    start: str
    references: list[str]
    texts: int
    left_out: dict[str, int]
    sign_tests: list[RateTest] | None
    leaky: list[str]
    clusters: dict[str, int]
    text_ids: list[int] = field(repr=False, compare=False)
    openings: "pyarrow.Table" = field(repr=False, compare=False)

    def name_of(self, metric: str, corpus: str) -> str:
        """What a metric's figures on one corpus are called."""
        return f"{metric} on {corpus}" if self.against else metric


class Rivals(NamedTuple):
    """Two metrics or corpora, as in `RateTest`, with an entry for each text in each array.

    `signs` say whether `a` has the lower value (-1), the greater (1) or the same (0). `above_chance` has the values of
    `a` and of `b`, each less its expectation for a shuffled text.
    """

    a: str
    b: str
    metric: str | None
    signs: Array
    above_chance: tuple[Array, Array]
    overlapping: int = 0


def check_rivals(corpus: str, against: str | None, all_pairs: bool) -> str:
    """Which tests these options ask for, as the signature names them."""
    if against is None:
        return "all-pairs" if all_pairs else "baseline"
    if against == corpus or all_pairs:
        raise UsageError("--against needs another corpus, and tests each metric against itself: no --all-pairs.")
    return "corpora"


def rate_tests(
    pairs: list[Rivals], clusters: Clusters, leaky: Collection[str], fitted: Collection[str], lower_wins: bool = True
) -> list[RateTest]:
    """The papers' sign tests, each with its verdict.

    That is withheld if a `leaky` metric takes part, or if one leads that was `fitted` on these texts.
    """
    papers, leads = [], []
    for pair in pairs:
        lower, greater, ties = (int(np.sum(pair.signs == sign)) for sign in (-1, 1, 0))
        papers.append(sign_test(pair.a, pair.b, lower, greater, ties, lower_wins))
        lead = means.difference(pair.signs * (-1.0 if lower_wins else 1.0), clusters, means.SHARE)
        metrics = [pair.metric] if pair.metric else [pair.a, pair.b]
        if any(metric in leaky for metric in metrics):
            lead = lead.withhold(LEAK)
        elif metrics[0 if (lead.estimate or 0) > 0 else -1] in fitted and lead.estimate:
            lead = lead.withhold(FITTED)
        leads.append(lead)
    tests = []
    for pair, test, p_holm, lead in zip(pairs, papers, holm([t.p for t in papers]), adjusted(leads), strict=True):
        verdict = means.unless_like_chance(lead, *pair.above_chance, clusters, len(pairs))
        tests.append(
            RateTest(
                **asdict(test),
                p_holm=p_holm,
                overlapping=pair.overlapping,
                metric=pair.metric,
                verdict=verdict,
                winner=verdict.winner(pair.a, pair.b),
            )
        )
    return tests
