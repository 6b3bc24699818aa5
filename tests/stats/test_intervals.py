"""Intervals of means over very many texts."""

import numpy as np
import pytest
from scipy import stats

from corpusdb.stats import intervals


def test_a_long_table_gets_the_percentiles_that_resampling_tends_to():
    cells = np.zeros((20_000, 5))
    cells[:10_000, 0] = 1
    cells[:40, 1] = 1  # skewed
    cells[:, 2] = 0.25
    cells[:, 3:] = np.nan
    cells[:30, 3] = np.arange(30) < 9  # too few for the formula
    even, skewed, constant, few, empty = intervals.bootstrap(cells, 0)
    # A resampled count of ones is binomial.
    for found, n, ones in [(even, 20_000, 10_000), (skewed, 20_000, 40), (few, 30, 9)]:
        assert [n * end for end in found] == pytest.approx(stats.binom.ppf([0.025, 0.975], n, ones / n), abs=0.5)
    assert (constant, empty) == ((0.25, 0.25), (None, None))
