"""Quoting for SQL, where DuckDB takes no parameter: names, ATTACH, and conditions that a user will read."""


def string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
