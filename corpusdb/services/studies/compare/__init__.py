"""`compare`: which metric best explains the order of the sentences.

Importing the tables and figures declares them on the result.
"""

from corpusdb.services.studies.compare import command, figures, tables

__all__ = ["command", "figures", "tables"]
