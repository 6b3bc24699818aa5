"""`log`, `undo` and `redo`. Other commands' receipts count things in the same words."""

from corpusdb.services.corpus.history.result import in_words

__all__ = ["in_words"]
