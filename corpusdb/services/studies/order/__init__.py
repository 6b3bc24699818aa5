"""`order`: the orderings that a metric likes best, of one text or of all.

Importing the tables and figures declares them on the result.
"""

from corpusdb.services.studies.order import all_texts, command, tables

__all__ = ["all_texts", "command", "tables"]
