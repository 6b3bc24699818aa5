"""`fit`: learning a metric, and judging it on texts that it has not seen.

Importing the tables and figures declares them on the result.
"""

from corpusdb.services.studies.fit import command, tables

__all__ = ["command", "tables"]
