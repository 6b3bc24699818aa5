"""Telling which ordering a person or a model gave, however it was written."""
