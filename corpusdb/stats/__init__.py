"""Significance tests and intervals. Arrays in, values out.

SciPy and statsmodels take a second to import, so they are imported where they are used.
"""

ALPHA = 0.05
