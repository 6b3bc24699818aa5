"""Putting things into a corpus, and taking them out."""
