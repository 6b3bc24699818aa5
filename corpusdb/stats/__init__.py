"""Significance tests and intervals. Arrays in, values out.

SciPy and statsmodels take a second to import, so they are imported where they are used.
"""

ALPHA = 0.05
NOISE = 1e-12  # differences this small are rounding errors
