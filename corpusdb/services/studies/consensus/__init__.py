"""`consensus`: the ordering that is nearest to everyone's.

Importing the tables and figures declares them on the result.
"""

from corpusdb.services.studies.consensus import command, tables

__all__ = ["command", "tables"]
