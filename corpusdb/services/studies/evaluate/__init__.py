"""`evaluate`: systems' orderings against the references.

Importing the tables and figures declares them on the result.
"""

from corpusdb.services.studies.evaluate import command, figures, tables

__all__ = ["command", "figures", "tables"]
