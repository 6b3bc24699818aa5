"""`ingest`: reading files, or records from Python, into a corpus.

Importing the tables declares them on the result.
"""

from corpusdb.services.corpus.ingest import command, tables

__all__ = ["command", "tables"]
