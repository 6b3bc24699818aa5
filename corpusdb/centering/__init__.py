"""Centering theory: CF ranking, transitions and metric formulas. No input or output."""
