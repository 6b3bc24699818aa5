"""Sparse weights that set references apart from their search spaces, and whole numbers that come close.

With `gap` the references' mean features minus their spaces', and `covariance` that within spaces, the
weights minimise w·gap + w·covariance·w / 2. That is the Gaussian approximation to the likelihood of the references
under a log-linear model, and its direction is the one in which they stand out by most standard deviations. An L1
penalty, the lasso (Tibshirani 1996), sets most weights to zero.
"""

import math

import numpy as np

from corpusdb.arrays import Array

_LARGEST = 9
_RIDGE = 0.02  # keeps features that are sums of others solvable, and steadies rare ones
_LOSS = 0.003  # the share of the standardised effect that smaller numbers may cost


def path(gap: Array, covariance: Array, penalties: Array, shares: list[float]) -> list[Array]:
    """The weights under L1 `penalties` times each of `shares`, where 1 just zeroes every feature."""
    from scipy.optimize import nnls

    size = len(gap)
    ridge = _RIDGE * max(float(np.median(np.diag(covariance))), 1e-3 * float(covariance.max()), 1e-9)
    # Each weight is a positive part minus a negative part, so that the penalty is linear.
    both = np.block([[covariance, -covariance], [-covariance, covariance]]) + ridge * np.eye(2 * size)
    root = np.linalg.cholesky(both)

    def solve(amount: float) -> Array:
        linear = np.concatenate([gap + amount * penalties, -gap + amount * penalties])
        plus, minus = np.split(nnls(root.T, np.linalg.solve(root, -linear), maxiter=100 * size)[0], 2)
        return plus - minus

    top = float((abs(gap) / penalties).max())
    return [solve(share * top) for share in shares]


def whole_numbers(weights: Array, covariance: Array) -> Array:
    """The smallest whole weights, up to 9, that order a search space almost as `weights` do."""
    if not (largest := abs(weights).max(initial=0)):
        return np.zeros(len(weights), int)
    options = [np.rint(weights * top / largest).astype(int) for top in range(1, _LARGEST + 1)]
    own = weights @ covariance @ weights
    correlations = [w @ covariance @ weights / math.sqrt(max(w @ covariance @ w * own, 1e-300)) for w in options]
    enough = max(correlations) - _LOSS
    chosen = next(w for w, correlation in zip(options, correlations, strict=True) if correlation >= enough)
    return chosen // math.gcd(*chosen.tolist())
