"""How far people agree: Krippendorff's α for ratings, and Kendall's W for orderings."""

import numpy as np

from corpusdb.arrays import Array
from corpusdb.stats import NOISE
from corpusdb.stats.clusters import renumbered
from corpusdb.stats.correlation import KENDALL, Paired

_MOST_PAIRS = 2_000_000


def krippendorff_alpha(ratings: Array, text: Array) -> float | None:
    """α for interval data (Krippendorff 2004). `text` numbers the text of each rating. Texts rated once have no say."""
    is_paired = np.bincount(text)[text] > 1
    ratings, text = ratings[is_paired], renumbered(text[is_paired])
    if not len(ratings) or np.ptp(ratings) <= NOISE:
        return None
    sizes = np.bincount(text)
    squares = np.bincount(text, (ratings - (np.bincount(text, ratings) / sizes)[text]) ** 2)
    return round(float(1 - np.sum(squares * sizes / (sizes - 1)) / len(ratings) / ratings.var(ddof=1)), 14)


def mean_pairwise_tau(ratings: Array, text: Array, rater: Array) -> float | None:
    """The mean τ-b of two raters on the texts that both rated, weighted by the number of those. -1 is nobody.

    It is None if no two raters' ratings vary on shared texts, or if the pairs of ratings are too many to go through.
    """
    order = np.lexsort((rater, text))
    order = order[rater[order] >= 0]
    ratings, text, rater = ratings[order], text[order], rater[order]
    later = np.searchsorted(text, text, side="right") - np.arange(len(text)) - 1  # ratings of the same text
    if not 0 < later.sum() <= _MOST_PAIRS:
        return None
    a = np.repeat(np.arange(len(text)), later)
    b = a + 1 + np.arange(len(a)) - np.repeat(later.cumsum() - later, later)
    pairs = Paired(ratings[a], ratings[b], text[a], groups=rater[a] * (rater.max() + 1) + rater[b])
    if not pairs.size:
        return None
    taus, shared = pairs.each[pairs.is_defined, KENDALL], np.bincount(pairs.group)[pairs.is_defined]
    return round(float(np.average(taus, weights=shared)), 14)


def kendall_w(rho: Array, orderings: Array, units: Array, fixed_start: bool) -> Array:
    """Each text's W (Kendall & Babington Smith 1939) over the units that may move. By chance it is 1 / `orderings`.

    `rho` is the mean of Spearman's ρ between the text's orderings, over all its units. A fixed first unit adds nothing
    to the squared differences of ranks behind ρ, so leaving it out changes only what they are divided by.
    """
    if fixed_start:
        rho = 1 - (1 - rho) * (units + 1) / (units - 2)
    return (1 + (orderings - 1) * rho) / orderings
