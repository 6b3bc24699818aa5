"""`diff`: where two annotations of the same texts differ.

Importing the tables and figures declares them on the result.
"""

from corpusdb.services.studies.diff import command, tables

__all__ = ["command", "tables"]
