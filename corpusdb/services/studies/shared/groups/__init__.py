"""`--by FIELD`: a study for each value of a field."""

from corpusdb.services.studies.shared.groups import by_field, figures, tables

__all__ = ["by_field", "figures", "tables"]
