"""Setting values against the texts' mean ratings."""

import itertools
from collections.abc import Callable, Collection

import numpy as np

from corpusdb.arrays import Array
from corpusdb.services.studies.correlate.rated import OF_WHOLE_TEXTS
from corpusdb.services.studies.correlate.result import Correlation, CorrelationTest
from corpusdb.services.studies.shared.ratings import Rater
from corpusdb.stats.correlation import PEARSON, SPEARMAN
from corpusdb.stats.correlation_tests import Correlated, CorrelationDesign
from corpusdb.stats.verdict import FITTED, TOO_FEW, Method, Verdict, adjusted

Key = tuple[str, str]  # a metric, and what it judges by


class Judge:
    """Correlates values, of which lower is better, over the texts for which they are not NaN.

    If both vary by a field, they may agree only as far as a few values of that field happen to. So each test finds
    its own clusters. Nothing is concluded of the `overfitted` metrics.
    """

    def __init__(self, design: CorrelationDesign, ratings: Array, overfitted: Collection[Key]) -> None:
        self._design, self._ratings, self._overfitted = design, ratings, overfitted
        self._known: dict[tuple[Key, bytes, str], Correlated] = {}

    def _correlate(self, judgements: dict[Key, Array]) -> list[Correlated]:
        """One judgement, or two whose difference is to be tested, on the texts that they cover; or none without any."""
        covered = ~np.isnan(np.sum(list(judgements.values()), axis=0))
        if not covered.any():
            return []
        design, ratings = self._design.keep(covered), self._ratings[covered]
        first, *other = (design.scores(values[covered]) for values in judgements.values())
        design = design.found_in(design.scores(ratings), first - sum(other))
        found = []
        for key, values in judgements.items():  # the jackknife is slow, so tests with the same clusters share it
            known = key, covered.tobytes(), repr((list(design.clusters.labels), design.clusters.holds_for))
            if known not in self._known:
                self._known[known] = design.correlate(-values[covered], ratings)
            found.append(self._known[known])
        return found

    def metrics(
        self, judgements: dict[Key, Array], advance: Callable[[int], None]
    ) -> tuple[list[Correlation], list[CorrelationTest]]:
        correlated, verdicts = {}, []
        for key, values in judgements.items():
            [correlated[key]] = self._correlate({key: values})
            verdicts.append(self._unless_overfitted(correlated[key].verdict(), key))
            advance(1)
        rows = [_row(*each, verdict) for each, verdict in zip(correlated.items(), adjusted(verdicts), strict=True)]
        return rows, self._tests({key: judgements[key] for key, each in correlated.items() if each.value() is not None})

    def _unless_overfitted(self, verdict: Verdict, *keys: Key) -> Verdict:
        return verdict.withhold(FITTED) if any(key in self._overfitted for key in keys) else verdict

    def _tests(self, judgements: dict[Key, Array]) -> list[CorrelationTest]:
        """A test for every two rows that judge by the same thing, and for a whole text's number against any row.

        Holm adjusts over all of them.
        """
        keys = sorted(judgements, key=lambda key: (key[1] in OF_WHOLE_TEXTS, key[1]))
        pairs = [(a, b) for a, b in itertools.combinations(keys, 2) if b[1] in (a[1], *OF_WHOLE_TEXTS)]
        verdicts, sizes = [], []
        for a, b in pairs:
            both = self._correlate({a: judgements[a], b: judgements[b]})
            verdict = Verdict(method=Method.CORRELATION_DIFFERENCE, estimate=None, independent={}, withheld=TOO_FEW)
            if both and all(each.value() is not None for each in both):
                verdict = both[0].minus(both[1])
            verdicts.append(self._unless_overfitted(verdict, a, b))
            sizes.append(min((each.size for each in both), default=0))
        return [
            CorrelationTest(a=a, by=by, b=b, b_by=b_by, n=size, verdict=verdict)
            for ((a, by), (b, b_by)), size, verdict in zip(pairs, sizes, adjusted(verdicts), strict=True)
        ]

    def shortness(self, units: Array) -> Correlation | None:
        """It is a baseline, and so no part of the family that Holm's adjustment runs over."""
        key = "shortness", "units"
        found = self._correlate({key: units})
        return _row(key, found[0], found[0].verdict()) if found and found[0].value() is not None else None

    def raters(self, raters: list[Rater]) -> Correlation | None:
        correlated = (
            self._design.found_in(self._design.scores(self._ratings)).correlate_each(raters) if raters else None
        )
        if correlated is None or correlated.value() is None:
            return None
        return _row(("raters", "rating"), correlated, correlated.estimate())


def _row(key: Key, correlated: Correlated, verdict: Verdict) -> Correlation:
    spearman, pearson = ((None, None) if verdict.withheld else correlated.interval(c) for c in (SPEARMAN, PEARSON))
    return Correlation(
        metric=key[0],
        by=key[1],
        kendall=correlated.value(),
        spearman=correlated.value(SPEARMAN),
        pearson=correlated.value(PEARSON),
        spearman_low=spearman[0],
        spearman_high=spearman[1],
        pearson_low=pearson[0],
        pearson_high=pearson[1],
        n=correlated.size,
        weighted=correlated.weighted_by_size(),
        verdict=verdict,
    )
