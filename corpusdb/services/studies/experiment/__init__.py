"""`experiment`: whose orderings people rate higher, or prefer.

Importing the tables and figures declares them on the result.
"""

from corpusdb.services.studies.experiment import command, figures, tables

__all__ = ["command", "figures", "tables"]
