"""Metrics: formulas over features, those that are built in, and their files."""
