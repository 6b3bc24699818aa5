"""`show`: what a corpus holds, or why one text scores as it does.

Importing the tables and figures declares them on the result.
"""

from corpusdb.services.studies.show import (
    command,
    profile_figures,
    profile_tables,
    text_figures,
    text_page,
    text_tables,
)

__all__ = ["command", "profile_figures", "profile_tables", "text_figures", "text_page", "text_tables"]
