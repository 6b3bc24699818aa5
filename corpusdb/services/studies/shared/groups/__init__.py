"""`--by FIELD`: a study for each value of a field."""

from corpusdb.services.studies.shared.groups import figures, grouping, tables

__all__ = ["figures", "grouping", "tables"]
