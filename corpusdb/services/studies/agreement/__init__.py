"""`agreement`: how far people agree, and which metric orders as they do.

Importing the tables and figures declares them on the result.
"""

from corpusdb.services.studies.agreement import command, figures, tables

__all__ = ["command", "figures", "tables"]
