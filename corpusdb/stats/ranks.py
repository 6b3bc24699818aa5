"""Ranks, and the rounding that lets equal values tie."""

import numpy as np

from corpusdb.arrays import Array

_DIGITS = 12  # to which values are rounded, so that the last bits of a mean break no tie


def rounded(values: Array) -> Array:
    """Round to significant digits and not to decimals, since rates can be tiny."""
    fractions, exponents = np.frexp(np.asarray(values, float))
    return np.ldexp(fractions.round(_DIGITS), exponents)


def ranks(values: Array) -> Array:
    """Equal values share the mean of their ranks."""
    _, level, ties = np.unique(rounded(values), return_inverse=True, return_counts=True)
    return (ties.cumsum() - (ties - 1) / 2)[level]
