"""Whether a learnt metric does better on held-out texts than the best of the built-in ones."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpusdb.services.studies.fit.training_texts import TrainingTexts
from corpusdb.stats import means
from corpusdb.stats.intervals import mean_at_most, rate_interval
from corpusdb.stats.significance import SignTest, sign_test
from corpusdb.stats.verdict import LEAK, Verdict

if TYPE_CHECKING:
    from corpusdb.services.studies.fit.cross_validation import Fold


@dataclass(frozen=True)
class HeldOut:
    """A mean over all texts, each judged by a formula that was learnt without it.

    `at_most` bounds a mean rate that owes much to texts on which no sample was as good as the reference.
    """

    metric: str
    value: float
    at_most: float | None = None


class Gain(NamedTuple):
    """`verdict` is on the share of texts on which the learnt metric is better, less that on which the baseline is."""

    learnt: HeldOut
    baseline: HeldOut
    baselines: list[HeldOut]
    sign_test: SignTest
    verdict: Verdict
    is_significant: bool
    chance: float


def gain(
    names: Sequence[str],
    folds: Sequence["Fold"],
    texts: TrainingTexts,
    lower_wins: bool,
    leaky: Collection[str],
    samples: int,
) -> Gain:
    """`names` are the learnt metric's and then the baselines'. No gain by or over a `leaky` one counts.

    The baseline is chosen on these same texts, which can only make the gain harder to show.
    """
    rows = [row for fold in folds for row in fold.figures]
    totals = [sum(column) for column in zip(*rows, strict=True)]
    better = -1 if lower_wins else 1
    best = max(range(1, len(names)), key=lambda at: better * totals[at])
    signs = np.array([(row[0] > row[best]) - (row[0] < row[best]) for row in rows])

    lower, greater, ties = (int(np.sum(signs == sign)) for sign in (-1, 1, 0))
    place = {text.name: at for at, text in enumerate(texts.scorables)}
    order = np.array([place[name] for fold in folds for name in fold.texts])
    clusters = texts.clusters.keep(order)
    learnt, baseline = (np.array([float(row[at]) for row in rows]) - texts.chance[order] for at in (0, best))
    verdict = means.unless_like_chance(means.held_out_gain(float(better) * signs, clusters), learnt, baseline, clusters)
    if names[0] in leaky or names[best] in leaky:
        verdict = verdict.withhold(LEAK)
    each, without_a_hit = [], rate_interval(0, 0, samples)[1]
    for at, name in enumerate(names):
        figures = [float(row[at]) for row in rows]
        at_most = mean_at_most(figures, [None if rate else without_a_hit for rate in figures]) if lower_wins else None
        each.append(HeldOut(name, float(totals[at] / len(rows)), at_most))
    return Gain(
        learnt=each[0],
        baseline=each[best],
        baselines=each[1:],
        sign_test=sign_test(names[0], names[best], lower, greater, ties, lower_wins),
        verdict=verdict,
        chance=float(texts.chance[order].mean()),
        is_significant=verdict.is_above and better * (totals[0] - totals[best]) > 0,
    )
