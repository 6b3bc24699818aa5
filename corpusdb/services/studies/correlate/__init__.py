"""`correlate`: which metric agrees with people's ratings.

Importing the tables and figures declares them on the result.
"""

from corpusdb.services.studies.correlate import command, figures, tables

__all__ = ["command", "figures", "tables"]
