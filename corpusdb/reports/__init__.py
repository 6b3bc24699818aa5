"""Findings for people: `layouts` turn them into documents, and the other modules write documents out."""

FORMATS = ("table", "json", "csv", "markdown", "latex")
