"""Scoring texts under metrics: all of a corpus, or one at a time."""
