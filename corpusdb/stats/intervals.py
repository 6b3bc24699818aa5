"""The intervals of Clopper & Pearson (1934), for a share and for a sampled rate."""

from collections.abc import Sequence
from statistics import fmean

from corpusdb.stats import ALPHA


def clopper_pearson(hits: float, trials: float, alpha: float = ALPHA) -> tuple[float, float]:
    """The exact interval of a share. The numbers need not be whole, which SciPy's `binomtest` would demand."""
    from scipy.special import betaincinv

    low = betaincinv(hits, trials - hits + 1, alpha / 2) if hits > 0 else 0.0
    high = betaincinv(hits + 1, trials - hits, 1 - alpha / 2) if hits < trials else 1.0
    return float(low), float(high)


def rate_interval(better: int, equal: int, samples: int) -> tuple[float, float]:
    """A rate's 95% interval in percent: the mean of the 97.5% intervals of *better* and of *better or equal*."""
    lows, highs = zip(*(clopper_pearson(hits, samples, ALPHA / 2) for hits in (better, better + equal)), strict=True)
    return 50 * sum(lows), 50 * sum(highs)


def mean_at_most(rates: Sequence[float], bounds: Sequence[float | None]) -> float | None:
    """An upper bound on the mean rate, if the `bounds` that stand in for some rates make up over 1% of it."""
    ceiling = fmean(bound or rate for rate, bound in zip(rates, bounds, strict=True))
    return ceiling if fmean(bound or 0 for bound in bounds) > 0.01 * ceiling else None
