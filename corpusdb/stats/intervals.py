"""The 95% interval of a sampled rate."""


def rate_interval(better: int, equal: int, samples: int) -> tuple[float, float]:
    """The mean of the 97.5% intervals (Clopper & Pearson 1934) of *better* and of *better or equal*, in percent."""
    from scipy.special import betaincinv

    tail = 0.0125
    hits = (better, better + equal)
    low = sum(betaincinv(k, samples - k + 1, tail) if k else 0.0 for k in hits)
    high = sum(betaincinv(k + 1, samples - k, 1 - tail) if k < samples else 1.0 for k in hits)
    return 50 * float(low), 50 * float(high)
