"""`sql` and `query`: a user's own SQL, and the named queries.

Importing the tables and figures declares them on the result.
"""

from corpusdb.services.corpus.sql import command, concordance_tables, tables

__all__ = ["command", "concordance_tables", "tables"]
